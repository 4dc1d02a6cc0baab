import { filesFromTexts } from '@veranda/krm';
import { bareRepository, hasProgram, pushFolder } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Client } from '../support/client';
import type { Server } from '../support/server';
import { clientFor, startTeam } from '../support/team';

const CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
  'values.yaml': 'greeting: hello-everyone\n',
  'templates/all.yaml': `apiVersion: v1
kind: Secret
metadata: {name: app}
stringData:
  url: {{ printf "ldap://%s/x" (required "bind" .Values.directory.bind) | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {greeting: {{ .Values.greeting }}}
`,
};
const values = (bind: string) => `greeting: good-morning\r\ndirectory: {bind: ${bind}}\r\n`;
const release = (name: string, chart: string, bind: string, interval = '1m') => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: ${name}, namespace: apps}
spec:
  interval: ${interval}
  chart:
    spec:
      chart: ${chart}
      sourceRef: {kind: GitRepository, name: own}
  values:
    replicas: 1000
    directory:
      bind: ${bind}
`;
const chartIn = (folder: string) =>
  Object.fromEntries(Object.entries(CHART).map(([path, text]) => [folder + path, text]));
const HIDDEN = /HID-?\w/;

let server: Server;
let admin: Client;
let viewer: Client;

describe.skipIf(!hasProgram('helm') || !hasProgram('kustomize'))('a value of any name that fills a Secret', () => {
  beforeAll(async () => {
    server = await startTeam({
      admin: [{ role: 'admin' }],
      viewer: [{ role: 'viewer' }, { role: 'author', repositories: ['mine'] }],
    });
    [admin, viewer] = [clientFor(server, 'admin'), clientFor(server, 'viewer')];
    const url = bareRepository();
    const files = {
      ...chartIn('app/'),
      ...chartIn('charts/app/'),
      'app/values-prod.yaml': values('HID-a'),
      'flux/kustomization.yaml': 'resources: [source.yaml, app.yaml, lost.yaml]\n',
      'flux/source.yaml': `apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: own, namespace: apps}\nspec: {url: "${url}", ref: {branch: main}}\n`,
      'flux/app.yaml': release('app', 'charts/app', 'HID-b'),
      'flux/lost.yaml': release('lost', 'charts/absent', 'HID-c').replace('directory', 'other'),
      'copy/kustomization.yaml': `resources: [all.yaml]
replacements:
  - source: {kind: ConfigMap, fieldPath: data.word}
    targets: [{select: {kind: Secret}, fieldPaths: [stringData.word]}]
`,
      'copy/all.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {word: HID-d}\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {word: ""}\n`,
    };
    pushFolder(url, '', filesFromTexts(files));
    await Promise.all([admin.register('r', { url }), admin.register('mine'), admin.register('kpt')]);
  });
  afterAll(() => server.stop());

  const read = (client: Client, id: string, route: string, query = {}) =>
    client
      .call(`GET /revisions/:id/${route}` as 'GET /revisions/:id/diff', { params: { id }, query })
      .then(JSON.stringify);

  it.each([
    ['app/values-prod.yaml', 'good-morning'],
    ['flux/app.yaml', 'charts/app'],
    ['flux/lost.yaml', '1000'],
    ['copy/all.yaml', 'name: a'],
  ])('is masked in %s, which still shows %s', async (path, rest) => {
    const [shown, whole] = await Promise.all([viewer, admin].map((it) => read(it, 'r.main', 'files', { path })));
    expect(whole).toMatch(HIDDEN);
    expect(shown).not.toMatch(HIDDEN);
    expect(shown).toContain(rest);
  });

  it('is masked in what a draft changes, and in what it builds', async () => {
    const { id } = await admin.save(await admin.create('r/./rotate', { type: 'copy', from: 'r.main' }), {
      'app/values-prod.yaml': values('HID-e'),
      'flux/app.yaml': release('app', 'charts/app', 'HID-b', '5m'),
    });
    for (const [route, query] of [
      ['diff', {}],
      ['impact', {}],
      ['manifests', { overlay: 'flux' }],
      ['targets/diff', { from: 'copy', to: 'flux' }],
    ] as const) {
      expect(await read(admin, id, route, query), route).toMatch(HIDDEN);
      expect(await read(viewer, id, route, query), route).not.toMatch(HIDDEN);
    }
    expect(await read(viewer, id, 'summary', { against: 'r.main' })).not.toMatch(HIDDEN);
  });

  it('is not found by a search', async () => {
    const total = async (client: Client, q: string) =>
      (await client.call('GET /search', { query: { q, by: 'text', repository: 'r' } })).total;
    expect([await total(admin, 'HID-'), await total(viewer, 'HID-'), await total(viewer, 'good-m')]).toEqual([1, 0, 1]);
  });

  it('is masked in a kpt package, which a viewer then cannot copy', async () => {
    const { id } = await admin.publish(await admin.create('kpt/app/one'), { ...CHART, 'values.yaml': values('HID-f') });
    expect(await read(viewer, id, 'files')).not.toMatch(HIDDEN);
    await expect(viewer.create('mine/app/one', { type: 'clone', from: id })).rejects.toMatchObject({
      document: { code: 'holds-secrets' },
    });
  });
});
