import type { Entry, ScalarNode, YamlDocument, YamlNode } from '../nodes';
import { readPlainScalar } from '../scalars';
import { lineEndAt, skip } from '../scan';
import { blockScalarAt, GIVE_UP, LINE_END, type Scanned, SPACES, scalarAt, withLaterLines } from './scan-scalars';
import type { PairSyntax, Syntax } from './syntax';
import { collectionOf, TreeBuilder } from './tree-builder';

const MAX_DEPTH = 100;
/** Control characters, lone carriage returns, byte order marks, directives and document markers. */
const UNUSUAL = /[^\t\n\r\x20-\x7E\xA0-\uFEFE\uFF00-\uFFFF]|\r(?!\n)|^(?:%|---|\.\.\.)/m;
const EMPTY_LINE = / *(?:#[^\r\n]*)?\r?\n| *#[^\r\n]*$/y;
const DASH = /-(?=[ \r\n]|$)/y;
const COLON = /:(?=[ \r\n]|$)/y;
const ANCHOR = /&[\w.-]+(?=[ \r\n])/y;
const ALIAS = /\*[\w.-]+/y;
/** YAML limits a key to about this many characters. */
const MAX_KEY = 1000;
/**
 * Most lines are a plain key or a dash, with at most one plain word. These read such a line in one step, with the
 * indentation of the next one, unless that is blank or a comment.
 */
const WORD = String.raw` ([\w./]\S*)(?<!:)`;
const TO_NEXT_TOKEN = String.raw`(?: +#[^\r\n]*)?\r?\n( *)(?![ #\r\n])`;
const USUAL_FIELD = new RegExp(String.raw`(\w[\w./-]*):(?:${WORD})?${TO_NEXT_TOKEN}`, 'y');
const USUAL_ITEM = new RegExp(`-${WORD}${TO_NEXT_TOKEN}`, 'y');
const USUAL_OPENING = /(?:-|\w[\w./-]*:)[ \r\n]/y;

/**
 * Scans the YAML and JSON that nearly all manifests are written in. It is many times faster than the library, and needs
 * a fraction of its memory. The library reads everything else and reports every fault; for that, this gives the offset
 * at which it stopped. It throws `MalformedYaml` at a fault of the data, such as a repeated key.
 */
export function quickScan(text: string): YamlDocument | number {
  const unusual = text.search(UNUSUAL);
  if (unusual >= 0) return unusual;
  const scanner = new Scanner(text);
  try {
    return scanner.document();
  } catch (error) {
    if (error === GIVE_UP) return scanner.at;
    throw error;
  }
}

/** Throughout, `parent` is the column of the entry whose value is read, or -1 at the root. */
class Scanner {
  at = 0;
  /** Of the token at `at`; -1 at the end of the text. */
  private column = 0;

  private readonly builder: TreeBuilder;

  constructor(private readonly text: string) {
    this.builder = new TreeBuilder(text);
  }

  document(): YamlDocument {
    this.nextToken(0);
    if (!this.opensBlock() && !/[[{]/.test(this.text[this.at] ?? '')) throw GIVE_UP;
    const document = this.builder.document((start) => this.below(start, -1, 0, undefined));
    if (this.column >= 0) throw GIVE_UP;
    return document;
  }

  private sees(pattern: RegExp, offset: number = this.at): boolean {
    return skip(pattern, this.text, offset) > offset;
  }

  private nextToken(lineStart: number): void {
    const { text } = this;
    let start = lineStart;
    for (let next = skip(EMPTY_LINE, text, start); next > start; next = skip(EMPTY_LINE, text, start)) start = next;
    this.at = skip(SPACES, text, start);
    this.column = this.at < text.length ? this.at - start : -1;
  }

  /** Moves to the next line's token if nothing but a comment follows `offset`. */
  private endsLine(offset: number): boolean {
    const next = skip(LINE_END, this.text, offset);
    if (next === offset && offset < this.text.length) return false;
    this.nextToken(next);
    return true;
  }

  private key(): Scanned | undefined {
    const key = scalarAt(this.text, this.at, -1, false);
    if (!key || !this.sees(COLON, key.range[1])) return undefined;
    const [start, end] = key.range;
    if (end - start > MAX_KEY || (key.type !== 'PLAIN' && this.text.slice(start, end).includes('\n'))) throw GIVE_UP;
    return key;
  }

  private opensBlock(): boolean {
    return this.sees(USUAL_OPENING) || this.seesDash() || this.key() !== undefined;
  }

  private seesDash(): boolean {
    return this.text[this.at] === '-' && this.sees(DASH);
  }

  /** A value that starts a line. Its indicator, and any anchor, end at `after`. */
  private below(after: number, parent: number, depth: number, anchor: string | undefined): YamlNode {
    if (this.opensBlock()) return this.block(Math.min(this.at, lineEndAt(this.text, after)), depth, anchor);
    if (/[|>*]/.test(this.text[this.at] ?? '')) throw GIVE_UP;
    return this.nodeOf(this.inline(this.at, parent, depth), after, depth, anchor);
  }

  private block(gapStart: number, depth: number, anchor: string | undefined): YamlNode {
    if (depth > MAX_DEPTH) throw GIVE_UP;
    const { at: start, column } = this;
    const kind = this.seesDash() ? 'list' : 'map';
    const entries: Entry[] = [];
    let end = gapStart;
    do {
      const entry =
        kind === 'list'
          ? this.item(end, column, depth + 1)
          : (this.usualField(end, column, depth + 1) ?? this.field(end, column, depth + 1));
      entries.push(entry);
      end = entry.end;
    } while (this.column === column && (kind === 'map' || this.seesDash()));
    if (this.column > column) throw GIVE_UP;
    // An array that was grown has room to spare, which adds up over a million small collections.
    const node = collectionOf({ kind, start, end, anchor, tag: undefined, flow: false, entries: entries.slice() });
    return this.builder.anchored(node);
  }

  private item(gapStart: number, column: number, depth: number): Entry {
    const start = this.at;
    const indicatorEnd = start + 1;
    return this.builder.entry(
      { role: 'item', key: undefined, merges: false, inFlow: false, gapStart, start, indicatorEnd, column },
      this.usualItemValue(column) ?? this.itemValue(indicatorEnd, column, depth),
    );
  }

  /** The same as `itemValue`, for a `USUAL_ITEM`. */
  private usualItemValue(column: number): YamlNode | undefined {
    const { text, at } = this;
    USUAL_ITEM.lastIndex = at;
    const line = USUAL_ITEM.exec(text);
    if (!line || (line[2] as string).length > column) return undefined;
    this.at = USUAL_ITEM.lastIndex;
    this.column = this.at < text.length ? (line[2] as string).length : -1;
    return wordAt(at + '- '.length, line[1] as string);
  }

  private itemValue(after: number, parent: number, depth: number): YamlNode {
    const start = skip(SPACES, this.text, after);
    if (this.sees(ANCHOR, start) || this.sees(LINE_END, after)) return this.value(after, parent, depth, false);
    this.column += start - this.at;
    this.at = start;
    if (this.opensBlock()) return this.block(start, depth, undefined);
    return this.nodeOf(this.inline(start, parent, depth), after, depth, undefined);
  }

  /** The same as `field`, for a `USUAL_FIELD`. */
  private usualField(gapStart: number, column: number, depth: number): Entry | undefined {
    const { text, at: start } = this;
    USUAL_FIELD.lastIndex = start;
    const line = USUAL_FIELD.exec(text);
    if (!line) return undefined;
    const key = line[1] as string;
    const word = line[2];
    const next = USUAL_FIELD.lastIndex;
    const nextColumn = next < text.length ? (line[3] as string).length : -1;
    if (key.length > MAX_KEY || (word !== undefined && nextColumn > column)) return undefined;
    this.at = next;
    this.column = nextColumn;
    const indicatorEnd = start + key.length + 1;
    return this.builder.entry(
      { role: 'field', key, merges: false, inFlow: false, gapStart, start, indicatorEnd, column },
      word === undefined ? this.later(indicatorEnd, column, depth, true, undefined) : wordAt(indicatorEnd + 1, word),
    );
  }

  private field(gapStart: number, column: number, depth: number): Entry {
    const start = this.at;
    const key = this.key();
    if (!key) throw GIVE_UP;
    const indicatorEnd = key.range[1] + 1;
    const merges = key.source === '<<' && key.type === 'PLAIN';
    return this.builder.entry(
      { role: 'field', key: key.source, merges, inFlow: false, gapStart, start, indicatorEnd, column },
      this.value(indicatorEnd, column, depth, true),
    );
  }

  /** What follows a colon or a dash. */
  private value(after: number, parent: number, depth: number, isField: boolean): YamlNode {
    const { text } = this;
    const start = skip(SPACES, text, after);
    const anchorEnd = text[start] === '&' ? skip(ANCHOR, text, start) : start;
    const anchor = anchorEnd > start ? text.slice(start + 1, anchorEnd) : undefined;
    const end = anchor ? anchorEnd : after;
    if (this.endsLine(end)) return this.later(end, parent, depth, isField, anchor);
    return this.nodeOf(this.inline(skip(SPACES, text, end), parent, depth), end, depth, anchor);
  }

  /** The value of an entry whose own line has none. Only the list in a field may start in its parent's column. */
  private later(after: number, parent: number, depth: number, isField: boolean, anchor: string | undefined): YamlNode {
    if (this.column > parent || (isField && this.column === parent && this.seesDash()))
      return this.below(after, parent, depth, anchor);
    if (anchor || !isField) throw GIVE_UP;
    return this.builder.node(null, after, depth);
  }

  private nodeOf(syntax: Syntax, after: number, depth: number, anchor: string | undefined): YamlNode {
    if (anchor && syntax.kind === 'alias') throw GIVE_UP;
    return this.builder.node(anchor ? { ...syntax, anchor } : syntax, after, depth);
  }

  private inline(start: number, parent: number, depth: number): Syntax {
    const { text } = this;
    if (text[start] === '|' || text[start] === '>') {
      const block = blockScalarAt(text, start, parent);
      this.nextToken(block.range[1]);
      return block;
    }
    const scalar = scalarAt(text, start, parent, false);
    const node =
      scalar?.type === 'PLAIN'
        ? withLaterLines(text, scalar, parent)
        : (scalar ?? this.alias(start) ?? this.flow(start, parent, depth));
    if (!this.endsLine(node.range[1])) throw GIVE_UP;
    return node;
  }

  private alias(start: number): Syntax | undefined {
    const end = skip(ALIAS, this.text, start);
    return end > start ? { kind: 'alias', range: [start, end], source: this.text.slice(start + 1, end) } : undefined;
  }

  private flow(start: number, parent: number, depth: number): Syntax {
    const { text } = this;
    if ((text[start] !== '[' && text[start] !== '{') || depth > MAX_DEPTH) throw GIVE_UP;
    const kind = text[start] === '[' ? 'list' : 'map';
    const close = kind === 'list' ? ']' : '}';
    const items: (PairSyntax | Syntax)[] = [];
    this.skipInFlow(start + 1, parent);
    while (text[this.at] !== close) {
      items.push(kind === 'list' ? this.flowValue(parent, depth + 1) : this.flowPair(parent, depth + 1));
      if (text[this.at] === ',') this.skipInFlow(this.at + 1, parent);
      else if (text[this.at] !== close) throw GIVE_UP;
    }
    return { kind, range: [start, this.at + 1], flow: true, items: items.slice() };
  }

  private flowPair(parent: number, depth: number): PairSyntax {
    const key = scalarAt(this.text, this.at, parent, true);
    const colon = key ? skip(SPACES, this.text, key.range[1]) : -1;
    if (!key || this.text[colon] !== ':') throw GIVE_UP;
    this.skipInFlow(colon + 1, parent);
    return { key, value: this.flowValue(parent, depth) };
  }

  private flowValue(parent: number, depth: number): Syntax {
    const node = scalarAt(this.text, this.at, parent, true) ?? this.flow(this.at, parent, depth);
    this.skipInFlow(node.range[1], parent);
    return node;
  }

  /** Moves over white space and comments. Tabs may indent only where no indentation is needed, as in JSON. */
  private skipInFlow(offset: number, parent: number): void {
    const { text } = this;
    let [at, lineStart] = [offset, -1];
    for (; ; at++) {
      const character = text[at];
      if (character === '\n') lineStart = at + 1;
      else if (character === '#' && text[at - 1] === ' ') at = skip(/[^\n]*/y, text, at) - 1;
      else if (character !== ' ' && character !== '\r' && (character !== '\t' || parent >= 0)) break;
    }
    this.at = at;
    if (lineStart >= 0 && at - lineStart <= parent) throw GIVE_UP;
  }
}

function wordAt(start: number, source: string): ScalarNode {
  return {
    kind: 'scalar',
    start,
    end: start + source.length,
    anchor: undefined,
    tag: undefined,
    linked: false,
    source,
    style: 'plain',
    value: readPlainScalar(source),
  };
}
