import { VALUES_FILE } from '@veranda/helm';
import {
  baseNameOf,
  CHART_FILE,
  editDocument,
  editYamlFile,
  entryAt,
  type FieldPath,
  type Files,
  folderOf,
  identityOf,
  isDataPath,
  joinPaths,
  lineAt,
  parseYaml,
  textsOf,
  type Value,
  valueAt,
  visitEntries,
} from '@veranda/krm';
import { withField } from './values';

/** Where a file sets a value of a chart. */
export interface ValuePlace {
  readonly file: string;
  readonly line: number;
  readonly endLine: number;
  /** The file's text with the value under another key, or without it. */
  movedTo(path: readonly string[] | undefined): string;
}

/** The keys under which Flux, Argo CD and kustomize keep values, as data or as text. */
const HOLDERS = /^(values|valuesObject|valuesInline|values\.ya?ml)$/;

/** The outermost first. Values lie in a file of their own, in an object, or in a patch that is written as text. */
export function placesOfValue(files: Files, path: readonly string[]): ValuePlace[] {
  return Object.entries(textsOf(files)).flatMap(([file, text]) => {
    const isOfChart = baseNameOf(file) === VALUES_FILE && files.has(joinPaths(folderOf(file), CHART_FILE));
    return isDataPath(file) && !isOfChart && text.includes(path.at(-1) ?? '')
      ? placesIn(text, path, true).map((place) => ({ ...place, file }))
      : [];
  });
}

function placesIn(text: string, path: readonly string[], mayBeValues: boolean): Omit<ValuePlace, 'file'>[] {
  return parseYaml(text).parts.flatMap((part, at) => {
    const { document } = part;
    const withPart = (holder: FieldPath, value: Value | undefined): string =>
      editYamlFile(text, (_part, index) =>
        index === at ? editDocument(document, withField(document.value, holder, value) ?? {}) : undefined,
      );
    const places: Omit<ValuePlace, 'file'>[] = [];
    const lookIn = (holder: FieldPath): void => {
      const [entry, values] = [entryAt(document, [...holder, ...path]), valueAt(document.value, holder)];
      if (!entry) return;
      const without = withField(values, path, undefined);
      const movedTo: ValuePlace['movedTo'] = (to) =>
        withPart(holder, to ? withField(without, to, valueAt(values, path)) : without);
      places.push({ line: lineAt(part, entry.start), endLine: lineAt(part, entry.contentEnd - 1), movedTo });
    };
    if (mayBeValues && !identityOf(document.value).kind) lookIn([]);
    visitEntries(document, ({ key = '', node, start }, holder) => {
      if (HOLDERS.test(key)) lookIn(holder);
      if (node.kind !== 'scalar' || typeof node.value !== 'string' || !(HOLDERS.test(key) || key === 'patch')) return;
      const offset = lineAt(part, start);
      for (const { line, endLine, movedTo } of placesIn(node.value, path, key !== 'patch'))
        places.push({ line: offset + line, endLine: offset + endLine, movedTo: (to) => withPart(holder, movedTo(to)) });
    });
    return places;
  });
}
