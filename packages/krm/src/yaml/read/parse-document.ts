import { type ErrorCode, YAMLParseError } from 'yaml';
import { hasMoreValues, MOST_VALUES_IN_FULL, valuesInWords } from '../limits';
import type { SyntaxFault, YamlDocument } from '../nodes';
import { ownCopyOf, skipTrivia } from '../scan';
import { disguisedFault, loneCarriageReturn, markBeforeKey } from './disguised-faults';
import { parseWithLibrary } from './library-parse';
import { parseCache } from './parse-cache';
import { quickScan } from './quick-scan';
import type { Syntax } from './syntax';
import { MAX_DEPTH, MalformedYaml, TreeBuilder } from './tree-builder';
import { unclosedFault } from './unclosed';

const INDENTATION = 'Check the indentation of this line and the one above, and quote any value that holds ": "';
const PLAIN_WORDS: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: `A key starts where a value should be. ${INDENTATION}`,
  MULTILINE_IMPLICIT_KEY: `A key is missing its colon, or runs over several lines. ${INDENTATION}`,
  TAB_AS_INDENT: 'A tab is used to indent. YAML needs spaces',
  MULTIPLE_DOCS: 'A second document starts here. Put a line with --- before it',
  RESOURCE_EXHAUSTION: `The data is nested more than ${MAX_DEPTH} levels deep`,
};

/** Parses the text between two `---` lines. Never throws: broken text gives a document with a `fault`. */
export function parseDocument(text: string): YamlDocument {
  const known = parseCache.documents.get(text);
  if (known) return known;
  const document = parseDocumentOnce(ownCopyOf(text));
  parseCache.documents.set(document.text, document);
  return document;
}

export function parseDocumentOnce(text: string): YamlDocument {
  const scanned = unlessMalformed(text, quickScan);
  if (typeof scanned !== 'number' && !scanned.fault) return scanned;
  // The scanner stops at its first fault, and a syntax error further down would be the one to name.
  if (!hasMoreValues(text, MOST_VALUES_IN_FULL) || isBlank(text)) return parseInFull(text);
  if (typeof scanned !== 'number') return scanned;
  const message = `Here or just below is a syntax error, or rare YAML such as a tag, which is read only in documents of up to ${valuesInWords(MOST_VALUES_IN_FULL)}. Fix it, or split the document`;
  return withoutData(text, { offset: scanned, message });
}

/** Reads any YAML, with the library. */
export function parseInFull(text: string): YamlDocument {
  const unseen = loneCarriageReturn(text) ?? markBeforeKey(text);
  if (unseen || isBlank(text)) return withoutData(text, unseen);
  const outcome = parseWithLibrary(text);
  if (outcome instanceof YAMLParseError) {
    const [offset, end] = outcome.pos;
    const unclosed = outcome.code === 'RESOURCE_EXHAUSTION' ? undefined : unclosedFault(text, offset);
    const cause = unclosed && (disguisedFault(text, unclosed.offset, unclosed.offset) ?? unclosed);
    return withoutData(text, cause ?? disguisedFault(text, offset, end) ?? { offset, message: plainWords(outcome) });
  }
  return outcome === null ? withoutData(text) : build(text, outcome);
}

/** The library gives some faults a code that many share, so those are known by their message. */
function plainWords({ code, message }: YAMLParseError): string {
  if (message.startsWith('Implicit map keys need')) return 'This key is missing its colon';
  if (/^All \w+ items must start/.test(message)) return 'This line is not indented like the keys or items beside it';
  return PLAIN_WORDS[code] ?? message;
}

export function withoutData(text: string, fault?: SyntaxFault): YamlDocument {
  return { text, root: undefined, value: undefined, fault, entryCount: 0 };
}

function build(text: string, contents: Syntax): YamlDocument {
  const builder = new TreeBuilder(text);
  return unlessMalformed(text, () => builder.document((start) => builder.node(contents, start, 0)));
}

function unlessMalformed<Result>(text: string, read: (text: string) => Result): Result | YamlDocument {
  try {
    return read(text);
  } catch (error) {
    if (!(error instanceof MalformedYaml)) throw error;
    const { offset, message } = error;
    return withoutData(text, (error.mayBeDisguised && disguisedFault(text, offset, offset)) || { offset, message });
  }
}

/** Directives such as `%YAML 1.2`, and the end marker `...`, hold no data. */
function isBlank(text: string): boolean {
  const rest = text.replace(/^(%.*|\.\.\.)$/gm, '');
  return skipTrivia(rest, 0) === rest.length;
}
