import { joinPaths, KPTFILE, VerandaError } from '@veranda/krm';
import { formatMessage } from '../../git/messages';
import type { Actor, RevisionKey } from '../../package-store';
import type { Finish } from '../../pull-request-store';
import { isUnpublished, titleOf, wrongLifecycle } from '../../rules';
import { leftOverMarker, refuseIfPublished } from '../approval';
import type { Change, RemoteState } from '../change';
import { deletionSubject, removalsOf } from '../deletion';
import { draftCommits } from '../draft-commits';
import { highestNumber } from '../guard';
import { keptSteps } from '../kept-steps';
import { inFolder, pathOf, receiptRef, refOf } from '../layout';
import { refuseOutsideChanges } from '../outside';
import { targetOf } from '../rules';

/**
 * The tag names the host's commit, which says nothing of the revision. So a receipt beside it says what an approval's
 * commit would, and keeps the revision's steps through a squash or a rebase.
 */
export async function finish(state: RemoteState, write: Finish): Promise<Change> {
  const { clone, repository, listing } = state;
  const { landing, link, actor } = write;
  const proposal = targetOf(listing, write);
  const { path, workspace, revision } = proposal;
  if (!isUnpublished(revision)) throw wrongLifecycle(revision, 'It has its number already');
  refuseIfPublished(listing, proposal);
  const commits = await draftCommits(clone, listing, proposal);
  await refuseOutsideChanges(clone, listing, proposal, commits);
  if (!(await clone.objects.entryAt(landing.commit, joinPaths(path, KPTFILE)))) {
    const message = `${titleOf(revision)} reached the branch without its Kptfile, so it gets no tag.`;
    throw new VerandaError('conflict', 'missing-kptfile', message);
  }

  const gives = (await highestNumber(clone.objects, listing.refs, path)) + 1;
  const subject = `Publish ${inFolder(path, `v${gives}`)}`;
  const note = { action: 'approved', branch: repository.branch, merged: landing.commit, pullRequest: link };
  const annotation = { package: path, workspaceName: workspace, revision: String(gives) };
  const receipt = {
    parents: [landing.before, await keptSteps(state, proposal, commits, landing.before)],
    tree: (await clone.objects.commit(landing.commit)).tree,
    author: actor,
    message: formatMessage({ subject, reason: write.message, note, annotation }),
  };
  const ref = refOf('Published', path, `v${gives}`);
  const isNew = (await clone.objects.folderAt(landing.before, path)) === undefined;
  const updates = [
    [ref, landing.commit],
    [receiptRef(ref), receipt],
    [proposal.ref, null],
    ...(isNew ? leftOverMarker(state, path) : []),
  ] as const;
  return { actor, action: 'approved', subject, gives, ref, updates };
}

/** The branch's own revision has left the list by now, and only its marker remains. */
export async function finishDeletion(state: RemoteState, key: RevisionKey, actor: Actor): Promise<Change> {
  const { repository, listing } = state;
  const entry = listing.find(key);
  const place = entry ?? { path: pathOf(repository, key.package), leaf: repository.branch };
  const step = { actor, action: 'deleted', subject: deletionSubject(place), ref: entry?.ref ?? '' };
  if (entry)
    return { ...step, updates: entry.revision.lifecycle === 'DeletionProposed' ? removalsOf(listing, entry) : [] };
  return { ...step, updates: key.workspace === repository.branch ? leftOverMarker(state, place.path) : [] };
}
