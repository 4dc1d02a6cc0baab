import {
  getField,
  isKptfilePath,
  isMap,
  KPTFILE,
  listAt,
  stringAt,
  UPSTREAM_IDENTIFIER,
  type Value,
  valueAt,
} from '@veranda/krm';

type Path = readonly string[];

export const ANNOTATIONS = ['metadata', 'annotations'];
export const IDENTIFIER: Path = [...ANNOTATIONS, UPSTREAM_IDENTIFIER];
const ATTRIBUTION = [...ANNOTATIONS, 'cnrm.cloud.google.com/blueprint'];
const TELEMETRY = /^(kpt|krm)(-(pkg|fn|live))+$/;
const CONDITIONS = ['status', 'conditions'];
/** Where a package came from. */
export const ORIGIN: readonly Path[] = [['upstream'], ['upstreamLock']];

/** Fields that tools write for themselves. A subpackage's `upstream` is not one: changing it is the user's edit. */
function toolFields(file: string): Path[] {
  if (!isKptfilePath(file)) return [IDENTIFIER];
  const own = file === KPTFILE ? [['metadata', 'name'], ['metadata', 'namespace'], ['upstream']] : [];
  return [IDENTIFIER, ['status', 'renderStatus'], ['upstreamLock'], ...own];
}

/** Tools create these to hold their notes, so an empty one is the same as none. */
function holders(file: string): Path[] {
  return isKptfilePath(file) ? [ANNOTATIONS, CONDITIONS, ['status']] : [ANNOTATIONS];
}

/** What people wrote: a document's data without all that is no one's edit. */
export function withoutBookkeeping(value: Value, file: string): Value {
  let content = toolFields(file).reduce((rest, path) => withField(rest, path, undefined), value);
  const { credits, telemetry } = attributionOf(value);
  if (telemetry.length > 0) content = withField(content, ATTRIBUTION, credits.join(',') || undefined);
  const conditions = isKptfilePath(file) ? listAt(value, ...CONDITIONS) : [];
  const others = conditions.filter((condition) => !isFinding(condition, file));
  if (others.length < conditions.length) content = withField(content, CONDITIONS, others);
  for (const path of holders(file)) if (isEmpty(valueAt(content, path))) content = withField(content, path, undefined);
  return content;
}

/** Puts the bookkeeping of `donor` into content that has none. */
export function withBookkeeping(content: Value, donor: Value, file: string): Value {
  let value = copyFields(content, donor, toolFields(file));
  const { telemetry } = attributionOf(donor);
  if (telemetry.length > 0) {
    value = withField(value, ATTRIBUTION, [...attributionOf(content).credits, ...telemetry].join(','));
  }
  const conditions = isKptfilePath(file) ? listAt(donor, ...CONDITIONS) : [];
  for (const [at, condition] of conditions.entries()) {
    if (isFinding(condition, file))
      value = withField(value, CONDITIONS, listAt(value, ...CONDITIONS).toSpliced(at, 0, condition));
  }
  const emptied = holders(file).filter((path) => valueAt(value, path) === undefined && isEmpty(valueAt(donor, path)));
  return copyFields(value, donor, emptied);
}

/** Makes some fields as `donor` has them, or lacks them. */
export function copyFields(value: Value, donor: Value | undefined, paths: readonly Path[]): Value {
  return paths.reduce((result, path) => withField(result, path, valueAt(donor, path)), value);
}

/** A copy with a field set or removed, which shares all the rest. Data of another shape is left alone. */
export function withField(root: Value, path: Path, value: Value | undefined): Value {
  const key = path[0];
  if (key === undefined || !isMap(root) || valueAt(root, path) === value) return root;
  const child = path.length === 1 ? value : withField(getField(root, key) ?? {}, path.slice(1), value);
  if (child !== undefined) return { ...root, [key]: child };
  const { [key]: _removed, ...others } = root;
  return others;
}

function attributionOf(value: Value): { credits: string[]; telemetry: string[] } {
  const attribution = valueAt(value, ATTRIBUTION);
  const words = typeof attribution === 'string' ? attribution.split(',') : [];
  return {
    credits: words.filter((word) => !TELEMETRY.test(word)),
    telemetry: words.filter((word) => TELEMETRY.test(word)),
  };
}

/** A condition says what was found about one package's content. Only those of injection follow from the files. */
function isFinding(condition: Value, file: string): boolean {
  const type = stringAt(condition, 'type') ?? '';
  return type === 'Rendered' || (file === KPTFILE && !type.startsWith('config.injection.'));
}

export function isEmpty(value: Value | undefined): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}
