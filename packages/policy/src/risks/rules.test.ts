import { describe, expect, it } from 'vitest';
import { messagesOf, resource, workload } from './outputs.test.support';

const FILLER = resource('ConfigMap', 'other');

describe('versions', () => {
  it.each([
    ['web:1.9.0', 'web:2.0.0', 'a new major version'],
    ['web:v0.9', 'web:v1.0', 'a new major version'],
    ['postgres:15', 'postgres:16', 'a new major version'],
    ['example.com/node:18-alpine', 'mirror.example.com:5000/node:20-alpine@sha256:ab', 'a new major version'],
    ['web:1.10.0', 'web:1.9.0', 'goes back from 1.10.0 to 1.9.0'],
    ['web:1.2.0', 'web:1.2.0-rc.1', 'goes back'],
    ['web:2024.2.1', 'web:2024.1.9', 'goes back'],
    ['web:1.9.0', 'web:1.10.0', undefined],
    ['web:1.27.3', 'web:1.27', undefined],
    ['web:1.2.0', 'web:1.2.0-alpine', undefined],
    ['web:2024.12.1', 'web:2025.1.0', undefined],
    ['web:9123456', 'web:1234567', undefined],
    ['web:9f8e7d6', 'web:1a2b3c4', undefined],
    ['web:7-abc1234', 'web:8-def5678', undefined],
    ['example.com/web:41', 'example.com/web:42', undefined],
    ['web:2.0.0', 'other:1.0.0', undefined],
    ['web:2.0.0', 'web:latest', undefined],
  ])('from %s to %s: %s', async (from, to, words) => {
    expect(await messagesOf([workload({ image: from })], [workload({ image: to })])).toEqual(
      words ? [expect.stringContaining(words)] : [],
    );
  });

  it("reads an image that an operator's resource names", async () => {
    const database = (tag: string) => [
      resource('Cluster postgresql.cnpg.io/v1', 'db', `spec: {imageName: "pg:${tag}"}`),
    ];
    expect(await messagesOf(database('15.4'), database('16.1'))).toEqual([
      'The image pg of Cluster/db goes from 15.4 to 16.1, a new major version.',
    ]);
  });

  const release = (version: string) =>
    resource(
      'HelmRelease helm.toolkit.fluxcd.io/v2',
      'db',
      `spec: {chart: {spec: {chart: redis, version: "${version}"}}}`,
    );

  it('reads the ranges of charts', async () => {
    expect(await messagesOf([release('^6.2.0')], [release('7.x')])).toEqual([
      'The chart redis goes from ^6.2.0 to 7.x, a new major version.',
    ]);
    expect(await messagesOf([release('6.2.0')], [release('6.x')])).toEqual([]);
    expect(await messagesOf([release('6.2.0')], [release('>=1.0.0')])).toEqual([]);
  });

  it('tells of a chart once, however many resources it signs', async () => {
    const all = (version: string) => [
      release(version),
      ...['a', 'b'].map((it) => resource('ConfigMap', it, '', `labels: {helm.sh/chart: redis-${version}}`)),
    ];
    expect(await messagesOf(all('6.2.0'), all('6.1.0'))).toEqual(['The chart redis goes back from 6.2.0 to 6.1.0.']);
  });
});

describe('access', () => {
  const RBAC = 'rbac.authorization.k8s.io/v1';
  const rule = (verbs: string, resources: string, more = '') =>
    `{apiGroups: [""], resources: [${resources}], verbs: [${verbs}], ${more}}`;
  const role = (name: string, ...rules: string[]) => resource(`ClusterRole ${RBAC}`, name, `rules: [${rules}]`);
  const binding = (name: string, to: string, kind = 'RoleBinding', users = ['ada']) =>
    resource(
      `${kind} ${RBAC}`,
      name,
      `roleRef: {kind: ClusterRole, name: ${to}}, subjects: [${users.map((it) => `{kind: User, name: ${it}}`)}]`,
    );

  it('names what a role gains', async () => {
    expect(await messagesOf([role('r', rule('get', 'pods'))], [role('r', rule('get, list', 'pods, secrets'))])).toEqual(
      ['ClusterRole/r now allows get and list on secrets; list on pods.'],
    );
    expect(
      await messagesOf([role('r', rule('get', 'secrets', 'resourceNames: [a]'))], [role('r', rule('get', 'secrets'))]),
    ).toHaveLength(1);
  });

  it.each([
    ['split', [role('r', rule('get, list', 'pods'))], [role('r', rule('list', 'pods'), rule('get', 'pods'))]],
    ['narrowed', [role('r', rule('"*"', '"*"'))], [role('r', rule('get', 'pods/log', 'resourceNames: [a]'))]],
    [
      'renamed',
      [role('a', rule('get', 'pods')), binding('a', 'a')],
      [role('b', rule('get', 'pods')), binding('b', 'b')],
    ],
    ['not bound', [FILLER], [FILLER, role('r', rule('get', 'secrets'))]],
    ['lesser', [binding('a', 'admin')], [binding('b', 'view')]],
    ['confined to a namespace', [binding('a', 'x', 'ClusterRoleBinding')], [binding('a', 'x')]],
    ['part of a new target', [], [role('r', rule('get', 'secrets')), binding('b', 'r')]],
  ])('passes over a role that is %s', async (_what, before, after) => {
    expect(await messagesOf(before, after)).toEqual([]);
  });

  it('names a new subject, a wider reach, and a new target that may do anything', async () => {
    expect(await messagesOf([binding('b', 'edit')], [binding('b', 'edit', 'RoleBinding', ['ada', 'bob'])])).toEqual([
      'RoleBinding/b gives User/bob ClusterRole/edit.',
    ]);
    expect(await messagesOf([binding('b', 'view')], [binding('b', 'view', 'ClusterRoleBinding')])).toEqual([
      'ClusterRoleBinding/b gives User/ada ClusterRole/view in the whole cluster.',
    ]);
    expect(await messagesOf([], [binding('b', 'cluster-admin', 'ClusterRoleBinding')])).toHaveLength(1);
  });

  it('names only the dangerous ones among many grants', async () => {
    expect(await messagesOf([role('r')], [role('r', rule('get', 'a, b, c, d, e, f, secrets'))])).toEqual([
      'ClusterRole/r now allows get on secrets; and more.',
    ]);
  });

  it('does not multiply out a huge rule', async () => {
    const many = Array.from({ length: 3000 }, (_, at) => `w${at}`).join();
    const huge = rule(many, many, `resourceNames: [${many}]`);
    expect(await messagesOf([role('r')], [role('r', huge)])).toHaveLength(1);
    expect(await messagesOf([role('r', huge, rule('get', 'pods'))], [role('r', huge)])).toEqual([]);
  });
});

