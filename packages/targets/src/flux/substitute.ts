import { identityLabel, identityOf, parseDocument, stringAt, VerandaError } from '@veranda/krm';
import { matchesGlob } from '../declared/globs';

const DISABLED = 'kustomize.toolkit.fluxcd.io/substitute';

/** The variables of a Kustomization. One whose value is not known is undefined. */
export interface Variables {
  readonly values: ReadonlyMap<string, string | undefined>;
  /** Whether others may be defined where Veranda cannot see them. */
  readonly isOpen: boolean;
}

/** Flux's post-build substitution. A variable that is not known stays as it is written, and is named in `unknown`. */
export function substituted(built: string, variables: Variables): { text: string; unknown: string[] } {
  const misnamed = [...variables.values.keys()].find((name) => !/^[a-z_]\w*$/i.test(name));
  if (misnamed !== undefined) {
    const message = `Flux refuses the variable "${misnamed}". Name it with letters, digits and underscores.`;
    throw new VerandaError('invalid', 'bad-substitution', message);
  }
  const unknown = new Set<string>();
  const documents = built.split(/^---\n/m).map((text) => {
    if (!text.includes('$')) return text;
    const value = text.includes(DISABLED) ? parseDocument(text).value : undefined;
    if (['labels', 'annotations'].some((key) => stringAt(value, 'metadata', key, DISABLED) === 'disabled')) return text;
    const result = expand(text, variables, unknown);
    const { fault } = parseDocument(result);
    if (!fault) return result;
    const resource = identityLabel(identityOf(parseDocument(text).value));
    throw new VerandaError(
      'invalid',
      'bad-substitution',
      `With its variables filled in, ${resource} is not YAML: ${fault.message}. Put the variable in quotes.`,
    );
  });
  return { text: documents.join('---\n'), unknown: [...unknown] };
}

const MOST_NESTED = 5;
/** What stands between the braces of `${…}`, where others may be nested. */
const INNER = Array.from({ length: MOST_NESTED }).reduce<string>(
  (deeper) => `(?:[^{}$]|\\$\\{${deeper}\\}|\\$(?!\\{))*`,
  '[^{}]*',
);
const EXPRESSION = new RegExp(`\\$\\$|\\$\\{(${INNER})\\}`, 'g');
const OPERATION = /^(#?)(\w*)(:[-=?+]|##|%%|\/[/#%]|\^\^|,,|[=:#%/^,])?(.*)$/s;
/** What to replace ends at the first slash that has no backslash before it, and is in no other expression. */
const REPLACEMENT = new RegExp(`^((?:\\\\.|\\$\\{${INNER}\\}|[^/\\\\])*)/?(.*)$`, 's');

function expand(text: string, variables: Variables, unknown: Set<string>): string {
  return text.replace(EXPRESSION, (written, inner: string | undefined) => {
    if (inner === undefined) return '$';
    const [, length, name = '', operator = '', rest = ''] = OPERATION.exec(inner) ?? [];
    const isKnown = variables.values.has(name) ? variables.values.get(name) !== undefined : !variables.isOpen;
    const value = variables.values.get(name) ?? '';
    const operands = (): string[] =>
      (operator.startsWith('/')
        ? (REPLACEMENT.exec(rest) ?? []).slice(1).map((part) => part.replace(/\\([/\\])/g, '$1'))
        : [rest]
      ).map((part) => expand(part, variables, unknown));
    const result =
      !isKnown || name === ''
        ? undefined
        : length
          ? String(Buffer.byteLength(value))
          : applied(value, operator, operands());
    if (result === undefined) unknown.add(isKnown ? written : name);
    return result ?? written;
  });
}

/** Bash's string functions, as Flux has them. Undefined for one that is not understood. */
function applied(value: string, operator: string, [argument = '', to = '']: readonly string[]): string | undefined {
  const lengths = Array.from({ length: value.length + 1 }, (_none, at) =>
    operator.length === 2 ? value.length - at : at,
  );
  const fits = (part: string): boolean => matchesGlob(part, argument);
  switch (operator) {
    case '':
      return argument === '' ? value : undefined;
    case '=':
    case ':=':
    case ':-':
    case ':?':
    case ':+':
      return value || argument;
    case '^':
      return value.replace(/^./su, (first) => first.toUpperCase());
    case '^^':
      return value.toUpperCase();
    case ',':
      return value.replace(/^./su, (first) => first.toLowerCase());
    case ',,':
      return value.toLowerCase();
    case ':': {
      const [start = 0, count] = argument.split(':').map(Number);
      return value.slice(start).slice(0, count);
    }
    case '#':
    case '##':
      return value.slice(lengths.find((count) => fits(value.slice(0, count))) ?? 0);
    case '%':
    case '%%':
      return value.slice(0, value.length - (lengths.find((count) => fits(value.slice(value.length - count))) ?? 0));
    case '/':
      return value.replace(argument, () => to);
    case '//':
      return value.replaceAll(argument, () => to);
    case '/#':
      return value.startsWith(argument) ? to + value.slice(argument.length) : value;
    default:
      return value.endsWith(argument) ? value.slice(0, value.length - argument.length) + to : value;
  }
}
