import type { Clone } from '../git/clone';
import type { Commit } from '../git/commit';
import { annotationsOf, noteOf } from '../git/messages';
import type { Entry, Listing } from './listing';

/** A draft's own commits, and where they meet the branch. */
export interface DraftCommits {
  /** Along first parents, newest first. */
  readonly own: readonly Commit[];
  /** The commit of the branch that the draft is a change against. A force-push may have taken it off the branch. */
  readonly base: string | undefined;
  /** The commit whose files the draft has outside its package, unless someone changed those. */
  readonly surroundings: string | undefined;
}

const MAX_COMMITS = 1000;
const DRAFT_STEPS = ['created', 'saved', 'proposed', 'rejected', 'reopened'];

/**
 * The merge base will not do for a base: after a force-push it lies before the purged commits, which would then pass for
 * the draft's own work. So the commits that Veranda wrote decide, until someone merges with git.
 */
export async function draftCommits(clone: Clone, listing: Listing, draft: Entry): Promise<DraftCommits> {
  if (draft.base) return { own: [], base: draft.base, surroundings: draft.base };
  const { tip, ancestry } = listing;
  const own = await walk(clone, listing, draft);
  const isWhole = own.length > 0 && own.length < MAX_COMMITS;
  /** What the draft began from or took in at the last such step, unless it has met the branch by a merge since. */
  const lastTakenIn = async (isStep: (commit: Commit) => boolean): Promise<string | undefined> => {
    const step = own.find(isStep);
    const since = step ? own.slice(0, own.indexOf(step) + 1) : own;
    const oldest = since.at(-1);
    const recorded = isWhole ? oldest?.parents[step ? 1 : 0] : undefined;
    const isMerged =
      !oldest ||
      since.some((commit) => isMerge(commit) && !isCatchUp(commit)) ||
      (await ancestry.reaches(tip, oldest.id));
    if (recorded && (!isMerged || !(await ancestry.reaches(tip, recorded)))) return recorded;
    return tip && ancestry.forkPoint(tip, draft.revision.lock.commit);
  };
  // A catch-up whose note names no base kept the files around the package as they were.
  const tookAllIn = (commit: Commit): boolean => isCatchUp(commit) && noteOf(commit.message)?.base !== undefined;
  return { own, base: await lastTakenIn(isCatchUp), surroundings: await lastTakenIn(tookAllIn) };
}

export function isCatchUp(commit: Commit): boolean {
  return isMerge(commit) && noteOf(commit.message)?.action === 'saved';
}

function isMerge({ parents }: Commit): boolean {
  return parents.length > 1;
}

/** The commits of a draft that only Veranda wrote to, newest first. They are found without a git process. */
export async function recordedSteps({ objects }: Clone, tip: string, path: string): Promise<Commit[] | undefined> {
  const commits: Commit[] = [];
  for (let id = tip; id && commits.length < MAX_COMMITS; ) {
    const commit = await objects.commit(id);
    const step = stepOf(commit.message, path);
    if (step === undefined) return undefined;
    commits.push(commit);
    if (step === 'created') return commits;
    id = commit.parents[0] ?? '';
  }
  return undefined;
}

/** Whether Veranda or Porch wrote it as a step of a draft. */
export function isRecorded({ message }: Commit, path: string): boolean {
  return stepOf(message, path) !== undefined || (!noteOf(message) && annotationsOf(message, path).length > 0);
}

function stepOf(message: string, path: string): string | undefined {
  const note = noteOf(message);
  const action = note?.path === path || annotationsOf(message, path).length > 0 ? note?.action : undefined;
  return DRAFT_STEPS.find((step) => step === action);
}

/** Back to the commit that created the draft, or else to the branch. */
async function walk(clone: Clone, { tip, ancestry }: Listing, { revision, path, workspace }: Entry): Promise<Commit[]> {
  const commits: Commit[] = [];
  for (let id = revision.lock.commit; id && commits.length < MAX_COMMITS; ) {
    const commit = await clone.objects.commit(id);
    const step = stepOf(commit.message, path);
    if (step === undefined && (await ancestry.reaches(tip, id))) break;
    commits.push(commit);
    if (step === 'created') return commits;
    id = commit.parents[0] ?? '';
  }
  // Porch annotates each of its commits, so whatever lies below the first of them was the branch.
  const first = commits.findLastIndex(({ message }) =>
    annotationsOf(message, path).some(({ workspaceName }) => workspaceName === workspace),
  );
  const isBegunByPorch = commits[first] !== undefined && noteOf(commits[first].message) === undefined;
  return isBegunByPorch && commits.length < MAX_COMMITS ? commits.slice(0, first + 1) : commits;
}
