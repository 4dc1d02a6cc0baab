import {
  type ApiServer,
  bareRepository,
  Checkout,
  hasProgram,
  sendToApiServer,
  startApiServer,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { APPROVER, Harness } from '../../testing/harness';
import { connectionSchema } from '../connection';
import { argoCd } from '../tools/argo-cd';
import type { Delivery } from '../tools/delivery';
import { flux } from '../tools/flux';
import { compareWithLive } from './compare-with-live';

const map = (name: string, data: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata: ${data}\n`;
const kptfile = (name: string) => `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\n`;
const variable = (name: string) => `"$${`{${name}}`}"`;

describe.skipIf(!hasProgram('etcd', 'kube-apiserver', 'kustomize'))("a dry run under a tool's own settings", () => {
  let server: ApiServer;
  let veranda: Harness;
  let url: string;
  const create = (plural: string, kind: string, metadata: object, more: object, namespace = 'shop') =>
    sendToApiServer(server, 'POST', `/api/v1/namespaces/${namespace}/${plural}`, {
      apiVersion: 'v1',
      kind,
      metadata,
      ...more,
    });

  beforeAll(async () => {
    server = await startApiServer();
    const checkout = new Checkout(bareRepository());
    checkout.commit({
      'sites/web/Kptfile': kptfile('web'),
      'sites/web/map.yaml': map('web', `{ size: small, region: ${variable('region')}, phrase: ${variable('phrase')} }`),
      'moves/from/Kptfile': kptfile('from'),
      'moves/from/maps.yaml': ['gone', 'moved', 'taken'].map((name) => map(name, '{}')).join('---\n'),
      'moves/to/Kptfile': kptfile('to'),
      'moves/to/map.yaml': map('moved', '{}'),
      'sites/db/Kptfile': kptfile('db'),
      'sites/db/map.yaml': map('db', '{ size: small }'),
      'sites/db/kustomization.yaml': 'resources: [map.yaml]\n',
    });
    checkout.push();
    url = checkout.remote;
    await sendToApiServer(server, 'POST', '/api/v1/namespaces', { metadata: { name: 'shop' } });
    const live = { data: { size: 'large', region: 'north', phrase: 'open sesame' } };
    await create('configmaps', 'ConfigMap', { name: 'eu-web', labels: { team: 'shop' } }, live);
    await create('configmaps', 'ConfigMap', { name: 'eu-db' }, { data: { size: 'small' } });
    await create('configmaps', 'ConfigMap', { name: 'values' }, { data: { region: 'north' } }, 'default');
    await create('secrets', 'Secret', { name: 'values' }, { stringData: { phrase: 'open sesame' } }, 'default');
    const connection = connectionSchema.parse({ name: 'edge', context: 'test', kubeconfig: server.kubeconfig });
    veranda = await Harness.start({ clusters: [connection] });
    await veranda.register('r', { url, deployment: true });
  });
  afterAll(async () => {
    await veranda?.deps.close();
    await server?.stop();
  });

  async function trialsOf(id: string, deliveries: Delivery[]) {
    const cluster = veranda.deps.clusters.get('edge');
    const listed = vi.spyOn(cluster.deliveries, 'from').mockReturnValue(deliveries);
    onTestFinished(() => listed.mockRestore());
    const request = { cluster, overlay: undefined, actor: APPROVER };
    return (await compareWithLive(veranda.deps, await veranda.revision(id), request)).trials;
  }

  function byFlux(path: string, secret = 'values') {
    const metadata = { name: 'sites', namespace: 'default' };
    const spec = {
      path,
      sourceRef: { kind: 'GitRepository', name: 'sites' },
      targetNamespace: 'shop',
      namePrefix: 'eu-',
      commonMetadata: { labels: { team: 'shop' } },
      patches: (path === 'sites' ? ['web', 'db'] : ['web']).map((name) => ({ patch: map(name, '{ size: large }') })),
      postBuild: {
        substituteFrom: [
          { kind: 'ConfigMap', name: 'values' },
          { kind: 'ConfigMap', name: 'absent', optional: true },
          { kind: 'Secret', name: secret },
        ],
      },
    };
    const source = { kind: 'GitRepository', metadata, spec: { url, ref: { branch: 'main' } } };
    return flux.deliveries([[{ kind: 'Kustomization', metadata, spec }], [source]]);
  }

  it.each(['sites/web', 'sites'])('finds no difference in what Flux has applied from %s', async (path) => {
    expect(await trialsOf('r.sites.web.main', byFlux(path))).toMatchObject([
      { resource: 'ConfigMap/eu-web', namespace: 'shop', outcome: 'keep' },
    ]);
  });

  it("shows a draft's own change, but no value from a Secret", async () => {
    const draft = await veranda.create('r/sites/web/next', { type: 'copy', from: 'r.sites.web.main' });
    await veranda.replace(
      draft,
      'map.yaml',
      'size:',
      `again: ${variable('phrase')}, near: ${variable('region')}, size:`,
    );
    const trials = await trialsOf(draft.id, byFlux('sites'));
    expect(trials.flatMap(({ changes }) => changes.map(({ after }) => after))).toEqual([undefined, 'north']);
    expect(JSON.stringify(trials)).not.toContain('sesame');
  });

  it('does not judge a resource whose values it cannot read', async () => {
    expect(await trialsOf('r.sites.web.main', byFlux('sites', 'absent'))).toMatchObject([
      { outcome: 'unchecked', message: expect.stringContaining('phrase') },
    ]);
  });

  it('tells a resource that has moved from one that is removed', async () => {
    const label = (name: string) => ({
      'kustomize.toolkit.fluxcd.io/name': name,
      'kustomize.toolkit.fluxcd.io/namespace': 'default',
    });
    for (const [name, by] of Object.entries({ gone: 'sites', moved: 'sites', taken: 'other' })) {
      const body = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels: label(by) } };
      const path = '/api/v1/namespaces/default/configmaps?fieldManager=kustomize-controller';
      await sendToApiServer(server, 'POST', path, body);
    }
    const draft = await veranda.create('r/moves/from/next', { type: 'copy', from: 'r.moves.from.main' });
    await veranda.save(draft, { 'maps.yaml': '' });
    const [{ use, ...delivery }] = byFlux('moves') as [Delivery];
    const plain = { ...delivery, prunes: true, use: { ...use, spec: { path: 'moves' } } };
    expect((await trialsOf(draft.id, [plain])).map(({ outcome, resource }) => `${outcome} ${resource}`)).toEqual([
      'delete ConfigMap/gone',
      'orphan ConfigMap/moved',
      'orphan ConfigMap/taken',
    ]);
  });

  it('finds no difference in what Argo CD has applied', async () => {
    const spec = {
      source: { repoURL: url, path: 'sites/db', kustomize: { namePrefix: 'eu-' } },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'shop' },
    };
    const deliveries = argoCd.deliveries([
      [{ kind: 'Application', metadata: { name: 'db', namespace: 'argocd' }, spec }],
    ]);
    expect(await trialsOf('r.sites.db.main', deliveries)).toMatchObject([
      { resource: 'ConfigMap/eu-db', namespace: 'shop', outcome: 'keep' },
    ]);
  });
});