describe('privilege', () => {
  const context = (fields: string) => ({ container: `securityContext: {${fields}}` });

  it.each([
    [{}, context('privileged: true'), 'runs privileged'],
    [
      context('capabilities: {add: [CHOWN]}'),
      context('capabilities: {add: [CHOWN, SYS_ADMIN]}'),
      'adds the capability SYS_ADMIN',
    ],
    [
      {},
      { pod: 'hostPID: true, volumes: [{name: a, hostPath: {path: /var}}]' },
      "sees the host's processes and mounts /var of the host",
    ],
    [
      { pod: 'securityContext: {runAsUser: 7}' },
      { pod: 'securityContext: {runAsUser: 7}', ...context('runAsUser: 0') },
      'runs as root',
    ],
    [context('runAsNonRoot: true'), {}, 'may run as root'],
    [context('allowPrivilegeEscalation: false'), {}, 'may escalate its privileges'],
    [context('runAsNonRoot: true'), { pod: 'securityContext: {runAsNonRoot: true}' }, undefined],
    [context('privileged: true'), { image: 'web:1.1', ...context('privileged: true') }, undefined],
  ])('from %j to %j', async (before, after, words) => {
    expect(await messagesOf([workload(before)], [workload(after)])).toEqual(
      words ? [`Deployment/web now ${words}.`] : [],
    );
  });

  it('finds nothing in an ordinary new workload, or in a container that is renamed', async () => {
    expect(await messagesOf([], [workload()])).toEqual([]);
    const privileged = workload(context('privileged: true'));
    expect(await messagesOf([privileged], [privileged.replace('name: main', 'name: app')])).toEqual([]);
  });

  it("names a namespace's laxer standard", async () => {
    const at = (level: string) => [
      resource('Namespace', 'shop', '', `labels: {pod-security.kubernetes.io/enforce: ${level}}`),
    ];
    expect(await messagesOf(at('restricted'), at('baseline'))).toEqual([
      'Namespace/shop lowers its pod security from restricted to baseline.',
    ]);
    expect(await messagesOf(at('baseline'), at('restricted'))).toEqual([]);
  });
});

describe('references', () => {
  const reading = (name: string, more = '') =>
    workload({ container: `env: [{name: A, valueFrom: {secretKeyRef: {name: ${name}, key: a, ${more}}}}]` });
  const secret = (name: string, key = 'a') => resource('Secret', name, `stringData: {${key}: hunter2}`);
  const service = resource('Service', 'web', 'spec: {selector: {app: web}}');

  it.each([
    ['removed', [reading('db')], 'Secret/db, which is no longer'],
    ['renamed', [reading('db'), secret('new')], 'Secret/db, which is no longer'],
    ['misspelt', [reading('bd'), secret('db')], 'Secret/bd, which is not'],
    ['without the key', [reading('db'), secret('db', 'b')], 'the key a of Secret/db, which is no longer'],
    ['renamed with its user', [reading('db-5h2k9m7t4c'), secret('db-5h2k9m7t4c')], undefined],
    ['optional', [reading('db', 'optional: true')], undefined],
    ['made by a controller', [reading('db'), resource('ExternalSecret external-secrets.io/v1', 'db')], undefined],
  ])('to a Secret that is %s', async (_what, after, words) => {
    expect(await messagesOf([reading('db'), secret('db')], after)).toEqual(
      words ? [`Deployment/web needs ${words} deployed with it.`] : [],
    );
  });

  it('says nothing of what was never in the target', async () => {
    expect(await messagesOf([reading('a')], [reading('b')])).toEqual([]);
    expect(await messagesOf([service, FILLER], [service])).toEqual([]);
  });

  it('follows a Service to its pods, and an Ingress to its Service', async () => {
    expect(await messagesOf([service, workload()], [service, workload({ labels: 'app: shop' })])).toEqual([
      'The selector of Service/web (app=web) no longer finds any pods deployed with it.',
    ]);
    expect(await messagesOf([service, workload()], [service, workload({ name: 'next' })])).toEqual([]);
    const ingress = resource(
      'Ingress networking.k8s.io/v1',
      'web',
      'spec: {rules: [{http: {paths: [{backend: {service: {name: web}}}]}}]}',
    );
    expect(await messagesOf([ingress, service], [ingress])).toEqual([
      'Ingress/web needs Service/web, which is no longer deployed with it.',
    ]);
  });
});

