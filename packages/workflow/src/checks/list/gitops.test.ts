import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { computeHere, filesFromTexts, textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { inputsInUse, RepositoryLayout } from '@veranda/targets';
import { Checkout, git, hasProgram, pushEdit, pushFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { withoutMarks } from '../../files/marks/without-marks';
import { compareRevision } from '../../revisions/compare/compare';
import { restoreVersion } from '../../revisions/drafts/save-edits';
import { setReadiness } from '../../revisions/drafts/set-readiness';
import { catchUp } from '../../revisions/merges/catch-up';
import { approve, propose } from '../../revisions/review/lifecycle';
import { undoRevision } from '../../rollouts/roll-back/roll-back';
import { APPROVER, type HarnessOptions, intentOf, startHarness } from '../../testing/harness';
import { measureDrift } from '../../views/fleet/drift';
import { inbox } from '../../views/inbox/inbox';
import { faultsIn } from '../gitops/findings';
import { configMap, localConfig, textsFor, WITH_SETTERS } from '../gitops/packages.test.support';
import { runChecks } from '../run-checks';
import { underCheck } from './check';
import { gitOpsCheck } from './gitops';

const BLUEPRINT = { Kptfile: WITH_SETTERS, 'setters.yaml': localConfig('setters'), 'web.yaml': configMap('web') };
const MARKED = ['package-context.yaml', 'setters.yaml'];
const JSON_MAP = '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}';
const ALL_AGREE = {
  name: 'gitops',
  passed: true,
  summary: 'Argo CD, Flux and Config Sync would deploy what Manifests shows',
  details: [],
};

/** The files that Argo CD is told to skip, which must be those that Flux is. */
async function hiddenIn(revision: Revision) {
  const texts = textsOf(await revision.storedFiles());
  const skipped = Object.keys(texts)
    .filter((path) => texts[path]?.includes('+argocd:skip-file-rendering'))
    .sort();
  expect(texts['.sourceignore']?.match(/(?<=^\/).*/gm)?.sort() ?? []).toEqual(skipped);
  return skipped;
}

async function start(options?: HarnessOptions) {
  const veranda = await startHarness(options);
  const { deps } = veranda;
  const [upstream, remote] = [
    await veranda.register('blueprints'),
    await veranda.register('sites', { deployment: true }),
  ];
  const blueprint = await veranda.publish(await veranda.create('blueprints/web/first'), BLUEPRINT);
  const clone = (name = 'web') => veranda.create(`sites/${name}/first`, { type: 'clone', from: blueprint.id });
  const copy = (from: Revision, workspace = 'next') =>
    veranda.create(`sites/web/${workspace}`, { type: 'copy', from: from.id });
  const check = async (revision: Revision) => (await runChecks(underCheck(deps, revision), [gitOpsCheck]))[0];
  const changedIn = async (revision: Revision) => (await compareRevision(deps, revision)).files.map(({ path }) => path);
  /** As a release without marks, or another tool, would have left it. */
  const pushed = async (files: Record<string, string>) => {
    pushFolder(remote, 'web', filesFromTexts(textsFor({ files })), 'web/v1');
    await veranda.refresh();
    return veranda.revision('sites.web.main');
  };
  return { veranda, deps, upstream, remote, blueprint, clone, copy, check, changedIn, pushed };
}

describe('marks for GitOps tools', () => {
  it('come with every way to begin a package, in deployment repositories alone', async () => {
    const { veranda, upstream, blueprint, clone, check } = await start();
    const site = await veranda.publish(await clone());
    expect(await hiddenIn(site)).toEqual(MARKED);
    expect(await check(site)).toMatchObject(ALL_AGREE);
    expect(await hiddenIn(await veranda.create('sites/new/first'))).toEqual(['package-context.yaml']);
    expect(
      await hiddenIn(await veranda.create('sites/imported/first', { type: 'import', address: `${upstream}/web` })),
    ).toEqual(MARKED);
    expect(
      await hiddenIn(await veranda.create('sites/uploaded/first', { type: 'upload', files: await site.storedFiles() })),
    ).toEqual(MARKED);

    expect(await hiddenIn(blueprint)).toEqual([]);
    expect(await check(blueprint)).toBeUndefined();
    expect(await hiddenIn(await veranda.create('blueprints/back/first', { type: 'clone', from: site.id }))).toEqual([]);
  });

  it('follow edits, and are no part of the files or of a review', async () => {
    const { veranda, deps, clone, copy, changedIn } = await start();
    const first = await copy(await veranda.publish(await clone(), { 'notes.yaml': localConfig('notes') }));
    expect(await veranda.texts(first)).not.toHaveProperty(['.sourceignore']);
    expect((await veranda.texts(first))['notes.yaml']).toBe(localConfig('notes'));

    const second = await veranda.save(first, { 'notes.yaml': configMap('notes'), '.sourceignore': '*.md\n' });
    expect(await hiddenIn(second)).toEqual(MARKED);
    expect((await veranda.texts(second))['.sourceignore']).toBe('*.md\n');
    expect(await changedIn(second)).toEqual(['.sourceignore', 'notes.yaml']);

    const restored = await restoreVersion(deps, intentOf(second), first.stored.version);
    expect(await restored.storedFiles()).toEqual(await first.storedFiles());
    const gated = await setReadiness(deps, intentOf(restored), { type: 'Tested', gate: true, status: 'True' });
    expect(await hiddenIn(gated)).toEqual(['notes.yaml', ...MARKED]);
    expect(await hiddenIn(await veranda.publish(gated))).toEqual(['notes.yaml', ...MARKED]);
  });

  it('are no drift, local edit or conflict in an upgrade, a catch-up or a roll back', async () => {
    const { veranda, deps, blueprint, clone, copy, changedIn } = await start();
    const v1 = await veranda.publish(await clone());
    expect(await measureDrift(deps, v1)).toMatchObject({ count: 0 });
    const next = await veranda.publish(
      await veranda.create('blueprints/web/next', { type: 'copy', from: blueprint.id }),
      {
        'setters.yaml': `# The values\n${localConfig('setters')}`,
        'theirs.yaml': localConfig('theirs'),
      },
    );
    const stale = await veranda.save(await copy(v1), { 'this.yaml': localConfig('this') });
    const upgrade = await veranda.create('sites/web/up', {
      type: 'upgrade',
      from: v1.id,
      to: next.id,
      strategy: 'fast-forward',
    });
    expect(await changedIn(upgrade)).toEqual(['Kptfile', 'setters.yaml', 'theirs.yaml']);
    const v2 = await veranda.publish(upgrade);
    expect(await hiddenIn(v2)).toEqual([...MARKED, 'theirs.yaml']);

    const { revision: caughtUp } = await catchUp(deps, intentOf(stale));
    expect((await readContent(caughtUp)).merges).toEqual([]);
    expect(await hiddenIn(await veranda.publish(caughtUp))).toEqual([...MARKED, 'theirs.yaml', 'this.yaml']);
    const undo = await undoRevision(deps, { id: v2.id, actor: APPROVER });
    expect(await hiddenIn(undo)).toEqual([...MARKED, 'this.yaml']);
  });

  it('reach a package that lacks them with its next revision, and the approver learns what that changes', async () => {
    const { veranda, copy, check, changedIn, pushed } = await start();
    const old = await pushed({ '.krmignore': 'example.yaml\n', 'example.yaml': configMap('example') });
    expect(await check(old)).toMatchObject({
      passed: true,
      details: expect.arrayContaining([
        'package-context.yaml:1: Argo CD would apply ConfigMap/kptfile.kpt.dev, which Manifests leaves out. The next revision fixes this.',
      ]),
    });
    const draft = await copy(old);
    expect(await changedIn(draft)).toEqual([]);
    expect(await check(draft)).toMatchObject({
      ...ALL_AGREE,
      details: [
        'example.yaml:1: As it is published now, Argo CD, Flux and Config Sync would apply ConfigMap/example, which Manifests leaves out. This revision fixes that.',
      ],
    });
    expect(await check(await veranda.publish(draft))).toMatchObject(ALL_AGREE);
  });

  it('are renewed on a proposal that was pushed with git, by someone other than the approver', async () => {
    const { veranda, deps, remote, clone } = await start({ separateApprover: true });
    const proposal = await propose(deps, intentOf(await clone()));
    const colleague = new Checkout(remote).switchTo('proposed/web/first');
    colleague.commit({ 'web/.sourceignore': null, 'web/late.yaml': localConfig('late') });
    colleague.push();
    await veranda.refresh();
    const published = await approve(deps, intentOf(await veranda.revision(proposal.id), APPROVER));
    expect(await hiddenIn(published)).toEqual(['late.yaml', ...MARKED]);
  });

  it('are reported where a push has outdated them', async () => {
    const { veranda, remote, clone, check } = await start();
    await veranda.publish(await clone(), { 'notes.yaml': localConfig('notes') });
    pushEdit(remote, 'web/notes.yaml', '"true"', '"false"');
    await veranda.refresh();
    expect((await check(await veranda.revision('sites.web.main')))?.details).toEqual([
      expect.stringMatching(/Flux would leave out notes.yaml, which Manifests needs. The next revision fixes this.$/),
      expect.stringMatching(/^notes.yaml:1: Argo CD would skip this file.* The next revision fixes this.$/),
    ]);
  });

  it.skipIf(!hasProgram('kpt'))('survive a render by kpt', async () => {
    const { veranda, remote } = await start();
    const site = await veranda.publish(await veranda.create('sites/web/first'), {
      'sub/a.yaml': configMap('a'),
      'notes.yaml': `---\n${localConfig('notes')}`,
      'labels.yaml': 'apiVersion: fn.kpt.dev/v1alpha1\nkind: SetLabels\nmetadata:\n  name: labels\n',
    });
    const folder = join(new Checkout(remote).folder, 'web');
    execFileSync('kpt', ['fn', 'render', folder], { stdio: 'pipe' });
    const rendered = readFolder(folder);
    expect(await faultsIn({ compute: computeHere }, rendered)).toEqual([]);
    expect([...withoutMarks(rendered).keys()].sort()).toEqual([...(await site.files()).keys()].sort());
    expect(withoutMarks(rendered).get('labels.yaml')).toEqual((await site.files()).get('labels.yaml'));
  });
});

describe('the check of GitOps tools', () => {
  it('blocks what a draft introduces, until it is fixed or the tool is waived', async () => {
    const { veranda, deps, clone, check } = await start();
    const draft = await veranda.save(await clone(), { 'a.json': JSON_MAP });
    const finding = 'a.json:1: Flux would skip ConfigMap/a, since it reads no JSON. Give the file the ending .yaml';
    await expect(veranda.publish(draft)).rejects.toThrow(`Flux would not deploy what Manifests shows. ${finding}`);
    expect(await inbox(deps, () => true)).toMatchObject([{ kind: 'build', summary: expect.stringContaining(finding) }]);
    const mended = await veranda.save(await clone('other'), { 'a.yaml': JSON_MAP });
    expect(await check(mended)).toMatchObject(ALL_AGREE);

    await deps.waivers.grant({ function: 'flux', revision: null, reason: 'We run Argo CD.', by: APPROVER });
    expect(await check(draft)).toMatchObject({
      passed: true,
      summary: 'Argo CD and Config Sync would deploy what Manifests shows',
      details: ['Flux would not. Waived by Platform team: We run Argo CD.'],
    });
    await veranda.publish(draft);
  });

  it('lets a fault of the branch stay or move, but not grow', async () => {
    const { veranda, copy, check, pushed } = await start();
    const moved = await veranda.save(await copy(await pushed({ 'a.json': JSON_MAP })), {
      'a.json': null,
      'b.json': JSON_MAP,
    });
    expect(await check(moved)).toMatchObject({
      passed: true,
      details: [expect.stringContaining('b.json:1: Flux would skip')],
    });
    const grown = await veranda.save(moved, { 'c.json': JSON_MAP.replace('"a"', '"c"') });
    expect(await check(grown)).toMatchObject({
      passed: false,
      details: [expect.stringContaining('c.json:1'), expect.stringContaining('b.json:1')],
    });
  });

  it('keeps a variant from reading as ready, until the tool is waived', async () => {
    const { veranda, deps } = await start();
    await veranda.publish(await veranda.create('blueprints/json/first'), { 'a.json': JSON_MAP });
    const spec = {
      upstream: { repo: 'blueprints', package: 'json', revision: 1 },
      downstream: { repo: 'sites', package: 'a' },
    };
    const variant = {
      apiVersion: 'config.porch.kpt.dev/v1alpha1',
      kind: 'PackageVariant',
      metadata: { name: 'a' },
      spec,
    };
    await deps.variants.apply({ yaml: JSON.stringify(variant) }, APPROVER);
    expect(await deps.variants.refresh()).toMatchObject([
      {
        ready: {
          status: 'False',
          reason: 'NotDeployable',
          message: expect.stringMatching(/ a.json:1: Flux would skip/),
        },
      },
    ]);
    await deps.waivers.grant({ function: 'flux', revision: null, reason: 'We use Argo CD', by: APPROVER });
    expect(await deps.variants.refresh()).toMatchObject([{ ready: { status: 'True' } }]);
  });

  it('finds what a .sourceignore above the package keeps from Flux', async () => {
    const { veranda, remote, clone, check } = await start();
    const draft = await clone();
    const colleague = new Checkout(remote);
    colleague.commit({ '.sourceignore': '*.md\nweb.yaml\n' });
    colleague.push();
    await veranda.refresh();
    expect(await check(draft)).toMatchObject({
      passed: false,
      details: [
        expect.stringMatching(/^web.yaml:1: Flux would leave out this file, because of line 2 of \/.sourceignore/),
      ],
    });
    expect(await check(await veranda.save(draft, { '.sourceignore': '!/web.yaml\n' }))).toMatchObject(ALL_AGREE);
  });
});

describe("Flux's default exclusions", () => {
  const OTHERS = {
    '.github/workflows/test.yml': 'on: push\n',
    'clusters/prod/.sops.yaml': 'creation_rules: []\n',
    'clusters/prod/map.yaml': configMap('prod'),
    'clusters/prod/screenshot.png': 'pixels',
  };

  /** The files outside the package that reach Flux, before and after its first revision. */
  async function published(others: Record<string, string>, ignore?: string) {
    const { veranda, remote, clone } = await start();
    const draft = await clone();
    const colleague = new Checkout(remote);
    colleague.commit(others);
    colleague.push();
    await veranda.refresh();
    const read = async () => {
      const commits = draft.repository.store.commits;
      const snapshot = await commits?.snapshotAt((await commits.tipOf('main')) ?? '');
      const layout = await RepositoryLayout.of(snapshot ?? new Map(), computeHere);
      const inputs = ['.', 'brand'].map((path) =>
        inputsInUse(layout, { by: 'flux-kustomization', spec: { path }, ignore }, computeHere),
      );
      return [...new Set((await Promise.all(inputs)).flat())].filter((path) => !path.startsWith('web/')).sort();
    };
    const before = await read();
    await veranda.publish(draft);
    return { before, after: await read(), remote };
  }

  it.each([
    ['no .sourceignore', {}, false],
    ['only comments at the top', { '.sourceignore': '# Nothing yet\r\n\r\n' }, false],
    ['only comments below', { 'clusters/.sourceignore': '# Nothing yet\n' }, false],
    ['a pattern at the top', { '.sourceignore': '*.md\n' }, true],
    ['a pattern below', { 'clusters/.sourceignore': '*.md\n' }, true],
  ])('stay as they were in a repository with %s', async (_name, own, areOff) => {
    const { before, after, remote } = await published({ ...OTHERS, ...own });
    expect(before.includes('clusters/prod/.sops.yaml')).toBe(areOff);
    expect(after).toEqual(before);
    for (const [path, text] of Object.entries(own)) expect(git(remote, 'show', `main:${path}`)).toContain(text.trim());
  });

  it('take no file from a build whose source never had them', async () => {
    const brand = {
      'brand/kustomization.yaml': 'configMapGenerator:\n- {name: logo, files: [logo.png=img/our logo.png]}\n',
      'brand/img/our logo.png': 'pixels',
    };
    const { before, after } = await published(brand, '*.md');
    expect(before).toContain('brand/img/our logo.png');
    expect(after).toEqual(before);
  });

  it('spare the images that a chart reads, and no others', async () => {
    const { remote } = await published({
      'chart/templates/map.yaml': 'icon: {{ .Files.Get "icon.png" | b64enc }}\n',
      'chart/icon.png': 'pixels',
      'chart/screenshot.png': 'pixels',
    });
    expect(git(remote, 'show', 'main:.sourceignore').match(/^!.*/gm)).toEqual(['!/chart/icon.png']);
  });
});
