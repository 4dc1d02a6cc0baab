import {
  editDocument,
  editYamlFile,
  type Files,
  folderOf,
  getField,
  isKustomizationPath,
  isMap,
  joinPaths,
  KUSTOMIZATION_NAMES,
  stringAt,
  textOf,
  type Value,
  type ValueMap,
  withTexts,
} from '@veranda/krm';
import { docsIn } from '../addresses/address';
import type { Doc } from '../documents/document';
import type { Conflict, Sides } from '../model';
import { EDITORS, otherThan } from '../sides';

/** The fields through which kustomize loads files and folders. */
const LOADING =
  /^(resources|bases|components|crds|configurations|openapi|patches.*|replacements|.+Generator|generators|transformers|validators)$/;
/** The same within one of their entries. */
const INNER = ['path', 'files', 'envs', 'env'];

type Names = (path: string) => boolean;

/**
 * Whoever deletes a file also deletes its entry in the kustomization, and that merges cleanly. So the entry has to
 * follow the choice about the file, or a file that is kept is no longer built.
 */
export function withEntriesOfChoices(merged: Files, sources: Sides<Files>, conflicts: readonly Conflict[]): Files {
  let files = merged;
  for (const conflict of conflicts) {
    for (const side of EDITORS) {
      const [keeper, other] = [sources[side], sources[otherThan(side)]];
      const { present, place } = conflict.sides[side];
      if (!present || conflict.path.length > 0) continue;
      const paths =
        conflict.kind === 'subpackage'
          ? [...keeper.keys()].filter((path) => path.startsWith(`${conflict.file}/`))
          : [place?.file ?? conflict.file];
      for (const path of paths.filter((one) => keeper.has(one) && !other.has(one)))
        files = files.has(path) ? listed(files, keeper, path, new Set()) : unlisted(files, path);
    }
  }
  return files;
}

/** Lists a path wherever `keeper` does. A kustomization that went with its folder comes back, for what is left. */
function listed(merged: Files, keeper: Files, path: string, seen: Set<string>): Files {
  const target = isKustomizationPath(path) ? folderOf(path) : path;
  if (seen.has(target)) return merged;
  seen.add(target);
  let files = merged;
  for (const { file, content } of kustomizationsIn(keeper)) {
    const isTarget = naming(file, (named) => named === target);
    if (!isMap(content) || !loadingFields(content).some(([, value]) => mentions(value, isTarget))) continue;
    const isGone = naming(file, (named) => holds(keeper, named) && !holds(files, named));
    const present = kustomizationsIn(files).find((doc) => folderOf(doc.file) === folderOf(file));
    if (!present) {
      const revived = withTexts(files, [[file, textOf(keeper.get(file)) ?? '']]);
      files = listed(
        edited(revived, file, (value) => withoutEntries(value, isGone)),
        keeper,
        file,
        seen,
      );
      continue;
    }
    files = edited(files, present.file, (value) => {
      const wanted = loadingFields(withoutEntries(content, isGone)).filter(([, entries]) =>
        mentions(entries, isTarget),
      );
      if (loadingFields(value).some(([, entries]) => mentions(entries, isTarget))) return value;
      return {
        ...value,
        ...Object.fromEntries(wanted.map(([key, from]) => [key, restored(value[key], from, isTarget)])),
      };
    });
  }
  return files;
}

function unlisted(merged: Files, path: string): Files {
  const target = isKustomizationPath(path) && !holds(merged, folderOf(path)) ? folderOf(path) : path;
  return kustomizationsIn(merged).reduce(
    (files, { file }) =>
      edited(files, file, (value) =>
        withoutEntries(
          value,
          naming(file, (named) => named === target),
        ),
      ),
    merged,
  );
}

/** Puts what names the target back after the entry that it followed, or into the generator that it was part of. */
function restored(value: Value | undefined, from: Value, isTarget: Names): Value {
  if (isMap(value) && isMap(from)) {
    const fields = INNER.filter((key) => mentions(getField(from, key), isTarget));
    return {
      ...value,
      ...Object.fromEntries(fields.map((key) => [key, restored(value[key], from[key] ?? null, isTarget)])),
    };
  }
  if (!Array.isArray(from)) return from;
  const list = Array.isArray(value) ? [...value] : [];
  const nameOf = (entry: Value): string | undefined =>
    stringAt(entry) ?? stringAt(entry, 'name') ?? stringAt(entry, 'path');
  let next = 0;
  for (const entry of from) {
    const position = list.findIndex((other) => nameOf(other) !== undefined && nameOf(other) === nameOf(entry));
    if (position >= 0) next = position + 1;
    if (!mentions(entry, isTarget)) continue;
    if (position >= 0) list[position] = restored(list[position], entry, isTarget);
    else list.splice(next++, 0, entry);
  }
  return list;
}

function withoutEntries(kustomization: ValueMap, isGone: Names): ValueMap {
  const prune = (value: Value): Value[] => {
    if (!mentions(value, isGone)) return [value];
    if (Array.isArray(value)) return [value.flatMap(prune)];
    if (!isMap(value) || mentions(value.path, isGone)) return [];
    return [pruneFields(value, (key) => INNER.includes(key))];
  };
  const pruneFields = (map: ValueMap, loads: (key: string) => boolean): ValueMap =>
    Object.fromEntries(
      Object.entries(map).flatMap(([key, value]) => (loads(key) ? prune(value) : [value]).map((kept) => [key, kept])),
    );
  return pruneFields(kustomization, (key) => LOADING.test(key));
}

function loadingFields(kustomization: ValueMap): [string, Value][] {
  return Object.entries(kustomization).filter(([key]) => LOADING.test(key));
}

function mentions(value: Value | undefined, names: Names): boolean {
  if (typeof value === 'string') return names(value);
  if (Array.isArray(value)) return value.some((entry) => mentions(entry, names));
  return isMap(value) && INNER.some((key) => mentions(getField(value, key), names));
}

/** Tests an entry of the kustomization `file` by the path that it names. A generator's may be `key=path`. */
function naming(file: string, test: Names): Names {
  return (text) => [text, text.replace(/^[^=]*=/, '')].some((path) => test(joinPaths(folderOf(file), path)));
}

function holds(files: Files, path: string): boolean {
  return files.has(path) || KUSTOMIZATION_NAMES.some((name) => files.has(joinPaths(path, name)));
}

function kustomizationsIn(files: Files): Doc[] {
  return [...files.keys()]
    .filter(isKustomizationPath)
    .flatMap((file) => docsIn(files, file).find(({ content }) => isMap(content)) ?? []);
}

function edited(files: Files, file: string, change: (kustomization: ValueMap) => ValueMap): Files {
  const text = editYamlFile(textOf(files.get(file)) ?? '', ({ document }) =>
    isMap(document.value) ? editDocument(document, change(document.value)) : undefined,
  );
  return withTexts(files, [[file, text]]);
}
