import { Checkout, git } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { approve, propose } from '../revisions/review/lifecycle';
import { APPROVER, AUTHOR, intentOf, startHarness } from '../testing/harness';

const BRANCH = 'drafts/web/second';

/** A draft with two comments, of which one is stored without the stamp of its draft. */
async function discussedDraft() {
  const veranda = await startHarness();
  const { comments } = veranda.deps;
  const remote = await veranda.register('sites');
  veranda.clock.advance(-3600);
  const first = await veranda.publish(await veranda.create('sites/web/first'));
  const draft = await veranda.save(await veranda.create('sites/web/second', { type: 'copy', from: first.id }), {
    'notes.txt': 'Mine\n',
  });
  const terms = { on: null, version: draft.stored.version, by: AUTHOR };
  await comments.post(draft, { ...terms, text: 'Stamped' });
  await comments.add(draft.id, { ...terms, text: 'Unstamped' });
  const now = () => veranda.refresh().then(() => veranda.revision(draft.id));
  const shown = async () => (await comments.on(await now())).map(({ text }) => text);
  return { veranda, remote, draft, now, shown };
}

describe("a draft's comments", () => {
  it('are not shown on a draft that is pushed under its name, nor once that is published', async () => {
    const { veranda, remote, now, shown } = await discussedDraft();
    git(remote, 'update-ref', '-d', `refs/heads/${BRANCH}`);
    const colleague = new Checkout(remote).switchTo('main');
    colleague.commit({ 'web/notes.txt': 'Theirs\n' });
    colleague.git('commit', '--quiet', '--amend', '--no-edit', `--date=${new Date().toISOString()}`);
    colleague.git('push', '--quiet', 'origin', `HEAD:refs/heads/${BRANCH}`);
    expect(await shown()).toEqual([]);

    const later = await now();
    await veranda.deps.comments.post(later, { text: 'New', on: null, version: later.stored.version, by: AUTHOR });
    await veranda.publish(later);
    expect(await shown()).toEqual(['New']);
  });

  it('stay through a rebase, and an approval after a force-push', async () => {
    const { veranda, remote, draft, now, shown } = await discussedDraft();
    const colleague = new Checkout(remote).switchTo('main');
    colleague.commit({ 'leak.txt': 'To be purged\n' });
    colleague.push();
    colleague.switchTo(BRANCH).git('rebase', '--quiet', 'main');
    colleague.push('--force');
    expect((await now()).stored.version).not.toBe(draft.stored.version);
    expect(await shown()).toEqual(['Stamped', 'Unstamped']);

    await propose(veranda.deps, intentOf(await now()));
    git(remote, 'update-ref', 'refs/heads/main', 'main~');
    await approve(veranda.deps, intentOf(await now(), APPROVER));
    expect(await shown()).toEqual(['Stamped', 'Unstamped']);
  });
});
