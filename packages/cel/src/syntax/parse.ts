import { int } from '../values/values';
import { type Token, tokensOf } from './tokens';
import { CompileError, type Expression, type Item, MACROS, type Macro } from './tree';

const MOST_CHARACTERS = 100_000;
const MOST_DEPTH = 250;

/** Binary operators, from the loosest. */
const LEVELS = [
  ['==', '!=', '<', '<=', '>', '>=', 'in'],
  ['+', '-'],
  ['*', '/', '%'],
];
const RESERVED = new Set(
  'as break const continue else for function if import let loop package namespace return var void while'.split(' '),
);

export function parse(source: string): Expression {
  if (source.length > MOST_CHARACTERS) throw new CompileError('an expression may have 100,000 characters', 0);
  return new Parser(tokensOf(source), { kind: 'end', text: '', at: source.length }).whole();
}

class Parser {
  private position = 0;
  private depth = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly end: Token,
  ) {}

  whole(): Expression {
    const tree = this.expression();
    if (this.next !== this.end) this.unexpected('an operator');
    return tree;
  }

  private get next(): Token {
    return this.tokens[this.position] ?? this.end;
  }

  private take(symbol: string): boolean {
    const isThere = this.next.kind === 'symbol' && this.next.text === symbol;
    if (isThere) this.position++;
    return isThere;
  }

  private expect(symbol: string): void {
    if (!this.take(symbol)) this.unexpected(`\`${symbol}\``);
  }

  private unexpected(wanted: string): never {
    const { text, at } = this.next;
    throw new CompileError(`expected ${wanted}, but found ${text ? `\`${text.slice(0, 40)}\`` : 'the end'}`, at);
  }

  /** Each link of a chain counts too, since it nests the tree as deeply as a bracket does. */
  private descend(): void {
    if (++this.depth > MOST_DEPTH) throw new CompileError(`an expression may nest ${MOST_DEPTH} deep`, this.next.at);
  }

  private expression(): Expression {
    this.descend();
    let tree = this.logic('or');
    const { at } = this.next;
    if (this.take('?')) {
      const yes = this.logic('or');
      this.expect(':');
      tree = { kind: 'choice', at, test: tree, yes, no: this.expression() };
    }
    this.depth--;
    return tree;
  }

  private logic(kind: 'and' | 'or'): Expression {
    const term = (): Expression => (kind === 'or' ? this.logic('and') : this.binary(0));
    const first = term();
    const terms = [first];
    while (this.take(kind === 'or' ? '||' : '&&')) terms.push(term());
    return terms.length === 1 ? first : { kind, at: first.at, terms };
  }

  private binary(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return this.unary();
    const { depth } = this;
    let tree = this.binary(level + 1);
    for (let token = this.next; operators.includes(token.text); token = this.next) {
      this.position++;
      this.descend();
      tree = { kind: 'call', at: token.at, name: token.text, args: [tree, this.binary(level + 1)], isMethod: false };
    }
    this.depth = depth;
    return tree;
  }

  private unary(): Expression {
    const { text: name, at } = this.next;
    const isSign = name === '-' && this.tokens[this.position + 1]?.kind === 'integer';
    let count = 0;
    while ((name === '!' || name === '-') && !isSign && this.take(name)) count++;
    const operand = this.member();
    return count % 2 === 0 ? operand : { kind: 'call', at, name, args: [operand], isMethod: false };
  }

  private member(): Expression {
    const { depth } = this;
    let from = this.primary();
    for (let { at } = this.next; ; { at } = this.next) {
      if (this.take('[')) {
        from = { kind: 'index', at, from, isOptional: this.take('?'), key: this.expression() };
        this.expect(']');
      } else if (this.take('.')) {
        const isOptional = this.take('?');
        const field = this.name();
        if (!isOptional && this.take('(')) from = method(from, field, this.args(), at);
        else from = wellKnownType(from, field) ?? { kind: 'select', at, from, field, isOptional };
      } else break;
      this.descend();
    }
    this.depth = depth;
    return from;
  }

  private primary(): Expression {
    const { kind, text, at, value = null } = this.next;
    if (kind === 'literal') {
      this.position++;
      return { kind: 'literal', at, value };
    }
    if (kind === 'integer' || text === '-') return this.integer();
    if (this.take('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    if (this.take('[')) return { kind: 'list', at, items: this.sequence(']', () => this.item()) };
    if (this.take('{')) return { kind: 'map', at, entries: this.sequence('}', () => this.entry()) };
    if (!this.take('.') && kind !== 'name') this.unexpected('a value');
    const name = this.name();
    if (RESERVED.has(name)) throw new CompileError(`\`${name}\` is a reserved word`, at);
    if (!this.take('(')) return { kind: 'name', at, name };
    const args = this.args();
    const [only] = args;
    if (name !== 'has' || args.length !== 1) return { kind: 'call', at, name, args, isMethod: false };
    if (only?.kind === 'select' && !only.isOptional) return { kind: 'has', at, from: only.from, field: only.field };
    throw new CompileError("has() takes a field, as in `has(a.b)`. For a key, write `'key' in a`", at);
  }

  private integer(): Expression {
    const sign = this.take('-') ? -1n : 1n;
    const { kind, text, at } = this.next;
    if (kind !== 'integer') this.unexpected('a number');
    this.position++;
    const value = sign * BigInt(text);
    if (value !== BigInt.asIntN(64, value)) throw new CompileError('this number is too large', at);
    return { kind: 'literal', at, value: int(value) };
  }

  private name(): string {
    const { kind, text } = this.next;
    if (kind !== 'name') this.unexpected('a name');
    this.position++;
    return text;
  }

  private args(): Expression[] {
    if (this.take(')')) return [];
    const args = [this.expression()];
    while (this.take(',')) args.push(this.expression());
    this.expect(')');
    return args;
  }

  private item(): Item {
    return { isOptional: this.take('?'), value: this.expression() };
  }

  private entry(): Item & { key: Expression } {
    const { isOptional, value: key } = this.item();
    this.expect(':');
    return { isOptional, key, value: this.expression() };
  }

  private sequence<T>(closing: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.take(closing)) {
      items.push(read());
      if (!this.take(',') && this.next.text !== closing) this.unexpected(`\`,\` or \`${closing}\``);
    }
    return items;
  }
}

/** `google.protobuf.Duration` is one name. */
function wellKnownType(from: Expression, field: string): Expression | undefined {
  const isProtobuf =
    from.kind === 'select' && from.field === 'protobuf' && from.from.kind === 'name' && from.from.name === 'google';
  return isProtobuf ? { kind: 'name', at: from.from.at, name: `google.protobuf.${field}` } : undefined;
}

function method(range: Expression, name: string, args: readonly Expression[], at: number): Expression {
  const forms = Object.hasOwn(MACROS, name) ? MACROS[name as Macro] : [];
  const [count] =
    forms.map((form) => form.split(' ').map(Number)).find(([a = 0, b = 0]) => a + b === args.length) ?? [];
  const body = args.at(-1);
  if (!count || !body) return { kind: 'call', at, name, args: [range, ...args], isMethod: true };
  const names = args.slice(0, count).map((arg) => {
    if (arg.kind === 'name') return arg.name;
    throw new CompileError(`${name}() takes a plain name here`, arg.at);
  });
  if (names[0] === names[1]) throw new CompileError(`the two names of ${name}() must differ`, at);
  return { kind: 'loop', at, macro: name as Macro, range, names, filter: args.slice(count, -1)[0], body };
}
