import type { Revision } from '@veranda/api';
import { filesFromTexts } from '@veranda/krm';
import { type ChartRepository, hasProgram, startChartRepository } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Client } from '../support/client';
import { draftIn, remoteWith, SHOP } from '../support/gitops';
import { Server } from '../support/server';

const RELEASE = 'clusters/dev#HelmRelease/mail/mailer';
const APPLICATION = 'argo#Application/mailer';
const KUSTOMIZATION = 'clusters/dev#Kustomization/flux-system/orders';

function chart(version: string, key: string) {
  const renamed = (path: string) => SHOP[`charts/mailer/${path}`]!.replace(/(^|\.Values\.)replicas/m, `$1${key}`);
  return filesFromTexts({
    'Chart.yaml': `apiVersion: v2\nname: mailer\nversion: ${version}\n`,
    'values.yaml': renamed('values.yaml'),
    'templates/deployment.yaml': renamed('templates/deployment.yaml'),
  });
}

const declaring = (url: string) => ({
  'clusters/dev/apps.yaml': `${SHOP['clusters/dev/apps.yaml']}  targetNamespace: orders\n`,
  'clusters/dev/mailer.yaml': `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: mail}
spec: {interval: 1h, url: "${url}"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: mailer, namespace: mail}
spec:
  interval: 1h
  chart:
    spec:
      chart: mailer
      version: 1.0.0
      sourceRef: {kind: HelmRepository, name: charts}
  values:
    replicas: 4 # for the sales
`,
  'argo/mailer.yaml': `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: mailer, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: mail}
  source:
    repoURL: ${url}
    chart: mailer
    targetRevision: 1.0.0
    helm:
      valuesObject:
        replicas: 5
`,
});

describe.skipIf(!hasProgram('kustomize', 'helm'))("what Flux's and Argo CD's objects declare", () => {
  let server: Server;
  let charts: ChartRepository;
  let api: Client;
  let drafts = 0;

  beforeAll(async () => {
    [server, charts] = await Promise.all([Server.start(), startChartRepository()]);
    charts.publish(chart('1.0.0', 'replicas'));
    charts.publish(chart('2.0.0', 'replicaCount'));
    api = server.api;
    await api.register('infra', { url: remoteWith({ ...SHOP, ...declaring(charts.url) }) });
  });
  afterAll(() => Promise.all([server.stop(), charts.stop()]));

  const newDraft = () => draftIn(api, 'infra', `draft-${++drafts}`);
  const output = async (params: Revision, overlay: string) =>
    (await api.call('GET /revisions/:id/manifests', { params, query: { overlay } })).text;

  it.each([
    [RELEASE, 'clusters/dev/mailer.yaml', 'replicas: 4'],
    [APPLICATION, 'argo/mailer.yaml', 'replicas: 5'],
  ])('has a conflict when an upgrade of %s leaves its value unread', async (target, file, field) => {
    const draft = await api.replace(await newDraft(), file, '1.0.0', '2.0.0');
    await expect(api.step('propose', draft)).rejects.toMatchObject({ document: { code: 'blocked' } });
    const { items } = await api.call('GET /revisions/:id/patches', { params: draft });
    expect(items).toMatchObject([{ status: 'unread', open: true, place: { file } }]);
    const detail = await api.call('GET /revisions/:id/patches/:patch', {
      params: { id: draft.id, patch: items[0]!.id },
    });
    expect([detail.was?.text, detail.target?.text]).toEqual([
      expect.stringContaining('replicas: 1'),
      expect.stringContaining('replicaCount: 1'),
    ]);
    const repaired = await api.save(draft, detail.repairs[0]!.files);
    expect(await output(repaired, target)).toContain(field);
    expect(await api.step('propose', repaired)).toMatchObject({ lifecycle: 'Proposed' });
  });

  it.each([
    [RELEASE, 'replicas:', '7', 'clusters/dev/mailer.yaml'],
    [RELEASE, 'image:', 'registry.example.com/shop/mailer:9', 'clusters/dev/mailer.yaml'],
    [APPLICATION, 'image:', 'registry.example.com/shop/mailer:9', 'argo/mailer.yaml'],
    [KUSTOMIZATION, 'memory:', '1Gi', 'apps/orders/overlays/dev/kustomization.yaml'],
  ])('sets a field of %s here only: %s %s', async (target, key, value, edited) => {
    const params = await newDraft();
    const line = (await output(params, target)).split('\n').findIndex((text) => text.includes(key)) + 1;
    const body = { target, line, value, version: params.version, where: 'here' } as const;
    const { files } = await api.call('POST /revisions/:id/targets/field', { params, body });
    expect(Object.keys(files)).toEqual([edited]);
    expect(await output(await api.save(params, files), target)).toContain(`${key} ${value}`);
  });

  it('needs a waiver for a target that it makes incomplete', async () => {
    const params = await api.replace(await newDraft(), 'argo/mailer.yaml', 'helm:', 'plugin: {name: mine}\n    helm:');
    const draft = await api.replace(
      params,
      'argo/mailer.yaml',
      '    helm:\n      valuesObject:\n        replicas: 5\n',
      '',
    );
    const { groups } = await api.call('GET /revisions/:id/impact', { params });
    expect(groups[0]).toMatchObject({ targets: [APPLICATION], status: 'incomplete', isWorse: true });
    await expect(api.step('propose', draft)).rejects.toMatchObject({ document: { code: 'blocked' } });
    const body = { function: groups[0]!.waiverName!, scope: 'revision', reason: 'Checked by hand.' } as const;
    await api.call('POST /revisions/:id/waivers', { params, body });
    expect(await api.step('propose', draft)).toMatchObject({ lifecycle: 'Proposed' });
  });

  it.each([
    ['kustomize.toolkit.fluxcd.io/v1', 'Kustomization', '"postBuild"'],
    ['argoproj.io/v1alpha1', 'ApplicationSet', '"generators"'],
  ])('has a schema in %s for %s', async (apiVersion, kind, field) => {
    expect(JSON.stringify(await api.call('GET /schema', { query: { apiVersion, kind } }))).toContain(field);
  });
});
