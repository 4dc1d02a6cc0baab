import { filesFromTexts } from '@veranda/krm';
import { bareRepository, Checkout, git, hasProgram, pushFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../catalog/content';
import type { Revision } from '../catalog/revision';
import { checksOf } from '../checks/run-checks';
import { conflictsOf } from '../merging/conflicts';
import { rollBack, undoRevision } from '../rollouts/roll-back/roll-back';
import { schemaOfValuesFile } from '../targets/values-files';
import { APPROVER, AUTHOR, intentOf, startHarness } from '../testing/harness';
import { authorOf } from './merges/authorship';
import { catchUp } from './merges/catch-up';
import { approve, propose } from './review/lifecycle';

const map = (name: string, more = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${more}`;

/** `directories` are registered under their names, and the whole remote as `r`. */
async function open(more: Record<string, string> = {}, directories = ['']) {
  const harness = await startHarness();
  const url = bareRepository();
  pushFolder(url, '', filesFromTexts({ 'a/map.yaml': map('a'), 'b/map.yaml': map('b'), ...more }));
  for (const directory of directories) await harness.register(directory || 'r', { url, directory });
  return {
    harness,
    url,
    deps: harness.deps,
    draft: (name: string, repository = 'r') =>
      harness.create(`${repository}/./${name}`, { type: 'copy', from: `${repository}.main` }),
    push: async (files: Record<string, string | null>, branch = 'main') => {
      const checkout = new Checkout(url).switchTo(branch);
      checkout.commit(files);
      checkout.push();
      await harness.refresh();
    },
    failed: async ({ id }: Revision) =>
      (await checksOf(harness.deps, await harness.revision(id))).filter((it) => !it.passed).map(({ name }) => name),
  };
}

describe('the package .', () => {
  it('publishes the removal of its last target once for two approvals, and can undo it', async () => {
    const { harness, deps, url, draft } = await open();
    const emptied = await harness.save(await draft('empty'), { 'a/map.yaml': null, 'b/map.yaml': null });
    const intent = intentOf(await propose(deps, intentOf(emptied)), APPROVER);
    const outcomes = await Promise.all([1, 2].map(() => approve(deps, intent).catch((error) => error.code)));
    expect(outcomes.filter((it) => it.id !== 'r.empty' && it !== 'stale-version')).toEqual([]);
    expect(git(url, 'rev-list', '--count', 'main')).toBe('2');
    await approve(deps, intentOf(await undoRevision(deps, { id: 'r.empty', actor: AUTHOR }), APPROVER));
    expect(git(url, 'diff', 'main~2', 'main')).toBe('');
  });

  it('makes no kpt package, from a save or from a push to a draft', async () => {
    const { harness, draft, push, failed } = await open();
    const [started, kptfile] = [await draft('adopt'), 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: a}\n'];
    await expect(harness.save(started, { 'a/Kptfile': kptfile })).rejects.toMatchObject({ code: 'bad-path' });
    await push({ Kptfile: kptfile }, 'veranda/adopt');
    expect(await failed(started)).toContain('outside');
  });

  it('does not take a branch for a proposal because it lies on one that was merged by hand', async () => {
    const { harness, deps, url, draft, push } = await open();
    await propose(deps, intentOf(await harness.save(await draft('first'), { note: 'one\n' })));
    for (const branch of ['main', 'veranda/second']) git(url, 'branch', '--force', branch, 'veranda/first');
    await push({ note: 'two\n' }, 'veranda/second');
    expect((await harness.revision('r.second')).stored.lifecycle).toBe('Draft');
  });

  it('merges a draft, and a save from before that, past a file that is too large to read', async () => {
    const { harness, deps, url, draft, push } = await open();
    const opened = await harness.save(await draft('edit'), { 'a/map.yaml': map('a', '  namespace: mine\n') });
    await push({ 'a/map.yaml': map('a', 'immutable: true\n'), 'dump.json': ' '.repeat(33 * 2 ** 20) });
    await catchUp(deps, intentOf(opened));
    await harness.save(opened, { note: 'late\n' });
    expect(git(url, 'diff', '--name-only', 'main', 'veranda/edit')).toBe('a/map.yaml\nnote');
    expect(git(url, 'show', 'veranda/edit:a/map.yaml')).toMatch(/mine\nimmutable/);
  });

  it('names who last changed the file of a conflict, and not who last pushed', async () => {
    const { harness, deps, draft, push } = await open();
    const mine = await harness.save(await draft('mine'), { 'a/map.yaml': map('a', 'immutable: true\n') });
    await harness.publish(await draft('theirs'), { 'a/map.yaml': map('a', 'immutable: false\n') });
    await push({ note: 'later\n' });
    const [merge] = (await readContent((await catchUp(deps, intentOf(mine))).revision)).merges;
    const [conflict] = await conflictsOf(deps, merge!);
    expect(await authorOf(deps, merge!, conflict!, 'upstream')).toMatchObject({ by: AUTHOR, revisionId: 'r.theirs' });
  });

  it('keeps the comments on a draft once it is published', async () => {
    const { harness, deps, draft } = await open();
    const saved = await harness.save(await draft('talked'), { note: 'one\n' });
    await deps.comments.post(saved, { text: 'Why?', on: null, version: saved.stored.version, by: APPROVER });
    expect(await deps.comments.on(await harness.publish(saved))).toMatchObject([{ text: 'Why?' }]);
  });

  it('leaves a published change its name and its comments, whoever begins a later draft of that name', async () => {
    const { harness, deps, url, draft, push } = await open();
    const first = await harness.save(await draft('fix'), { note: 'one\n' });
    await deps.comments.post(first, { text: 'Why?', on: null, version: first.stored.version, by: APPROVER });
    const published = await harness.publish(first);
    await expect(draft('fix')).rejects.toMatchObject({ code: 'workspace-taken' });

    const ids = new Set([published.id]);
    for (const note of ['two\n', 'three\n']) {
      git(url, 'branch', 'veranda/fix', 'main');
      await push({ note }, 'veranda/fix');
      const pushed = deps.catalog.find('r')!.revisions.find((it) => !it.isPublished)!;
      expect(await deps.comments.on(pushed)).toEqual([]);
      expect((await harness.publish(pushed)).id).toBe(pushed.id);
      ids.add(pushed.id);
    }
    expect(ids.size).toBe(3);
    const still = await harness.revision('r.fix');
    expect(still.stored.version).toBe(published.stored.version);
    expect(await deps.comments.on(still)).toMatchObject([{ text: 'Why?' }]);
  });

  it('undoes one change a second time, under another name', async () => {
    const { harness, deps, draft } = await open();
    const undo = async ({ id }: Revision) =>
      approve(deps, { ...intentOf(await undoRevision(deps, { id, actor: AUTHOR }), APPROVER), acknowledge: 'all' });
    const change = await harness.publish(await draft('fix'), { note: 'one\n' });
    const first = await undo(change);
    await undo(first);
    expect((await undo(change)).id).toBe(`${first.id}-2`);
  });

  it.each([
    ['saw the force-push', false],
    ['was started after it', true],
  ])('brings no purged file back from a branch that was begun with git, on a server that %s', async (_name, isNew) => {
    const { harness: earlier, url } = await open();
    const colleague = new Checkout(url).switchTo('main');
    const leak = colleague.commit({ password: 'leaked' });
    if (isNew) colleague.commit({ later: 'kept' });
    colleague.push();
    const fork = colleague.commit({ note: 'mine\n' }).concat('^');
    colleague.git('push', '--quiet', 'origin', 'HEAD:refs/heads/veranda/mine');
    await earlier.refresh();
    colleague.git('reset', '--quiet', '--hard', fork);
    colleague.git('rebase', '--quiet', '--onto', `${leak}^`, leak);
    colleague.push('--force');

    const harness = isNew ? await startHarness({ controlUrl: earlier.controlUrl }) : earlier;
    await harness.refresh();
    const mine = await harness.revision('r.mine');
    await expect(harness.publish(mine)).rejects.toThrow(/force-push/);
    await expect(harness.create('r/./copy', { type: 'copy', from: mine.id })).rejects.toMatchObject({ code: 'purged' });

    colleague.git('cherry-pick', 'origin/veranda/mine');
    colleague.git('push', '--quiet', '--force', 'origin', 'HEAD:veranda/mine');
    await harness.refresh();
    await harness.publish(await harness.revision('r.mine'));
    expect(git(url, 'log', '--patch', 'main')).not.toContain('leaked');
    expect(git(url, 'show', 'main:note')).toBe('mine');
  });

  it('rolls back what was pushed since an earlier try too', async () => {
    const { deps, url, push } = await open();
    const request = { id: `r.${git(url, 'rev-parse', '--short=12', 'main')}`, actor: AUTHOR };
    await push({ one: '1\n' });
    await rollBack(deps, request);
    await push({ two: '2\n' });
    await approve(deps, intentOf(await rollBack(deps, request), APPROVER));
    expect(git(url, 'diff', 'main~3', 'main')).toBe('');
  });

  it('asks before an undo puts a file where a folder has gained one', async () => {
    const { harness, deps, draft, push } = await open({ note: 'one\n' });
    const { id } = await harness.publish(await draft('split'), { note: null, 'note/one': 'one\n' });
    await push({ 'note/two': 'two\n' });
    expect((await undoRevision(deps, { id, actor: AUTHOR })).hasConflicts).toBe(true);
  });

  it('keeps the drafts, commits and charts of two directories of one remote apart', async () => {
    const chart = { 'b/chart/Chart.yaml': 'name: chart\nversion: 1.0.0\n', 'b/chart/values.yaml': 'size: 1\n' };
    const { harness, deps, url, draft, push } = await open(chart, ['a', 'b']);
    await draft('same', 'a');
    await harness.publish(await draft('same', 'b'), { note: 'of b\n' });
    expect(git(url, 'show', 'main:b/note')).toBe('of b');
    git(url, 'branch', 'veranda/by-hand', 'main');
    await push({ 'b/note': 'by hand\n' }, 'veranda/by-hand');
    const ids = (name: string) => deps.catalog.find(name)?.revisions.map(({ id }) => id);
    expect([ids('a')?.sort(), ids('b')?.sort()]).toEqual([
      ['a.main', 'a.same'],
      ['b.by-hand', 'b.main'],
    ]);

    const [a, b] = [await harness.revision('a.main'), await harness.revision('b.main')];
    expect(await a.history()).toMatchObject([{ version: git(url, 'rev-parse', 'main^') }]);
    expect(await a.repository.store.history(a.stored, '../b/note')).toEqual([]);
    expect(await schemaOfValuesFile(deps, b, 'chart/values.yaml')).toBeDefined();
    expect(await schemaOfValuesFile(deps, a, '../b/chart/values.yaml')).toBeUndefined();
  });

  it.skipIf(!hasProgram('kustomize'))(
    'holds back a kpt draft that breaks an overlay pushed after it began',
    async () => {
      const { harness, deps, push, failed } = await open();
      const base = { 'map.yaml': map('old'), 'kustomization.yaml': 'resources: [map.yaml]\n' };
      const { id } = await harness.publish(await harness.create('r/base/one'), base);
      const draft = await harness.save(await harness.create('r/base/two', { type: 'copy', from: id }), {
        'map.yaml': map('new'),
      });
      await push({
        'site/kustomization.yaml': 'resources: [../base]\npatches:\n- path: patch.yaml\n',
        'site/patch.yaml': map('old', 'immutable: true\n'),
      });
      expect(await failed(draft)).toEqual(['staleness']);
      expect(await failed((await catchUp(deps, intentOf(draft))).revision)).toEqual(['targets']);
    },
  );
});
