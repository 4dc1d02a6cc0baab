import {
  type Action,
  type Command,
  isMap,
  listAt,
  ownValue,
  type Piece,
  parseTemplate,
  TemplateError,
  type Term,
  type ValueMap,
  VerandaError,
  valueAt,
} from '@veranda/krm';
import { incomplete } from '../output/output';
import { type Datum, GO_FUNCTIONS, isTrue, printed } from './go-functions';

/** In characters made and actions run. */
const MOST_WORK = 1_000_000;

const FIELD = '_field';

/** By name, the innermost last. The dot is the variable `.`. */
type Scopes = readonly Map<string, Datum>[];

/** Runs a Go template over any data. With `isStrict`, a key that a map lacks is an error. */
export function runGoTemplate(template: string, data: ValueMap, isStrict: boolean): string {
  let work = 0;
  const counted = <T extends Datum>(result: T): T => {
    work += 1 + (typeof result === 'string' ? result.length : 0);
    if (work > MOST_WORK) throw fault(template, `it makes over ${MOST_WORK.toLocaleString('en')} characters`);
    return result;
  };

  const fieldOf = (holder: Datum, keys: readonly string[]): Datum => {
    const value = valueAt(holder, keys);
    if (value === undefined && isStrict) throw fault(template, `there is no parameter \`${keys.join('.')}\``);
    return value;
  };

  const call = (term: Term, operands: readonly Term[], piped: readonly Datum[], scopes: Scopes): Datum => {
    const valueOfTerm = (operand: Term): Datum => call(operand, [], [], scopes);
    if (term.kind !== 'function') {
      if (operands.length + piped.length > 0) throw incomplete(`Its template ${template} is not understood here.`);
      if (term.kind === 'literal') return term.value;
      if (term.kind === 'group') return evaluate(term.commands, scopes);
      return fieldOf(scopes.findLast((scope) => scope.has(term.name))?.get(term.name), term.keys);
    }
    if (term.name === 'and' || term.name === 'or') {
      // They stop at the operand that decides, so that it can guard the next.
      let last: Datum;
      for (const operand of operands) {
        last = valueOfTerm(operand);
        if (isTrue(last) === (term.name === 'or')) return last;
      }
      return piped.length > 0 ? piped[0] : last;
    }
    const args = operands.map(valueOfTerm).concat(piped);
    if (term.name === FIELD) return fieldOf(args[1], String(args[0]).split('.'));
    const run = ownValue(GO_FUNCTIONS, term.name);
    if (!run) throw incomplete(`Its template calls \`${term.name}\`, which only Argo CD has.`);
    return counted(run(...args));
  };

  // Each command's result is the last argument of the next.
  const evaluate = (commands: readonly Command[], scopes: Scopes): Datum =>
    commands.reduce<Datum[]>((piped, [head, ...rest]) => [call(head as Term, rest, piped, scopes)], [])[0];

  const act = ({ kind, variables, declares, commands, body, otherwise }: Action, scopes: Scopes): string => {
    const value = evaluate(commands, scopes);
    // The last variable takes the value, and one before it the key.
    const bound = (...values: Datum[]): [string, Datum][] =>
      variables.map((name, at) => [name, values.at(at - variables.length)]);
    if (kind === 'print') {
      for (const [name] of bound(value)) scopes.findLast((scope) => declares || scope.has(name))?.set(name, value);
      return variables.length > 0 ? '' : printed(value);
    }
    if (!isTrue(value)) return run(otherwise, [...scopes, new Map()]);
    if (kind !== 'range')
      return run(body, [...scopes, new Map([...bound(value), ...(kind === 'with' ? [['.', value] as const] : [])])]);
    const entries = isMap(value)
      ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))
      : [...listAt(value).entries()];
    return entries
      .map(([key, item]) => counted(run(body, [...scopes, new Map([...bound(key, item), ['.', item]])])))
      .join('');
  };

  const run = (pieces: readonly Piece[], scopes: Scopes): string =>
    pieces.map((piece) => counted(typeof piece === 'string' ? piece : act(piece, scopes))).join('');

  try {
    return run(parseTemplate(withFieldsPiped(template)), [
      new Map([
        ['.', data],
        ['$', data],
      ]),
    ]);
  } catch (error) {
    throw error instanceof TemplateError
      ? incomplete(`Its template ${template} is not understood here: ${error.message}.`)
      : error;
  }
}

/** The parser would take the `.key` of `(…).key` for a further operand. */
function withFieldsPiped(template: string): string {
  return template.replace(/\{\{.*?(\}\}|$)/gs, (action) =>
    action.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`|\)\.(\w[\w.]*)/g, (written, keys?: string) =>
      keys ? ` | ${FIELD} "${keys}")` : written,
    ),
  );
}

function fault(template: string, cause: string): VerandaError {
  return new VerandaError('invalid', 'bad-application-set', `Its template ${template} fails: ${cause}.`);
}
