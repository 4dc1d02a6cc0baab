import { type Files, sameFile, sameValue, VerandaError } from '@veranda/krm';
import {
  addressFollower,
  type Content,
  changedFields,
  contentOf,
  mergePackages,
  otherThan,
  type Resolution,
  readField,
  type Subject,
} from '@veranda/merge';
import { someOf } from '../basics/words';
import { findBuiltOverwrites } from './built-overwrites';
import { builtRemediesFor } from './built-remedies';
import { findOverwrites } from './find-overwrites';
import type { OpenMerge } from './merge-record';
import { hasMutators } from './moot-conflicts';
import { addressIn, INJECTION, idOf, isKept, type Overwrite, onlyFiles, withNewOverwrites } from './overwrite';
import { type PipelineRun, runMutators } from './pipeline-run';
import { type Remedy, remediesFor } from './remedies';
import { describeSubject, overlap } from './subjects';
import type { MergeTools } from './tools';

/** A draft's files, not yet rendered again, and the merge that is open in them. */
export interface Resolving {
  readonly files: Files;
  readonly merge: OpenMerge;
}

/** Resolves or, with null, reopens an overwrite. A value is kept only by a remedy that a render has borne out. */
export async function resolveOverwrite(
  tools: MergeTools,
  { files: draft, merge }: Resolving,
  old: Overwrite,
  resolution: Resolution | null,
): Promise<Resolving> {
  const before = withoutEdit(draft, old);
  const settle = (files: Files, outcome: Pick<Overwrite, 'resolution' | 'edit'>): Resolving => ({
    files,
    merge: { ...merge, overwrites: merge.overwrites.map((one) => (one === old ? { ...old, ...outcome } : one)) },
  });
  if (!resolution || !isKept({ ...old, resolution })) return settle(before, { resolution, edit: null });

  const asked = 'take' in resolution ? resolution.remedy : undefined;
  for await (const remedy of waysToKeep(tools, { files: before, merge }, old, resolution)) {
    const { kind, files } = remedy;
    if (asked && kind && kind !== asked) continue;
    if (kind === 'drop' && !asked) throw onlyAtACost(old, remedy);
    const paths = [...new Set([...before.keys(), ...files.keys()])].filter(
      (path) => !sameFile(before.get(path), files.get(path)),
    );
    const edit = { before: onlyFiles(before, paths), after: onlyFiles(files, paths) };
    return settle(files, {
      resolution: 'take' in resolution && kind ? { ...resolution, remedy: kind } : resolution,
      edit,
    });
  }
  const remedy =
    old.function === INJECTION ? '. Change its source first' : ', or fails. Change that in the editor first';
  const message = `${describeSubject(old.subject)} cannot be kept${asked ? ' in that way' : ''}: ${old.function} would overwrite it${remedy}, or take its value.`;
  throw new VerandaError('conflict', 'cannot-keep', message, { conflict: idOf(old) });
}

/** Whoever decides one field has not agreed to change others. */
function onlyAtACost(overwrite: Overwrite, { label, alsoChanges }: Remedy): VerandaError {
  const message = `${describeSubject(overwrite.subject)} can be kept only so: ${label}. That also changes ${someOf(alsoChanges.map(describeSubject))}. Choose the remedy \`drop\` to accept that, or edit the draft first.`;
  return new VerandaError('conflict', 'cannot-keep', message, { conflict: idOf(overwrite) });
}

/** Every way to keep the person's value at an overwrite, best first. */
export async function listRemedies(
  tools: MergeTools,
  { files, merge }: Resolving,
  overwrite: Overwrite,
): Promise<Remedy[]> {
  const draft = overwrite.edit ? (await runMutators(tools.render, withoutEdit(files, overwrite))).files : files;
  const remedies: Remedy[] = [];
  for await (const remedy of waysToKeep(tools, { files: draft, merge }, overwrite, { take: overwrite.side }))
    remedies.push(remedy);
  return remedies;
}

/** Whether the draft holds something at an open overwrite that neither of its sides shows. */
export function isEditedSince(draft: Files, overwrite: Overwrite): boolean {
  const { sources, addresses, edit, isPatched } = overwrite;
  const { value } = readField(draft, addressIn(draft, overwrite));
  return (
    !edit &&
    !isPatched &&
    (['local', 'upstream'] as const).every((side) => !sameValue(value, readField(sources[side], addresses[side]).value))
  );
}

