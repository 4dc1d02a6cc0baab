import { formatPath, readResources, type ValueMap } from '@veranda/krm';
import { VARYING_MARK } from '@veranda/targets';
import { describe, expect, it } from 'vitest';
import { STARTERS, type Violation, violationsOf } from '.';

const apiVersion = 'admissionregistration.k8s.io/v1';
const PINNED = readResources('policy.yaml', STARTERS[0]!.text).resources.map(({ value }) => value);
const IMAGES = 'spec.template.spec.containers';

function policy(
  expression: string,
  { spec = {}, binding = {}, rule = {} }: Record<string, ValueMap> = {},
  name = 'p',
): ValueMap[] {
  const resourceRules = [
    { apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['deployments'], ...rule },
  ];
  return [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name },
      spec: { matchConstraints: { resourceRules }, validations: [{ expression }], ...spec },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}

/** Each container is named by its image's first letter. */
function web(images = ['a:1'], replicas = 1): ValueMap {
  const containers = images.map((image) => ({ name: image.charAt(0), image }));
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { replicas, template: { spec: { containers } } },
  };
}

const verdicts = (violations: Violation[]) => violations.map(({ verdict }) => verdict);

describe('a policy for pods', () => {
  it('names every failing container of a workload', () => {
    const [only, ...others] = violationsOf(PINNED, [], [web(['a', 'b:1', 'c:5000/c', 'd:5000/d:1', 'e:latest'])]);
    expect([only!.message, others]).toEqual([expect.stringMatching(/^For its pods: Every image/), []]);
    expect(only!.paths.map(formatPath)).toEqual([0, 2, 4].map((index) => `${IMAGES}[${index}].image`));
  });

  it('does not flag a workload twice', () => {
    expect(violationsOf(policy('false', { rule: { resources: ['pods', 'deployments'] } }), [], [web()])).toHaveLength(
      1,
    );
  });

  it.each([
    ['another field changes', web(['a', 'b:1'], 2), false],
    ['the containers change places', web(['b:1', 'a']), false],
    ['the value changes', web(['a:latest', 'b:1']), true],
    ['another container fails', web(['a', 'b']), true],
  ])('tells what is new when %s', (_name, after, isNew) => {
    expect(violationsOf(PINNED, [web(['a', 'b:1'])], [after])).toMatchObject([{ isNew }]);
  });
});

it('judges unchanged resources only if asked, and then for whichever operation the policy has', () => {
  const onUpdate = policy('object.spec.replicas > 1', { rule: { operations: ['UPDATE'] } });
  expect(violationsOf(onUpdate, [web()], [web()])).toEqual([]);
  expect(violationsOf(onUpdate, [], [web()])).toEqual([]);
  expect(violationsOf(onUpdate, [], [web()], { all: true })).toMatchObject([{ operation: 'UPDATE' }]);
});

it.each([
  ['a ban on updates', 'false', ['UPDATE'], true],
  ['a lock in the old resource', "oldObject.metadata.name != 'web'", ['*'], true],
  ['a lock in the resource', "request.operation == 'CREATE' || object.metadata.name != 'web'", ['*'], true],
  ['a ban on the resource', 'false', ['*'], false],
])('tells whether an update is new to %s', (_name, expression, operations, isNew) => {
  const objects = policy(expression, { rule: { operations } });
  expect(violationsOf(objects, [web()], [web(['a:1'], 2)])).toMatchObject([{ verdict: 'deny', isNew }]);
});

it('does not let a change loosen its own parameters', () => {
  const limit = (most: string) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'limit' },
    data: { most },
  });
  const objects = policy('object.spec.replicas <= int(params.data.most)', {
    spec: { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } },
    binding: { paramRef: { name: 'limit', parameterNotFoundAction: 'Deny' } },
  });
  const after = [limit('9'), web(['a:1'], 5)];
  expect(violationsOf(objects, [], after)).toEqual([]);
  expect(violationsOf([...objects, limit('2')], [], after)).toMatchObject([
    { index: 1, paths: [['spec', 'replicas']] },
  ]);
});

describe('what cannot be known', () => {
  const inNamespaces = (matchLabels: ValueMap) => ({
    binding: { matchResources: { namespaceSelector: { matchLabels } } },
  });

  it.each([
    ['the sender', policy("request.userInfo.username == 'a'"), ['unknown']],
    [
      'the sender, under Ignore',
      policy("authorizer.path('/').check('get').allowed()", { spec: { failurePolicy: 'Ignore' } }),
      ['unknown'],
    ],
    [
      'the sender, where it does not matter',
      policy("request.userInfo.username == 'a' || object.spec.replicas == 1"),
      [],
    ],
    [
      'a match condition',
      policy('false', { spec: { matchConditions: [{ name: 'a', expression: "'a' in request.userInfo.groups" }] } }),
      ['unknown'],
    ],
    ["a namespace's labels", policy('false', inNamespaces({ tier: 'prod' })), ['unknown']],
    ["a namespace's labels, for a resource that passes", policy('true', inNamespaces({ tier: 'prod' })), []],
    ["a namespace's name", policy('false', inNamespaces({ 'kubernetes.io/metadata.name': 'default' })), ['deny']],
    ['a function of a later Kubernetes', policy('object.later()'), ['unknown']],
  ])('%s', (_name, objects, expected) => expect(verdicts(violationsOf(objects, [], [web()]))).toEqual(expected));

  it('a value that varies, or is filled in later', () => {
    expect(verdicts(violationsOf(PINNED, [], [web([`a:${VARYING_MARK}`])]))).toEqual(['unknown']);
    expect(verdicts(violationsOf(PINNED, [], [web(['${IMAGE}'])], { isPartial: true }))).toEqual(['unknown']);
    expect(verdicts(violationsOf(PINNED, [], [web(['${IMAGE}', 'b'])], { isPartial: true }))).toEqual(['deny']);
    expect(verdicts(violationsOf(PINNED, [], [web(['${IMAGE}'])]))).toEqual(['deny']);
  });

  it.each([
    ['Deny', 'deny'],
    ['Warn', 'unknown'],
  ])('a policy to %s that takes too much work gives up, and leaves the others their share', (action, verdict) => {
    const binding = { validationActions: [action] };
    const costly = policy(`['a']${'.map(a, a + a)'.repeat(21)}.size() == 1`, { binding }, 'costly');
    const many = Array.from({ length: 100 }, (_it, index) => ({ ...web(), metadata: { name: `web-${index}` } }));
    const found = violationsOf([...costly, ...policy("object.metadata.name != 'web-99'")], [], many);
    expect(found).toMatchObject([
      { policy: 'costly', verdict },
      { verdict: 'deny', index: 99 },
    ]);
  });
});
