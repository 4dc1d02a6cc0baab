import type { ValueMap } from '@veranda/krm';
import { hasProgram } from '@veranda/testing';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { configMap, filesOf, OWN_URL, openRepository, type Written } from '../declared/repository.test.support';
import { type Reach, reachOf } from './impact';
import { reachOfUnbuilt } from './narrowing';

const APPS = [...'abcdefghijkl'].map((letter) => `app-${letter}x`);
const ARGO = { apiVersion: 'argoproj.io/v1alpha1' };
const PATH = '/spec/template/spec/source/path';

/** With a prefix, each Application is a target of its own. */
const source = (path: string) => ({ repoURL: OWN_URL, path, kustomize: { namePrefix: 'own-' } });

function set(name: string, path: string, generator: ValueMap = { list: { elements: [{ name: 'one' }] } }): ValueMap {
  const template = { metadata: { name: `${name}-{{name}}` }, spec: { source: source(path) } };
  return { ...ARGO, kind: 'ApplicationSet', metadata: { name }, spec: { generators: [generator], template } };
}

function application(name: string, path: string): ValueMap {
  return { ...ARGO, kind: 'Application', metadata: { name }, spec: { source: source(path) } };
}

function secret(type: string, name = 'edge'): ValueMap {
  const metadata = { name: type, labels: { 'argocd.argoproj.io/secret-type': type } };
  return { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { name, server: `https://${name}` } };
}

function patchOf(name: string, path: string, value: string): ValueMap {
  return { target: { kind: 'ApplicationSet', name }, patch: JSON.stringify([{ op: 'replace', path, value }]) };
}

/** A folder that another builds on, so that only an object which points at it leads there. */
function inner(name: string, ...objects: ValueMap[]): Written {
  return {
    [`${name}/in/objects.yaml`]: objects,
    [`${name}/in/kustomization.yaml`]: { resources: ['objects.yaml'] },
    [`${name}/top/kustomization.yaml`]: { resources: ['../in'], namespace: 'top' },
  };
}

const overlay = (name: string, more: ValueMap = {}, ...resources: string[]): Written => ({
  [`argo/${name}/kustomization.yaml`]: { resources: ['../sets', ...resources], ...more },
});

/** Ways in which `app` comes to be deployed, or in which that depends on what `other`'s set does. */
const TWISTS: Record<string, (app: string, other: string) => Written> = {
  'a patch points another set at it': (app, other) =>
    overlay('pointed', { patches: [patchOf(other, PATH, `${app}/in`)] }),
  'patches name its set and another': (app, other) =>
    overlay('patched', {
      patches: [app, other].map((name) => patchOf(name, '/spec/template/metadata/name', `patched-${name}`)),
    }),
  'its set takes the name of another': (app, other) => ({
    'argo/short/set.yaml': set(other.slice(0, -1), `${app}/in`),
    'argo/short/kustomization.yaml': { resources: ['set.yaml'], nameSuffix: 'x' },
    'argo/renamed/kustomization.yaml': {
      resources: ['../short'],
      patches: [patchOf(other, '/spec/template/metadata/name', 'renamed')],
    },
  }),
  'its set has the name of another, in a file with more': (app, other) => ({
    'argo/mixed/all.yaml': [set(other, `${app}/in`), configMap('beside')],
    'argo/mixed/patch.yaml': {
      ...ARGO,
      kind: 'ApplicationSet',
      metadata: { name: other },
      spec: { template: { metadata: { name: 'mixed' } } },
    },
    'argo/mixed/kustomization.yaml': { resources: ['all.yaml'], patches: [{ path: 'patch.yaml' }] },
  }),
  'a set deploys an Application that deploys one for it': (app) => ({
    ...inner('first', application('first', 'second/in')),
    ...inner('second', application('second', `${app}/in`)),
    'argo/nested/set.yaml': set('nested', 'first/in'),
    ...overlay('nested', {}, 'set.yaml'),
  }),
  'a set deploys the cluster that its set needs': (app) => ({
    ...inner('fleet', secret('cluster')),
    'argo/joined/sets.yaml': set('fleet', 'fleet/in'),
    'argo/joined/root.yaml': set('later', 'later/in'),
    ...inner('spare', secret('cluster', 'spare')),
    ...inner('later', set('on-edge', `${app}/in`, { clusters: {} })),
    ...overlay('joined', {}, 'sets.yaml', 'root.yaml'),
  }),
  'the only cluster belongs to another Argo CD': (app) => ({
    'argo/apart/secret.yaml': secret('cluster'),
    'argo/apart/set.yaml': set('apart', 'nowhere'),
    'argo/apart/kustomization.yaml': { resources: ['secret.yaml', 'set.yaml'] },
    'argo/lonely/set.yaml': set('lonely', `${app}/in`, { clusters: { selector: {} } }),
    'argo/lonely/kustomization.yaml': { resources: ['set.yaml'] },
  }),
  'a replacement copies its path into another set': (app, other) => ({
    'argo/copied/map.yaml': configMap('paths', { path: `${app}/in` }),
    ...overlay(
      'copied',
      {
        replacements: [
          {
            source: { kind: 'ConfigMap', fieldPath: 'data.path' },
            targets: [{ select: { name: other }, fieldPaths: ['spec.template.spec.source.path'] }],
          },
        ],
      },
      'map.yaml',
    ),
  }),
};

const USUAL: Written = Object.assign(
  { 'argo/sets/kustomization.yaml': { resources: APPS.map((app) => `${app}.yaml`) } },
  ...APPS.map((app) => ({ ...inner(app, configMap(app)), [`argo/sets/${app}.yaml`]: set(app, `${app}/in`) })),
  overlay('main'),
);

const outline = (reach: Reach[]) =>
  reach.map(({ target, before, after }) => [target.name, before?.digest(), after?.digest()]);

/** Gives what kustomize was asked to build for the narrow search. */
async function check(app: string, ...twists: Written[]) {
  const before = await openRepository(filesOf(Object.assign({}, USUAL, ...twists)));
  const after = await before.with(filesOf({ [`${app}/in/objects.yaml`]: configMap(app, { key: 'two' }) }));
  const build = vi.spyOn(before.builder.kustomize, 'build');
  const narrow = outline(await reachOfUnbuilt(before, after));
  const built = await Promise.all(build.mock.results.map(async ({ value }) => (await value).text));
  expect(narrow).toEqual(outline(await reachOf(before, after)));
  return built.join();
}

describe.skipIf(!hasProgram('kustomize'))('leaving ApplicationSets out', () => {
  it('builds only the set of the changed folder', async () => {
    const idle = {
      ...inner('idle', application('idle', 'nowhere'), secret('repository')),
      'argo/sets/app-bx.yaml': set('app-bx', 'idle/in'),
    };
    expect(new Set((await check('app-ax', idle)).match(/app-.x/g))).toEqual(new Set(['app-ax']));
  });

  it.each(Object.entries(TWISTS))('hides no target if %s', async (_name, twist) => {
    await check('app-ax', twist('app-ax', 'app-bx'));
  });

  it('hides no target in any mix of those', { timeout: 120_000 }, async () => {
    const app = fc.constantFrom(...APPS.slice(0, 3));
    const twist = fc.tuple(fc.constantFrom(...Object.values(TWISTS)), app, app);
    const law = fc.asyncProperty(app, fc.array(twist, { minLength: 2, maxLength: 3 }), async (changed, twists) => {
      await check(changed, ...twists.map(([make, one, other]) => make(one, other)));
    });
    await fc.assert(law, { numRuns: 5 * Number(process.env.TIMES ?? 1) });
  });
});
