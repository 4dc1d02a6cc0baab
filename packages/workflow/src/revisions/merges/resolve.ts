import { type Compute, computeHere, hasCode, VerandaError } from '@veranda/krm';
import type { Conflict, Resolution } from '@veranda/merge';
import type { ComputeDeps } from '../../basics/dependencies';
import { readContent } from '../../catalog/content';
import { type Intent, revisionAsSeen } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import type { BuildDeps } from '../../checks/output/manifests';
import type { RenderDeps } from '../../checks/output/rendering';
import { clashWithEdit } from '../../merging/carry-over';
import { type Choice, chooseAtOverwrites, chooseSides, editedSince, type Trial, trialOf } from '../../merging/choices';
import { overwriteOf } from '../../merging/conflict-files';
import { conflictsOf, type DraftContent, withMerge } from '../../merging/conflicts';
import type { OpenMerge } from '../../merging/merge-record';
import type { Overwrite } from '../../merging/overwrite';
import type { Remedy } from '../../merging/remedies';
import { listRemedies, type Resolving } from '../../merging/resolve-overwrites';
import { saveContent, storedForm } from '../saving/save-content';
import { type MergeDeps, mergeTools } from './merge-deps';

export async function resolveConflicts(deps: MergeDeps, intent: Intent, choices: readonly Choice[]): Promise<Revision> {
  const draft = await revisionAsSeen(deps, intent, 'Draft');
  const content = await readContent(draft);
  const { merge } = await findConflict(deps, content, choices[0]?.id ?? '');
  const next = await withChoices(deps, draft, { files: content.files, merge }, choices);
  const verb = choices.some((choice) => 'reopen' in choice) ? 'Reopen' : 'Resolve';
  const message = `${verb} ${choices.length === 1 ? 'a conflict' : `${choices.length} conflicts`}`;
  return saveContent(deps, draft, await withMerge(deps, next.files, content.merges.slice(0, -1), next.merge), {
    ...intent,
    message,
  });
}

async function withChoices(
  deps: BuildDeps,
  draft: Revision,
  before: Resolving,
  choices: readonly Choice[],
): Promise<Resolving> {
  const known = new Set((await conflictsOf(deps, before.merge)).map(({ id }) => id));
  const unknown = choices.find(({ id }) => !known.has(id));
  if (unknown) throw noSuchConflict(unknown.id);
  const betweenSides = choices.filter((choice) => !overwriteOf(before.merge, choice));
  const state = betweenSides.length > 0 ? await withSidesChosen(deps, draft, before, betweenSides) : before;
  const held = { label: draft.label, draft: before.files };
  const chosen = choices.map((choice) => overwriteOf(state.merge, choice));
  return computeFor(deps, chosen)(chooseAtOverwrites, mergeTools(deps, draft), state, choices, held);
}

/** Building a target takes workers, for which a task in one could wait for ever. */
function computeFor({ compute }: ComputeDeps, overwrites: readonly (Overwrite | undefined)[]): Compute {
  return overwrites.some((it) => it?.target) ? computeHere : compute;
}

async function withSidesChosen(
  deps: RenderDeps,
  draft: Revision,
  before: Resolving,
  choices: readonly Choice[],
): Promise<Resolving> {
  const { state, clashes, was, draft: files } = await deps.compute(chooseSides, before, choices);
  if (clashes.length > 0) {
    const unedited = await storedForm(deps, draft.id, { files: was, merges: [] });
    const lost = await deps.compute(clashWithEdit, clashes, unedited, files);
    if (lost) throw editedSince(draft.label, lost);
  }
  return state;
}

/** The merge in hand and one of its conflicts. */
export async function findConflict(
  deps: ComputeDeps,
  { merges }: DraftContent,
  id: string,
): Promise<{ merge: OpenMerge; conflict: Conflict }> {
  const merge = merges.at(-1);
  const conflict = merge && (await conflictsOf(deps, merge)).find((candidate) => candidate.id === id);
  if (merge && conflict) return { merge, conflict };
  throw noSuchConflict(id);
}

function noSuchConflict(id: string): VerandaError {
  return new VerandaError(
    'not-found',
    'no-such-conflict',
    `This draft has no conflict "${id}". List its conflicts again.`,
  );
}

/** The ways to keep the person's value at a conflict with the pipeline, best first. None for other conflicts. */
export async function remediesAt(
  deps: BuildDeps,
  draft: Revision,
  content: DraftContent,
  id: string,
): Promise<Remedy[]> {
  const { merge, conflict } = await findConflict(deps, content, id);
  const overwrite = overwriteOf(merge, conflict);
  return overwrite
    ? computeFor(deps, [overwrite])(listRemedies, mergeTools(deps, draft), { files: content.files, merge }, overwrite)
    : [];
}

/** Tries a resolution without saving it. */
export async function checkResolution(
  deps: BuildDeps,
  draft: Revision,
  id: string,
  resolution: Resolution,
): Promise<Trial> {
  const content = await readContent(draft);
  const { merge, conflict } = await findConflict(deps, content, id);
  try {
    const before = { files: content.files, merge };
    const { files } = await withChoices(deps, draft, before, [{ id, ...resolution }]);
    return await deps.compute(trialOf, before, files, conflict);
  } catch (error) {
    if (!hasCode(error, 'bad-resolution') && !hasCode(error, 'cannot-keep') && !hasCode(error, 'edited-since'))
      throw error;
    const line = Number(error.details.line ?? 1);
    return {
      problems: [{ code: 'bad-resolution', severity: 'error', message: error.message, file: conflict.file, line }],
    };
  }
}
