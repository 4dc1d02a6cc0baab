import { type Files, parseYaml, printDocuments, textOf, withTexts, type YamlDocument } from '@veranda/krm';

/** Adds documents to files, after any that someone keeps in a file of that name. */
export function withDocuments(files: Files, additions: readonly (readonly [path: string, YamlDocument])[]): Files {
  const texts = new Map<string, string>();
  for (const [path, document] of additions) {
    const file = parseYaml(texts.get(path) ?? textOf(files.get(path)) ?? '');
    const kept = file.parts.filter((part) => part.document.text !== '');
    texts.set(path, printDocuments([...kept, { separator: '', document }], file));
  }
  return withTexts(files, texts);
}