/** Drops the overwrites at which other choices have changed the merge, along with their remedies. */
export function withoutOverwritesAt({ files, merge }: Resolving, changes: readonly Subject[]): Resolving {
  const isChanged = ({ subject, addresses, side }: Overwrite): boolean =>
    changes.some((change) => overlap(change, subject) || overlap(change, addresses[side]));
  return {
    files: merge.overwrites.filter(isChanged).reduce(withoutEdit, files),
    merge: { ...merge, overwrites: merge.overwrites.filter((overwrite) => !isChanged(overwrite)) },
  };
}

/** Holds the outcome of some choices in `draft` against its render, since a choice may bring a value or a pipeline. */
export async function recheckOverwrites(
  tools: MergeTools,
  { files, merge }: Resolving,
  draft: Files,
): Promise<OpenMerge> {
  const run = hasMutators(files) ? await runMutators(tools.render, files) : undefined;
  if (run?.status === 'failed') return merge;
  const rendered = run ? (await findOverwrites(tools.render, merge, run, draft)).overwrites : [];
  const built = await findBuiltOverwrites(tools, merge, run?.files ?? files);
  const stillKept = (run ? updatedBy(run, merge.overwrites) : merge.overwrites).filter(
    (overwrite) => !isKept(overwrite) || !built.some((found) => idOf(found) === idOf(overwrite)),
  );
  return { ...merge, overwrites: withNewOverwrites(withNewOverwrites(stillKept, rendered), built) };
}

/** Shows what the pipeline makes of each field now, and reopens those whose kept value it overwrites again. */
function updatedBy(run: PipelineRun, overwrites: readonly Overwrite[]): Overwrite[] {
  const changed = overwrites.length > 0 ? changedFields(run.input, run.files) : [];
  const follow = changed.length > 0 ? addressFollower(run.input, run.files) : undefined;
  return overwrites.map((overwrite) => {
    const before = addressIn(run.input, overwrite);
    const field = overwrite.overlay === undefined ? changed.find((one) => overlap(one.before, before)) : undefined;
    if (!field) return overwrite;
    const after = field.before.path.length === before.path.length ? field.after : (follow?.(before) ?? before);
    const [person, pipeline] = [overwrite.side, otherThan(overwrite.side)];
    const sources = { ...overwrite.sources, [pipeline]: onlyFiles(run.files, [after.file]) };
    const addresses = { ...overwrite.addresses, [pipeline]: after };
    if (!isKept(overwrite)) return { ...overwrite, sources, addresses };
    return {
      ...overwrite,
      sources: { ...sources, [person]: onlyFiles(run.input, [before.file]) },
      addresses: { ...addresses, [person]: before },
      resolution: null,
      edit: null,
    };
  });
}

async function* waysToKeep(
  tools: MergeTools,
  { files, merge }: Resolving,
  overwrite: Overwrite,
  resolution: Resolution,
): AsyncGenerator<Remedy> {
  const content = contentFor(overwrite, resolution);
  // The reconciler would fill it in again, whatever the package holds.
  if (overwrite.function === INJECTION) return;
  if (overwrite.overlay !== undefined) return yield* builtRemediesFor(tools, files, merge, overwrite, content);
  const kept = merge.overwrites.filter((other) => other !== overwrite && isKept(other));
  yield* remediesFor(tools.render, files, overwrite, content, kept);
}

function contentFor({ sources, addresses, side, subject }: Overwrite, resolution: Resolution): Content {
  if ('text' in resolution) return { value: resolution.text };
  const refuse = (reason: string): never => {
    throw new VerandaError(
      'invalid',
      'bad-resolution',
      `The resolution for ${describeSubject(subject)} cannot be used. ${reason}.`,
    );
  };
  if ('yaml' in resolution) return contentOf(resolution.yaml);
  if (resolution.take === 'both') refuse('Both sides cannot be kept here. Take local or upstream');
  // The field's comment has been merged, and is not in dispute.
  const { lineComment: _merged, ...content } = contentOf(readField(sources[side], addresses[side]).text);
  return content;
}

/** Takes back what a resolution changed, except where the draft has changed again since. */
function withoutEdit(files: Files, { edit }: Overwrite): Files {
  if (!edit) return files;
  const paths = [...edit.before.keys(), ...edit.after.keys()];
  const reverted = mergePackages({ base: edit.after, upstream: edit.before, local: onlyFiles(files, paths) }).files;
  return new Map([...[...files].filter(([path]) => !paths.includes(path)), ...reverted]);
}
