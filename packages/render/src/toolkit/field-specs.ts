import {
  type FieldPath,
  getField,
  isMap,
  listAt,
  type Schema,
  splitApiVersion,
  stringAt,
  type Value,
} from '@veranda/krm';
import { text } from './config';
import { type FunctionConfig, FunctionError } from './contract';

/** Names a field in the resources of some kinds, as kustomize does. A blank group, version or kind matches any. */
export interface FieldSpec {
  readonly group?: string;
  readonly version?: string;
  readonly kind?: string;
  /** Keys separated by `/`, passing through lists. `\/` is a slash in a key, and `key[]` a list that is never created. */
  readonly path: string;
  readonly create?: boolean;
}

export const FIELD_SPECS_SCHEMA: Schema = {
  type: 'array',
  description: 'More fields to set.',
  items: {
    type: 'object',
    required: ['path'],
    properties: {
      group: text('The API group; any if left out.'),
      version: text('The API version; any if left out.'),
      kind: text('The kind; any if left out.'),
      path: text('Keys separated by /, passing through lists.'),
      create: { type: 'boolean', description: 'Add the field where it is missing.' },
    },
  },
};

/** The specs under `key`, or under its older name `fieldSpecs`. Declare both with `FIELD_SPECS_SCHEMA`. */
export function readFieldSpecs(config: FunctionConfig, key: string): FieldSpec[] {
  const [current, older] = [listAt(config.value, key), listAt(config.value, 'fieldSpecs')];
  if (current.length > 0 && older.length > 0) {
    throw new FunctionError(
      `\`fieldSpecs\` is the older name of \`${key}\`. Keep one of them.`,
      config.at('fieldSpecs'),
    );
  }
  return [...current, ...older].filter(isMap) as unknown as FieldSpec[];
}

function specMatches({ group, version, kind }: Omit<FieldSpec, 'path'>, resource: Value): boolean {
  if (kind && kind !== stringAt(resource, 'kind')) return false;
  const own = splitApiVersion(stringAt(resource, 'apiVersion') ?? '');
  return (!group || group === own.group) && (!version || version === own.version);
}

/** The fields of a resource that the specs name: those that exist and, with `create`, those that `Item.set` can add. */
export function fieldsNamedBy(specs: readonly FieldSpec[], resource: Value): FieldPath[] {
  return specs
    .filter((spec) => specMatches(spec, resource))
    .flatMap(({ path, create = false }) => {
      const keys = path.split(/(?<!\\)\//).filter((key) => key !== '');
      return follow(resource, keys, [], create);
    });
}

function follow(value: Value | undefined, keys: readonly string[], path: FieldPath, create: boolean): FieldPath[] {
  const [step, ...rest] = keys;
  const missing = value === undefined || value === null;
  if (missing && !create) return [];
  if (step === undefined) return [path];
  if (Array.isArray(value)) return value.flatMap((item, index) => follow(item, keys, [...path, index], create));
  if (!missing && !isMap(value)) return [];
  const key = step.replace(/\[\]$/, '').replaceAll('\\/', '/');
  const child = getField(value, key);
  return step.endsWith('[]') && !Array.isArray(child) ? [] : follow(child, rest, [...path, key], create);
}
