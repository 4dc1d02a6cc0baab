import { filesFromTexts } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { renderPackage } from '../index';
import { configMap, failure, kptfile, rendered } from '../packages.test-support';

const resource = (type: string, metadata: string, rest = '') =>
  `apiVersion: ${type.slice(0, type.lastIndexOf('/'))}\nkind: ${type.split('/').at(-1)}\nmetadata: {${metadata}}\n${rest}`;
const RBAC = 'rbac.authorization.k8s.io/v1';
const LOCAL = 'annotations: {config.kubernetes.io/local-config: "true"}';

async function run(tag: string, text: string, more = {}) {
  const step = { image: `set-namespace:${tag}`, configMap: { namespace: 'new', ...more } };
  return (await rendered({ Kptfile: kptfile([step]), 'a.yaml': text }))['a.yaml']!;
}

describe.each<[string, string, [early: number, late: number]]>([
  ['a built-in kind without a namespace', resource('v1/Service', 'name: a'), [1, 1]],
  ['a cluster-scoped kind', resource(`${RBAC}/ClusterRole`, 'name: a'), [0, 0]],
  ['a Namespace', resource('v1/Namespace', 'name: old'), [1, 1]],
  ['another kind with a namespace', resource('example.com/v1/App', 'name: a, namespace: old'), [1, 1]],
  ['another kind without one', resource('example.com/v1/App', 'name: a'), [1, 0]],
  ['local config', resource('v1/ConfigMap', `name: a, ${LOCAL}`), [1, 0]],
  ['the default account', resource(`${RBAC}/ClusterRoleBinding`, 'name: a', 'subjects: [{name: default}]'), [1, 0]],
  [
    'a subject with a namespace',
    resource(`${RBAC}/RoleBinding`, 'name: a', 'subjects: [{name: b, namespace: old}, {name: c}]'),
    [1, 2],
  ],
  ['an APIService', resource('apiregistration.k8s.io/v1/APIService', 'name: a', 'spec: {service: {name: b}}'), [1, 1]],
  [
    'a CRD without a webhook',
    resource('apiextensions.k8s.io/v1/CustomResourceDefinition', 'name: a', 'spec: {}'),
    [0, 0],
  ],
])('%s', (_, text, [early, late]) => {
  it.each([
    ['v0.1', early],
    ['v0.4.1', late],
  ])('has, after %s, %i fields set', async (tag, count) => {
    expect((await run(tag, text)).match(/: new\b/g) ?? []).toHaveLength(count);
  });
});

it('updates the dependencies that moved, and no others', async () => {
  const dependent = (namespace: string) => {
    const annotation = `config.kubernetes.io/depends-on: "/namespaces/${namespace}/Secret/s, /namespaces/old/Secret/far"`;
    const pod = resource('v1/Pod', `name: p, namespace: ${namespace}, annotations: {${annotation}}`);
    return `${pod}---\n${resource('v1/Secret', `name: s, namespace: ${namespace}`)}`;
  };
  expect(await run('v0.4.1', dependent('old'))).toBe(dependent('new'));
});

it('changes only the namespace that the matcher names, where none counts as default', async () => {
  const other = `---\n${resource('v1/Pod', 'name: b, namespace: other')}`;
  expect(await run('unstable', resource('v1/Pod', 'name: a') + other, { namespaceMatcher: 'default' })).toBe(
    resource('v1/Pod', 'name: a, namespace: new') + other,
  );
});

it('leaves the subjects of a RoleBinding alone after v0.4.1', async () => {
  const binding = resource(`${RBAC}/RoleBinding`, 'name: a', 'subjects: [{name: b, namespace: old}]');
  expect(await run('v0.4', binding)).not.toContain('old');
  expect(await run('latest', binding)).toContain('old');
});

it('does not merge the namespaces of a blueprint after v0.4.1', async () => {
  const from = (origin: string) =>
    resource(
      'v1/Pod',
      `name: p, namespace: ${origin}, annotations: {internal.kpt.dev/upstream-identifier: "|Pod|${origin}|p"}`,
    );
  const Kptfile = kptfile([{ image: 'set-namespace', configMap: { namespace: 'new' } }]);
  const files = filesFromTexts({ Kptfile, 'a.yaml': from('one'), 'b.yaml': from('two') });
  const problems = [{ severity: 'warning', message: expect.stringContaining('several namespaces: one, two') }];
  expect(await renderPackage(files)).toMatchObject({ status: 'clean', files, problems });
});

it('keeps a namespace that looks like a number a string', async () => {
  expect(await run('v0.4.1', configMap('a'), { namespace: '2024' })).toContain('namespace: "2024"');
});

it.each([
  [{}, /^Kptfile:9: set-namespace: The step has no config/],
  [{ configMap: { name: 'a' } }, /^Kptfile:10: set-namespace: The config has no `namespace`/],
])('refuses the config %j', async (config, message) => {
  expect(await failure({ Kptfile: kptfile([{ image: 'set-namespace', ...config }]) })).toMatch(message);
});
