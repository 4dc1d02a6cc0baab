import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesFromTexts, KPTFILE, stringifyYaml, type ValueMap } from '@veranda/krm';
import { MERGE_RECORD } from '@veranda/store';
import { gitBackend } from '@veranda/store/testing/git-http-server';
import {
  bareRepository,
  Checkout,
  hasProgram,
  pushFolder,
  scratchFolder,
  startChartRepository,
  startWebHost,
  type WebHost,
} from '@veranda/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Revision } from '../catalog/revision';
import { manifestsOf } from '../checks/output/manifests';
import { renderAs } from '../checks/output/rendering';
import { checksOf } from '../checks/run-checks';
import { encodeMerges, newMerge } from '../merging/merge-record';
import { compareTargets } from '../revisions/compare/impact-groups';
import { mergeTools } from '../revisions/merges/merge-deps';
import { type HarnessOptions, startHarness } from '../testing/harness';
import { inboxStatusOf } from '../views/inbox/inbox-status';
import { impactBetween, statesOf } from './revision-impact';

type Texts = Record<string, string>;

const LISTED = { allowedHosts: ['127.0.0.1'] };
const LOGIN = `Basic ${btoa('dev:open-sesame')}`;

const map = (name: string, value = 'old'): string =>
  stringifyYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { value } });
const overlay = (...resources: string[]): string => stringifyYaml({ resources });
const argo = (kind: string, spec: ValueMap): string =>
  stringifyYaml({ apiVersion: 'argoproj.io/v1alpha1', kind, metadata: { name: 'web' }, spec });

const BASE = { 'base/kustomization.yaml': overlay('map.yaml'), 'base/map.yaml': map('base') };
const EDIT = { 'app/map.yaml': map('app', 'new') };
const appOn = (base: string): Texts => ({
  'app/kustomization.yaml': overlay('map.yaml', base),
  'app/map.yaml': map('app'),
});

function repositoryWith(texts: Texts, url = bareRepository()): string {
  pushFolder(url, '', filesFromTexts(texts), 'v1');
  return url;
}

/** Serves one repository. With `login`, it refuses any other header. */
async function gitHost(folder: string, login?: string): Promise<WebHost & { remote: string }> {
  const serve = gitBackend(dirname(folder));
  const host = await startWebHost((request, response) =>
    request.headers.authorization === login
      ? serve(request, response)
      : void response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end(),
  );
  onTestFinished(host.stop);
  return { ...host, remote: `${host.url}/remote.git` };
}

async function open(texts: Texts, options: HarnessOptions = {}, url = bareRepository(), directory = '') {
  const harness = await startHarness(options);
  const { deps } = harness;
  await harness.register('r', { url: repositoryWith(texts, url), directory });
  const begun = await harness.create('r/./change', { type: 'copy', from: 'r.main' });
  /** The same change, as a draft and as if it came from a fork. */
  const change = async (files: Texts): Promise<{ draft: Revision; fork: Revision }> => {
    const checkout = new Checkout(url).switchTo('veranda/change');
    checkout.commit(files);
    checkout.push();
    await harness.refresh();
    const draft = await harness.revision(begun.id);
    return { draft, fork: new Revision(draft.repository, { ...draft.stored, isUntrusted: true }) };
  };
  const impact = async (revision: Revision) =>
    (await impactBetween(deps, await statesOf(deps, revision))).map(({ target, status, reason, difference }) => ({
      name: target.name,
      status,
      reason,
      resources: difference.resources.length,
    }));
  return { harness, deps, change, impact };
}

const changed = { status: 'changed', resources: 1 };
const incomplete = (reason: string) => ({
  status: 'incomplete',
  reason: expect.stringContaining(reason),
  resources: 0,
});

