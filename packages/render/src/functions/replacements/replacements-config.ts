import type { Schema } from '@veranda/krm';
import { configSchema, text } from '../../toolkit/config';

export const IDENTITY_KEYS = ['group', 'version', 'kind', 'name', 'namespace'] as const;

export type Identifier = { readonly [key in (typeof IDENTITY_KEYS)[number]]?: string | number | null };

export interface TargetSelector extends Identifier {
  readonly labelSelector?: string | null;
  readonly annotationSelector?: string | null;
}

export interface PieceOptions {
  readonly delimiter?: string | null;
  readonly index?: number | null;
  readonly create?: boolean | null;
}

export interface Target {
  readonly select: TargetSelector;
  readonly reject?: readonly (TargetSelector | null)[] | null;
  readonly fieldPaths?: readonly (string | null)[] | null;
  readonly options?: PieceOptions | null;
}

export interface Replacement {
  readonly source: Identifier & { readonly fieldPath?: string | null; readonly options?: PieceOptions | null };
  readonly targets: readonly (Target | null)[];
}

const map = (properties: Record<string, Schema>, ...required: string[]): Schema => ({
  type: 'object',
  properties,
  required,
});
const list = (description: string, items: Schema): Schema => ({ type: 'array', description, items });

const identifier = Object.fromEntries(
  IDENTITY_KEYS.map((key) => [key, { description: `The resource's ${key}.`, 'x-kubernetes-int-or-string': true }]),
);
const selector = map({
  ...identifier,
  labelSelector: text('Such as tier=web,env in (dev,test).'),
  annotationSelector: text('The same, for annotations.'),
});
const options = map({
  delimiter: text('Splits the value into pieces.'),
  index: { type: 'integer', description: 'The piece to use, from 0.' },
  create: { type: 'boolean', description: 'Add a target field that is missing.' },
});
const target = map(
  {
    select: selector,
    reject: list('Resources to leave alone.', selector),
    fieldPaths: list('The fields to set; metadata.name by default.', { type: 'string' }),
    options,
  },
  'select',
);
const source = map({ ...identifier, fieldPath: text('The field to copy; metadata.name by default.'), options });

export const REPLACEMENTS_SCHEMA = configSchema({
  replacements: list(
    'Copies to make, in order.',
    map({ source, targets: list('Where to copy it.', target) }, 'source', 'targets'),
  ),
});
