import { VerandaError } from '@veranda/krm';
import { type Excerpts, excerptsOf, patchKeyOf, type Repair, repairsFor } from '@veranda/kustomize';
import type { Revision } from '../../catalog/revision';
import type { Edits } from '../../files/edits';
import type { BuildDeps } from './manifests';
import { inspectRevision, type PatchState, type RevisionInspection } from './patches';

/** What a rebuild says of a change to a patch. */
export interface RepairResult {
  readonly mended: boolean;
  readonly summary: string;
}

export interface PatchExplanation extends Excerpts {
  readonly state: PatchState;
  readonly repairs: readonly (Repair & RepairResult)[];
}

/** A patch beside its target, and each repair with the result of building it. */
export async function explainPatch(deps: BuildDeps, revision: Revision, id: string): Promise<PatchExplanation> {
  const before = await inspectRevision(deps, revision, 'all');
  const state = findPatch(before, id);
  const repairs = (await repairsFor(before.files, state.finding)).map(async (repair) => ({
    ...repair,
    ...resultOf(before, state, await inspectRevision(deps, revision, 'conflicts', repair)),
  }));
  return { ...excerptsOf(before.files, state.finding), state, repairs: await Promise.all(repairs) };
}

/** Builds a repair that was typed. Nothing is saved. */
export async function tryEdits(deps: BuildDeps, revision: Revision, id: string, edits: Edits): Promise<RepairResult> {
  const before = await inspectRevision(deps, revision, 'all');
  return resultOf(before, findPatch(before, id), await inspectRevision(deps, revision, 'conflicts', edits));
}

function findPatch({ patches }: RevisionInspection, id: string): PatchState {
  const state = patches.find(({ finding }) => finding.patch.id === id);
  if (state) return state;
  throw new VerandaError('not-found', 'no-such-patch', 'There is no such patch. It may have been moved or removed.');
}

/** A repair answers for its own patch and for what it breaks, but not for the conflicts that other patches had. */
function resultOf(before: RevisionInspection, repaired: PatchState, after: RevisionInspection): RepairResult {
  const keyOf = ({ finding }: PatchState): string => patchKeyOf(finding.patch);
  const troubled = before.patches.filter((state) => state !== repaired && state.finding.status !== 'applies');
  const excused = new Set(troubled.map(keyOf));
  const open = after.patches.filter(({ isOpen }) => isOpen);
  const fault =
    open.find((state) => !excused.has(keyOf(state)))?.finding.summary ??
    after.failures.find(({ byPatch, message }) => !byPatch && !before.failures.some((old) => old.message === message))
      ?.message;
  if (fault !== undefined) return { mended: false, summary: `A fault would remain: ${fault}` };
  const isWhole = open.length === 0 && after.failures.length === 0;
  return { mended: true, summary: isWhole ? 'The package builds' : 'This patch is fixed; other faults remain' };
}
