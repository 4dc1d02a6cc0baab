import { allocateText, descend, spend } from '../budget';
import { fail } from '../errors';
import { parseDigits } from '../values/int';
import { Dict } from '../values/table';
import { Float, List, type Value } from '../values/value';

const SPACE = /[ \t\r\n]*/y;
const SCALAR = /null|true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORDS = new Map(Object.entries({ null: null, true: true, false: false }));

/** Splits JSON into its tokens, each as it was written. */
export class JsonTokens {
  private offset = 0;
  private start = 0;

  constructor(private readonly text: string) {
    allocateText(text.length);
  }

  /** The empty string at the end of the text. */
  next(): string {
    spend(8);
    SPACE.lastIndex = this.offset;
    SPACE.test(this.text);
    this.start = SPACE.lastIndex;
    SCALAR.lastIndex = this.start;
    if (this.text[this.start] === '"') this.offset = this.endOfString();
    else this.offset = SCALAR.test(this.text) ? SCALAR.lastIndex : Math.min(this.start + 1, this.text.length);
    return this.text.slice(this.start, this.offset);
  }

  refuse(problem: string): never {
    return fail(`at offset ${this.start}, ${problem}`);
  }

  unexpected(token: string, wanted: string): never {
    return this.refuse(`got ${token ? `'${token.slice(0, 20)}'` : 'end of text'}, want ${wanted}`);
  }

  private endOfString(): number {
    for (let index = this.start + 1; index < this.text.length; index++) {
      if (this.text[index] === '"') return index + 1;
      if (this.text[index] === '\\') index++;
    }
    return this.refuse('unclosed string literal');
  }
}

/** JSON.parse would round large ints, read 1.0 as an int and reorder keys that look like numbers. */
export function decodeJson(text: string): Value {
  const tokens = new JsonTokens(text);
  const value = readValue(tokens, tokens.next(), 0);
  const trailing = tokens.next();
  return trailing ? tokens.unexpected(trailing, 'end of text') : value;
}

function readValue(tokens: JsonTokens, token: string, depth: number): Value {
  if (token === '[') {
    const [list, inner] = [new List([]), descend(depth)];
    readItems(tokens, ']', (first) => list.append(readValue(tokens, first, inner)));
    return list;
  }
  if (token === '{') {
    const [dict, inner] = [new Dict(), descend(depth)];
    readItems(tokens, '}', (first) => {
      const key = first[0] === '"' ? readString(tokens, first) : tokens.unexpected(first, 'a string as key');
      const colon = tokens.next();
      if (colon !== ':') tokens.unexpected(colon, "':'");
      dict.set(key, readValue(tokens, tokens.next(), inner));
    });
    return dict;
  }
  if (token[0] === '"') return readString(tokens, token);
  if (WORDS.has(token)) return WORDS.get(token) ?? null;
  if (!/\d/.test(token)) tokens.unexpected(token, 'a value');
  const number = parseDigits(token, 10) ?? new Float(Number(token));
  return number instanceof Float && !Number.isFinite(number.value) ? tokens.refuse('number is too large') : number;
}

function readItems(tokens: JsonTokens, closer: string, readItem: (first: string) => void): void {
  let token = tokens.next();
  if (token === closer) return;
  for (; ; token = tokens.next()) {
    readItem(token);
    const after = tokens.next();
    if (after === closer) return;
    if (after !== ',') tokens.unexpected(after, `',' or '${closer}'`);
  }
}

function readString(tokens: JsonTokens, token: string): string {
  try {
    return JSON.parse(token);
  } catch {
    return tokens.refuse('invalid string literal');
  }
}
