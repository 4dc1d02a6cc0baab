import {
  type FieldPath,
  getField,
  isKptfilePath,
  isMap,
  isScalar,
  listAt,
  parseDocument,
  type Scalar,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { withField } from '@veranda/targets';
import { z } from 'zod';
import { type Applied, badEdit, cannotEdit, changeResources, type EditKind, passes, resourceFilter } from './kind';

const schema = resourceFilter.extend({
  kind: z.string(),
  path: z.string(),
  value: z.union([z.string(), z.number(), z.boolean()]),
});

/** A key, or the entries of a list that pass a test. */
type Step = string | ((item: Value, at: number) => boolean);

const STEP = /(?:^|\.)([^.[\]]+)|\["([^"]+)"\]|\[(\d+|\*)\]|\[([^=\]]+)=([^\]]*)\]/y;

export const fieldEdit: EditKind<z.infer<typeof schema>> = {
  schema,
  subject: 'charts',
  titleOf({ kind, name, path }): string {
    stepsOf(path);
    return `Set ${path} of ${name ? `${kind}/${name}` : `each ${kind}`}`;
  },
  apply(spec, files): Applied {
    const steps = stepsOf(spec.path);
    return changeResources(files, (resource, { file }) => {
      const paths = passes(spec, resource) ? pathsIn(resource, steps) : [];
      if (paths.length === 0) return undefined;
      if (isKptfilePath(file) && String(steps[0]).startsWith('upstream'))
        throw cannotEdit('Upgrade the package to change its upstream.');
      return paths.reduce((sofar, path) => {
        const old = valueAt(resource, path);
        if (old !== undefined && !isScalar(old))
          throw cannotEdit(`${spec.path} holds a map or a list. Name a single value in it.`);
        return withField(sofar, path, typed(spec.value, old)) as ValueMap;
      }, resource);
    });
  },
};

/** A text stays a text, so that the tag 1.10 does not become the number 1.1. Otherwise it is read as YAML. */
function typed(value: string | number | boolean, old: Value | undefined): Scalar {
  if (typeof value !== 'string') return typeof old === 'string' ? String(value) : value;
  const read = parseDocument(value).value;
  if (typeof read === 'string' && /^(["']).*\1$/.test(value)) return read;
  return typeof old !== 'string' && ['number', 'bigint', 'boolean'].includes(typeof read) ? (read as Scalar) : value;
}

function stepsOf(path: string): Step[] {
  const steps: Step[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < path.length; ) {
    const match = STEP.exec(path);
    if (!match)
      throw badEdit(
        `"${path}" is no path. Write one such as \`spec.template.spec.containers[name=app].image\`, with a key that has dots as \`["a.b"]\`.`,
      );
    const [, plain, quoted, position, key = '', wanted] = match;
    const isAt = (_item: Value, at: number): boolean => position === '*' || Number(position) === at;
    steps.push(plain ?? quoted ?? (position ? isAt : (item): boolean => String(getField(item, key)) === wanted));
  }
  return steps;
}

/** A missing key is made, and a missing entry of a list is not. */
function pathsIn(value: Value | undefined, [step, ...rest]: readonly Step[]): FieldPath[] {
  if (step === undefined) return [[]];
  const below = (key: string | number): FieldPath[] =>
    pathsIn(valueAt(value, [key]), rest).map((path) => [key, ...path]);
  if (typeof step === 'string') return value === undefined || value === null || isMap(value) ? below(step) : [];
  return listAt(value).flatMap((item, at) => (step(item, at) ? below(at) : []));
}
