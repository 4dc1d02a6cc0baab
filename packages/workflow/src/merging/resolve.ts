import {
  type Files,
  findViolations,
  hasCode,
  type Problem,
  readPackage,
  sameFile,
  schemaFinder,
  VerandaError,
  violationProblems,
} from '@veranda/krm';
import { type Conflict, diffPackages, type Resolution, type Subject } from '@veranda/merge';
import type { Revision } from '../catalog/revision';
import { type DraftContent, readContent, revisionAsSeen, saveContent, storedForm } from '../drafts/draft-content';
import type { Intent, Services } from '../services';
import { carryOver, clashWithEdit } from './carry-over';
import { heldIn, overwriteOf } from './conflict-files';
import type { OpenMerge } from './merge-record';
import { mergedOf, resultOf, withMerge } from './open-merge';
import { isKept } from './overwrite';
import type { Remedy } from './remedies';
import {
  isEditedSince,
  listRemedies,
  type Resolving,
  recheckOverwrites,
  resolveOverwrite,
  withoutOverwritesAt,
} from './resolve-overwrites';
import { describeSubject } from './subjects';

export type Choice = { readonly id: string } & (Resolution | { readonly reopen: true });

export async function resolveConflicts(
  services: Services,
  intent: Intent,
  choices: readonly Choice[],
): Promise<Revision> {
  const draft = await revisionAsSeen(services, intent, 'Draft');
  const content = await readContent(draft);
  const { merge } = findConflict(content, choices[0]?.id ?? '');
  const next = await withChoices(services, draft, { files: content.files, merge }, choices);
  const verb = choices.some((choice) => 'reopen' in choice) ? 'Reopen' : 'Settle';
  const message = `${verb} ${choices.length === 1 ? 'a conflict' : `${choices.length} conflicts`}`;
  return saveContent(services, draft, withMerge(next.files, content.merges.slice(0, -1), next.merge), {
    ...intent,
    message,
  });
}

async function withChoices(
  services: Services,
  draft: Revision,
  before: Resolving,
  choices: readonly Choice[],
): Promise<Resolving> {
  const known = new Set(resultOf(before.merge).conflicts.map(({ id }) => id));
  const unknown = choices.find(({ id }) => !known.has(id));
  if (unknown) throw noSuchConflict(unknown.id);
  const betweenSides = choices.filter((choice) => !overwriteOf(before.merge, choice));
  let state = betweenSides.length > 0 ? await withSidesChosen(services, draft, before, betweenSides) : before;
  for (const choice of choices) {
    const overwrite = overwriteOf(state.merge, choice);
    if (!overwrite) continue;
    const resolution = resolutionOf(choice);
    if (isKept({ ...overwrite, resolution }) && isEditedSince(before.files, overwrite))
      throw editedSince(draft, overwrite.subject);
    state = await resolveOverwrite(services, state, overwrite, resolution);
  }
  return { files: state.files, merge: await recheckOverwrites(services, state, before.files) };
}

async function withSidesChosen(
  services: Services,
  draft: Revision,
  before: Resolving,
  choices: readonly Choice[],
): Promise<Resolving> {
  const resolutions = { ...before.merge.resolutions };
  for (const choice of choices) {
    const resolution = resolutionOf(choice);
    if (resolution) resolutions[choice.id] = resolution;
    else delete resolutions[choice.id];
  }
  const merge = { ...before.merge, resolutions };
  const [was, now] = [mergedOf(before.merge), mergedOf(merge)];
  const changes = diffPackages(was.files, now.files);
  const state = withoutOverwritesAt({ files: before.files, merge }, changes);
  const { files, conflicts } = carryOver(before.merge, merge, state.files);
  // Typing what the merge held already changes nothing, though the draft may hold something else by now.
  const retyped = now.conflicts.filter(
    (conflict) =>
      choices.some((choice) => choice.id === conflict.id && ('yaml' in choice || 'text' in choice)) &&
      sameFile(was.files.get(conflict.file), now.files.get(conflict.file)),
  );
  const clashes = [...conflicts, ...retyped];
  if (clashes.length > 0) {
    const unedited = await storedForm(services, draft.id, { files: was.files, merges: [] });
    const lost = clashWithEdit(clashes, unedited, state.files);
    if (lost) throw editedSince(draft, lost);
  }
  return { files, merge: state.merge };
}

function resolutionOf({ id: _id, ...choice }: Choice): Resolution | null {
  return 'reopen' in choice ? null : choice;
}

/** The merge in hand and one of its conflicts. */
export function findConflict({ merges }: DraftContent, id: string): { merge: OpenMerge; conflict: Conflict } {
  const merge = merges.at(-1);
  const conflict = merge && resultOf(merge).conflicts.find((candidate) => candidate.id === id);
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

/** A conflict shows its sides as they were when it arose, so whoever chooses has not seen a later edit. */
function editedSince({ label }: Revision, clash: Subject): VerandaError {
  const message = `${describeSubject(clash)} was edited after the conflict arose, and this would overwrite that. Keep what ${label} has, and then change it in the editor.`;
  return new VerandaError('conflict', 'edited-since', message);
}

/** The ways to keep the person's value at a conflict with the pipeline, best first. None for other conflicts. */
export async function remediesAt(services: Services, content: DraftContent, id: string): Promise<Remedy[]> {
  const { merge, conflict } = findConflict(content, id);
  const overwrite = overwriteOf(merge, conflict);
  return overwrite ? listRemedies(services, { files: content.files, merge }, overwrite) : [];
}

export interface Trial {
  /** What would be wrong, that is not already. */
  readonly problems: Problem[];
  /** What the draft would hold at the conflict. Undefined if the resolution is refused. */
  readonly held?: string | undefined;
}

/** Tries a resolution without saving it. */
export async function checkResolution(
  services: Services,
  draft: Revision,
  id: string,
  resolution: Resolution,
): Promise<Trial> {
  const content = await readContent(draft);
  const { merge, conflict } = findConflict(content, id);
  try {
    const { files } = await withChoices(services, draft, { files: content.files, merge }, [{ id, ...resolution }]);
    const changed = new Set([...files.keys()].filter((path) => !sameFile(files.get(path), content.files.get(path))));
    const known = new Set(problemsIn(content.files, changed).map(({ message }) => message));
    const problems = problemsIn(files, changed).filter(({ message }) => !known.has(message));
    return { problems, held: heldIn(merge, files)(conflict) };
  } catch (error) {
    if (!hasCode(error, 'bad-resolution') && !hasCode(error, 'cannot-keep') && !hasCode(error, 'edited-since'))
      throw error;
    const line = Number(error.details.line ?? 1);
    return {
      problems: [{ code: 'bad-resolution', severity: 'error', message: error.message, file: conflict.file, line }],
    };
  }
}

/** Schemas may lag behind the cluster, so what they find is a warning. */
function problemsIn(files: Files, paths: ReadonlySet<string>): Problem[] {
  const { resources, problems } = readPackage(files);
  const schemaOf = schemaFinder(resources.map(({ value }) => value));
  const warnings = resources.flatMap((resource) => {
    const schema = paths.has(resource.file) && resource.value.kind !== 'Kptfile' ? schemaOf(resource.value) : undefined;
    return schema ? violationProblems(resource.file, resource, findViolations(resource.value, schema)) : [];
  });
  return [
    ...problems.filter(({ file }) => paths.has(file)),
    ...warnings.map(({ fix: _fix, ...warning }): Problem => ({ ...warning, severity: 'warning' })),
  ];
}
