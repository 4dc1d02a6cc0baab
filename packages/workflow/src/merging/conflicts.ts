import type { Files, Problem } from '@veranda/krm';
import { type Conflict, describeConflict, type MergeResult, type Notice } from '@veranda/merge';
import type { ComputeDeps } from '../basics/dependencies';
import { rememberedAsync } from '../basics/promises';
import { heldIn } from './conflict-files';
import type { OpenMerge } from './merge-record';
import { type FlaggedChange, flagged, secretsInMerge } from './merge-secrets';
import { type MergeReport, reportOf, resultOf } from './open-merge';
import { SIDE_NAMES } from './side-names';

/** The user's files, and the merges still open in them; the last one is resolved first. */
export interface DraftContent {
  readonly files: Files;
  readonly merges: readonly OpenMerge[];
  /** Of the merge that has just given these files, if nothing in it is left to decide. */
  readonly notices?: readonly Notice[];
}

type Outcome = Pick<MergeResult, 'conflicts' | 'notices'>;

/** Without the merged files, which would only be copied. */
export function outcomeOf(merge: OpenMerge): Outcome {
  const { conflicts, notices } = resultOf(merge);
  return { conflicts, notices };
}

const knownOutcomeOf = rememberedAsync((merge: OpenMerge, { compute }: ComputeDeps) => compute(outcomeOf, merge));

/** Those that are resolved too. */
export async function conflictsOf(deps: ComputeDeps, merge: OpenMerge): Promise<readonly Conflict[]> {
  return (await knownOutcomeOf(merge, deps)).conflicts;
}

export async function openConflictsOf(deps: ComputeDeps, ...merges: readonly OpenMerge[]): Promise<Conflict[]> {
  const all = await Promise.all(merges.map((merge) => conflictsOf(deps, merge)));
  return all.flat().filter(({ resolution }) => resolution === null);
}

/** A merge is kept with its draft only while it has something to decide. */
export async function withMerge(
  deps: ComputeDeps,
  files: Files,
  earlier: readonly OpenMerge[],
  merge: OpenMerge,
): Promise<DraftContent> {
  const { conflicts, notices } = await knownOutcomeOf(merge, deps);
  if (conflicts.some(({ resolution }) => resolution === null)) return { files, merges: [...earlier, merge] };
  return { files, merges: earlier, notices: [...merge.notices, ...notices] };
}

export interface MergeReview extends Pick<MergeReport, 'conflicts' | 'notices'> {
  readonly taken: readonly FlaggedChange[];
  readonly kept: readonly FlaggedChange[];
  /** What the draft holds at each conflict, by its id. */
  readonly held: ReadonlyMap<string, string | undefined>;
}

/** With the files of the draft that the merge is open in, it also tells what those hold. */
export function reviewOf(merge: OpenMerge, draft?: Files): MergeReview {
  const { conflicts, notices, taken, kept } = reportOf(merge);
  const read = draft && heldIn(merge, draft);
  const held = new Map(conflicts.map((conflict) => [conflict.id, read?.(conflict)]));
  const secrets = secretsInMerge(merge);
  return { conflicts, notices, taken: flagged(secrets, taken), kept: flagged(secrets, kept), held };
}

/** Each open conflict in words, where the draft has it. */
export async function conflictProblems(deps: ComputeDeps, merges: readonly OpenMerge[]): Promise<Problem[]> {
  const problems = merges.map(async (merge) =>
    (await openConflictsOf(deps, merge)).map((conflict): Problem => {
      const { file = conflict.file, line = 1 } = conflict.sides.local.place ?? {};
      const message = describeConflict(conflict, SIDE_NAMES[merge.kind]);
      return { code: 'open-conflict', severity: 'error', file, line, message };
    }),
  );
  return (await Promise.all(problems)).flat();
}
