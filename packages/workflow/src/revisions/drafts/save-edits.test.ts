import { git } from '@veranda/testing';
import { expect, it, vi } from 'vitest';
import { intentOf, startHarness } from '../../testing/harness';
import { saveEdits } from './save-edits';

it('refuses a version that the draft does not have after one look at the remote', async () => {
  const veranda = await startHarness();
  const remote = await veranda.register('sites');
  const first = await veranda.create('sites/web/first');
  const start = git(remote, 'rev-parse', 'drafts/web/first');
  const dropped = await veranda.save(first, { 'a.txt': 'a' });
  git(remote, 'update-ref', 'refs/heads/drafts/web/first', start);
  await veranda.refresh();
  const other = await veranda.create('sites/other/first');

  const refresh = vi.spyOn(first.repository, 'refresh');
  for (const version of [dropped.stored.version, other.stored.version, 'no version']) {
    refresh.mockClear();
    const saving = saveEdits(veranda.deps, { ...intentOf(first), version, files: { 'b.txt': 'b' } });
    await expect(saving).rejects.toMatchObject({ code: 'stale-version' });
    expect(refresh).toHaveBeenCalledOnce();
  }
  expect(git(remote, 'rev-parse', 'drafts/web/first')).toBe(start);
});
