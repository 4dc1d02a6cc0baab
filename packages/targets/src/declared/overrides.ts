import { cloneValue, fingerprint, isMap, listAt, mapAt, type Value, type ValueMap } from '@veranda/krm';

const OF_FLUX = ['patches', 'images', 'components', 'commonMetadata'];
const OF_HELM = ['parameters', 'fileParameters', 'values', 'valuesObject'];
const OF_KUSTOMIZE = ['patches', 'images', 'components', 'replicas', 'commonLabels', 'commonAnnotations'];

/** What a Flux Kustomization or an Application sets over the files that it builds. Each is equal for equal settings. */
export function overridesIn(object: ValueMap): string[] {
  return placesIn(object).flatMap(([holder, key]) => [holder[key] ?? []].flat().map((entry) => nameOf(key, entry)));
}

/** The object without those, but for the ones to keep. It still gives its resources the same names and variables. */
export function withoutOverrides(object: ValueMap, kept: ReadonlySet<string>): ValueMap {
  const copy = cloneValue(object);
  for (const [holder, key] of placesIn(copy)) {
    const value = holder[key];
    if (Array.isArray(value)) holder[key] = value.filter((entry) => kept.has(nameOf(key, entry)));
    else if (!kept.has(nameOf(key, value ?? null))) delete holder[key];
  }
  return copy;
}

function nameOf(key: string, entry: Value): string {
  return fingerprint([key, entry]);
}

function placesIn(object: ValueMap): (readonly [holder: ValueMap, key: string])[] {
  const spec = mapAt(object, 'spec');
  const keysIn = (holder: ValueMap | undefined, keys: readonly string[]): (readonly [ValueMap, string])[] =>
    keys.flatMap((key) => (holder?.[key] === undefined ? [] : [[holder, key] as const]));
  if (object.kind === 'Kustomization') return keysIn(spec, OF_FLUX);
  return [spec?.source, ...listAt(spec, 'sources')]
    .filter(isMap)
    .flatMap((source) => [
      ...keysIn(mapAt(source, 'helm'), OF_HELM),
      ...keysIn(mapAt(source, 'kustomize'), OF_KUSTOMIZE),
    ]);
}
