import { joinPaths, VerandaError } from '@veranda/krm';
import { isObjectId } from '../address/ref-name';
import type { Clone } from '../git/clone';
import type { Commit } from '../git/commit';
import { annotationsOf, noteOf, reasonOf } from '../git/messages';
import type { Actor, HistoryEntry } from '../package-store';
import { isUnpublished, titleOf } from '../rules';
import { recordedSteps } from './draft-commits';
import type { Entry, Listing } from './listing';

interface Step {
  readonly commit: Commit;
  readonly action: HistoryEntry['action'];
  readonly version: string;
}

const MAX_STEPS = '--max-count=1000';
const MOVES = ['proposed', 'rejected', 'reopened'] as const;
const FIRST_TASKS = ['init', 'clone', 'edit', 'upgrade'];

export async function historyOf(clone: Clone, listing: Listing, entry: Entry, file?: string): Promise<HistoryEntry[]> {
  const steps = await stepsOf(clone, listing, entry);
  const fileAt = async (commit: string | undefined): Promise<string> => {
    const found = commit && (await clone.objects.entryAt(commit, joinPaths(entry.path, file ?? '')));
    return found ? found.mode + found.id : '';
  };
  const commits = [...steps.map(({ commit }) => commit.id), steps.at(-1)?.commit.parents[0]];
  const states = file === undefined ? undefined : await Promise.all(commits.map(fileAt));
  return steps
    .filter((_step, at) => !states || states[at] !== states[at + 1])
    .map(({ commit, action, version }) => {
      const { author, at, message, parents } = commit;
      const caughtUp = action === 'saved' && parents.length > 1;
      const rewrittenBy = rewriterOf(commit);
      const { sourceAuthors, bases } = noteOf(message) ?? {};
      return {
        version,
        action,
        actor: author,
        at,
        message: reasonOf(message),
        caughtUp,
        ...(rewrittenBy && { rewrittenBy }),
        ...(sourceAuthors && { sourceAuthors }),
        ...(bases && { bases }),
      };
    });
}

/** Veranda commits as the author, so another committer on one of its commits has made that commit again. */
function rewriterOf({ author, committer, message }: Commit): Actor | undefined {
  return committer.email !== author.email && noteOf(message) ? committer : undefined;
}

/** The package's tree at a version that the revision has or had. */
export async function treeAtVersion(clone: Clone, listing: Listing, entry: Entry, version: string): Promise<string> {
  if (version === entry.revision.version) return entry.tree;
  const id = version.replace(/-deletion$/, '');
  if (entry.revision.onBranch) {
    // Any tree of the repository has such an id, and may lie outside the registered directory.
    if ((await stepsOf(clone, listing, entry)).some((step) => step.version === id)) return id;
  } else if (isObjectId(id) && (await clone.objects.find(id))?.type === 'commit') {
    const tree = await clone.objects.folderAt(id, entry.path);
    if (tree) return tree.id;
  } else {
    // Throws if the clone is damaged, in which case it may have lost the version too.
    await clone.objects.get(entry.revision.lock.commit);
  }
  throw new VerandaError('not-found', 'no-such-version', `${titleOf(entry.revision)} has no version "${version}".`);
}

/** A draft's commits, newest first: back to the one that created it, or else to where it left `branch`. */
async function ownCommits(clone: Clone, tip: string, branch: string | undefined, path: string): Promise<Commit[]> {
  const recorded = await recordedSteps(clone, tip, path);
  if (recorded) return recorded;
  const ids = await clone.revList('--first-parent', MAX_STEPS, tip, ...(branch ? [`^${branch}`] : []), '--');
  const commits = await Promise.all((ids.length > 0 ? ids : [tip]).map((id) => clone.objects.commit(id)));
  const isFirst = ({ message }: Commit): boolean =>
    annotationsOf(message, path).some(({ task }) => FIRST_TASKS.includes(task?.type ?? ''));
  return commits.slice(0, commits.findIndex(isFirst) + 1 || undefined);
}

async function stepsOf(clone: Clone, { tip }: Listing, { revision, path, receipt }: Entry): Promise<Step[]> {
  if (revision.onBranch) return branchSteps(clone, revision.lock.commit, path);
  if (isUnpublished(revision)) return draftSteps(await ownCommits(clone, revision.lock.commit, tip, path));
  const commit = await clone.objects.commit(receipt ?? revision.lock.commit);
  const [branch, proposal] = commit.parents;
  const isApproval = proposal !== undefined && annotationsOf(commit.message, path).length > 0;
  const before = isApproval ? await ownCommits(clone, proposal, branch, path) : [];
  return [{ commit, action: 'approved', version: revision.lock.commit }, ...draftSteps(before)];
}

function draftSteps(commits: readonly Commit[]): Step[] {
  return commits.map((commit, at) => {
    const noted = MOVES.find((move) => move === noteOf(commit.message)?.action);
    const plain = at === commits.length - 1 ? 'created' : 'saved';
    return { commit, action: noted ?? plain, version: commit.id };
  });
}

/** The commits of the branch that changed a package. Their versions are its trees. */
export async function branchSteps(clone: Clone, tip: string, path: string): Promise<Step[]> {
  const ids = await clone.revList('--first-parent', MAX_STEPS, tip, '--', ...(path === '' ? [] : [path]));
  const steps = ids.map(async (id): Promise<Step[]> => {
    const [commit, tree] = await Promise.all([clone.objects.commit(id), clone.objects.folderAt(id, path)]);
    return tree ? [{ commit, action: 'approved', version: tree.id }] : [];
  });
  return (await Promise.all(steps)).flat();
}
