import { foldersAbove, type PackageFile, VerandaError } from '@veranda/krm';
import type { Clone } from '../../git/clone';
import type { Commit } from '../../git/commit';
import type { NewCommit } from '../../git/fast-import';
import { distinct, formatMessage, noteOf, subjectOf } from '../../git/messages';
import { HEADS } from '../../git/refs';
import type { Save, Write } from '../../package-store';
import type { Assembly, Head } from '../../pull-request-store';
import { differingPaths, isSameEntry, type LazyFile, loadFiles, pathsWithin } from '../../snapshot';
import type { RemoteState } from '../change';
import { fluxDefaultsFor, withoutFluxDefaults } from '../flux-defaults';
import { pathOf } from '../layout';
import type { PlainChange } from '../plain/writes';
import { targetOf } from '../rules';
import { contentOfChanges, isPlainPackage, NO_FOLDER, type Part, partOf, plainChanges } from './part';

export async function readHead(
  state: RemoteState,
  branch: string,
  packages: readonly string[],
): Promise<Head | undefined> {
  const { clone, repository, listing, snapshotAt } = state;
  const commit = listing.refs.get(HEADS + branch);
  const base = commit && listing.tip && (await listing.ancestry.forkPoint(listing.tip, commit));
  if (!commit || !base) return undefined;
  const isPlain = (name: string): boolean => isPlainPackage(listing, name);
  const folders = new Set(packages.filter((name) => !isPlain(name)).map((name) => pathOf(repository, name)));
  const [before, held] = [await snapshotAt(base), await snapshotAt(commit)];
  const after = folders.size > 0 ? await withoutFluxDefaults(before, held) : held;
  const plain = new Set(packages.some(isPlain) ? plainChanges(before, after, repository.directory) : []);
  const contentOf = async (name: string): Promise<string> =>
    isPlain(name)
      ? contentOfChanges([...plain], after)
      : ((await clone.objects.folderAt(commit, pathOf(repository, name)))?.id ?? NO_FOLDER);
  return {
    commit,
    base,
    contents: new Map(await Promise.all(packages.map(async (name) => [name, await contentOf(name)] as const))),
    strays: differingPaths(before, after).filter(
      (path) => !plain.has(path) && !['', ...foldersAbove(path)].some((folder) => folders.has(folder)),
    ),
  };
}

/** One commit that gives the branch the revisions' files. It holds none of their steps, so it merges in any way. */
export async function assemble(state: RemoteState, assembly: Assembly): Promise<PlainChange> {
  const { branch, seen, revisions, formerPackages, actor, title, reason } = assembly;
  const { listing, snapshotAt } = state;
  const ref = HEADS + branch;
  if (listing.refs.get(ref) !== seen)
    throw new VerandaError('conflict', 'branch-moved', `Someone has just pushed to ${branch}. Try again.`);

  const head = assembly.startsAfresh ? undefined : await readHead(state, branch, formerPackages);
  const all = await Promise.all(revisions.map((revision) => partOf(state, targetOf(listing, revision))));
  const { base, parts } = await bestBase(state, all, head, assembly.catchesUp);
  const names = revisions.filter((_revision, at) => parts.includes(all[at] as Part)).map(({ key }) => key.package);
  if (head?.base === base && (await holdsJust(state, assembly, head, names, parts))) return { ref, updates: [] };

  const pushed = await snapshotAt(head?.commit);
  const folders = new Map(parts.flatMap((part) => [...part.folders]));
  const commit: NewCommit = {
    parents: await parentsFor(state, head, base),
    // Git crashes if the root is replaced twice.
    tree: folders.has('') ? undefined : (await state.clone.objects.commit(base)).tree,
    author: actor,
    message: formatMessage({ subject: subjectOf(title), reason, note: { action: 'requested', head: branch } }),
    folders,
    changes: new Map<string, PackageFile | LazyFile | undefined>([
      ...(await fluxDefaultsFor(state, base, folders)),
      ...(head?.strays ?? []).map((path) => [path, pushed.get(path)] as const),
      ...parts.flatMap(({ changes }) => [...changes]),
    ]),
  };
  return { ref, updates: [[ref, commit]] };
}