describe.skipIf(!hasProgram('kustomize'))('a change from a fork', () => {
  it('asks no host where none is listed, is held back, and leaves the trusted build whole', async () => {
    const host = await gitHost(repositoryWith(BASE));
    const { deps, change, impact } = await open(appOn(`${host.remote}//base?ref=v1`));
    const { draft, fork } = await change(EDIT);
    expect(await impact(fork)).toMatchObject([incomplete('127.0.0.1 is not allowed')]);
    expect((await checksOf(deps, fork)).filter(({ passed }) => !passed)).toMatchObject([
      { name: 'targets', summary: 'Its effect on 1 target is not fully known' },
    ]);
    expect(await inboxStatusOf(deps, fork)).toMatchObject({ kind: 'build' });
    expect((await manifestsOf(deps, fork)).outcome).toMatchObject({ code: 'incomplete' });
    expect(
      await mergeTools(deps, fork).build(filesFromTexts(appOn(`${host.remote}//base`)), 'app', ''),
    ).toBeUndefined();
    expect(host.requests).toEqual([]);

    expect(await impact(draft)).toMatchObject([changed]);
    expect(await impact(fork)).toMatchObject([incomplete('is not allowed')]);
    const comparison = await compareTargets(deps, { revision: draft, name: 'app' }, { revision: fork, name: 'app' });
    expect(comparison.notes).toHaveLength(2);
  });

  it('builds on a public base of a listed host', async () => {
    const host = await gitHost(repositoryWith(BASE));
    const { change, impact } = await open(appOn(`${host.remote}//base?ref=v1`), LISTED);
    expect(await impact((await change(EDIT)).fork)).toMatchObject([changed]);
  });

  it("gets neither the machine's git login nor what that has fetched", async () => {
    const host = await gitHost(repositoryWith(BASE), LOGIN);
    const home = scratchFolder();
    writeFileSync(join(home, '.netrc'), 'machine 127.0.0.1 login dev password open-sesame\n');
    writeFileSync(join(home, 'config'), `[http]\nextraHeader = Authorization: ${LOGIN}\n`);
    vi.stubEnv('HOME', home).stubEnv('GIT_CONFIG_GLOBAL', join(home, 'config'));
    onTestFinished(() => void vi.unstubAllEnvs());
    const { change, impact } = await open(appOn(`${host.remote}//base?ref=v1`), LISTED);
    const { draft, fork } = await change(EDIT);
    expect(await impact(draft)).toMatchObject([changed]);
    host.requests.length = 0;
    expect(await impact(fork)).toMatchObject([incomplete('cannot be read without signing in')]);
    expect(new Set(host.requests.map(({ authorization }) => authorization))).toEqual(new Set([undefined]));
  });

  it.skipIf(!hasProgram('helm'))('gets neither a credential for charts nor what that has fetched', async () => {
    const host = await startChartRepository(LOGIN);
    onTestFinished(host.stop);
    const about = (name: string, more = {}): string =>
      stringifyYaml({ apiVersion: 'v2', name, version: '1.0.0', ...more });
    host.publish(filesFromTexts({ 'Chart.yaml': about('inner'), 'templates/map.yaml': map('inner') }));
    const dependencies = [{ name: 'inner', version: '1.0.0', repository: host.url }];
    const files = { 'app/Chart.yaml': about('app', { dependencies }), 'app/templates/map.yaml': map('app') };
    const { deps, change, impact } = await open(files, LISTED);
    const secretsFor = async () => ({ username: 'dev', password: 'open-sesame' });
    vi.spyOn(deps.credentials, 'forChart').mockReturnValue({ name: 'charts', secretsFor });
    const { draft, fork } = await change({ 'app/templates/map.yaml': map('app', 'new') });
    expect(await impact(draft)).toMatchObject([changed]);
    host.requests.length = 0;
    expect(await impact(fork)).toMatchObject([incomplete('status 401')]);
    expect(new Set(host.requests.map(({ authorization }) => authorization))).toEqual(new Set([undefined]));
  });

  it('reads no other registered repository, not the control repository, no local path and nothing by SSH', async () => {
    const host = await gitHost(repositoryWith(BASE));
    const { harness, change, impact } = await open({ 'a/map.yaml': map('a') }, LISTED);
    await harness.register('other', { url: host.remote });
    const remotes = {
      control: `file://${harness.controlUrl}`,
      local: `file://${repositoryWith(BASE)}`,
      other: host.remote,
      ssh: host.remote.replace('http://', 'ssh://git@'),
    };
    const { fork } = await change(
      Object.fromEntries(
        Object.entries(remotes).map(([name, remote]) => [`${name}/kustomization.yaml`, overlay(`${remote}//base`)]),
      ),
    );
    host.requests.length = 0;
    expect(await impact(fork)).toMatchObject([
      incomplete('belongs to another repository'),
      incomplete("the server's own disk"),
      incomplete('belongs to another repository'),
      incomplete('cannot be read without signing in'),
    ]);
    expect(host.requests).toEqual([]);
  });

  it('reads a folder beside its directory until that is registered as another repository', async () => {
    const url = bareRepository();
    const { harness, change, impact } = await open({ ...BASE, ...appOn('../base') }, {}, url, 'app');
    const { fork } = await change(EDIT);
    expect(await impact(fork)).toMatchObject([changed]);
    await harness.register('other', { url, directory: 'base' });
    expect(await impact(fork)).toMatchObject([incomplete('belongs to another repository')]);
  });

  it('builds on its own repository by address, as it is here and at a tag', async () => {
    const url = bareRepository();
    const application = argo('Application', {
      source: { repoURL: `file://${url}`, path: 'app', kustomize: { namePrefix: 'x-' } },
    });
    const files = { ...BASE, ...appOn(`file://${url}//base?ref=v1`), 'argo/web.yaml': application };
    const { change, impact } = await open(files, {}, url);
    expect(await impact((await change(EDIT)).fork)).toMatchObject([changed, changed]);
  });

  it('shows no difference from a side that it may not build', async () => {
    const { change, impact } = await open(appOn(`file://${repositoryWith(BASE)}//base`));
    const { fork } = await change({ 'app/kustomization.yaml': overlay('map.yaml') });
    expect(await impact(fork)).toMatchObject([incomplete('What it deployed before is not known')]);
  });

  it("reads no cluster's Secrets, and says that the Applications of a set may be reached", async () => {
    const url = bareRepository();
    const set = argo('ApplicationSet', {
      generators: [{ clusters: {} }],
      template: { metadata: { name: '{{name}}' }, spec: { source: { repoURL: `file://${url}`, path: 'app' } } },
    });
    const { deps, change, impact } = await open({ 'argo/web.yaml': set, 'app/map.yaml': map('app') }, {}, url);
    vi.spyOn(deps.clusters, 'isEmpty', 'get').mockReturnValue(false);
    const read = vi.spyOn(deps.indexes, 'clusterSecrets');
    expect(await impact((await change({ 'README.md': 'Hello' })).fork)).toEqual([]);
    const { fork } = await change({ 'values/north.yaml': 'replicas: 0\n' });
    expect(await impact(fork)).toMatchObject([incomplete('a connected cluster')]);
    expect(read).not.toHaveBeenCalled();
  });

  it('runs no function of a Kptfile that it brings, and cannot be copied', async () => {
    const { harness, deps, change } = await open({ 'a/map.yaml': map('a') });
    const pipeline = { mutators: [{ exec: './function' }] };
    const kptfile = stringifyYaml({ apiVersion: 'kpt.dev/v1', kind: 'Kptfile', metadata: { name: 'a' }, pipeline });
    const files = filesFromTexts({ [KPTFILE]: kptfile });
    // A record of conflicts names the files to read, and a fork may bring one.
    const trail = { revision: 'r.main', version: '' };
    const merge = newMerge({
      kind: 'stale-draft',
      sources: { base: files, upstream: files, local: files },
      labels: { base: '', upstream: '', local: '' },
      trails: { upstream: trail, local: trail },
    });
    const { fork } = await change({
      [KPTFILE]: kptfile,
      [MERGE_RECORD]: String((await encodeMerges([merge])).content),
    });
    expect([...(await fork.including([KPTFILE]).files()).keys()]).toEqual([MERGE_RECORD]);

    vi.spyOn(fork.repository, 'find').mockReturnValue(fork);
    const render = vi.spyOn(deps, 'render');
    expect(await renderAs(deps, fork.id, files)).toMatchObject({ status: 'incomplete', steps: [] });
    expect(await mergeTools(deps, fork).render(files)).toMatchObject({ status: 'incomplete', steps: [] });
    expect(render).not.toHaveBeenCalled();
    await expect(harness.create('r/./copy', { type: 'copy', from: fork.id })).rejects.toMatchObject({
      code: 'untrusted',
    });
  });
});
