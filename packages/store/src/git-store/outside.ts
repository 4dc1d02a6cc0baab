import { joinPaths, VerandaError } from '@veranda/krm';
import type { Clone } from '../git/clone';
import { formatMessage, noteOf } from '../git/messages';
import type { Objects } from '../git/objects';
import { HEADS } from '../git/refs';
import { EMPTY_TREE, type Tree, type TreeEntry } from '../git/tree';
import type { Write } from '../package-store';
import { isUnpublished, titleOf, wrongLifecycle } from '../rules';
import type { Change, RemoteState } from './change';
import { type DraftCommits, draftCommits } from './draft-commits';
import { nextCommit } from './draft-step';
import type { Entry, Listing } from './listing';
import { targetOf } from './rules';

type Node = Pick<TreeEntry, 'id' | 'mode'> | undefined;

const MOST_NAMED = 10;

/** The files outside its package that a draft's commits change, and that the branch does not have that way. */
export async function outsideChanges(
  { objects }: Clone,
  { tip }: Listing,
  { revision, path }: Entry,
  { surroundings }: DraftCommits,
): Promise<string[]> {
  const rootOf = (commit: string | undefined): Promise<Node> | undefined =>
    commit === undefined ? undefined : objects.entryAt(commit, '');
  const [draft, before, branch] = await Promise.all([revision.lock.commit, surroundings, tip].map(rootOf));
  return (await differingFiles(objects, '', path, draft, [before, branch])).sort();
}

/** Approving publishes the package alone, and catching up takes all else from the branch. */
export async function refuseOutsideChanges(...args: Parameters<typeof outsideChanges>): Promise<void> {
  refuseOutside(args[2], await outsideChanges(...args));
}

export function refuseOutside({ revision }: Entry, files: readonly string[]): void {
  if (files.length === 0) return;
  const named = files.slice(0, MOST_NAMED).join(', ') + (files.length > MOST_NAMED ? ' and more' : '');
  const message = `${titleOf(revision)} also changes ${named}, outside the package, which would be lost. Move those changes to a branch of their own first.`;
  throw new VerandaError('conflict', 'outside-changes', message, { files });
}

/** Moves a draft's changes outside its package to a new branch, which holds nothing else. */
export async function setAside({ clone, repository, listing }: RemoteState, write: Write): Promise<Change> {
  const entry = targetOf(listing, write);
  const { revision, path, leaf, ref, tree } = entry;
  if (!isUnpublished(revision)) throw wrongLifecycle(revision, 'Only drafts and proposals have changes of their own');
  const subject = `Set aside what ${leaf} changes outside ${path}`;
  const step = { actor: write.actor, action: 'saved', subject, ref };
  const commits = await draftCommits(clone, listing, entry);
  if ((await outsideChanges(clone, listing, entry, commits)).length === 0) return { ...step, updates: [] };

  const { own, surroundings } = commits;
  const [head, before] = await Promise.all([
    clone.objects.commit(revision.lock.commit),
    surroundings === undefined ? undefined : clone.objects.commit(surroundings),
  ]);
  const branch = `set-aside/${path}/${leaf}-${head.id.slice(0, 7)}`;
  const aside = {
    parents: before ? [before.id] : [],
    author: (own.find(({ message }) => !noteOf(message)) ?? head).author,
    committer: write.actor,
    message: formatMessage({ subject, note: { action: 'set-aside' } }),
    tree: head.tree,
    replace: { path, content: (await clone.objects.folderAt(surroundings, path))?.id },
  };
  const message = `Move the changes outside the package to the branch ${branch}`;
  const commit = nextCommit(repository, entry, { ...write, message }, subject, { action: 'saved', setAside: branch });
  return {
    ...step,
    updates: [
      [ref, { ...commit, tree: before?.tree ?? null, replace: { path, content: tree } }],
      [HEADS + branch, aside],
    ],
  };
}

/** The files at or below `path`, but not in `skipped`, that none of `others` has as `node` has them. */
async function differingFiles(
  objects: Objects,
  path: string,
  skipped: string,
  node: Node,
  others: readonly Node[],
): Promise<string[]> {
  if (path === skipped || others.some((other) => isSame(node, other))) return [];
  const asFile = (it: Node): Node => (it?.mode === 'folder' ? undefined : it);
  const own = others.some((other) => isSame(asFile(node), asFile(other))) ? [] : [path];
  const treeOf = (it: Node): Promise<Tree> | Tree => (it?.mode === 'folder' ? objects.tree(it.id) : EMPTY_TREE);
  const [tree, theirs] = await Promise.all([treeOf(node), Promise.all(others.map(treeOf))]);
  const below = tree.namesDifferingFrom(theirs[0] ?? EMPTY_TREE).map((name) =>
    differingFiles(
      objects,
      joinPaths(path, name),
      skipped,
      tree.find(name),
      theirs.map((it) => it.find(name)),
    ),
  );
  return [...own, ...(await Promise.all(below)).flat()];
}

function isSame(a: Node, b: Node): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}
