import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { cloneValue, ensureMap, formatPath, readResources, stringAt, type ValueMap } from '@veranda/krm';
import { policyFaults, STARTERS, violationsOf } from '@veranda/policy';
import { type ApiServer, askApiServer, hasProgram, sendToApiServer, startApiServer } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { DEPLOYMENT, POLICY_CASES, type PolicyCase, podWith, SURROUNDINGS } from '../support/policy-cases';

const apiVersion = 'admissionregistration.k8s.io/v1';

/** A policy and its binding, which match only what is labelled with their name. */
function objectsOf({ name, test = 'false', spec, binding, rule }: Omit<PolicyCase, 'verdict'>): ValueMap[] {
  const resourceRules = [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE'], resources: ['*'], ...rule }];
  const matchConstraints = { resourceRules, objectSelector: { matchLabels: { case: name } } };
  return [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name },
      spec: { matchConstraints, validations: [{ expression: test }], ...spec },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}

const STARTER_OBJECTS = STARTERS.flatMap(({ name, text }) => {
  const [policy, binding] = readResources('policy.yaml', text).resources.map(({ value }) => cloneValue(value));
  ensureMap(binding!, 'spec').matchResources = { objectSelector: { matchLabels: { case: name } } };
  return [policy!, binding!];
});
const LAST = { name: 'last', verdict: 'deny' } as const;
const OBJECTS = [...SURROUNDINGS, ...STARTER_OBJECTS, ...[...POLICY_CASES, LAST].flatMap(objectsOf)];

const STARTER_CASES: PolicyCase[] = [
  { name: 'pinned-images', verdict: 'deny', resource: podWith({}) },
  { name: 'pinned-images', verdict: 'deny', resource: podWith({ image: 'web:latest' }) },
  { name: 'pinned-images', verdict: 'allow', resource: podWith({ image: `web@sha256:${'a'.repeat(64)}` }) },
  { name: 'resource-limits', verdict: 'allow', resource: podWith({}) },
  { name: 'resource-limits', verdict: 'deny', resource: podWith({ resources: {} }) },
  { name: 'no-privileged-pods', verdict: 'allow', resource: podWith({ securityContext: { privileged: false } }) },
  { name: 'no-privileged-pods', verdict: 'deny', resource: podWith({ securityContext: { privileged: true } }) },
];

function routeOf(object: ValueMap): string {
  const namespace = stringAt(object, 'metadata', 'namespace');
  const plural = `${String(object.kind).toLowerCase().replace(/y$/, 'ie')}s`;
  return `/${object.apiVersion === 'v1' ? 'api' : 'apis'}/${object.apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${plural}`;
}

function resourceOf({ name, resource = DEPLOYMENT }: PolicyCase): ValueMap {
  return { ...resource, metadata: { name, namespace: 'shop', labels: { case: name } } };
}

describe.skipIf(!hasProgram('etcd', 'kube-apiserver'))('policies agree with a real API server', () => {
  let server: ApiServer;

  /** The verdict and its message. A warning comes in a header. */
  const dryRun = (method: string, path: string, body: ValueMap | undefined) =>
    new Promise<string[]>((resolve, reject) => {
      const headers = { authorization: `Bearer ${server.token}`, 'content-type': 'application/json' };
      request(
        `${server.url}${path}?dryRun=All`,
        { method, headers, ca: readFileSync(server.caFile) },
        async (response) => {
          const { message = '' } = (await json(response)) as { message?: string };
          const warning = /with binding '.*?': (.*)"$/.exec(response.headers.warning ?? '')?.[1];
          if (response.statusCode! >= 300) resolve(['deny', message.replace(/^.*? denied request: /, '')]);
          else resolve(warning ? ['warn', warning] : ['allow']);
        },
      )
        .on('error', reject)
        .end(JSON.stringify(body));
    });

  beforeAll(async () => {
    server = await startApiServer();
    for (const object of OBJECTS) await sendToApiServer(server, 'POST', routeOf(object), object);
    // The server takes up policies a moment later, and their parameters after that.
    for (const probe of [LAST, POLICY_CASES.find(({ name }) => name === 'strict-params')!].map(resourceOf)) {
      const isInForce = async () =>
        expect((await dryRun('POST', routeOf(probe), probe))[1]).toMatch(/^(failed expression|At most)/);
      await vi.waitFor(isInForce, { timeout: 60_000, interval: 200 });
    }
  });
  afterAll(() => server?.stop());

  it.each([...POLICY_CASES, ...STARTER_CASES])('$name: $verdict', async (given) => {
    const { name, operation } = given;
    const resource = resourceOf(given);
    const route = routeOf(resource);
    const changed = operation === 'UPDATE' ? { ...resource, spec: { ...DEPLOYMENT.spec, replicas: 5 } } : undefined;
    if (operation) await sendToApiServer(server, 'POST', route, resource);
    const real = await (operation
      ? dryRun(changed ? 'PUT' : 'DELETE', `${route}/${name}`, changed)
      : dryRun('POST', route, resource));
    const [first] = operation
      ? violationsOf(OBJECTS, [resource], changed ? [changed] : [])
      : violationsOf(OBJECTS, [], [resource]);
    expect(first ? [first.verdict, first.message] : ['allow']).toEqual(real);
    expect(real[0]).toBe(given.verdict);
    // A case that shows values must not agree merely by failing to.
    if (JSON.stringify(given.spec ?? {}).includes('shown')) expect(real[1]).toMatch(/^\[/);
  });

  it('on valid policies', () => expect(OBJECTS.flatMap(policyFaults)).toEqual([]));

  it.each<[string, Partial<PolicyCase>]>([
    ['spec.validations[0].expression', { test: 'object.spec.' }],
    ['spec.validations[0].expression', { test: 'object.spec.paused' }],
    ['spec.validations[0].expression', { test: 'params.a == 1' }],
    ['spec.validations[0].expression', { test: 'object.kind.nope()' }],
    ['spec.validations[0].expression', { test: "request.nope == 'a'" }],
    ['spec.validations[0].expression', { test: "object.kind in [1, 'a']" }],
    ['spec.validations[0].expression', { test: "object.kind.matches('(?=a)')" }],
    [
      'spec.validations[0].messageExpression',
      { spec: { validations: [{ expression: 'true', messageExpression: 'object.kind' }] } },
    ],
    ['spec.validations', { spec: { validations: [] } }],
    ['spec.variables[0].expression', { spec: { variables: [{ name: 'a', expression: 'variables.a' }] } }],
    ['spec.failurePolicy', { spec: { failurePolicy: 'Never' } }],
    ['spec.matchConstraints.resourceRules[0].operations[0]', { rule: { operations: ['PATCH'] } }],
    ['spec.validationActions', { binding: { validationActions: ['Deny', 'Warn'] } }],
    ['spec.paramRef.parameterNotFoundAction', { binding: { paramRef: { name: 'a' } } }],
  ])('on a fault in %s: %j', async (path, parts) => {
    const object = objectsOf({ name: 'faulty', ...parts })[parts.binding ? 1 : 0]!;
    const { status, text } = await askApiServer(server, 'POST', `${routeOf(object)}?dryRun=All`, object);
    expect([status, text]).toEqual([422, expect.stringContaining(path)]);
    expect(policyFaults(object).map((fault) => formatPath(fault.path))).toEqual([path]);
  });
});
