import { type CelInput, type CelResult, celEnv, celType, isCelError, parse, plan } from '@bufbuild/cel';
import { type FieldPath, messageOf } from '@veranda/krm';
import { LRUCache } from 'lru-cache';

export type Scope = Record<string, CelInput>;

/** The path counts from the template. */
export class ExpressionError extends Error {
  constructor(
    readonly path: FieldPath,
    message: string,
  ) {
    super(message);
  }
}

// CEL has no other loops, so these two bound the time that an expression can take.
const MOST_CHARACTERS = 1000;
const MOST_LOOPS = 2;
const LOOP = /\b(all|exists|exists_one|existsOne|map|filter)(\s|\/\/.*)*\(/g;

const environment = celEnv();
const programs = new LRUCache<string, (scope: Scope) => CelResult>({ max: 1000 });

export function compile(source: string, path: FieldPath): (scope: Scope) => CelResult {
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
    const program = plan(environment, parse(source));
    programs.set(source, program);
    return program;
  } catch (error) {
    throw new ExpressionError(path, `\`${source}\` is not valid CEL: ${messageOf(error).replace(/^<input>:/, 'at ')}`);
  }
}

export function evaluate(source: string, path: FieldPath, scope: Scope): string {
  const result = compile(source, path)(scope);
  if (typeof result === 'string') return result;
  if (!isCelError(result)) {
    throw new ExpressionError(
      path,
      `\`${source}\` must give a string, not ${celType(result).name}. Wrap it in string().`,
    );
  }
  const remedy = /^field not found/.test(result.message)
    ? 'Objects have a name, namespace, labels and annotations. Test for a label with `"key" in repository.labels`.'
    : `The variables here are ${Object.keys(scope).join(', ')}.`;
  throw new ExpressionError(path, `\`${source}\` fails: ${result.message}. ${remedy}`);
}
