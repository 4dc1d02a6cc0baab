import { fingerprint, LOCAL_CONFIG, mapAt, stringifyYaml, type Value, type ValueMap, VerandaError } from '@veranda/krm';
import type { Target } from '../target';

/** Gives what to apply in place of an entry of an object's `patches`. It is called for each, in their order. */
export type Repatch = (patch: Value) => readonly Value[];

export const AS_WRITTEN: Repatch = (patch) => [patch];

/**
 * The patches of a target's Flux or Argo CD object that match nothing. Kustomize is asked, by marking what each selects.
 * It refuses by itself one that has no `target` and matches nothing.
 */
export async function unmatchedPatches(
  { patches = [], buildWith }: Target,
  isWanted: (patch: ValueMap) => boolean = () => true,
): Promise<ValueMap[]> {
  const wanted = patches.filter((patch) => mapAt(patch, 'target') && isWanted(patch));
  if (!buildWith || wanted.length === 0) return [];
  const keys = patches.map((patch) => fingerprint(patch));
  const placeOf = (patch: Value): number => keys.indexOf(fingerprint(patch));
  const markOf = (patch: Value): string => `matched-${placeOf(patch)}.veranda.dev`;
  const marker = (patch: Value): ValueMap[] => {
    const metadata = { name: 'any', annotations: { [markOf(patch)]: 'yes', [LOCAL_CONFIG]: 'false' } };
    const target = mapAt(patch, 'target');
    return target ? [{ target, patch: stringifyYaml({ apiVersion: 'v1', kind: 'Any', metadata }) }] : [];
  };
  const textWith = (repatch: Repatch): Promise<string | undefined> =>
    buildWith(repatch).then(
      ({ text }) => text,
      (error: unknown) => (error instanceof VerandaError ? undefined : Promise.reject(error)),
    );

  const marked = await textWith((patch) => [...marker(patch), patch]);
  // A missing mark proves nothing yet: that patch, or a later one, may have deleted what was marked.
  const doubtful = wanted.filter((patch) => !marked?.includes(markOf(patch)));
  const unmatched = doubtful.map(async (patch) => {
    const at = placeOf(patch);
    const text = await textWith((it) => (placeOf(it) < at ? [it] : placeOf(it) === at ? marker(it) : []));
    return text === undefined || text.includes(markOf(patch)) ? [] : patch;
  });
  return (await Promise.all(unmatched)).flat();
}

export function aimOfPatch(patch: ValueMap): string {
  const { kind, name, ...rest } = mapAt(patch, 'target') ?? {};
  const title = [kind, name].filter(Boolean).join('/');
  const terms = Object.entries(rest).map(([key, value]) => `${key} \`${value}\``);
  return [title && `\`${title}\``, terms.join(', ')].filter(Boolean).join(' with ') || 'any resource';
}
