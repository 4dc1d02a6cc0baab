import { type Action, type Command, type Piece, parseTemplate, TemplateError, type Term } from '@veranda/krm';

type Params = ReadonlyMap<string, string>;
/** A parameter that does not exist. It counts as false, and is an error to print. */
type Missing = { readonly missing: string };
type Datum = string | number | boolean | Params | Missing;
type Scope = { readonly variables: Map<string, Datum>; readonly outer?: Scope };

/** In characters made and actions run. More than a cluster would store in a ConfigMap. */
const MAX_WORK = 2_000_000;

const isMissing = (datum: Datum): datum is Missing => typeof datum === 'object' && 'missing' in datum;
const isTrue = (datum: Datum): boolean => (typeof datum === 'object' ? !isMissing(datum) && datum.size > 0 : !!datum);

function textOf(datum: Datum | undefined): string {
  if (datum === undefined) throw new Error('an argument is missing');
  if (typeof datum !== 'object') return String(datum);
  throw new Error(
    isMissing(datum) ? `\`params\` has no \`${datum.missing}\`. Add it` : 'name one of the `params`, as in `.key`',
  );
}

function paramsOf(datum: Datum | undefined): Params {
  if (typeof datum === 'object' && !isMissing(datum)) return datum;
  throw new Error('only `params` as a whole has keys. Inside `with` and `range` it is `$`');
}

/** Go refuses to compare a string with a number, which would otherwise be false without a word. */
function compare(left: Datum | undefined, right: Datum | undefined): number {
  if (typeof left === typeof right && typeof left === 'number') return left - Number(right);
  const [a, b] = [textOf(left), textOf(right)];
  if (typeof left !== typeof right) throw new Error('it compares values of two types. Every parameter is a string');
  return a < b ? -1 : Number(a > b);
}

const equal = (left: Datum | undefined, right: Datum | undefined): boolean =>
  ![left, right].some((datum) => datum !== undefined && isMissing(datum)) && compare(left, right) === 0;

const FUNCTIONS = new Map<string, (...args: Datum[]) => Datum>([
  ['eq', (first, ...others) => others.some((other) => equal(first, other))],
  ['ne', (left, right) => !equal(left, right)],
  ['lt', (left, right) => compare(left, right) < 0],
  ['le', (left, right) => compare(left, right) <= 0],
  ['gt', (left, right) => compare(left, right) > 0],
  ['ge', (left, right) => compare(left, right) >= 0],
  ['not', (datum = '') => !isTrue(datum)],
  ['and', (...all) => all.find((datum) => !isTrue(datum)) ?? all.at(-1) ?? false],
  ['or', (...all) => all.find(isTrue) ?? all.at(-1) ?? false],
  ['index', (map, key) => paramsOf(map).get(textOf(key)) ?? ''],
  ['len', (datum) => (datum instanceof Map ? datum.size : new TextEncoder().encode(textOf(datum)).length)],
  ['print', (...all) => all.map((datum, at) => (hasGap(all[at - 1], datum) ? ' ' : '') + textOf(datum)).join('')],
  [
    'printf',
    (format, ...args) =>
      textOf(format).replace(/%.?/g, (verb) => (verb === '%%' ? '%' : formatted(verb, args.shift()))),
  ],
]);

function hasGap(left: Datum | undefined, right: Datum): boolean {
  return left !== undefined && typeof left !== 'string' && typeof right !== 'string';
}

function formatted(verb: string, datum: Datum | undefined): string {
  const text = textOf(datum);
  if (verb === '%q' && typeof datum === 'string') return JSON.stringify(text);
  if (verb === '%v' || typeof datum === { '%s': 'string', '%d': 'number' }[verb]) return text;
  throw new Error(
    `\`printf\` cannot write ${JSON.stringify(datum)} as ${verb}. It has %s, %q, %v and, for numbers, %d`,
  );
}

/** Runs a Go template over the parameters. Throws a `TemplateError`. */
export function fillTemplate(template: string, params: Params): string {
  const variables = new Map<string, Datum>([
    ['.', params],
    ['$', params],
  ]);
  return new Filling().run(parseTemplate(template), { variables });
}

class Filling {
  private work = 0;

  run(pieces: readonly Piece[], scope: Scope): string {
    return pieces.map((piece) => (typeof piece === 'string' ? this.counted(piece) : this.act(piece, scope))).join('');
  }

  private act(action: Action, outer: Scope): string {
    try {
      return this.perform(action, this.evaluate(action.commands, outer), outer);
    } catch (error) {
      if (error instanceof TemplateError || !(error instanceof Error)) throw error;
      throw new TemplateError(error.message, action.line);
    }
  }

  private perform({ kind, variables, declares, body, otherwise }: Action, value: Datum, outer: Scope): string {
    // The last variable takes the value, and one before it the key.
    const bind = (scope: Scope, ...values: Datum[]): Scope => {
      for (const [at, name] of variables.entries()) {
        (declares ? scope : holderOf(scope, name)).variables.set(name, values.at(at - variables.length) ?? '');
      }
      return scope;
    };
    const inner = (dot: Datum | undefined, ...values: Datum[]): Scope =>
      bind({ variables: new Map(dot === undefined ? [] : [['.', dot]]), outer }, ...values);
    if (kind === 'print') {
      bind(outer, value);
      return variables.length > 0 ? '' : this.counted(textOf(value));
    }
    if (!isTrue(value)) return this.run(otherwise, inner(undefined, value));
    if (kind !== 'range') return this.run(body, inner(kind === 'with' ? value : undefined, value));
    const entries = [...paramsOf(value)].sort(([a], [b]) => (a < b ? -1 : 1));
    return entries.map(([key, text]) => this.run(body, inner(text, key, text))).join('');
  }

  /** Each command's result is the last argument of the next. */
  private evaluate(commands: readonly Command[], scope: Scope): Datum {
    let piped: Datum[] = [];
    for (const [head, ...rest] of commands as readonly [Term, ...Term[]][]) {
      piped = [this.call(head, [...rest.map((term) => this.call(term, [], scope)), ...piped], scope)];
    }
    return piped[0] ?? '';
  }

  private call(term: Term, args: readonly Datum[], scope: Scope): Datum {
    this.counted('');
    if (term.kind === 'function') {
      const result = FUNCTIONS.get(term.name)?.(...args);
      if (result !== undefined) return typeof result === 'string' ? this.counted(result) : result;
      const known = ['if', 'with', 'range', ...FUNCTIONS.keys()].join(', ');
      throw new Error(`\`${term.name}\` is not supported. Templates have ${known}`);
    }
    if (args.length > 0) throw new Error('only a function takes arguments. Write a key with a dash as `index . "a-b"`');
    if (term.kind === 'literal') return term.value;
    if (term.kind === 'group') return this.evaluate(term.commands, scope);
    const start = holderOf(scope, term.name).variables.get(term.name) ?? '';
    return term.keys.reduce<Datum>((map, key) => paramsOf(map).get(key) ?? { missing: key }, start);
  }

  private counted(text: string): string {
    this.work += text.length + 1;
    if (this.work > MAX_WORK) throw new Error(`it makes more than ${MAX_WORK.toLocaleString('en')} characters`);
    return text;
  }
}

function holderOf(scope: Scope | undefined, name: string): Scope {
  if (!scope) throw new Error(`\`${name}\` is not declared`);
  return scope.variables.has(name) ? scope : holderOf(scope.outer, name);
}
