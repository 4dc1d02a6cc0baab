import { formatMessage } from '../git/messages';
import { HEADS } from '../git/refs';
import type { Write } from '../package-store';
import { isUnpublished, wrongLifecycle } from '../rules';
import type { Change, Situation } from './change';
import { refOf } from './layout';
import type { Entry } from './listing';
import { targetOf } from './rules';

/** Proposes a deletion or rejects it. Porch's marker is a bare ref, so only the guard records who and why. */
export function markForDeletion({ path, leaf, ref, revision }: Entry, write: Write, isProposed: boolean): Change {
  return {
    actor: write.actor,
    action: isProposed ? 'deletion-proposed' : 'deletion-rejected',
    subject: `${isProposed ? 'Propose to delete' : 'Keep'} ${path}/${leaf}`,
    reason: write.message,
    ref,
    updates: [[refOf('DeletionProposed', path, leaf), isProposed ? revision.lock.commit : null]],
  };
}

export async function removeRevision(situation: Situation, write: Write): Promise<Change> {
  const entry = targetOf(situation.listing, write);
  const { revision, path, leaf, ref } = entry;
  if (revision.lifecycle === 'Published') throw wrongLifecycle(revision, 'Propose its deletion first');
  const subject = revision.onBranch ? `Delete ${path}` : `Delete ${path}/${leaf}`;
  const step = { actor: write.actor, action: 'deleted', subject, reason: write.message, ref };
  if (isUnpublished(revision)) return { ...step, updates: [[ref, null]] };

  const marker = [refOf('DeletionProposed', path, leaf), null] as const;
  if (revision.onBranch) return { ...step, updates: [marker, ...rewind(situation, entry, undefined, write)] };
  const [latest, previous] = situation.listing.numbered(revision.package).reverse();
  // A branch that holds something else holds changes made beside this revision, which nobody proposed to delete.
  const deployed = await situation.clone.objects.folderAt(situation.listing.tip, path);
  const isDeployed = latest === entry && deployed?.id === entry.tree && previous?.tree !== entry.tree;
  return { ...step, updates: [marker, [ref, null], ...(isDeployed ? rewind(situation, entry, previous, write) : [])] };
}

/** Puts an earlier revision back on the branch, or takes the package off it. */
function rewind(
  { repository, listing }: Situation,
  { path }: Entry,
  to: Entry | undefined,
  write: Write,
): Change['updates'] {
  const subject = to ? `Return ${path} to ${to.leaf}` : `Delete ${path}`;
  const commit = {
    parents: [listing.tip as string],
    author: write.actor,
    message: formatMessage({ subject, reason: write.message, note: { action: 'deleted' } }),
    replace: { path, content: to?.tree },
  };
  // Left behind, the marker would condemn the next package of this name.
  const marker = refOf('DeletionProposed', path, repository.branch);
  const dropsMarker = !to && listing.refs.has(marker);
  return [[HEADS + repository.branch, commit], ...(dropsMarker ? [[marker, null] as const] : [])];
}
