import { isObjectId } from '../../address/ref-name';
import type { Commit } from '../../git/commit';
import { annotationsOf, noteOf } from '../../git/messages';
import type { Candidate, Landing } from '../../pull-request-store';
import type { RemoteState } from '../change';
import type { Entry } from '../listing';
import { partOf } from './part';

const MOST_CANDIDATES = 200;
const MOST_PATHS = 50;
/** GitHub rebases no longer pull request. */
const MOST_REBASED = 100;

export async function candidatesFor(
  state: RemoteState,
  entry: Entry,
  head: { branch: string; commit: string } | undefined,
): Promise<Candidate[]> {
  const { clone, listing } = state;
  const { tip } = listing;
  if (tip === undefined) return [];

  const own = entry.revision.lock.commit;
  const merge = await mergeOf(state, own);
  // A branch that was begun with git, and has no commit yet, is on the registered one too.
  if (merge && (merge !== own || isStepOf(await clone.objects.commit(own), entry.workspace)))
    return unclaimed(state, entry, [{ commit: merge, merges: 'revision' }]);

  const part = await partOf(state, entry);
  if (part.base === undefined || (await part.fits(tip))) return [];
  const paths = [...part.folders.keys(), ...part.changes.keys()].filter(Boolean).slice(0, MOST_PATHS);
  const ids = await clone.revList(
    '--first-parent',
    `--max-count=${MOST_CANDIDATES}`,
    tip,
    `^${part.base}`,
    '--',
    ...paths,
  );
  const ofHead = head && (await mergeOf(state, head.commit));
  const commits = await Promise.all(ids.reverse().map((id) => clone.objects.commit(id)));
  // Those before the last copy may hold what was taken back before the merge.
  const last = commits.findLastIndex(
    (it) => isStepOf(it, entry.workspace) || (head && noteOf(it.message)?.head === head.branch),
  );
  return unclaimed(state, entry, [
    ...(ofHead ? [{ commit: ofHead, merges: 'head' } as const] : []),
    ...commits
      .slice(Math.max(last, 0))
      .map(({ id }, at) => ({ commit: id, merges: undefined, isCopy: last >= 0 && at === 0 })),
  ]);
}

export async function isOnBranch({ clone, listing: { tip, ancestry } }: RemoteState, id: string): Promise<boolean> {
  return isObjectId(id) && (await clone.objects.find(id)) !== undefined && ancestry.reaches(tip, id);
}

/** The first commit on the branch's own line that has this one in its history. */
async function mergeOf(state: RemoteState, commit: string): Promise<string | undefined> {
  const {
    clone,
    listing: { tip },
  } = state;
  if (!(await isOnBranch(state, commit))) return undefined;
  const later = new Set(await clone.revList('--ancestry-path', tip as string, `^${commit}`, '--'));
  let merge = tip as string;
  while (merge !== commit) {
    const [parent = ''] = (await clone.objects.commit(merge)).parents;
    if (parent !== commit && !later.has(parent)) break;
    merge = parent;
  }
  return merge;
}

/** An approval, by Veranda or Porch, publishes its own revision and no other that happens to equal it. */
async function unclaimed(
  { clone, listing }: RemoteState,
  entry: Entry,
  all: readonly Candidate[],
): Promise<Candidate[]> {
  const { revision, path, workspace } = entry;
  const newest = listing.numbered(revision.package).at(-1)?.revision.lock.commit;
  const isClaimed = async ({ commit }: Candidate): Promise<boolean> => {
    const { message } = await clone.objects.commit(commit);
    if (noteOf(message)?.action === 'approved' || annotationsOf(message, path).some((it) => Number(it.revision) > 0))
      return true;
    // A higher number must not name an older state.
    return revision.isPlain
      ? listing.news.merged.some((it) => it.commit === commit && it.workspace !== workspace)
      : clone.reaches(newest, commit);
  };
  const claimed = await Promise.all(all.map(isClaimed));
  return all.filter((_candidate, at) => !claimed[at]);
}

export async function landingAt(
  state: RemoteState,
  id: string,
  { head, workspace }: { head?: string; workspace?: string },
): Promise<Landing | undefined> {
  const { clone } = state;
  if (!(await isOnBranch(state, id))) return undefined;
  const ids = await clone.revList('--first-parent', `--max-count=${MOST_REBASED}`, id, '--');
  const line = await Promise.all(ids.map((it) => clone.objects.commit(it)));
  const last = line[0] as Commit;
  // A rebase or a fast-forward puts several commits on the branch, which keep their messages.
  const first = Math.max(
    0,
    line.findLastIndex(({ message }) => head !== undefined && noteOf(message)?.head === head),
    line.findIndex((commit) => !isStepOf(commit, workspace)) - 1,
  );
  return {
    commit: id,
    before: line[first]?.parents[0] ?? id,
    position: Number(await clone.revList('--first-parent', '--count', id, '--')),
    commits: first + 1,
    by: last.parents.length > 1 ? last.author : last.committer,
    at: last.at,
  };
}

function isStepOf({ message }: Commit, workspace: string | undefined): boolean {
  const note = noteOf(message);
  if (workspace === undefined || !note || note.action === 'approved') return false;
  return note.workspace === workspace || message.includes(`"workspaceName":${JSON.stringify(workspace)}`);
}
