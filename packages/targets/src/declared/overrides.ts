import { baseNameOf, cloneValue, fingerprint, isMap, listAt, mapAt, type Value, type ValueMap } from '@veranda/krm';

const OF_KUSTOMIZATION = ['patches', 'images', 'components', 'commonMetadata'];
const OF_RELEASE = ['values', 'valuesFrom', 'postRenderers', 'commonMetadata'];
const OF_HELM = ['parameters', 'fileParameters', 'values', 'valuesObject', 'valueFiles'];
const OF_KUSTOMIZE = ['patches', 'images', 'components', 'replicas', 'commonLabels', 'commonAnnotations'];

type Place = readonly [holder: ValueMap, key: string];

/** What a Flux or Argo CD object sets over the files that it builds. Each is equal for equal settings. */
export function overridesIn(object: ValueMap): string[] {
  return placesIn(object).flatMap(([holder, key]) => [holder[key] ?? []].flat().map((entry) => nameOf(key, entry)));
}

/**
 * The object without what it sets over `files`, but for the overrides to keep. It still gives its resources the same
 * names and variables.
 */
export function withoutOverrides(object: ValueMap, kept: ReadonlySet<string>, files: readonly string[]): ValueMap {
  const [copy, names] = [cloneValue(object), new Set(files.map(baseNameOf))];
  for (const [holder, key] of placesIn(copy)) {
    const value = holder[key] ?? null;
    if (Array.isArray(value)) {
      // A values file overrides only those before it.
      const last = /^values?Files$/.test(key) ? value.findLastIndex((it) => names.has(baseNameOf(String(it)))) : -1;
      holder[key] = value.filter((entry, at) => at <= last || kept.has(nameOf(key, entry)));
    } else if (!kept.has(nameOf(key, value))) delete holder[key];
  }
  return copy;
}

function nameOf(key: string, entry: Value): string {
  return fingerprint([key, entry]);
}

function placesIn(object: ValueMap): Place[] {
  const spec = mapAt(object, 'spec');
  const keysIn = (holder: ValueMap | undefined, keys: readonly string[]): Place[] =>
    keys.flatMap((key) => (holder?.[key] === undefined ? [] : [[holder, key] as const]));
  if (object.kind === 'Kustomization') return keysIn(spec, OF_KUSTOMIZATION);
  if (object.kind === 'HelmRelease')
    return [...keysIn(spec, OF_RELEASE), ...keysIn(mapAt(spec, 'chart', 'spec'), ['valuesFiles'])];
  return [spec?.source, ...listAt(spec, 'sources')]
    .filter(isMap)
    .flatMap((source) => [
      ...keysIn(mapAt(source, 'helm'), OF_HELM),
      ...keysIn(mapAt(source, 'kustomize'), OF_KUSTOMIZE),
    ]);
}
