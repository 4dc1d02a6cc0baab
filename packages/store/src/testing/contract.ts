import { filesFromTexts, withTexts } from '@veranda/krm';
import { describe, expect, it, vi } from 'vitest';
import type { PackageStore } from '../package-store';
import {
  APPROVER,
  AUTHOR,
  draft,
  KPTFILE,
  move,
  outcome,
  packageWith,
  propose,
  publish,
  summary,
  unpublish,
  writeTo,
} from './actions';

/** What every `PackageStore` must do. `open` gives a store on a new, empty repository whose branch is `main`. */
export function describePackageStore(name: string, open: () => Promise<PackageStore>): void {
  describe(`${name} as a PackageStore`, () => {
    it('takes a package from draft to published under one key, with a new version at each step', async () => {
      const store = await open();
      expect(await store.list()).toEqual([]);
      const created = await draft(store, 'apps/web', 'first');
      expect(await store.list()).toEqual([created]);
      expect(created).toMatchObject({ revision: 0, lifecycle: 'Draft', onBranch: false, kptfile: KPTFILE });

      const saved = await store.save({ ...writeTo(created), files: packageWith('saved') });
      const proposed = await move(store, saved, 'Proposed');
      const rejected = await move(store, proposed, 'Draft');
      const published = await move(store, await move(store, rejected, 'Proposed'), 'Published');
      expect(new Set([created, saved, proposed, rejected, published].map((it) => it.version)).size).toBe(5);
      expect(published).toMatchObject({ updatedBy: APPROVER, lock: { ref: 'apps/web/v1', directory: '/apps/web' } });
      expect(await summary(store)).toEqual(['apps/web first 1 Published', 'apps/web main -1 Published']);
      expect(await store.readFiles(published)).toEqual(packageWith('saved'));
      expect(await store.readFiles(published, created.version)).toEqual(packageWith('first'));
    });

    it('makes no version of unchanged files, and refuses a write to an old version', async () => {
      const store = await open();
      const created = await draft(store, 'web', 'first');
      expect(await store.save({ ...writeTo(created), files: packageWith('first') })).toEqual(created);
      await store.save({ ...writeTo(created), files: filesFromTexts({ Kptfile: KPTFILE }) });
      expect(await outcome(store.save({ ...writeTo(created), files: packageWith('late') }))).toBe('stale-version');
      expect(await outcome(move(store, created, 'Proposed'))).toBe('stale-version');
      expect(await outcome(store.remove(writeTo(created)))).toBe('stale-version');
      expect([...(await store.readFiles(created)).keys()]).toEqual(['Kptfile']);
    });

    it('allows only the steps of the lifecycle', async () => {
      const store = await open();
      const published = await publish(store, 'web', 'first');
      const proposed = await propose(store, 'web', 'second');
      const drafted = await draft(store, 'web', 'third');
      const attempts = [
        move(store, drafted, 'Published'),
        move(store, proposed, 'DeletionProposed'),
        move(store, published, 'Draft'),
        store.save({ ...writeTo(proposed), files: packageWith('late') }),
        store.save({ ...writeTo(published), files: packageWith('late') }),
        store.remove(writeTo(published)),
      ];
      expect(await Promise.all(attempts.map(outcome))).toEqual(attempts.map(() => 'wrong-lifecycle'));
    });

    it('refuses names that are taken, nested or invalid, and files that are no package', async () => {
      const store = await open();
      await publish(store, 'apps/web', 'first');
      const init = (name: string, workspace = 'new', files = packageWith('')): Promise<string> =>
        outcome(store.create({ key: { package: name, workspace }, files, origin: { type: 'init' }, actor: AUTHOR }));
      expect(await init('apps/web')).toBe('package-exists');
      expect([await init('apps'), await init('apps/web/db')]).toEqual(['nested-package', 'nested-package']);
      for (const bad of ['Web', 'a.b', '../a', 'a//b', '/a', 'a/', '-a', '', 'aux', 'a'.repeat(64)]) {
        expect([bad, await init(bad), await init('db', bad)]).toEqual([bad, 'bad-name', 'bad-name']);
      }
      expect(await outcome(draft(store, 'apps/web', 'first'))).toBe('workspace-taken');
      expect(await outcome(draft(store, 'apps/web', 'main'))).toBe('workspace-taken');
      expect(await init('db', 'new', filesFromTexts({ 'a/Kptfile': KPTFILE }))).toBe('missing-kptfile');
      for (const path of ['../out', '.git/config', 'notes.txt/below']) {
        expect(await init('db', 'new', withTexts(packageWith(''), [[path, '']]))).toBe('bad-path');
      }
      expect(await init('apps/web-two')).toBe('done');
    });

    it('tells who did what and why, for the revision and for one file', async () => {
      const store = await open();
      const created = await draft(store, 'web', 'first');
      const files = withTexts(packageWith('first'), [['more.txt', 'more']]);
      const saved = await store.save({ ...writeTo(created), files, message: 'Add more' });
      const proposed = await move(store, saved, 'Proposed');
      const rejected = await store.changeLifecycle({
        ...writeTo(proposed, APPROVER),
        to: 'Draft',
        message: 'No.\n\nWhy?',
      });
      const published = await move(store, await move(store, rejected, 'Proposed'), 'Published');

      const history = await store.history(published);
      expect(history.map(({ action, actor, message }) => [action, actor, message])).toEqual([
        ['approved', APPROVER, ''],
        ['proposed', AUTHOR, ''],
        ['rejected', APPROVER, 'No.\n\nWhy?'],
        ['proposed', AUTHOR, ''],
        ['saved', AUTHOR, 'Add more'],
        ['created', AUTHOR, ''],
      ]);
      expect(history[0]?.version).toBe(published.version);
      expect((await store.history(published, 'more.txt')).map((step) => step.version)).toEqual([saved.version]);
      expect((await store.history(published, 'notes.txt')).map((step) => step.action)).toEqual(['created']);
    });

    it('keeps the authors of what a draft was made from', async () => {
      const store = await open();
      const created = await store.create({
        key: { package: 'web', workspace: 'copy' },
        files: packageWith('copy'),
        origin: { type: 'init' },
        actor: AUTHOR,
        sourceAuthors: [APPROVER],
      });
      const history = await store.history(await move(store, created, 'Proposed'));
      expect(history.map(({ sourceAuthors }) => sourceAuthors)).toEqual([undefined, [APPROVER]]);
    });

    it('refuses a draft that would undo a later revision, until it has caught up', async () => {
      const store = await open();
      await publish(store, 'web', 'first');
      const slow = await propose(store, 'web', 'slow');
      expect(await store.baseline(slow)).toMatchObject({ stale: false });
      await publish(store, 'web', 'quick');
      expect(await outcome(move(store, slow, 'Published'))).toBe('stale-draft');

      const baseline = await store.baseline(slow);
      expect(baseline).toMatchObject({ began: packageWith('first'), current: packageWith('quick'), stale: true });
      const reopened = await move(store, slow, 'Draft');
      const caughtUp = await store.save({
        ...writeTo(reopened),
        files: packageWith('slow'),
        caughtUpWith: baseline.mark,
      });
      expect(await store.baseline(caughtUp)).toMatchObject({ began: packageWith('quick'), stale: false });
      expect(await move(store, await move(store, caughtUp, 'Proposed'), 'Published')).toMatchObject({ revision: 3 });
    });

    it('deletes drafts at once, and published revisions only after a proposal', async () => {
      const store = await open();
      const first = await publish(store, 'web', 'first');
      const second = await publish(store, 'web', 'second');
      await store.remove(writeTo(await draft(store, 'web', 'third')));
      const doomed = await move(store, first, 'DeletionProposed');
      expect(await outcome(store.remove(writeTo(first)))).toBe('stale-version');
      await unpublish(store, await move(store, doomed, 'Published'));
      expect(await summary(store)).toEqual(['web main -1 Published', 'web second 2 Published']);
      expect(await outcome(store.readFiles(first))).toBe('no-such-revision');
      expect(await store.readFiles(second)).toEqual(packageWith('second'));
    });

    it('calls a watcher when the list has changed, and only then', async () => {
      const store = await open();
      await store.list();
      const listener = vi.fn();
      const stop = store.watch(listener);
      const created = await draft(store, 'web', 'first');
      await store.refresh();
      expect(listener).toHaveBeenCalledTimes(1);
      stop();
      await store.remove(writeTo(created));
      expect(listener).toHaveBeenCalledTimes(1);
    });
  });
}
