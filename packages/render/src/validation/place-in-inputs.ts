import {
  type Entry,
  type Fault,
  type FieldPath,
  type Files,
  getField,
  identityOf,
  isDataPath,
  isKustomizationPath,
  isScalar,
  lineAt,
  listAt,
  type PlacedPart,
  parseYaml,
  positionOf,
  sameValue,
  textsOf,
  unlisted,
  type Value,
  type ValueMap,
  valueAt,
  visitEntries,
} from '@veranda/krm';
import type { FieldPlace } from '../render-result';

interface Input extends PlacedPart {
  readonly file: string;
}

/** The fields of a kustomization that give part of an image or a name, each with the form that does no harm. */
const PARTS: ReadonlyMap<string | undefined, RegExp> = new Map([
  ['newName', /^[a-z0-9][a-z0-9._:/-]*[a-z0-9]$/],
  ['newTag', /^\w[\w.-]*$/],
  ['digest', /^sha256:[a-f0-9]{64}$/],
  ['namePrefix', /^[a-z][a-z0-9-]*$/],
  ['nameSuffix', /^[a-z0-9-]*[a-z0-9]$/],
]);

/**
 * Where a built field was written, among the files that kustomize read, the outermost first. Kustomize does not say,
 * so this looks for the value: in the resource and its patches, and then in the kustomizations.
 */
export function placerIn(
  inputs: Files,
  /** Asked before a field that is only near is taken. */
  guess?: (built: ValueMap, path: FieldPath) => FieldPlace | undefined,
): (built: ValueMap, fault: Pick<Fault, 'code' | 'path'>) => FieldPlace {
  const texts = Object.entries(textsOf(inputs));
  const documents = texts
    .filter(([file]) => isDataPath(file))
    .flatMap(([file, text]) =>
      parseYaml(text).parts.flatMap((part) => unlisted(part.document).map((document) => ({ ...part, document, file }))),
    );
  const steering = documents.filter(({ file, document }) => isKustomizationPath(file) || Array.isArray(document.value));
  return (built, { code, path }) => {
    const sources = sourcesOf(built, documents);
    const value = valueAt(built, path);
    const holders = (at: FieldPath): FieldPlace[] =>
      sources.flatMap((source) => {
        const own = follow(built, source.document.value, at);
        const isSame =
          own && (!isScalar(value) || at !== path || sameValue(valueAt(source.document.value, own), value));
        return isSame ? { file: source.file, line: positionOf(source, own).line } : [];
      });
    // Of two fields that exclude each other, the later layer added one.
    const [exact] = holders(code === 'excluded-field' ? path.slice(0, -1) : path);
    const key = String(path.at(-1));
    const isKey = code === 'wrong-key' || code === 'unknown-key';
    const set = (): FieldPlace | undefined =>
      isKey || isScalar(value) ? settingFor(steering, key, isKey ? undefined : value) : undefined;
    const inEnvFile = (): FieldPlace | undefined =>
      texts.flatMap(([file, text]) => {
        const line = text.split('\n').findIndex((it) => it.startsWith(`${key}=`)) + 1;
        return isKey && line > 0 ? { file, line } : [];
      })[0];
    const nearest = (): FieldPlace | undefined =>
      path.flatMap((_step, depth) => holders(path.slice(0, path.length - depth)).slice(-1))[0] ?? holders([]).at(-1);
    // What a map lacks is best added where the resource is defined.
    const found =
      code === 'missing-key' && !isScalar(value)
        ? nearest()
        : (exact ?? set() ?? inEnvFile() ?? guess?.(built, path) ?? nearest());
    return found ?? { file: steering.find(({ file }) => isKustomizationPath(file))?.file ?? '', line: 1 };
  };
}

/** A prefix, a suffix or a hash may have been added to the name. */
function sourcesOf(built: ValueMap, documents: readonly Input[]): Input[] {
  const { kind, name, namespace } = identityOf(built);
  const named = documents.map((input) => ({ input, ...identityOf(input.document.value) }));
  const related = named.filter((it) => it.kind === kind && name.includes(it.name));
  const longest = Math.max(...related.map((it) => it.name.length));
  const closest = related.filter((it) => it.name.length === longest);
  // A kustomization may have changed the namespace, so it only tells namesakes apart.
  const isKept = namespace !== '' && closest.some((it) => it.namespace === namespace);
  return closest.filter((it) => !isKept || [namespace, ''].includes(it.namespace)).map(({ input }) => input);
}

/** The same field in a source, whose lists may hold other entries. */
function follow(
  built: Value | undefined,
  source: Value | undefined,
  [step, ...rest]: FieldPath,
): FieldPath | undefined {
  if (source === undefined) return undefined;
  if (step === undefined) return [];
  const child = valueAt(built, [step]);
  const name = typeof step === 'number' ? getField(child, 'name') : undefined;
  const own = name === undefined ? step : listAt(source).findIndex((item) => getField(item, 'name') === name);
  const below = follow(child, valueAt(source, [own]), rest);
  return below && [own, ...below];
}

/** Without a value, the key itself is sought. */
function settingFor(steering: readonly Input[], key: string, value: Value | undefined): FieldPlace | undefined {
  const wanted = String(value ?? key);
  const lineIn = ({ key: own, node }: Entry): number => {
    if (value === undefined && own === key) return 0;
    if (node.kind !== 'scalar') return -1;
    const { source } = node;
    if (value !== undefined && PARTS.get(own)?.test(source) === false && source !== '' && wanted.includes(source))
      return 0;
    // A generator's name gains a hash, and perhaps a prefix.
    if (key === 'name' && own === key && /[^a-z0-9.-]/.test(source) && wanted.includes(source)) return 0;
    if (source === wanted) return own === key || own === 'value' || own === 'count' ? 0 : -1;
    if (value === undefined && source.startsWith(`${key}=`)) return 0;
    const lines = source.split('\n').map((line) => line.replace(/^[\s-]+|["']|\s+$/g, ''));
    const fits = (line: string): boolean =>
      value === undefined ? line.startsWith(`${key}:`) : [`${key}: ${wanted}`, `value: ${wanted}`].includes(line);
    const found = node.style === 'literal' ? lines.findIndex(fits) : -1;
    return found === -1 ? -1 : found + 1;
  };
  for (const input of steering) {
    let place: FieldPlace | undefined;
    visitEntries(input.document, (entry) => {
      const below = place ? -1 : lineIn(entry);
      if (below >= 0) place = { file: input.file, line: lineAt(input, entry.start) + below };
    });
    if (place) return place;
  }
  return undefined;
}
