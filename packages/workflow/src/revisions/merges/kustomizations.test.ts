import { filesFromTexts, parseYaml, stringAt, textsOf } from '@veranda/krm';
import { treeOf } from '@veranda/kustomize';
import { describeConflict, mergePackages } from '@veranda/merge';
import { hasProgram } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import { openConflicts } from '../../merging/open-merge';
import { SIDE_NAMES } from '../../merging/side-names';
import { Harness, intentOf } from '../../testing/harness';
import { breakagesOf } from './broken-patches';
import { resolveConflicts } from './resolve';
import { planUpgrade, upgradeDraft } from './upgrade';

type Texts = Record<string, string>;

const config = (name: string, size = 'small') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  size: ${size}\n`;
const resources = (...entries: string[]) => `resources:\n${entries.map((entry) => `  - ${entry}\n`).join('')}`;
const generator = (...files: string[]) =>
  `${resources('web.yaml')}configMapGenerator:\n  - name: db\n    options: {disableNameSuffixHash: true}\n    envs: [${files.join(', ')}]\n`;
const WITHOUT = { 'kustomization.yaml': resources('web.yaml'), 'web.yaml': config('web') };

/** What is added to a package so that something builds with this size, and what the package is without it. */
const LAYOUTS: [string, (size: string) => Texts, Texts?][] = [
  [
    'a resource',
    (size) => ({ 'kustomization.yaml': resources('./db.yaml', 'web.yaml'), 'db.yaml': config('db', size) }),
  ],
  [
    'a resource in a folder of its own',
    (size) => ({
      'kustomization.yaml': resources('web.yaml', 'db'),
      'db/kustomization.yaml': resources('db.yaml', 'unedited.yaml'),
      'db/db.yaml': config('db', size),
      'db/unedited.yaml': config('unedited', 'none'),
    }),
  ],
  [
    'a patch',
    (size) => ({
      'kustomization.yaml': `${resources('web.yaml')}patches:\n  - path: patch.yaml\n`,
      'patch.yaml': config('web', size),
    }),
  ],
  [
    "a generator's file",
    (size) => ({ 'kustomization.yaml': generator('a.env', 'db.env'), 'a.env': 'a=b\n', 'db.env': `size=${size}\n` }),
    { 'kustomization.yaml': generator('a.env'), 'a.env': 'a=b\n' },
  ],
];

describe.skipIf(!hasProgram('kustomize'))('kustomize', () => {
  let veranda: Harness;
  let count = 0;
  beforeAll(async () => {
    veranda = await Harness.start();
  });
  afterAll(() => veranda.deps.close());

  async function builtSizes(base: Texts, upstream: Texts, local: Texts, take: 'local' | 'upstream') {
    const sources = { base: filesFromTexts(base), upstream: filesFromTexts(upstream), local: filesFromTexts(local) };
    const { conflicts } = mergePackages(sources);
    const { files } = mergePackages(sources, { resolutions: { [conflicts[0]!.id]: { take } } });
    const { text } = await veranda.deps.kustomize.build(treeOf(files), '');
    return {
      sizes: parseYaml(text).parts.map(({ document }) => stringAt(document.value, 'data', 'size')),
      texts: textsOf(files),
    };
  }

  it.each(LAYOUTS)('builds %s that is kept or restored against a deletion', async (_name, layout, rest) => {
    const [base, edited, deleted] = [
      { ...WITHOUT, ...layout('medium') },
      { ...WITHOUT, ...layout('huge') },
      { ...WITHOUT, ...rest },
    ];
    const [kept, restored, dropped] = await Promise.all([
      builtSizes(base, deleted, edited, 'local'),
      builtSizes(base, edited, deleted, 'upstream'),
      builtSizes(base, deleted, edited, 'upstream'),
    ]);
    for (const { sizes } of [kept, restored]) expect(sizes).toContain('huge');
    expect(kept.sizes).not.toContain('none');
    expect(kept.texts['kustomization.yaml']).toBe(edited['kustomization.yaml']);
    expect(dropped.texts).toEqual(deleted);
  });

  it('builds a resource that both sides moved, from the file that is chosen', async () => {
    const at = (file: string) => ({ 'kustomization.yaml': resources(file), [file]: config('web') });
    const { sizes, texts } = await builtSizes(at('a.yaml'), at('b.yaml'), at('c.yaml'), 'upstream');
    expect([sizes, texts]).toEqual([['small'], at('b.yaml')]);
  });

  it.each([
    [
      'a new patch overrides',
      {
        'kustomization.yaml': `${resources('web.yaml', 'db.yaml')}patches:\n  - path: patch.yaml\n`,
        'patch.yaml': config('db', 'tiny'),
      },
      ['this site set size to huge; kustomize would make it tiny'],
    ],
    [
      'upstream no longer lists',
      { 'kustomization.yaml': resources('web.yaml') },
      ['this site edited ConfigMap/db; kustomize would leave it out'],
    ],
    [
      'a new prefix and label leave alone',
      { 'kustomization.yaml': `${resources('web.yaml', 'db.yaml')}namePrefix: a-\nlabels: [{pairs: {a: b}}]\n` },
      [],
    ],
  ])('builds a hand edit that %s', async (_name, upstream, asks) => {
    const name = `built${++count}`;
    await veranda.register(name);
    const v1 = await veranda.publish(await veranda.create(`${name}/blueprint/first`), {
      ...WITHOUT,
      'db.yaml': config('db'),
      'kustomization.yaml': resources('web.yaml', 'db.yaml'),
    });
    const site = await veranda.replace(
      await veranda.create(`${name}/site/first`, { type: 'clone', from: v1.id }),
      'db.yaml',
      'small',
      'huge',
    );
    const v2 = await veranda.publish(
      await veranda.create(`${name}/blueprint/second`, { type: 'copy', from: v1.id }),
      upstream,
    );
    let draft = await upgradeDraft(veranda.deps, intentOf(site), { to: v2.id });
    const conflicts = (await readContent(draft)).merges.flatMap(openConflicts);
    expect(conflicts.map((conflict) => describeConflict(conflict, SIDE_NAMES.upgrade))).toEqual(asks);
    for (const { id } of conflicts)
      draft = await resolveConflicts(veranda.deps, intentOf(draft), [{ id, take: 'local' }]);
    const { files, merges } = await readContent(draft);
    expect([merges, (await veranda.deps.kustomize.build(treeOf(files), '')).text]).toEqual([
      [],
      expect.stringContaining('size: huge'),
    ]);
  });

  it('names the patches that an upgrade will break', async () => {
    await veranda.register('all');
    const patches = (name: string) =>
      `  - target: {name: ${name}}\n    patch: '[{"op": "replace", "path": "/data/size", "value": "huge"}]'\n`;
    const listed = resources('web.yaml', 'db.yaml');
    const v1 = await veranda.publish(await veranda.create('all/blueprint/first'), {
      ...WITHOUT,
      'db.yaml': config('db'),
      'kustomization.yaml': listed,
    });
    const site = await veranda.save(await veranda.create('all/site/first', { type: 'clone', from: v1.id }), {
      'kustomization.yaml': `${listed}patches:\n${patches('web')}${patches('db')}`,
    });
    const next = await veranda.create('all/blueprint/second', { type: 'copy', from: v1.id });
    const v2 = await veranda.publish(await veranda.replace(next, 'db.yaml', 'name: db', 'name: cache'));
    const breaks = async (to: string) => breakagesOf(veranda.deps, site, await planUpgrade(veranda.deps, site, { to }));
    expect(await breaks(v1.id)).toEqual([]);
    expect(await breaks(v2.id)).toEqual([
      { file: 'kustomization.yaml', line: 7, summary: expect.stringContaining('db') },
    ]);
  });
});
