import {
  type FieldPath,
  getField,
  isMap,
  joinPaths,
  listAt,
  mapAt,
  type PlacedPart,
  parseYaml,
  relativeTo,
  stringAt,
  textOf,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { isInline } from '../layout/references';
import { ATTACHMENTS, type Stage, type Unit } from '../staging/stage';

/** In the order in which kustomize applies them. */
export const PATCH_FIELDS = ['patchesStrategicMerge', 'patches', 'patchesJson6902'] as const;

/** Where the text of a patch is written. */
export type Home =
  | { readonly type: 'file'; readonly file: string }
  | { readonly type: 'inline'; readonly path: FieldPath }
  | { readonly type: 'remote' };

/** A list of JSON operations, or one document of a strategic merge patch. */
export interface Patch {
  readonly id: string;
  readonly unit: Unit;
  readonly field: (typeof PATCH_FIELDS)[number];
  /** Of its entry in that field. */
  readonly index: number;
  readonly home: Home;
  /** The entry's whole text, and this patch's document in it. */
  readonly text: string;
  readonly part: PlacedPart;
  readonly position: number;
  readonly target: ValueMap | undefined;
  readonly options: Value | undefined;
}

export function patchesOf(stage: Stage, unit: Unit): Patch[] {
  return PATCH_FIELDS.flatMap((field) =>
    listAt(unit.value, field).flatMap((entry, index) => {
      const path = stringAt(entry) ?? stringAt(entry, 'path');
      const staged = path ? joinPaths(unit.folder, path) : undefined;
      const text = (staged ? textOf(stage.files.get(staged)) : stringAt(entry, 'patch')) ?? '';
      const shared = { unit, field, index, text, home: homeOf(unit, [field, index], staged) };
      return parseYaml(text).parts.flatMap((part, position) => {
        if (!part.document.root && !part.document.fault) return [];
        const id = `${unit.written.file}:${field}.${index}.${position}`;
        return { ...shared, id, part, position, target: mapAt(entry, 'target'), options: getField(entry, 'options') };
      });
    }),
  );
}

function homeOf({ written, mount }: Unit, path: FieldPath, staged: string | undefined): Home {
  const entry = valueAt(written.value, path);
  if (staged === undefined) return { type: 'inline', path: [...path, 'patch'] };
  if (typeof entry === 'string' && isInline({ role: 'patch', text: entry })) return { type: 'inline', path };
  return staged.includes(`/${ATTACHMENTS}/`)
    ? { type: 'remote' }
    : { type: 'file', file: relativeTo(staged, mount.root) };
}

/** Undefined for a strategic merge patch. */
export function operationsOf({ part }: Patch): ValueMap[] | undefined {
  const { value } = part.document;
  return Array.isArray(value) ? value.map((operation) => (isMap(operation) ? operation : {})) : undefined;
}

/** The patch as an inline entry of its field. */
export function entryOf({ field, part, target, options }: Patch): Value {
  const patch = part.document.text;
  return field === 'patchesStrategicMerge' ? patch : { patch, ...(target && { target }), ...(options && { options }) };
}
