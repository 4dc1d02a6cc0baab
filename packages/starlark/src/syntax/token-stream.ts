import { MAX_NESTING } from '../budget';
import { type Position, reject } from '../errors';
import type { Name } from './ast';
import type { Token } from './scanner';

export function checkNesting(depth: number, at: Position): void {
  if (depth > MAX_NESTING) reject(at, `the code nests more than ${MAX_NESTING} deep; split it up`, 'limit');
}

function describe(type: string): string {
  return /^(identifier|literal|newline|indent|outdent|end of file)$/.test(type) ? type : `'${type}'`;
}

export class TokenStream {
  private index = 0;
  private depth = 0;

  /** The last token must be the end of the file. */
  constructor(private readonly tokens: readonly Token[]) {}

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)] as Token;
  }

  next(): Token {
    const token = this.peek();
    this.index++;
    return token;
  }

  sees(type: string): boolean {
    return this.peek().type === type;
  }

  accept(type: string): boolean {
    const seen = this.sees(type);
    if (seen) this.index++;
    return seen;
  }

  expect(type: string): Token {
    return this.sees(type) ? this.next() : this.unexpected(describe(type));
  }

  name(): Name {
    const at = this.expect('identifier');
    return { kind: 'name', at, name: String(at.value) };
  }

  unexpected(wanted: string): never {
    return reject(this.peek(), `got ${describe(this.peek().type)}, want ${wanted}`);
  }

  /** Reads items with commas between them, and perhaps after them, up to and including `closer`. */
  listUntil<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.accept(closer)) {
      items.push(item());
      if (!this.sees(closer) && !this.accept(',')) this.unexpected(`',' or '${closer}'`);
    }
    return items;
  }

  nested<T>(parse: () => T): T {
    checkNesting(++this.depth, this.peek());
    const result = parse();
    this.depth--;
    return result;
  }
}
