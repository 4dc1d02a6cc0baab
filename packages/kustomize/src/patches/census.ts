import { listAt, type ValueMap } from '@veranda/krm';
import type { Patch } from './patch';
import { plainMatches } from './plain-match';
import { markerFor, transformerOf } from './probe';
import type { Survey } from './survey';

/**
 * The ids of the patches that may match nothing. It takes one build at most, in which every patch marks what it selects. A
 * missing mark proves nothing: a later patch may have deleted what was marked.
 */
export async function doubtfulPatches({ staged, sites }: Survey): Promise<Set<string>> {
  const sure = new Set(sites.flatMap(plainMatches).map(({ id }) => id));
  // Kustomize itself refuses a patch that has no target and matches nothing.
  const targeted = sites.flatMap(({ patches }) => patches).filter(({ id, target }) => target && !sure.has(id));
  const patches = [...new Map(targeted.map((patch) => [patch.id, patch])).values()];
  if (patches.length === 0) return new Set();
  const markOf = (patch: Patch): string => `matched-${patches.indexOf(patch)}.veranda.dev`;
  const runs = staged.map(({ stage, unit }) => {
    const marked = [...stage.kustomizations()].map(([folder, value]): [string, ValueMap] => {
      const own = patches.filter((patch) => patch.unit.folder === folder);
      return [folder, withMarkers(value, own, markOf)];
    });
    return stage.run(unit.folder, new Map(marked));
  });
  const outputs = (await Promise.all(runs)).filter(({ ok }) => ok);
  const unseen = patches.filter((patch) => !outputs.some(({ text }) => text.includes(markOf(patch))));
  return new Set(unseen.map(({ id }) => id));
}

function withMarkers(kustomization: ValueMap, own: readonly Patch[], markOf: (patch: Patch) => string): ValueMap {
  if (own.length === 0) return kustomization;
  const marker = (patch: Patch): ValueMap => markerFor(patch, markOf(patch));
  const patches = listAt(kustomization, 'patches').flatMap((entry, index) => [
    ...own.filter((patch) => patch.field === 'patches' && patch.index === index).map(marker),
    entry,
  ]);
  // These see the names that this kustomization gives, as its transformers do.
  const late = own.filter(({ field }) => field === 'patchesJson6902');
  const transformers = late.map((patch) => transformerOf(marker(patch), markOf(patch)));
  return { ...kustomization, patches, transformers: [...transformers, ...listAt(kustomization, 'transformers')] };
}
