import {
  annotationOf,
  cloneValue,
  type Entry,
  ensureMap,
  entryAt,
  isMap,
  type LineEnd,
  LOCAL_CONFIG,
  type PlacedPart,
  parseDocument,
  parseYaml,
  parseYamlWhere,
  sameValue,
  type YamlDocument,
} from '@veranda/krm';

const TAG = 'added by Veranda';
const LONG = 64 * 1024;
const ANNOTATION = /^ *config\.kubernetes\.io\/local-config: ["']true["'] # added by Veranda(?:\r?\n|$)/gm;
const EMPTY_HOLDER = /^( *)annotations: # added by Veranda(?:\r?\n|$)(?!(?:[ \t]*(?:#.*)?\r?\n)*\1 +[^\s#])/gm;
const HOLDER_TAG = /(?<=^ *annotations:) # added by Veranda(?=\r?$)/gm;
/** Between braces there is no room for a comment, so the value is the tag. Any but "false" means local config. */
const IN_BRACES = `"${LOCAL_CONFIG}": "${TAG}"`;
const IN_BRACES_WITH_HOLDER = `"annotations": {${IN_BRACES}}`;

/**
 * Annotates some documents as local config, which is all that Config Sync goes by. `positions` do not count blank
 * documents. It only inserts text, so that it can be undone exactly, and leaves a document in which it cannot.
 */
export function withLocalConfig(text: string, positions: readonly number[]): string {
  const { parts, lineEnd } = parseYaml(text);
  return parts
    .filter(({ document }) => document.root ?? document.fault)
    .filter((_part, position) => positions.includes(position))
    .reduceRight((rest, part) => spliced(rest, part, annotated(part.document, lineEnd)), text);
}

/** If someone has put another annotation beside it, the line that holds both is theirs from then on. */
export function withoutLocalConfig(text: string): string {
  if (!text.includes(TAG)) return text;
  // Every read comes here, on the main thread, so nothing is parsed but the start of a document with a mark.
  return parseYamlWhere(text, () => false)
    .parts.filter(({ document }) => document.text.includes(TAG))
    .reduceRight((rest, part) => {
      const [head, tail] = cutAfterMarks(part.document.text);
      return spliced(rest, part, unannotated(parseDocument(head)) + tail);
    }, text);
}

/** Cuts a long document before the first key at the margin that follows its marks. */
function cutAfterMarks(text: string): [head: string, tail: string] {
  const from = text.lastIndexOf(TAG);
  const found = text.length > LONG && !/^\s*\{/.test(text) ? text.slice(from).search(/^\w+:(\s|$)/m) : -1;
  return found < 0 ? [text, ''] : [text.slice(0, from + found), text.slice(from + found)];
}

function spliced(text: string, { document, offset }: PlacedPart, replacement: string): string {
  return text.slice(0, offset) + replacement + text.slice(offset + document.text.length);
}

/** Only in `metadata`, since a string may quote a marked file. */
function unannotated(document: YamlDocument): string {
  const { text } = document;
  const metadata = entryAt(document, ['metadata']);
  if (!metadata) return text;
  const end = text.indexOf('\n', metadata.end) + 1 || text.length;
  const own = [ANNOTATION, EMPTY_HOLDER, HOLDER_TAG, `${IN_BRACES_WITH_HOLDER}, `, `${IN_BRACES}, `].reduce<string>(
    (rest, mark) => rest.replace(mark, ''),
    text.slice(metadata.start, end),
  );
  return text.slice(0, metadata.start) + own + text.slice(end);
}

function annotated(document: YamlDocument, lineEnd: LineEnd): string {
  const { text, value } = document;
  const holder = entryAt(document, ['metadata', 'annotations']);
  const map = (holder ?? entryAt(document, ['metadata']))?.node;
  const first = map?.kind === 'map' ? map.entries[0] : undefined;
  if (!first || !isMap(value) || annotationOf(value, LOCAL_CONFIG) !== undefined) return text;

  const [at, added] = insertionBefore(first, holder !== undefined, lineEnd);
  const edited = parseDocument(text.slice(0, at) + added + text.slice(at));
  const wanted = cloneValue(value);
  ensureMap(wanted, 'metadata', 'annotations')[LOCAL_CONFIG] = first.inFlow ? TAG : 'true';
  // An anchor would carry the annotation elsewhere.
  return sameValue(edited.value, wanted) && unannotated(edited) === text ? edited.text : text;
}

function insertionBefore({ start, column, inFlow }: Entry, hasHolder: boolean, lineEnd: LineEnd): [number, string] {
  if (inFlow) return [start, `${hasHolder ? IN_BRACES : IN_BRACES_WITH_HOLDER}, `];
  const annotation = `${LOCAL_CONFIG}: "true" # ${TAG}`;
  const lines = hasHolder ? [annotation] : [`annotations: # ${TAG}`, `  ${annotation}`];
  return [start - column, lines.map((line) => ' '.repeat(column) + line + lineEnd).join('')];
}
