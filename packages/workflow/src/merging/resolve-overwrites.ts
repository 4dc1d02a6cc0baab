import { type Files, sameFile, sameValue, VerandaError } from '@veranda/krm';
import {
  type Content,
  changedFields,
  contentOf,
  mergePackages,
  otherThan,
  type Resolution,
  readField,
  type Subject,
} from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import { findOverwrites } from './find-overwrites';
import type { OpenMerge } from './merge-record';
import { hasMutators } from './moot-conflicts';
import { addressIn, idOf, isKept, type Overwrite, onlyFiles } from './overwrite';
import { runMutators } from './pipeline-run';
import { type Remedy, remediesFor } from './remedies';
import { describeSubject, overlap } from './subjects';

/** A draft's files, not yet rendered again, and the merge that is open in them. */
export interface Resolving {
  readonly files: Files;
  readonly merge: OpenMerge;
}

/** Resolves or, with null, reopens an overwrite. A value is kept only by a remedy that a render has borne out. */
export async function resolveOverwrite(
  render: Renderer,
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
  for await (const { kind, files } of remediesFor(
    render,
    before,
    old,
    contentFor(old, resolution),
    keptBeside(merge, old),
  )) {
    if (asked && kind && kind !== asked) continue;
    const paths = [...new Set([...before.keys(), ...files.keys()])].filter(
      (path) => !sameFile(before.get(path), files.get(path)),
    );
    const edit = { before: onlyFiles(before, paths), after: onlyFiles(files, paths) };
    return settle(files, {
      resolution: 'take' in resolution && kind ? { ...resolution, remedy: kind } : resolution,
      edit,
    });
  }
  const message = `${describeSubject(old.subject)} cannot be kept${asked ? ' in that way' : ''}: ${old.function} would overwrite it, or the pipeline fails. Change the pipeline in the editor first, or take its value.`;
  throw new VerandaError('conflict', 'cannot-keep', message, { conflict: idOf(old) });
}

/** Every way to keep the person's value at an overwrite, best first. */
export async function listRemedies(
  render: Renderer,
  { files, merge }: Resolving,
  overwrite: Overwrite,
): Promise<Remedy[]> {
  const draft = overwrite.edit ? (await runMutators(render, withoutEdit(files, overwrite))).files : files;
  const content = contentFor(overwrite, { take: overwrite.side });
  const remedies: Remedy[] = [];
  for await (const remedy of remediesFor(render, draft, overwrite, content, keptBeside(merge, overwrite)))
    remedies.push(remedy);
  return remedies;
}

/** Whether the draft holds something at an open overwrite that neither of its sides shows. */
export function isEditedSince(draft: Files, overwrite: Overwrite): boolean {
  const { sources, addresses, edit } = overwrite;
  const { value } = readField(draft, addressIn(draft, overwrite));
  return (
    !edit &&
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
  render: Renderer,
  { files, merge }: Resolving,
  draft: Files,
): Promise<OpenMerge> {
  if (!hasMutators(files)) return merge;
  const run = await runMutators(render, files);
  if (run.status === 'failed') return merge;
  const changed = merge.overwrites.length > 0 ? changedFields(run.input, run.files) : [];
  const known = merge.overwrites.map((overwrite): Overwrite => {
    const field = changed.find(({ before }) => overlap(before, addressIn(files, overwrite)));
    if (!field) return overwrite;
    const after = {
      ...field.after,
      path: [...field.after.path, ...overwrite.subject.path.slice(field.after.path.length)].slice(
        0,
        overwrite.subject.path.length,
      ),
    };
    const side = otherThan(overwrite.side);
    const sources = { ...overwrite.sources, [side]: onlyFiles(run.files, [after.file]) };
    const addresses = { ...overwrite.addresses, [side]: after };
    if (!isKept(overwrite)) return { ...overwrite, sources, addresses };
    const written = { [overwrite.side]: onlyFiles(run.input, [field.before.file]) };
    return { ...overwrite, sources: { ...sources, ...written }, addresses, resolution: null, edit: null };
  });
  const { overwrites } = await findOverwrites(render, merge, run, draft);
  const fresh = overwrites.filter((found) => !known.some((overwrite) => idOf(overwrite) === idOf(found)));
  return { ...merge, overwrites: [...known, ...fresh] };
}

function keptBeside({ overwrites }: OpenMerge, overwrite: Overwrite): Overwrite[] {
  return overwrites.filter((other) => other !== overwrite && isKept(other));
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
