import { VerandaError } from '@veranda/krm';
import type { Clone } from '../git/clone';
import { formatMessage, reasonOf } from '../git/messages';
import { HEADS } from '../git/refs';
import type { DeletionRequest, Write } from '../package-store';
import { isUnpublished, titleOf, wrongLifecycle } from '../rules';
import { leftOverMarker } from './approval';
import { treeBefore } from './baseline';
import type { Change, RemoteState } from './change';
import { guardRef } from './guard';
import { branchSteps } from './history';
import { inFolder, receiptRef, refOf } from './layout';
import type { Entry, Listing } from './listing';
import { targetOf } from './rules';

const MAX_GUARD_STEPS = 1000;

function markSubject({ path, leaf }: Entry, isProposed: boolean): string {
  return `${isProposed ? 'Propose to delete' : 'Keep'} ${inFolder(path, leaf)}`;
}

/** Proposes a deletion or rejects it. Porch's marker is a bare ref, so only the guard records who and why. */
export async function markForDeletion(
  state: RemoteState,
  entry: Entry,
  write: Write,
  isProposed: boolean,
): Promise<Change> {
  const { path, leaf, ref, revision } = entry;
  // Nobody is asked to approve what would be refused.
  if (isProposed) await treeAfterDeleting(state, entry);
  return {
    actor: write.actor,
    action: isProposed ? 'deletion-proposed' : 'deletion-rejected',
    subject: markSubject(entry, isProposed),
    reason: write.message,
    ref,
    updates: [[refOf('DeletionProposed', path, leaf), isProposed ? revision.lock.commit : null]],
  };
}

export async function deletionRequest(
  { objects }: Clone,
  { refs }: Listing,
  entry: Entry,
): Promise<DeletionRequest | undefined> {
  let id = entry.revision.lifecycle === 'DeletionProposed' ? refs.get(guardRef(entry.path)) : undefined;
  for (let steps = 0; id !== undefined && steps < MAX_GUARD_STEPS; steps++) {
    const { author, at, message, parents } = await objects.commit(id);
    const [subject] = message.split('\n');
    if (subject === markSubject(entry, true)) return { actor: author, at, message: reasonOf(message) };
    // That request was answered, so the present mark is another tool's.
    if (subject === markSubject(entry, false) || subject === deletionSubject(entry)) return undefined;
    id = parents[0];
  }
  return undefined;
}

export async function removeRevision(state: RemoteState, write: Write): Promise<Change> {
  const entry = targetOf(state.listing, write);
  const { revision, ref } = entry;
  if (revision.lifecycle === 'Published') throw wrongLifecycle(revision, 'Propose its deletion first');
  const step = { actor: write.actor, action: 'deleted', subject: deletionSubject(entry), reason: write.message, ref };
  if (isUnpublished(revision)) return { ...step, updates: [[ref, null]] };

  const after = await treeAfterDeleting(state, entry);

  const rewinding = after === entry.tree ? [] : rewind(state, entry, after, write);
  return { ...step, updates: [...removalsOf(state.listing, entry), ...rewinding] };
}

/** The refs that go with a published revision. */
export function removalsOf({ refs }: Listing, { revision, path, leaf, ref }: Entry): Change['updates'] {
  const own = [refOf('DeletionProposed', path, leaf), ...(revision.onBranch ? [] : [ref, receiptRef(ref)])];
  return own.filter((name) => refs.has(name)).map((name) => [name, null]);
}

/** What the branch gets in place of a published revision: nothing, an earlier tree, or its own tree to stay as it is. */
export async function treeAfterDeleting({ clone, listing }: RemoteState, entry: Entry): Promise<string | undefined> {
  const { revision, tree } = entry;
  refuseIfShared(entry);
  if (revision.onBranch) return refuseEmptying(entry);
  // A branch that holds something else holds changes made beside this revision, which nobody proposed to delete.
  const deployed = await clone.objects.folderAt(listing.tip, entry.path);
  if (listing.numbered(revision.package).at(-1) !== entry || deployed?.id !== tree) return tree;

  const before = await treeBefore(clone, listing, entry);
  if (before === undefined) return refuseEmptying(entry);
  if (await listing.ancestry.reaches(listing.tip, revision.lock.commit)) return before;
  if ((await branchSteps(clone, listing.tip as string, entry.path)).some(({ version }) => version === before))
    return before;
  const message = `Deleting ${titleOf(revision)} would bring back files that the branch's history no longer has, as after a force-push. Delete the tag ${revision.lock.ref} in git.`;
  throw new VerandaError('conflict', 'purged', message);
}

/** The top of a repository holds more than configuration, such as its licence and its CI. */
function refuseEmptying({ path, revision }: Entry): undefined {
  if (path !== '') return undefined;
  const message = `Deleting ${titleOf(revision)} would empty the whole repository. Delete its files in a draft, or with git.`;
  throw new VerandaError('invalid', 'root-package', message);
}

/** It names the tag or the branch, since all the branches of a remote share the guard. */
export function deletionSubject({ path, leaf }: Pick<Entry, 'path' | 'leaf'>): string {
  return `Delete ${inFolder(path, leaf)}`;
}

function refuseIfShared({ revision, sharedWith }: Entry): void {
  if (sharedWith === undefined) return;
  const message = `${titleOf(revision)} is also a revision of the branch ${sharedWith}, which would lose it. To delete it from both, delete the tag ${revision.lock.ref} in git.`;
  throw new VerandaError('conflict', 'shared-tag', message);
}

/** Puts an earlier tree of the package back on the branch, or takes the package off it. */
function rewind(state: RemoteState, { path, leaf }: Entry, tree: string | undefined, write: Write): Change['updates'] {
  const { repository, listing } = state;
  const subject = tree ? `Return ${path} to how it was before ${leaf}` : `Delete ${path}`;
  const commit = {
    parents: [listing.tip as string],
    author: write.actor,
    message: formatMessage({ subject, reason: write.message, note: { action: 'deleted' } }),
    replace: { path, content: tree },
  };
  return [[HEADS + repository.branch, commit], ...(tree ? [] : leftOverMarker(state, path))];
}
