import { annotationOf, cloneValue, getField, isMap, mapAt, type ValueMap } from '@veranda/krm';
import { FunctionError, type Item, type Location } from '../toolkit/contract';

const INTERNAL = 'internal.config.kubernetes.io/';
const PACKAGE_PATH = `${INTERNAL}package-path`;
/** Each is sent under its current name and its older one. */
const TWINS = {
  path: [`${INTERNAL}path`, 'config.kubernetes.io/path'],
  index: [`${INTERNAL}index`, 'config.kubernetes.io/index'],
  id: [`${INTERNAL}id`, 'config.k8s.io/id'],
} as const;
const TWIN_NAMES: readonly string[] = Object.values(TWINS).flat();

/** Before pipelines, a config named its own function in one of these. */
export const FUNCTION_ANNOTATIONS = ['config.kubernetes.io/function', 'config.k8s.io/function'];

export function declaresFunction(resource: ValueMap): boolean {
  return FUNCTION_ANNOTATIONS.some((key) => annotationOf(resource, key) !== undefined);
}

export function isProtocolAnnotation(key: string): boolean {
  return key.startsWith(INTERNAL) || TWIN_NAMES.includes(key);
}

/** An item's data as a function receives it. It shares all but its metadata with `item.before`. */
export function annotate({ before, package: folder, path = '', index = 0 }: Item, id: number): ValueMap {
  return withAnnotations(before, {
    ...twins('path', path),
    ...twins('index', index),
    ...twins('id', id),
    [PACKAGE_PATH]: `/${folder}`,
  });
}

export function withLocation(resource: ValueMap, path: string, index: number): ValueMap {
  return withAnnotations(resource, { ...twins('path', path), ...twins('index', index) });
}

function twins(field: keyof typeof TWINS, value: string | number): ValueMap {
  return Object.fromEntries(TWINS[field].map((key) => [key, String(value)]));
}

function withAnnotations(resource: ValueMap, added: ValueMap): ValueMap {
  const annotations = { ...mapAt(resource, 'metadata', 'annotations'), ...added };
  return { ...resource, metadata: { ...mapAt(resource, 'metadata'), annotations } };
}

export function idOf(value: ValueMap): number {
  return Number(readTwins(value, 'id', undefined));
}

/** Where a returned item asks to be. `sent` is the item that it came from, if any. */
export function locationOf(value: ValueMap, sent: Item | undefined): Partial<Location> {
  const index = readTwins(value, 'index', sent?.index);
  if (index !== undefined && !/^\d{1,9}$/.test(index)) {
    throw new FunctionError(`The annotation \`${TWINS.index[0]}\` must be a whole number from 0, not \`${index}\`.`);
  }
  const folder = annotationOf(value, PACKAGE_PATH)?.replace(/^\//, '');
  return {
    ...(folder !== undefined && { package: folder }),
    path: readTwins(value, 'path', sent?.path),
    index: index === undefined ? undefined : Number(index),
  };
}

/** Of two twins that disagree, the one that the function changed counts. */
function readTwins(value: ValueMap, field: keyof typeof TWINS, sent: string | number | undefined): string | undefined {
  const found = TWINS[field].flatMap((key) => annotationOf(value, key) || []);
  return found.find((twin) => twin !== String(sent)) ?? found[0];
}

/** Undoes `annotate`, down to an empty `annotations` map or a protocol annotation that `before` had in its file. */
export function withoutProtocolAnnotations(value: ValueMap, before?: ValueMap): ValueMap {
  const metadata = mapAt(value, 'metadata');
  if (!metadata || !isMap(metadata.annotations)) return value;
  const old = mapAt(before, 'metadata', 'annotations') ?? {};
  const kept = [
    ...Object.entries(metadata.annotations).filter(([key]) => !isProtocolAnnotation(key)),
    ...Object.entries(old).filter(([key]) => isProtocolAnnotation(key)),
  ];
  const rest = withMap(metadata, 'annotations', Object.fromEntries(kept), mapAt(before, 'metadata'));
  return withMap(value, 'metadata', rest, before);
}

/** An empty map is left out, unless the field was empty to begin with. */
function withMap(parent: ValueMap, key: string, map: ValueMap, before: ValueMap | undefined): ValueMap {
  if (Object.keys(map).length > 0) return { ...parent, [key]: map };
  const old = getField(before, key);
  if (old !== undefined && Object.keys(old ?? {}).length === 0) return { ...parent, [key]: cloneValue(old) };
  const { [key]: _, ...others } = parent;
  return others;
}
