import { type Files, VerandaError } from '@veranda/krm';
import { type Excerpts, excerptsOf, patchKeyOf, type Repair, repairsFor } from '@veranda/kustomize';
import type { Revision } from '../../catalog/revision';
import type { Edits } from '../../files/edits';
import type { BuildDeps } from './manifests';
import { inspectRevision, type PatchState, type RevisionInspection } from './patches';
import type { ValueConflict } from './value-conflicts';

/** What a rebuild says of a change to a patch. */
export interface RepairResult {
  readonly mended: boolean;
  readonly summary: string;
}

export interface PatchExplanation extends Excerpts {
  readonly state: PatchState | ValueConflict;
  readonly repairs: readonly (Repair & RepairResult)[];
}

/** A patch beside its target, and each repair with the result of building it. */
export async function explainPatch(deps: BuildDeps, revision: Revision, id: string): Promise<PatchExplanation> {
  const before = await inspectRevision(deps, revision, 'all');
  const state = findPatch(before, id);
  const offered = 'finding' in state ? await repairsOfAll(before.files, state) : state.repairs;
  const repairs = offered.map(async (repair) => ({
    ...repair,
    ...resultOf(before, state, await inspectRevision(deps, revision, 'conflicts', repair)),
  }));
  return {
    ...('finding' in state ? excerptsOf(before.files, state.finding) : state.excerpts),
    state,
    repairs: await Promise.all(repairs),
  };
}

/** A twin in a file that the repair changes already stays open, and comes up next. */
async function repairsOfAll(files: Files, { finding, twins }: PatchState): Promise<Repair[]> {
  const [own = [], ...others] = await Promise.all([finding, ...twins].map((one) => repairsFor(files, one)));
  const alike = ({ label }: Repair): Repair[] => others.flat().filter((other) => other.label === label);
  return own.map((repair) => {
    const files = { ...repair.files };
    for (const other of alike(repair))
      if (!Object.keys(other.files).some((path) => path in files)) Object.assign(files, other.files);
    return { ...repair, files };
  });
}

/** Builds a repair that was typed. Nothing is saved. */
export async function tryEdits(deps: BuildDeps, revision: Revision, id: string, edits: Edits): Promise<RepairResult> {
  const before = await inspectRevision(deps, revision, 'all');
  return resultOf(before, findPatch(before, id), await inspectRevision(deps, revision, 'conflicts', edits));
}

function findPatch({ patches, values }: RevisionInspection, id: string): PatchState | ValueConflict {
  const state = patches.find(({ finding }) => finding.patch.id === id) ?? values.find((value) => value.id === id);
  if (state) return state;
  throw new VerandaError('not-found', 'no-such-patch', 'There is no such patch. It may have been moved or removed.');
}

/** A repair answers for its own patch and for what it breaks, but not for the conflicts that other patches had. */
function resultOf(
  before: RevisionInspection,
  repaired: PatchState | ValueConflict,
  after: RevisionInspection,
): RepairResult {
  const keysOf = (findings: readonly PatchState['finding'][]): string[] =>
    findings.map(({ patch }) => patchKeyOf(patch));
  const troubled = before.patches.flatMap((state) =>
    state === repaired ? state.twins : state.finding.status === 'applies' ? [] : [state.finding, ...state.twins],
  );
  const excused = new Set([
    ...keysOf(troubled),
    ...before.values.filter((value) => value !== repaired).map(({ id }) => id),
  ]);
  const open = [
    ...after.patches
      .filter(({ isOpen }) => isOpen)
      .flatMap(({ finding, twins }) => [finding, ...twins])
      .map(({ patch, summary }) => ({ id: patchKeyOf(patch), summary })),
    ...after.values.filter(({ waiver }) => !waiver),
  ];
  const fault =
    open.find(({ id }) => !excused.has(id))?.summary ??
    after.failures.find(({ byPatch, message }) => !byPatch && !before.failures.some((old) => old.message === message))
      ?.message;
  if (fault !== undefined) return { mended: false, summary: `A fault would remain: ${fault}` };
  const isWhole = open.length === 0 && after.failures.length === 0;
  return { mended: true, summary: isWhole ? 'Everything builds' : 'This patch is fixed; other faults remain' };
}