/** The commit that most parts fit. A stale one so stays a change against what it began from, for git to merge. */
async function bestBase(
  { listing: { tip, ancestry }, snapshotAt }: RemoteState,
  all: readonly Part[],
  head: Head | undefined,
  catchesUp: boolean,
): Promise<{ base: string; parts: Part[] }> {
  const keepsStrays = async (commit: string): Promise<boolean> => {
    if (!head?.strays.length) return true;
    const [then, there] = [await snapshotAt(head.base), await snapshotAt(commit)];
    return head.strays.every((path) => isSameEntry(then.get(path), there.get(path)));
  };
  let best: { base: string; parts: Part[] } | undefined;
  for (const base of new Set([...(catchesUp ? [tip, head?.base] : [head?.base, tip]), all[0]?.base])) {
    if (base === undefined || !(await ancestry.reaches(tip, base)) || !(await keepsStrays(base))) continue;
    const fitting = await Promise.all(all.map((part) => part.fits(base)));
    const parts = all.filter((_part, at) => fitting[at]);
    if (parts.length > (best?.parts.length ?? 0)) best = { base, parts };
    if (parts.length === all.length) break;
  }
  if (best) return best;
  const message = 'The branch has changed what this began from. Bring it up to date, and propose it again.';
  throw new VerandaError('conflict', 'stale-draft', message);
}

async function holdsJust(
  state: RemoteState,
  { branch }: Assembly,
  head: Head,
  names: readonly string[],
  parts: readonly Part[],
): Promise<boolean> {
  const now = await readHead(state, branch, names);
  return (
    now?.strays.length === head.strays.length &&
    names.every((name, at) => now.contents.get(name) === parts[at]?.content)
  );
}

/** A merge by rebase would drop a merge commit with all that it changes, so that is kept for when others' commits must stay. */
async function parentsFor({ clone }: RemoteState, head: Head | undefined, base: string): Promise<string[]> {
  if (!head) return [base];
  if (head.base === base) return [head.commit];
  const commits = await commitsOf(clone, head);
  const isOwn = head.strays.length === 0 && commits.every(({ message }) => noteOf(message)?.action === 'requested');
  return isOwn ? [base] : [head.commit, base];
}

async function commitsOf(clone: Clone, { commit, base }: Head): Promise<Commit[]> {
  return Promise.all((await clone.revList(commit, `^${base}`, '--')).map((id) => clone.objects.commit(id)));
}

/** The save that gives a revision what the branch of its pull request has. */
export async function saveOfPushes(
  state: RemoteState,
  write: Pick<Write, 'key' | 'version'>,
  head: Head,
): Promise<Save> {
  const { clone, listing, snapshotAt } = state;
  const entry = targetOf(listing, write);
  const { author, message } = await clone.objects.commit(head.commit);
  const part = await partOf(state, entry);
  const save = {
    ...write,
    actor: author,
    sourceAuthors: distinct((await commitsOf(clone, head)).flatMap((it) => [it.author, it.committer])),
    message: `Pushed to the pull request: ${subjectOf(message)}`,
    amendsProposal: entry.revision.lifecycle === 'Proposed',
  };
  if (!entry.revision.isPlain) {
    const folder = await clone.objects.folderAt(head.commit, entry.path);
    const files = folder ? await clone.files(folder.id) : new Map();
    return { ...save, files, caughtUpWith: (await part.fits(head.base)) ? undefined : head.base };
  }
  const after = await snapshotAt(head.commit);
  const changed = plainChanges(await snapshotAt(head.base), after, entry.path);
  const paths = pathsWithin([...changed, ...part.changes.keys()], entry.path);
  const isNewer = part.base !== head.base && (part.base === undefined || (await clone.reaches(head.base, part.base)));
  const caughtUpWith = isNewer ? head.base : undefined;
  return { ...save, paths, files: await loadFiles(after, paths, entry.path), caughtUpWith };
}
