import {
  type CelValue,
  CompileError,
  compile as compileTree,
  Failure,
  Library,
  LimitExceeded,
  Meter,
  type Program,
  parse,
  STANDARD,
  typeOf,
} from '@veranda/cel';
import { type FieldPath, once } from '@veranda/krm';
import { LRUCache } from 'lru-cache';

export type Scope = Record<string, CelValue>;

/** The path counts from the template. */
export class ExpressionError extends Error {
  constructor(
    readonly path: FieldPath,
    message: string,
  ) {
    super(message);
  }
}

// An expression runs once for each of thousands of targets, so it must be small.
const MOST_CHARACTERS = 1000;
const MOST_LOOPS = 2;
const MOST_COST = 1_000_000;
const LOOP = /\b(all|exists|exists_one|existsOne|map|filter)(\s|\/\/.*)*\(/g;

const library = once(() => new Library(STANDARD));
const programs = new LRUCache<string, Program>({ max: 1000 });

export function compile(source: string, path: FieldPath): Program {
  const known = programs.get(source);
  if (known) return known;
  if (source.trim() === '') throw new ExpressionError(path, 'This expression is empty. Write one, or remove it.');
  if (source.length > MOST_CHARACTERS || (source.match(LOOP)?.length ?? 0) > MOST_LOOPS) {
    throw new ExpressionError(
      path,
      `An expression may have ${MOST_CHARACTERS} characters and ${MOST_LOOPS} loops. Move some of the work into labels.`,
    );
  }
  try {
    const program = compileTree(parse(source), library());
    programs.set(source, program);
    return program;
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    throw new ExpressionError(path, `\`${source}\` is not valid CEL: ${error.locatedIn(source)}`);
  }
}

export function evaluate(source: string, path: FieldPath, scope: Scope): string {
  const result = compile(source, path)(scope, new Meter(MOST_COST, MOST_COST));
  if (typeof result === 'string') return result;
  if (result instanceof LimitExceeded)
    throw new ExpressionError(path, `\`${source}\` takes too much work. Move some of it into labels.`);
  if (!(result instanceof Failure)) {
    throw new ExpressionError(path, `\`${source}\` must give a string, not ${typeOf(result)}. Wrap it in string().`);
  }
  const cause = result.message.replace(/^no such key/, 'field not found');
  const remedy = cause.startsWith('field not found')
    ? 'Objects have a name, namespace, labels and annotations. Test for a label with `"key" in repository.labels`.'
    : `The variables here are ${Object.keys(scope).join(', ')}.`;
  throw new ExpressionError(path, `\`${source}\` fails: ${cause}. ${remedy}`);
}
