// What may be changed in a draft so that a build no longer overrides a value. Only a build tells which of them works.

import {
  editDocument,
  editYamlFile,
  type Files,
  filesFromTexts,
  folderOf,
  isInside,
  isKustomizationPath,
  isMap,
  listAt,
  parseYaml,
  relativeTo,
  stringAt,
  textOf,
  type Value,
  withTexts,
} from '@veranda/krm';
import {
  type Address,
  type ChangedField,
  changedFields,
  contentOf,
  type PathStep,
  readField,
  subjectKey,
  writeField,
} from '@veranda/merge';
import { steeringFiles } from './built-sources';
import { onlyFiles } from './overwrite';
import type { Remedy } from './remedies';
import { describeSubject } from './subjects';

export type TakeBack = Omit<Remedy, 'alsoChanges'>;

/** Each costs a build. */
const MOST_TRIED = 12;

export function listing(files: Files, overlay: string, file: string): TakeBack[] {
  const path = [...files.keys()].find((one) => isKustomizationPath(one) && folderOf(one) === overlay);
  if (!path || !isInside(file, overlay)) return [];
  const text = editYamlFile(textOf(files.get(path)) ?? '', ({ document }) => {
    const { value } = document;
    return isMap(value)
      ? editDocument(document, { ...value, resources: [...listAt(value, 'resources'), relativeTo(file, overlay)] })
      : undefined;
  });
  return [{ kind: 'list', label: `List ${file} in ${path}`, files: withTexts(files, [[path, text]]) }];
}

/** Each change to the `steering` files that `own` lacks, taken back by itself. */
export function reverts(files: Files, own: Files, steering: readonly string[]): TakeBack[] {
  return changesTo(files, own, steering)
    .slice(0, MOST_TRIED)
    .map(({ before, after }) => {
      const without = writeField(files, after, contentOf(readField(own, before).text));
      // A patch that nothing names any more would count as a resource.
      const named = new Set(steeringFiles(without));
      const unused = steeringFiles(files).filter((path) => !own.has(path) && !named.has(path));
      return {
        kind: 'revert',
        label: `Leave out the change to ${describeSubject(after)}`,
        files: withTexts(
          without,
          unused.map((path) => [path, null]),
        ),
      };
    });
}

/** Each patch that `own` lacks, in a file or inline, without what it says of one field. */
export function trimmings(
  files: Files,
  own: Files,
  steering: readonly string[],
  field: readonly PathStep[],
): TakeBack[] {
  const inFiles = steering
    .filter((path) => !own.has(path))
    .flatMap((path) =>
      patchesWithout(textOf(files.get(path)) ?? '', field).map(
        (text) => [path, withTexts(files, [[path, text]])] as const,
      ),
    );
  const inline = changesTo(files, own, steering).flatMap(({ after }) =>
    trimmedIn(readField(files, after).value, field).map(
      (value) => [after.file, writeField(files, after, { value })] as const,
    ),
  );
  return [...inFiles, ...inline]
    .filter(([path, trimmed]) => textOf(trimmed.get(path)) !== textOf(files.get(path)))
    .slice(0, MOST_TRIED)
    .map(([path, trimmed]) => ({
      kind: 'revert',
      label: `Take this field out of the patch in ${path}`,
      files: trimmed,
    }));
}

/** For each inline patch in a value, the value with that one trimmed. */
function trimmedIn(value: Value | undefined, field: readonly PathStep[]): Value[] {
  if (typeof value === 'string') return patchesWithout(value, field);
  if (Array.isArray(value))
    return value.flatMap((entry, at) => trimmedIn(entry, field).map((trimmed) => value.with(at, trimmed)));
  const patch = stringAt(value, 'patch');
  return isMap(value) && patch !== undefined
    ? patchesWithout(patch, field).map((text) => ({ ...value, patch: text }))
    : [];
}

/** An operation may be about the field if its path ends alike. A strategic merge patch has it where its resource does. */
function patchesWithout(text: string, field: readonly PathStep[]): string[] {
  const { document, offset } = parseYaml(text).parts.find((part) => Array.isArray(part.document.value)) ?? {};
  if (document) {
    const operations = listAt(document.value);
    return operations.flatMap((operation, at) =>
      stringAt(operation, 'path')?.endsWith(`/${field.at(-1)}`)
        ? editYamlFile(text, (part) =>
            part.offset === offset ? editDocument(document, operations.toSpliced(at, 1)) : undefined,
          )
        : [],
    );
  }
  const patch = filesFromTexts({ 'patch.yaml': text });
  return changedFields(new Map(), patch).flatMap(
    ({ after }) => textOf(writeField(patch, { ...after, path: field }, { value: undefined }).get('patch.yaml')) ?? [],
  );
}

function changesTo(files: Files, own: Files, steering: readonly string[]): ChangedField[] {
  const shared = steering.filter((path) => own.has(path));
  const changes = changedFields(onlyFiles(own, shared), onlyFiles(files, shared)).map((it) => wholeAddition(own, it));
  return [...new Map(changes.map((field) => [subjectKey(field.after), field])).values()];
}

/** A new entry of a list goes as one. Without its fields alone, an empty one would stay. */
function wholeAddition(own: Files, field: ChangedField): ChangedField {
  const above = (address: Address): Address => ({ ...address, path: address.path.slice(0, -1) });
  const parent = { before: above(field.before), after: above(field.after) };
  const isInEntry = parent.before.path.some((step) => typeof step !== 'string');
  return isInEntry && !readField(own, parent.before).present ? wholeAddition(own, parent) : field;
}
