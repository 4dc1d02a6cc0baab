import { type Position, reject } from '../errors';
import type { Value } from '../values/value';
import { numberLiteral, stringLiteral } from './literals';

/** `type` is the text of a keyword or operator, or else identifier, literal, newline, indent, outdent or end of file. */
export type Token = Position & { type: string; value: Value };

export const END = 'end of file';

const KEYWORDS = new Set('and break continue def elif else for if in lambda load not or pass return while'.split(' '));
const RESERVED = new Set(
  'as async await class del except finally from global import is nonlocal raise try with yield'.split(' '),
);
const TAB_WIDTH = 8;

const BLANKS = /[ \t]*/y;
const COMMENT = /#[^\n]*/y;
const STRING_START = /(?:rb|r|b)?(?:"""|'''|"|')/y;
const WORD = /[\p{L}_][\p{L}\d_]*/uy;
const NUMBER = /0[xX][\da-fA-F]*|0[oObB]\d*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/y;
const OPERATOR = /\*\*|(?:\/\/|<<|>>|[-+*/%&|^<>=])=?|!=|[~.,;:()[\]{}]/y;

export function tokenize(source: string): Token[] {
  return new Scanner(source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')).run();
}

function token(type: string, { line, column }: Position, value: Value = null): Token {
  return { type, value, line, column };
}

class Scanner {
  private readonly tokens: Token[] = [];
  private readonly indents = [0];
  private readonly brackets: Token[] = [];
  private offset = 0;
  private line = 1;
  private lineStart = 0;

  constructor(private readonly text: string) {}

  run(): Token[] {
    while (this.offset < this.text.length) this.logicalLine();
    const unclosed = this.brackets.at(-1);
    if (unclosed) reject(unclosed, `'${unclosed.type}' is never closed`);
    this.indentTo(0);
    this.emit(END);
    return this.tokens;
  }

  private logicalLine(): void {
    let width = 0;
    for (const blank of this.take(BLANKS)) width += blank === '\t' ? TAB_WIDTH - (width % TAB_WIDTH) : 1;
    this.take(COMMENT);
    if (!this.atLineEnd()) {
      this.indentTo(width);
      while (this.skipToToken()) this.tokens.push(this.token());
      this.emit('newline');
    }
    if (this.offset < this.text.length) this.advance();
  }

  /** False at the end of the logical line. */
  private skipToToken(): boolean {
    for (;;) {
      this.take(BLANKS);
      this.take(COMMENT);
      if (this.text.startsWith('\\\n', this.offset)) this.advance();
      else if (!this.atLineEnd()) return true;
      else if (this.brackets.length === 0 || this.offset >= this.text.length) return false;
      this.advance();
    }
  }

  private indentTo(width: number): void {
    const current = (): number => this.indents.at(-1) ?? 0;
    if (width > current()) {
      this.indents.push(width);
      this.emit('indent');
    }
    while (width < current()) {
      this.indents.pop();
      this.emit('outdent');
    }
    if (width !== current()) reject(this.position(), 'unindent does not match any outer indentation level');
  }

  private token(): Token {
    const at = this.position();
    const opening = this.take(STRING_START);
    if (opening) return token('literal', at, this.string(opening, at));
    const word = this.take(WORD);
    if (RESERVED.has(word)) reject(at, `'${word}' is a reserved word, and not part of Starlark`);
    if (word) return token(KEYWORDS.has(word) ? word : 'identifier', at, word);
    const number = this.take(NUMBER);
    if (number) return token('literal', at, numberLiteral(number, at));
    const operator = this.take(OPERATOR);
    if (!operator) reject(at, `unexpected input character ${JSON.stringify(this.text[this.offset])}`);
    if ('([{'.includes(operator)) this.brackets.push(token(operator, at));
    else if (')]}'.includes(operator)) this.brackets.pop();
    return token(operator, at);
  }

  private string(opening: string, at: Position): Value {
    const quote = opening.replace(/^[rb]+/, '');
    const start = this.offset;
    while (!this.text.startsWith(quote, this.offset)) {
      if (this.offset >= this.text.length) reject(at, 'unexpected end of file in string');
      if (quote.length === 1 && this.atLineEnd()) reject(at, 'unexpected newline in string');
      if (this.text[this.offset] === '\\') this.advance();
      this.advance();
    }
    const body = this.text.slice(start, this.offset);
    this.offset += quote.length;
    return stringLiteral(opening.slice(0, -quote.length), body, at);
  }

  private atLineEnd(): boolean {
    return this.offset >= this.text.length || this.text[this.offset] === '\n';
  }

  private advance(): void {
    if (this.text[this.offset++] !== '\n') return;
    this.line++;
    this.lineStart = this.offset;
  }

  private take(pattern: RegExp): string {
    const start = this.offset;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return '';
    this.offset = pattern.lastIndex;
    return this.text.slice(start, this.offset);
  }

  private position(): Position {
    return { line: this.line, column: this.offset - this.lineStart + 1 };
  }

  private emit(type: string): void {
    this.tokens.push(token(type, this.position()));
  }
}
