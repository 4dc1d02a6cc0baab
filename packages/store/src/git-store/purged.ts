// A draft that met the branch through git has no record of its base. After a force-push, what was purged from the branch
// would pass for its own work. It may be that, if it was pushed to the branch by mistake, so a person must say.

import { VerandaError } from '@veranda/krm';
import type { Clone } from '../git/clone';
import { HEADS } from '../git/refs';
import { titleOf } from '../rules';
import type { RemoteState } from './change';
import { draftCommits, isCatchUp, isRecorded, recordedSteps } from './draft-commits';
import type { Entry } from './listing';

const MOST_COMPARED = '--max-count=10000';

/** Why publishing a draft would bring back a commit that has left the branch, with the remedy. */
export async function purgeFault(
  { clone, repository, listing }: RemoteState,
  entry: Entry,
): Promise<string | undefined> {
  const [{ tip }, { branch }, { revision, path }] = [listing, repository, entry];
  // A rollout asks twice for each site, and placing a draft on a branch that has moved takes a git process.
  if (!revision.foreign && (await recordedSteps(clone, revision.lock.commit, path))) return undefined;
  const { own } = await draftCommits(clone, listing, entry);
  if (tip === undefined || (!revision.foreign && own.every((commit) => isRecorded(commit, path)))) return undefined;

  const head = revision.lock.commit;
  // The draft is a change against these, so nothing below them counts as its work.
  const bases = [own.at(-1)?.parents[0], ...own.filter(isCatchUp).map(({ parents }) => parents[1])];
  const held = await commitsIn(clone, head, [tip, ...bases.flatMap((id) => id ?? [])]);
  const dropped = await clone.dropped.of(HEADS + branch);
  // A server that did not see the force-push knows it by the commits that it rewrote. A pull request often has such
  // twins for another reason: it lies on one that was merged by rebasing.
  const gained = revision.foreign ? [] : await commitsIn(clone, tip, [head]);
  const trees = new Map(gained.map(({ stamp, tree }) => [stamp, tree]));
  const found = held.find(({ id, stamp, tree }) => dropped.has(id) || (trees.get(stamp) ?? tree) !== tree);
  if (!found) return undefined;
  const how = dropped.has(found.id)
    ? `a force-push took off ${branch}`
    : `${branch} has with other files, as after a force-push`;
  return `It holds the commit ${found.id.slice(0, 12)}, which ${how}. Publishing could bring back what was purged. Rebase it with "git rebase --interactive --force-rebase origin/${branch}", and keep only its own commits.`;
}

export async function refusePurged(state: RemoteState, entry: Entry): Promise<void> {
  const fault = await purgeFault(state, entry);
  if (fault) throw new VerandaError('conflict', 'purged', `${titleOf(entry.revision)} must be rebased first. ${fault}`);
}

/** Newest first. The stamp is what rewriting keeps of a commit: its author, date and subject. */
async function commitsIn(
  clone: Clone,
  tip: string,
  without: readonly string[],
): Promise<{ id: string; tree: string; stamp: string }[]> {
  const rows = await clone.revList(MOST_COMPARED, '--format=%H %T %ae %at %s', tip, '--not', ...without, '--');
  return rows
    .filter((row) => !row.startsWith('commit '))
    .map((row) => row.split(' '))
    .map(([id = '', tree = '', ...stamp]) => ({ id, tree, stamp: stamp.join(' ') }));
}
