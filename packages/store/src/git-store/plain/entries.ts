import { joinPaths } from '@veranda/krm';
import { isRefName } from '../../address/ref-name';
import { type Note, noteOf, reasonOf } from '../../git/messages';
import type { Commit } from '../../git/object-formats';
import type { Objects } from '../../git/objects';
import { HEADS } from '../../git/refs';
import { type HistoryEntry, MERGE_RECORD, type StoredRevision } from '../../package-store';
import { ROOT_PACKAGE } from '../../revision-name';
import { isUnpublished } from '../../rules';
import type { RemoteState } from '../change';
import { type GitRepository, PLAIN_DRAFTS } from '../layout';
import type { Entry } from '../listing';

/** How far below commits that were pushed with git a draft is searched for one of Veranda's. */
const MAX_PUSHED_COMMITS = 100;
const MOST_PAST_CHANGES = 200;
const SHORT_ID = 12;

function entryOf(
  { url, directory }: GitRepository,
  ref: string,
  commit: Commit,
  facts: Pick<StoredRevision, 'workspace' | 'lifecycle' | 'onBranch'>,
): Entry {
  const { workspace } = facts;
  const revision: StoredRevision = {
    ...facts,
    package: ROOT_PACKAGE,
    isPlain: true,
    revision: isUnpublished(facts) ? 0 : -1,
    version: commit.id,
    tree: commit.tree,
    lock: { repo: url, directory: `/${directory}`, ref: ref.slice(HEADS.length), commit: commit.id },
    kptfile: '',
    updatedBy: commit.author,
    updatedAt: commit.at,
  };
  return { revision, ref, path: directory, leaf: workspace, workspace, tree: commit.tree };
}

export function branchEntry(repository: GitRepository, tip: Commit): Entry {
  const { branch } = repository;
  return entryOf(repository, HEADS + branch, tip, { workspace: branch, lifecycle: 'Published', onBranch: true });
}

/** Undefined for a draft of another directory. Its state is in its commits, so that proposing moves only its own ref. */
export async function draftEntry(
  objects: Objects,
  repository: GitRepository,
  ref: string,
  id: string,
): Promise<Entry | undefined> {
  const head = await objects.commit(id);
  const note = await lastNote(objects, head);
  if (note && note.path !== repository.directory) return undefined;
  const lifecycle = note?.state === 'Proposed' ? 'Proposed' : 'Draft';
  const facts = { workspace: ref.slice(PLAIN_DRAFTS.length), lifecycle, onBranch: false } as const;
  const entry = entryOf(repository, ref, head, facts);
  const hasMergeRecord = (await objects.entryAt(id, joinPaths(repository.directory, MERGE_RECORD))) !== undefined;
  return { ...entry, revision: { ...entry.revision, hasMergeRecord }, branch: note?.branch };
}

/** Undefined if the draft was squashed with git, and has none of its steps left. */
async function lastNote(objects: Objects, head: Commit): Promise<Note | undefined> {
  for (let commit = head, steps = 0; steps < MAX_PUSHED_COMMITS; steps++) {
    const [note, [parent]] = [noteOf(commit.message), commit.parents];
    if (note) return note.state === undefined ? undefined : note;
    if (parent === undefined || !(await objects.find(parent))) break;
    commit = await objects.commit(parent);
  }
  return undefined;
}

/** The newest commits that changed the directory. Each keeps its draft's name until a later draft takes that. */
export async function pastChanges({ clone, repository, listing }: RemoteState): Promise<Entry[]> {
  const { branch, directory } = repository;
  if (listing.tip === undefined || !listing.ofPackage(ROOT_PACKAGE)[0]?.revision.isPlain) return [];
  const limits = ['--first-parent', `--max-count=${MOST_PAST_CHANGES}`];
  const ids = await clone.revList(...limits, listing.tip, '--', ...(directory === '' ? [] : [directory]));
  const taken = new Set(listing.ofPackage(ROOT_PACKAGE).map(({ workspace }) => workspace));
  return (await Promise.all(ids.map((id) => clone.objects.commit(id)))).map((commit) => {
    const { workspace: noted, path } = noteOf(commit.message) ?? {};
    const isFree = noted !== undefined && path === directory && isRefName(noted) && !taken.has(noted);
    const workspace = isFree ? noted : commit.id.slice(0, SHORT_ID);
    taken.add(workspace);
    return entryOf(repository, HEADS + branch, commit, { workspace, lifecycle: 'Published', onBranch: false });
  });
}

/** For a commit of the branch: its approval and its proposal, or who pushed it. */
export function stepsOfChange({ id, author, committer, at, message }: Commit): HistoryEntry[] {
  const { action, approval = '' } = noteOf(message) ?? {};
  const step = { version: id, at, caughtUp: false, message: reasonOf(message) || (message.split('\n')[0] ?? '') };
  if (action !== 'approved') return [{ ...step, action: 'approved', actor: author }];
  return [
    { ...step, action: 'approved', actor: committer, message: approval },
    { ...step, action: 'proposed', actor: author },
  ];
}