describe('the other rules', () => {
  it('names scaling to zero, but not staying or starting there', async () => {
    const zero = workload({ spec: 'replicas: 0' });
    expect(await messagesOf([workload()], [zero])).toEqual(['Deployment/web is scaled to zero, so all its pods stop.']);
    expect(await messagesOf([zero], [zero.replace('1.0', '1.1')])).toEqual([]);
    expect(await messagesOf([], [zero])).toEqual([]);
  });

  it('names only the removals that take more along', async () => {
    const flux = (prune: boolean) =>
      resource('Kustomization kustomize.toolkit.fluxcd.io/v1', `prunes-${prune}`, `spec: {prune: ${prune}}`);
    const kinds = [
      'Namespace',
      'PersistentVolumeClaim',
      'StatefulSet apps/v1',
      'CustomResourceDefinition apiextensions.k8s.io/v1',
      'Service',
    ];
    const messages = await messagesOf(
      [...kinds.map((kind) => resource(kind, 'a')), workload(), flux(true), flux(false)],
      [],
    );
    expect(messages.map((message) => message.split(' ')[0])).toEqual([
      'Namespace/a',
      'PersistentVolumeClaim/a',
      'StatefulSet/a',
      'CustomResourceDefinition/a',
      'Kustomization/prunes-true',
    ]);
  });

  it('says that resources of one name go from several namespaces', async () => {
    const claims = ['a', 'b'].map((it) => resource('PersistentVolumeClaim', 'data', '', `namespace: ${it}`));
    expect(await messagesOf(claims, [])).toEqual([expect.stringMatching(/in the namespaces a and b\.$/)]);
  });

  it('says why an ApplicationSet does not keep its resources', async () => {
    const keeps = 'syncPolicy: {preserveResourcesOnDeletion: true}';
    const set = (spec: string) => [resource('ApplicationSet argoproj.io/v1alpha1', 'a', `spec: {${spec}}`)];
    expect(await messagesOf(set(keeps), [])).toEqual([]);
    expect(await messagesOf(set(`template: {spec: {${keeps}}}`), [])).toEqual([expect.stringContaining('ignores')]);
  });

  it("judges an API by the connected clusters' versions, and else by what is long gone", async () => {
    const [job, flow] = [
      resource('CronJob batch/v1beta1', 'a'),
      resource('FlowSchema flowcontrol.apiserver.k8s.io/v1beta3', 'a'),
    ];
    expect(await messagesOf([], [job, flow])).toEqual(['CronJob/a uses batch/v1beta1, which Kubernetes 1.25 removed.']);
    expect(await messagesOf([], [job, flow], { kubernetesVersions: ['v1.24.9-eks'] })).toEqual([]);
    expect(await messagesOf([job], [job, flow], { kubernetesVersions: ['v1.24.9', 'v1.32.0'] })).toEqual([
      expect.stringMatching(/^FlowSchema.* A connected cluster runs 1.32.$/),
    ]);
  });

  it("follows a connected cluster's rules for a custom kind", async () => {
    const zone = { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'It is fixed' }] };
    const schemaOf = async () => ({ properties: { spec: { properties: { zone } } } });
    const disk = (name: string) => [resource('Disk example.com/v1', 'a', `spec: {zone: ${name}}`)];
    expect(await messagesOf(disk('a'), disk('b'))).toEqual([]);
    expect(await messagesOf(disk('a'), disk('b'), { schemaOf })).toEqual([
      'Disk/a changes spec.zone in a way that its CRD forbids: It is fixed.',
    ]);
  });

  it('lets a hook change, since it is created anew', async () => {
    const job = (image: string, metadata = '') => [
      resource('Job batch/v1', 'a', `spec: {template: {spec: {containers: [{name: a, image: ${image}}]}}}`, metadata),
    ];
    const hook = 'annotations: {helm.sh/hook: pre-upgrade}';
    expect(await messagesOf(job('a'), job('b'))).toEqual([
      'Job/a changes spec.template.spec.containers[0].image (a → b), which is immutable.',
    ]);
    expect(await messagesOf(job('a', hook), job('b', hook))).toEqual([]);
  });
});
