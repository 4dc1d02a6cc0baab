import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { gitBackend } from '@veranda/store/testing/git-backend';
import {
  type ApiServer,
  bareRepository,
  Checkout,
  git,
  hasCorpus,
  hasProgram,
  installCrds,
  sendToApiServer,
  startApiServer,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Harness } from '../../testing/harness';
import { connectionSchema } from '../connection';

const PATHS = {
  GitRepository: ['source.toolkit.fluxcd.io/v1', 'gitrepositories'],
  Kustomization: ['kustomize.toolkit.fluxcd.io/v1', 'kustomizations'],
  HelmRelease: ['helm.toolkit.fluxcd.io/v2', 'helmreleases'],
} as const;
const PATIENTLY = { timeout: 60_000 };
const AT = '2026-01-01T00:00:00Z';

const map = (value: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map\ndata:\n  value: ${value}\n`;
const kptfile = (name: string) => `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\n`;
const ready = (status = 'True', reason = 'Succeeded', more = {}) => ({
  conditions: [
    {
      type: 'Ready',
      status,
      reason,
      message: `It says ${reason}`,
      observedGeneration: 1,
      lastTransitionTime: AT,
      ...more,
    },
  ],
});
const holding = (...ids: string[]) => ({ inventory: { entries: ids.map((id) => ({ id, v: 'v1' })) } });

describe.skipIf(!hasProgram('etcd', 'kube-apiserver') || !hasCorpus())("Flux's objects, under its own CRDs", () => {
  let cluster: ApiServer;
  let veranda: Harness;
  let url: string;
  const host = createServer();
  /** The second changes `web`, `base` and the chart, and the third only what nothing reads. */
  const commits: string[] = [];
  let cases = 0;

  beforeAll(async () => {
    cluster = await startApiServer();
    await installCrds(
      cluster,
      ...Object.values(PATHS).map(([version, plural]) => `${version.split('/')[0]}_${plural}`),
    );
    const checkout = new Checkout(bareRepository());
    await once(host.on('request', gitBackend(dirname(checkout.remote))).listen(0, '127.0.0.1'), 'listening');
    url = `http://127.0.0.1:${(host.address() as AddressInfo).port}/remote.git`;
    const on = (base: string) => `resources: ["${url}//${base}"]\n`;
    const first = checkout.commit({
      'remote/branch/kustomization.yaml': on('base?ref=main'),
      'remote/branch/Kptfile': kptfile('a'),
      'remote/tag/kustomization.yaml': on('base?ref=v1'),
      'remote/tag/Kptfile': kptfile('a'),
      'remote/nested/kustomization.yaml': on('remote/branch?ref=v1'),
      'remote/nested/Kptfile': kptfile('a'),
      'gone/kustomization.yaml': on('base?ref=gone'),
      'parent/values.yaml': map('old').replace('name: map', 'name: values'),
      'parent/other.yaml': map('old'),
      'parent/child.yaml': 'kind: Kustomization\nmetadata: { name: child }\n',
      ...Object.fromEntries(
        ['sites/web', 'sites/db', 'sites/skipped', 'base', 'overlay'].map((it) => [`${it}/Kptfile`, kptfile('a')]),
      ),
      ...Object.fromEntries(
        ['sites/web', 'sites/db', 'sites/skipped', 'base'].map((it) => [`${it}/map.yaml`, map('old')]),
      ),
      '.sourceignore': 'skipped/\n',
      'base/kustomization.yaml': 'resources: [map.yaml]\n',
      'overlay/kustomization.yaml': 'resources: [../base]\n',
      'clusters/edge/kustomization.yaml': 'resources: [../../overlay]\n',
      'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    });
    const second = checkout.commit({
      'sites/web/map.yaml': map('new'),
      'base/map.yaml': map('new'),
      'chart/values.yaml': 'a: b\n',
    });
    commits.push(first, second, checkout.commit({ 'sites/web/README.md': 'Hello' }));
    checkout.push();
    git(checkout.remote, 'tag', 'v1', first);
    const connection = connectionSchema.parse({ name: 'edge', context: 'test', kubeconfig: cluster.kubeconfig });
    veranda = await Harness.start({ clusters: [connection] });
    await veranda.register('r', { url, deployment: true });
  });
  afterAll(async () => {
    await veranda?.deps.close();
    await cluster?.stop();
    host.close();
  });

  async function write(kind: keyof typeof PATHS, name: string, spec: object, status: object) {
    const [apiVersion, plural] = PATHS[kind];
    const path = `/apis/${apiVersion}/namespaces/default/${plural}`;
    await sendToApiServer(cluster, 'POST', path, {
      apiVersion,
      kind,
      metadata: { name },
      spec: { interval: '1m', ...spec },
    });
    await sendToApiServer(cluster, 'PATCH', `${path}/${name}/status`, { status: { observedGeneration: 1, ...status } });
  }

  interface Given {
    /** Indexes of `commits`. */
    applied?: number;
    attempted?: number;
    spec?: object;
    status?: object;
    source?: object;
    sourceStatus?: object;
    release?: object;
    /** By default, the whole repository. */
    of?: string;
    name?: string;
  }

  /** Gives what is said of a new Kustomization, once the watches have told of all three objects. */
  async function statusOf({ applied = 1, attempted = applied, of, ...given }: Given, kind = 'Kustomization') {
    const name = given.name ?? `case-${++cases}`;
    const [lastAppliedRevision, lastAttemptedRevision] = [applied, attempted].map(
      (at) => `main@sha1:${commits[at] ?? 'a'.repeat(40)}`,
    );
    const sourceRef = { kind: 'GitRepository', name };
    await write(
      'GitRepository',
      name,
      { url, ref: { branch: 'main' }, ...given.source },
      given.sourceStatus ?? ready(),
    );
    const chart = { spec: { chart: 'chart', sourceRef, ...(kind === 'HelmRelease' && given.spec) } };
    if (given.release) await write('HelmRelease', name, { chart }, given.release);
    const inventory = given.release && holding(`default_${name}_helm.toolkit.fluxcd.io_HelmRelease`);
    const spec = { path: './sites', prune: true, sourceRef, ...(kind === 'Kustomization' && given.spec) };
    await write('Kustomization', name, spec, {
      lastAppliedRevision,
      lastAttemptedRevision,
      ...ready(),
      ...inventory,
      ...given.status,
    });
    await veranda.deps.clusters.get('edge').refresh();
    return said(`${kind} default/${name}`, of);
  }

  async function said(object: string, of?: string) {
    const read = async () =>
      (await veranda.deps.sync.of(await veranda.deps.catalog.repository('r'), of)).find((it) => it.object === object);
    await expect
      .poll(read, PATIENTLY)
      .not.toEqual(expect.objectContaining({ message: expect.stringContaining('being compared') }));
    const found = await read();
    return found && `${found.sync} ${found.health}: ${found.message}${found.isRechecking ? ' (again)' : ''}`;
  }

  const failed = ready('False', 'ReconciliationFailed');
  const workload = holding('default_web_apps_Deployment');

  it.each<[string, Given, RegExp]>([
    ['only a file that it does not read has changed since', {}, /^synced healthy/],
    ['it has not fetched the change', { applied: 0 }, /^out-of-sync unknown/],
    ['the change is in this package', { applied: 0, of: 'sites/web' }, /^out-of-sync/],
    ['the change is in another package', { applied: 0, of: 'sites/db' }, /^synced healthy/],
    [
      'the change is in the base of a package in another folder',
      { applied: 0, spec: { path: 'clusters/edge' }, of: 'overlay' },
      /^out-of-sync/,
    ],
    ['.sourceignore leaves the package out', { of: 'sites/skipped' }, /^unknown unknown: It deploys nothing/],
    ['its commit is not in the repository', { applied: 9 }, /^unknown unknown/],
    [
      'it follows an older tag',
      { applied: 0, source: { ref: { tag: 'v1', branch: 'main' } } },
      /^pinned unknown: .* v1/,
    ],
    ['it follows a range of tags', { applied: 0, source: { ref: { semver: '1.x' } } }, /^pinned/],
    ['it follows a tag by its full name', { applied: 0, source: { ref: { name: 'refs/tags/v1' } } }, /^pinned/],
    ['it is held at a commit with the same files', { source: { ref: { commit: 'a' } } }, /^synced healthy/],
    [
      'it has not seen its spec',
      { status: ready('True', 'Succeeded', { observedGeneration: 0 }) },
      /^out-of-sync progressing/,
    ],
    ['it is suspended', { spec: { suspend: true } }, /^suspended/],
    ['its source is suspended', { source: { suspend: true } }, /^suspended.*GitRepository/],
    [
      'its source cannot be fetched',
      { sourceStatus: ready('False', 'AuthFailed') },
      /^failed.*GitRepository.*AuthFailed/,
    ],
    [
      'a new spec fails',
      { applied: 0, attempted: 1, status: { ...failed, observedGeneration: -1 } },
      /^failed.*ReconciliationFailed/,
    ],
    [
      'what failed has been taken back',
      { attempted: 0, status: failed },
      /^out-of-sync unknown: An earlier commit failed/,
    ],
    [
      'a health check fails',
      { applied: 0, attempted: 1, status: ready('False', 'HealthCheckFailed') },
      /^synced degraded/,
    ],
    ['it waits for another', { applied: 0, status: ready('False', 'DependencyNotReady') }, /^out-of-sync/],
    [
      'it is applying',
      { applied: 0, attempted: 1, status: ready('Unknown', 'Progressing') },
      /^out-of-sync progressing: It says Progressing$/,
    ],
    [
      'it goes over a commit that changes nothing for it',
      { attempted: 2, status: ready('Unknown', 'Progressing') },
      /^out-of-sync progressing: .*\(again\)$/,
    ],
    ['its base follows a branch', { spec: { path: 'remote/branch' } }, /^unknown unknown: .*follows a branch/],
    ['the base of its base does', { spec: { path: 'remote/nested' } }, /^unknown unknown: .*follows a branch/],
    ['its base cannot be read', { spec: { path: 'gone' } }, /^unknown unknown: .*cannot be read/],
    ['its base is a tag', { spec: { path: 'remote/tag' } }, /^synced healthy/],
    ["only another package's base moves", { spec: { path: 'remote' }, of: 'remote/tag' }, /^synced healthy/],
    [
      'its base follows a branch, and a health check fails',
      { spec: { path: 'remote/branch' }, status: ready('False', 'HealthCheckFailed') },
      /^unknown degraded/,
    ],
    ['it makes its round', { status: ready('Unknown', 'Progressing') }, /^synced healthy/],
    ['it checks no health', { status: workload }, /^synced unknown: .*wait: true/],
    ['it waits for its workloads', { status: workload, spec: { wait: true } }, /^synced healthy/],
    ['its release is ready', { release: ready() }, /^synced healthy/],
    [
      'its release is being upgraded',
      { release: ready('Unknown', 'Progressing') },
      /^out-of-sync progressing: HelmRelease/,
    ],
    ['its release has failed', { release: ready('False', 'UpgradeFailed') }, /^failed.*HelmRelease.*UpgradeFailed/],
  ])('a Kustomization, when %s', async (_when, given, expected) => expect(await statusOf(given)).toMatch(expected));

  it.each([{ ref: { branch: 'staging' } }, { ref: {} }])('leaves out one of another branch: %j', async (source) => {
    expect(await statusOf({ source })).toBeUndefined();
  });

  it.each([
    ['Revision', 1, /^synced healthy/],
    ['Revision', 0, /^out-of-sync/],
    ['ChartVersion', 1, /^unknown unknown: .*reconcileStrategy/],
  ])('a HelmRelease by %s, from the chart of commit %i', async (reconcileStrategy, at, expected) => {
    const made = { chartName: 'chart', name: 'a', namespace: 'default', status: 'deployed', version: 1 };
    const sums = { configDigest: 'sha256:a', digest: 'sha256:a', firstDeployed: AT, lastDeployed: AT };
    const history = [{ ...made, ...sums, chartVersion: `1.0.0+${commits[at]!.slice(0, 12)}` }];
    expect(await statusOf({ spec: { reconcileStrategy }, release: { ...ready(), history } }, 'HelmRelease')).toMatch(
      expected,
    );
  });

  /** What a gate goes by, of the Kustomizations with some names. */
  async function reachedBy(path: string, ...names: string[]) {
    const repository = await veranda.deps.catalog.repository('r');
    const branch = await repository.store.commits?.snapshotAt(commits[2]!);
    const found = await (await veranda.deps.sync.viewOf(repository, 'done')).reachedBy([path], branch!);
    return names.map((name) => found.find(({ object }) => object === `Kustomization default/${name}`)?.sync);
  }

  it('counts one that reads a changed file through a remote base', async () => {
    await statusOf({ name: 'by-address', spec: { path: 'remote/branch' } });
    expect(await reachedBy('base/map.yaml', 'by-address')).toEqual(['unknown']);
  });

  it('counts those that a change reaches through the cluster', async () => {
    const applies = holding('default_values__ConfigMap', 'default_child_kustomize.toolkit.fluxcd.io_Kustomization');
    await statusOf({ name: 'parent', spec: { path: 'parent' }, status: applies, applied: 2 });
    const reads = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'values' }] } };
    const waits = { ...reads, dependsOn: [{ name: 'parent' }], sourceRef: { kind: 'GitRepository', name: 'parent' } };
    await statusOf({ name: 'reads', spec: reads, applied: 2 });
    await statusOf({ name: 'waits', spec: waits, applied: 2 });
    await statusOf({ name: 'lags', spec: waits, applied: 1 });
    await statusOf({ name: 'child', status: failed });
    const names = ['parent', 'reads', 'waits', 'lags', 'child'];
    expect(await reachedBy('parent/values.yaml', ...names)).toEqual([
      'synced',
      'unknown',
      'synced',
      'unknown',
      undefined,
    ]);
    expect(await reachedBy('parent/child.yaml', ...names)).toEqual([
      'synced',
      undefined,
      undefined,
      undefined,
      'failed',
    ]);
    expect(await reachedBy('parent/other.yaml', ...names)).toEqual(['synced', ...Array(4).fill(undefined)]);
  });

  it('hears of a change by watch, with no check of the cluster', async () => {
    expect(await statusOf({})).toMatch(/^synced/);
    const name = `case-${cases}`;
    const path = `/apis/${PATHS.Kustomization[0]}/namespaces/default/kustomizations/${name}`;
    const checks = vi.spyOn(veranda.deps.clusters.get('edge').deliveries, 'check').mockResolvedValue();
    onTestFinished(() => checks.mockRestore());
    await sendToApiServer(cluster, 'PATCH', path, { spec: { targetNamespace: 'other' } });
    await expect.poll(() => said(`Kustomization default/${name}`), PATIENTLY).toMatch(/^out-of-sync.*latest spec/);
    await sendToApiServer(cluster, 'DELETE', path);
    await expect.poll(() => said(`Kustomization default/${name}`), PATIENTLY).toBeUndefined();
  });
});
