import { formatMessage } from '../git/messages';
import { HEADS } from '../git/refs';
import type { Lifecycle, Write } from '../package-store';
import { checkStep, staleDraft } from '../rules';
import { baselineOf } from './baseline';
import type { Change, Situation } from './change';
import { markForDeletion } from './deletion';
import { moveDraft } from './drafting';
import { highestNumber } from './guard';
import { checkBranchName, refOf } from './layout';
import type { Entry } from './listing';
import { checkRoom, targetOf } from './rules';

export async function changeLifecycle(situation: Situation, write: Write, to: Lifecycle): Promise<Change> {
  const entry = targetOf(situation.listing, write);
  const from = entry.revision.lifecycle;
  checkStep(entry.revision, to);
  if (to === 'Draft' || to === 'Proposed') return moveDraft(situation, entry, write, to);
  return from === 'Proposed' ? approve(situation, entry, write) : markForDeletion(entry, write, from === 'Published');
}

async function approve({ clone, repository, listing }: Situation, proposal: Entry, write: Write): Promise<Change> {
  const { path, leaf, tree, revision } = proposal;
  checkBranchName(repository.branch);
  if ((await baselineOf(clone, listing, proposal)).stale) throw staleDraft(revision);
  await checkRoom(clone.objects, listing.tip, path, false);

  const gives = (await highestNumber(clone.objects, listing.refs, path)) + 1;
  const subject = `Publish ${path}/v${gives}`;
  const annotation = { package: path, workspaceName: leaf, revision: String(gives) };
  const commit = {
    // The proposal is a ref, so the remote is not empty and has the branch.
    parents: [...new Set([listing.tip as string, revision.lock.commit])],
    author: write.actor,
    message: formatMessage({ subject, reason: write.message, note: { action: 'approved' }, annotation }),
    replace: { path, content: tree },
  };
  const ref = refOf('Published', path, `v${gives}`);
  const updates = [
    [HEADS + repository.branch, commit],
    [ref, commit],
    [proposal.ref, null],
  ] as const;
  return { actor: write.actor, action: 'approved', subject, gives, ref, updates };
}
