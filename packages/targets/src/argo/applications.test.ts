import type { ValueMap } from '@veranda/krm';
import { hasProgram, startChartRepository } from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  configMap,
  echoChart,
  filesOf,
  OWN_URL,
  openRepository,
  outputOf,
  resourcesOf,
  type Written,
} from '../declared/repository.test.support';
import { objectsOf } from '../output/output';

// What a real Argo CD can confirm is in e2e/integration/argo-cd.test.ts.

const [APP, SET] = ['argo#Application/shop', 'argo#ApplicationSet/shop'];

function argoObject(kind: string, spec: ValueMap): Written {
  return { 'argo/app.yaml': { apiVersion: 'argoproj.io/v1alpha1', kind, metadata: { name: 'shop' }, spec } };
}

function application(...sources: ValueMap[]): Written {
  return argoObject('Application', {
    destination: { namespace: 'shop' },
    sources: sources.map((it) => ({ repoURL: OWN_URL, ...it })),
  });
}

function set(generator: ValueMap, name = '{{ .name }}'): Written {
  const template = { metadata: { name }, spec: { source: { repoURL: OWN_URL, path: 'app' } } };
  return argoObject('ApplicationSet', { goTemplate: true, generators: [generator], template });
}

describe.skipIf(!hasProgram('helm', 'kustomize', 'tar'))('an Application', () => {
  it('renders a chart of a chart repository with values from git, and is reached by those', async () => {
    const repository = await startChartRepository();
    onTestFinished(repository.stop);
    repository.publish(filesOf(echoChart('', '1.2.0')));
    const chart = {
      repoURL: repository.url,
      chart: 'echo',
      targetRevision: '1.*',
      helm: { valueFiles: ['$site/values/$ARGOCD_APP_NAME.yaml'] },
    };
    const index = await openRepository(
      filesOf({ ...application(chart, { ref: 'site' }), 'values/shop.yaml': { colour: 'red' } }),
    );
    expect((await resourcesOf(index, APP))['ConfigMap/echo']?.data).toEqual({
      release: 'shop/shop',
      version: '1.2.0',
      values: expect.stringContaining('red'),
    });
    expect((await index.find(APP))?.inputs).toEqual(['values/shop.yaml']);
  });

  it('takes a resource from the last source that has it', async () => {
    const files = { 'a/map.yaml': configMap('map', { from: 'a' }), 'b/map.yaml': configMap('map', { from: 'b' }) };
    const index = await openRepository(filesOf({ ...files, ...application({ path: 'a' }, { path: 'b' }) }));
    expect(objectsOf(await outputOf(index, APP))).toEqual([files['b/map.yaml']]);
  });

  it('fails in a set that gives two the same name', async () => {
    const index = await openRepository(
      filesOf({ 'app/map.yaml': configMap('map'), ...set({ list: { elements: [{ name: 'a' }, { name: 'a' }] } }) }),
    );
    expect(await outputOf(index, SET)).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('several Applications named a'),
    });
  });

  it.each([
    ['Jsonnet', APP, { ...application({ path: 'app' }), 'app/main.jsonnet': '{}' }, /app\/main.jsonnet is Jsonnet/],
    ['a plugin', APP, application({ path: 'app', plugin: { name: 'cue' } }), /the plugin cue/],
    [
      'the commit',
      APP,
      application({ path: 'chart', helm: { parameters: [{ name: 'a', value: '$ARGOCD_APP_REVISION' }] } }),
      /ARGOCD_APP_REVISION/,
    ],
    ['a generator that asks a forge', SET, set({ pullRequest: {} }), /generator pullRequest/],
    [
      'clusters that are not known',
      SET,
      set({ clusters: { selector: { matchLabels: { a: 'b' } } } }),
      /clusters are not known/,
    ],
    ['a function that is not known', SET, set({ list: { elements: [{}] } }, '{{ semver "1" }}'), /`semver`/],
  ])('is incomplete with %s', async (_what, name, files, reason) => {
    const index = await openRepository(filesOf({ 'app/map.yaml': configMap('map'), ...echoChart('chart'), ...files }));
    expect(await outputOf(index, name)).toMatchObject({ status: 'incomplete', reason: expect.stringMatching(reason) });
  });
});
