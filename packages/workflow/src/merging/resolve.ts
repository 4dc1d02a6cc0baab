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
import type { Conflict, Resolution } from '@veranda/merge';
import type { Revision } from '../catalog/revision';
import { type DraftContent, readContent, revisionAsSeen, saveContent, storedForm } from '../drafts/draft-content';
import type { Intent, Services } from '../services';
import { carryOver, clashWithEdit } from './carry-over';
import type { OpenMerge } from './merge-record';
import { resultOf, withMerge } from './open-merge';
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
  const next = withChoices(merge, choices);
  const { files, conflicts: clashes } = carryOver(merge, next, content.files);
  if (clashes.length > 0) {
    const unedited = await storedForm(services, draft.id, { files: resultOf(merge).files, merges: [] });
    const lost = clashWithEdit(clashes, unedited, content.files);
    if (lost) throw editedSince(draft, lost);
  }
  const verb = choices.some((choice) => 'reopen' in choice) ? 'Reopen' : 'Settle';
  const message = `${verb} ${choices.length === 1 ? 'a conflict' : `${choices.length} conflicts`}`;
  return saveContent(services, draft, withMerge(files, content.merges.slice(0, -1), next), { ...intent, message });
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
function editedSince({ label }: Revision, clash: Conflict): VerandaError {
  const message = `${describeSubject(clash)} was edited after the conflict arose, and this would overwrite that. Keep what ${label} has, and then change it in the editor.`;
  return new VerandaError('conflict', 'edited-since', message);
}

function withChoices(merge: OpenMerge, choices: readonly Choice[]): OpenMerge {
  const known = new Set(resultOf(merge).conflicts.map(({ id }) => id));
  const resolutions = { ...merge.resolutions };
  for (const { id, ...choice } of choices) {
    if (!known.has(id)) throw noSuchConflict(id);
    if ('reopen' in choice) delete resolutions[id];
    else resolutions[id] = choice;
  }
  return { ...merge, resolutions };
}

/** What would be wrong, that is not already, if a conflict were settled this way. */
export async function checkResolution(draft: Revision, id: string, resolution: Resolution): Promise<Problem[]> {
  const content = await readContent(draft);
  const { merge, conflict } = findConflict(content, id);
  const { file } = conflict;
  try {
    const { files } = carryOver(merge, withChoices(merge, [{ id, ...resolution }]), content.files);
    const changed = new Set([...files.keys()].filter((path) => !sameFile(files.get(path), content.files.get(path))));
    const known = new Set(problemsIn(content.files, changed).map(({ message }) => message));
    return problemsIn(files, changed).filter(({ message }) => !known.has(message));
  } catch (error) {
    if (!hasCode(error, 'bad-resolution')) throw error;
    return [
      { code: error.code, severity: 'error', message: error.message, file, line: Number(error.details.line ?? 1) },
    ];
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
