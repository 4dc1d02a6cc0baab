import {
  type Files,
  parseYaml,
  printYaml,
  type Resource,
  textOf,
  withTexts,
  type YamlDocument,
  type YamlFile,
  type YamlPart,
} from '@veranda/krm';

/** Adds documents to files, after any that someone keeps in a file of that name. */
export function withDocuments(files: Files, additions: readonly (readonly [path: string, YamlDocument])[]): Files {
  const texts = new Map<string, string>();
  for (const [path, document] of additions) {
    const file = parseYaml(texts.get(path) ?? textOf(files.get(path)) ?? '');
    const kept = file.parts.filter((part) => part.document.text !== '');
    texts.set(path, print([...kept, { separator: '', document }], file));
  }
  return withTexts(files, texts);
}

/** Replaces documents where they lie. Null removes one, and with the last one its file. */
export function replaceDocuments(
  files: Files,
  replacements: readonly (readonly [Resource, YamlDocument | null])[],
): Files {
  const byFile = new Map<string, Map<number, YamlDocument | null>>();
  for (const [{ file, index }, document] of replacements)
    byFile.set(file, (byFile.get(file) ?? new Map()).set(index, document));
  const rewrite = (path: string, documents: ReadonlyMap<number, YamlDocument | null>): string | null => {
    const file = parseYaml(textOf(files.get(path)) ?? '');
    const parts = file.parts.flatMap(({ separator, document }, index) => {
      const next = documents.get(index);
      return next === null ? [] : [{ separator, document: next ?? document }];
    });
    return parts.length > 0 ? print(parts, file) : null;
  };
  return withTexts(
    files,
    [...byFile].map(([path, documents]) => [path, rewrite(path, documents)]),
  );
}

/** A document that is alone in its file keeps its own ending: a line break more would change a final block scalar. */
function print(parts: readonly YamlPart[], file: YamlFile): string {
  const [only, second] = parts;
  const isAlone = only && !second && file.parts.length <= 1;
  return isAlone ? file.byteOrderMark + only.separator + only.document.text : printYaml(parts, file);
}
