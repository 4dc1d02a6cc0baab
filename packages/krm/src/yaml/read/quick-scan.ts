import { lineEndAt, skip } from '../scan';
import type { PairSyntax, Syntax } from './syntax';

const MAX_DEPTH = 100;
/** Tabs, control characters, lone carriage returns, byte order marks, directives and document markers. */
const UNUSUAL = /[^\n\r\x20-\x7E\xA0-\uFEFE\uFF00-\uFFFF]|\r(?!\n)|^(?:%|---|\.\.\.)/m;
const LINE_END = /(?: +#[^\r\n]*| *)(?:\r?\n|$)/y;
const EMPTY_LINES = /(?: *(?:#[^\r\n]*)?\r?\n)*(?: *#[^\r\n]*$)?/y;
const SPACES = / */y;
const DASH = /-(?=[ \r\n]|$)/y;
const COLON = /:(?=[ \r\n]|$)/y;
const PLAIN =
  /(?:[^ \r\n\-?:,[\]{}#&*!|>'"%@`]|-(?=[^ \r\n]))(?:[^ :\r\n]+|:(?=[^ \r\n])| +(?=[^ #:\r\n]|:[^ \r\n]))*/y;
const PLAIN_IN_FLOW = /[\w./][\w./=-]*/y;
const QUOTED = /"[^"\\\r\n]*"|'[^'\r\n]*'(?!')/y;
const LITERAL = /\|-?/y;
/** Patterns backtrack on the stack, and YAML limits a key to about this many characters. */
const MAX_LINE = 1000;

const GIVE_UP = Symbol('not the common subset');

/**
 * Scans the YAML that nearly all manifests are written in: block collections, one-line scalars and flow lists, and
 * literal blocks. It is many times faster than the library, which reads everything else and reports every fault.
 */
export function quickScan(text: string): Syntax | undefined {
  if (UNUSUAL.test(text)) return undefined;
  try {
    return new Scanner(text).document();
  } catch (error) {
    if (error === GIVE_UP) return undefined;
    throw error;
  }
}

class Scanner {
  private at = 0;
  /** Of the token at `at`; -1 at the end of the text. */
  private column = 0;

  constructor(private readonly text: string) {}

  document(): Syntax {
    this.nextToken(0);
    const root = this.block(0);
    if (this.column >= 0) throw GIVE_UP;
    return root;
  }

  private sees(pattern: RegExp, offset: number = this.at): boolean {
    return skip(pattern, this.text, offset) > offset;
  }

  private nextToken(lineStart: number): void {
    const { text } = this;
    const start = skip(EMPTY_LINES, text, lineStart);
    this.at = skip(SPACES, text, start);
    this.column = this.at < text.length ? this.at - start : -1;
    if (text.length > MAX_LINE && lineEndAt(text, this.at) - this.at > MAX_LINE) throw GIVE_UP;
  }

  /** Moves to the next line's token if nothing but a comment follows `offset`. */
  private endsLine(offset: number): boolean {
    const next = skip(LINE_END, this.text, offset);
    if (next === offset && offset < this.text.length) return false;
    this.nextToken(next);
    return true;
  }

  private block(depth: number): Syntax {
    if (depth > MAX_DEPTH) throw GIVE_UP;
    const { at, column } = this;
    const kind = this.sees(DASH) ? 'list' : 'map';
    const items: (PairSyntax | Syntax)[] = [];
    const starts: number[] = [];
    do {
      starts.push(this.at);
      items.push(kind === 'list' ? this.item(column, depth) : this.pair(column, depth));
    } while (this.column === column && (kind === 'map' || this.sees(DASH)));
    if (this.column > column) throw GIVE_UP;
    return { kind, range: [at, this.at], items, starts, column };
  }

  private item(column: number, depth: number): Syntax {
    const dash = this.at;
    if (this.endsLine(dash + 1)) {
      if (this.column <= column) throw GIVE_UP;
      return this.block(depth + 1);
    }
    this.at = skip(SPACES, this.text, dash + 1);
    this.column += this.at - dash;
    const keyEnd = this.scalarAt(this.at, PLAIN)?.range[1];
    const opensBlock = this.sees(DASH) || (keyEnd !== undefined && this.sees(COLON, keyEnd));
    return opensBlock ? this.block(depth + 1) : this.inline(this.at, column);
  }

  private pair(column: number, depth: number): PairSyntax {
    const key = this.scalarAt(this.at, PLAIN);
    if (!key || !this.sees(COLON, key.range[1])) throw GIVE_UP;
    const after = key.range[1] + 1;
    if (!this.endsLine(after)) return { key, value: this.inline(skip(SPACES, this.text, after), column) };
    const isNested = this.column > column || (this.column === column && this.sees(DASH));
    return { key, value: isNested ? this.block(depth + 1) : null };
  }

  private inline(start: number, column: number): Syntax {
    if (this.text[start] === '|') return this.literal(start, column);
    const node = this.scalarAt(start, PLAIN) ?? this.flowAt(start);
    if (!this.endsLine(node.range[1])) throw GIVE_UP;
    return node;
  }

  private scalarAt(start: number, plain: RegExp): Syntax | undefined {
    const { text } = this;
    const isQuoted = text[start] === '"' || text[start] === "'";
    const end = skip(isQuoted ? QUOTED : plain, text, start);
    if (end === start) return undefined;
    if (!isQuoted) return { kind: 'scalar', range: [start, end], type: 'PLAIN', source: text.slice(start, end) };
    const type = text[start] === '"' ? 'QUOTE_DOUBLE' : 'QUOTE_SINGLE';
    return { kind: 'scalar', range: [start, end], type, source: text.slice(start + 1, end - 1) };
  }

  private flowAt(start: number): Syntax {
    const { text } = this;
    if (text.startsWith('{}', start)) return { kind: 'map', range: [start, start + 2], flow: true, items: [] };
    if (text[start] !== '[') throw GIVE_UP;
    const items: Syntax[] = [];
    let at = skip(SPACES, text, start + 1);
    while (text[at] !== ']') {
      const item = this.scalarAt(at, PLAIN_IN_FLOW);
      if (!item) throw GIVE_UP;
      items.push(item);
      at = skip(SPACES, text, item.range[1]);
      if (text[at] === ',') at = skip(SPACES, text, at + 1);
      else if (text[at] !== ']') throw GIVE_UP;
    }
    return { kind: 'list', range: [start, at + 1], flow: true, items };
  }

  private literal(start: number, column: number): Syntax {
    const { text } = this;
    const headerEnd = skip(LITERAL, text, start);
    const first = skip(LINE_END, text, headerEnd);
    const indent = skip(SPACES, text, first) - first;
    if (first === headerEnd || indent <= column) throw GIVE_UP;
    const lines: string[] = [];
    let [end, count] = [first, 0];
    for (let at = first; at < text.length; ) {
      const [content, lineEnd] = [skip(SPACES, text, at), lineEndAt(text, at)];
      if (content < lineEnd && content - at < indent) break;
      // Lines of spaces alone, and a last line without a break, have rules of their own.
      if ((content === lineEnd && content > at) || lineEnd === text.length) throw GIVE_UP;
      lines.push(text.slice(at + indent, lineEnd));
      at = text.indexOf('\n', lineEnd) + 1;
      if (content < lineEnd) [end, count] = [at, lines.length];
    }
    this.nextToken(end);
    const source = lines.slice(0, count).join('\n') + (headerEnd === start + 1 ? '\n' : '');
    return { kind: 'scalar', range: [start, end], type: 'BLOCK_LITERAL', source };
  }
}
