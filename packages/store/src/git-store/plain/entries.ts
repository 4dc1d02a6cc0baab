import { joinPaths, pathFault } from '@veranda/krm';
import { isRefName } from '../../address/ref-name';
import type { Ancestry } from '../../git/ancestry';
import type { Clone } from '../../git/clone';
import type { Commit } from '../../git/commit';
import { type Note, noteOf, reasonOf } from '../../git/messages';
import type { Objects } from '../../git/objects';
import { HEADS } from '../../git/refs';
import { type HistoryEntry, MERGE_RECORD, type StoredRevision } from '../../package-store';
import { ROOT_PACKAGE } from '../../revision-name';
import { isUnpublished } from '../../rules';
import type { RemoteState } from '../change';
import { type GitRepository, PLAIN_DRAFTS, plainDraftSuffix } from '../layout';
import type { Entry, Listing } from '../listing';

/** How far below commits that were pushed with git a draft is searched for one of Veranda's. */
const MAX_PUSHED_COMMITS = 100;
const MOST_PAST_CHANGES = 200;
const SHORT_ID = 12;
/** What follows the name of a branch in the name of its draft, if a published change has that name. */
const REUSE = /-[0-9a-f]{7}$/;

/** Of the tip that was last asked about. */
const lastRead = new WeakMap<GitRepository, { readonly tip: string; readonly commits: readonly Commit[] }>();

export function entryOf(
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
  const [leaf, suffix] = [ref.slice(PLAIN_DRAFTS.length), plainDraftSuffix(repository)];
  const name = (leaf.endsWith(suffix) && leaf.slice(0, -suffix.length)) || leaf;
  const last = await lastNote(objects, head);
  // A branch that was begun with git may lie on the steps of another draft, whose state is not its own.
  const workspace = last?.workspace?.replace(REUSE, '') === name ? last.workspace : name;
  const note = [workspace, leaf, leaf.split('@')[0]].includes(last?.workspace) ? last : undefined;
  if (note && note.path !== repository.directory) return undefined;
  const lifecycle = note?.state === 'Proposed' ? 'Proposed' : 'Draft';
  const facts = { workspace, lifecycle, onBranch: false } as const;
  const entry = entryOf(repository, ref, head, facts);
  const hasMergeRecord = (await objects.entryAt(id, joinPaths(repository.directory, MERGE_RECORD))) !== undefined;
  return { ...entry, revision: { ...entry.revision, hasMergeRecord }, branch: note?.branch };
}

/** A draft whose commits name no directory belongs to those that it changes. Others may have other authors. */
export async function isOfOtherDirectory(
  objects: Objects,
  ancestry: Ancestry,
  tip: string | undefined,
  { revision, branch, path }: Entry,
): Promise<boolean> {
  if (!revision.isPlain || branch !== undefined || path === '' || tip === undefined) return false;
  const base = await ancestry.forkPoint(tip, revision.version);
  return (await objects.folderAt(base, path))?.id === (await objects.folderAt(revision.version, path))?.id;
}

/** The workspace of the draft that a commit published in a directory, if it is such a commit. */
export function publishedWorkspace({ message }: Commit, directory: string): string | undefined {
  const { action, workspace, path } = noteOf(message) ?? {};
  return action === 'approved' && path === directory ? workspace : undefined;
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

function commitsChanging(clone: Clone, tip: string, path: string, most: number): Promise<string[]> {
  return clone.revList('--first-parent', `--max-count=${most}`, tip, '--', ...(path === '' ? [] : [path]));
}

async function latestCommits(clone: Clone, repository: GitRepository, tip: string): Promise<readonly Commit[]> {
  const known = lastRead.get(repository);
  if (known?.tip === tip) return known.commits;
  const ids = await commitsChanging(clone, tip, repository.directory, MOST_PAST_CHANGES);
  const commits = await Promise.all(ids.map((id) => clone.objects.commit(id)));
  lastRead.set(repository, { tip, commits });
  return commits;
}

/**
 * Git can begin a branch under the name of a published change, which keeps its id and its comments. That draft's name
 * then ends in the id of the last such change, and its first step in Veranda records that name.
 */
export async function withFreeName(
  clone: Clone,
  repository: GitRepository,
  { tip, news }: Pick<Listing, 'tip' | 'news'>,
  entry: Entry,
): Promise<Entry> {
  if (!entry.revision.isPlain || entry.branch !== undefined || tip === undefined) return entry;
  const merged = new Map(news.merged.map(({ commit, workspace }) => [commit, workspace]));
  const namesake = (await latestCommits(clone, repository, tip)).find((commit) => {
    const name = merged.get(commit.id) ?? publishedWorkspace(commit, repository.directory);
    return name === entry.workspace || name?.replace(REUSE, '') === entry.workspace;
  });
  if (!namesake) return entry;
  const workspace = `${entry.workspace}-${namesake.id.slice(0, 7)}`;
  return { ...entry, workspace, leaf: workspace, revision: { ...entry.revision, workspace } };
}

/** The newest commits that changed the directory, each under its draft's name, or else under its id. */
export async function pastChanges({ clone, repository, listing }: RemoteState): Promise<Entry[]> {
  const { branch, directory } = repository;
  if (listing.tip === undefined || !listing.ofPackage(ROOT_PACKAGE)[0]?.revision.isPlain) return [];
  const taken = new Set(listing.ofPackage(ROOT_PACKAGE).map(({ workspace }) => workspace));
  const merges = new Map(listing.news.merged.map((merge) => [merge.commit, merge]));
  return (await latestCommits(clone, repository, listing.tip)).map((commit) => {
    const merge = merges.get(commit.id);
    const noted = merge?.workspace ?? publishedWorkspace(commit, directory);
    const isFree = noted !== undefined && isRefName(noted) && !taken.has(noted);
    const workspace = isFree ? noted : commit.id.slice(0, SHORT_ID);
    taken.add(workspace);
    const entry = entryOf(repository, HEADS + branch, commit, { workspace, lifecycle: 'Published', onBranch: false });
    if (!merge) return entry;
    const updatedBy = merge.steps[0]?.actor ?? commit.author;
    return { ...entry, base: merge.before, revision: { ...entry.revision, updatedBy, pullRequest: merge.link } };
  });
}

/** Of the last commit that changed the directory, or a file in it. The other commits may have other readers. */
export async function historyOfPublished(
  clone: Clone,
  { news }: Listing,
  { revision, path }: Entry,
  file = '',
): Promise<HistoryEntry[]> {
  const subject = joinPaths(path, file);
  if (file !== '' && pathFault(file)) return [];
  const [last] = await commitsChanging(clone, revision.version, subject, 1);
  if (last === undefined) return [];
  const steps = news.merged.find(({ commit }) => commit === last)?.steps;
  return (
    steps?.map((step) => ({ ...step, version: last, caughtUp: false })) ??
    stepsOfChange(await clone.objects.commit(last))
  );
}

/** For a commit of the branch: its approval and its proposal, or who pushed it. */
function stepsOfChange({ id, author, committer, at, message }: Commit): HistoryEntry[] {
  const { action, approval = '' } = noteOf(message) ?? {};
  const step = { version: id, at, caughtUp: false, message: reasonOf(message) || (message.split('\n')[0] ?? '') };
  if (action !== 'approved') return [{ ...step, action: 'approved', actor: author }];
  return [
    { ...step, action: 'approved', actor: committer, message: approval },
    { ...step, action: 'proposed', actor: author },
  ];
}
