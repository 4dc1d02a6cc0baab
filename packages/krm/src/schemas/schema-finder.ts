import { groupBy } from '../groups';
import { KPTFILE_SCHEMA } from '../kptfile/kptfile-schema';
import { splitApiVersion } from '../resources/identity';
import { stringAt, type Value } from '../values';
import { customKinds } from './custom-schemas';
import { kubernetesKinds } from './kubernetes-schemas';
import { KUSTOMIZATION_SCHEMA } from './kustomization-schema';
import { currentGroup } from './old-kinds';
import type { KindSchema } from './read-schema';
import type { Schema } from './schema';

export interface SchemaFinderOptions {
  /**
   * Falls back to another version of the same kind, as for a Deployment in `extensions/v1beta1`. That is good enough
   * for finding the keys of lists, but not for validation.
   */
  readonly nearestVersion?: boolean;
}

type KindIndex = ReadonlyMap<string, readonly KindSchema[]>;

const PACKAGE_KINDS: readonly KindSchema[] = [
  { group: 'kpt.dev', version: 'v1', kind: 'Kptfile', schema: () => KPTFILE_SCHEMA },
  { group: 'kustomize.config.k8s.io', version: 'v1beta1', kind: 'Kustomization', schema: () => KUSTOMIZATION_SCHEMA },
  { group: 'kustomize.config.k8s.io', version: 'v1alpha1', kind: 'Component', schema: () => KUSTOMIZATION_SCHEMA },
];

let builtIn: KindIndex | undefined;

/** Finds the schemas of built-in kinds, Kptfiles, kustomizations, and the kinds that CRDs among `resources` define. */
export function schemaFinder(
  resources: readonly Value[],
  { nearestVersion = false }: SchemaFinderOptions = {},
): (resource: Value) => Schema | undefined {
  const custom = indexKinds(resources.flatMap(customKinds));
  return (resource) => {
    builtIn ??= indexKinds([...kubernetesKinds(), ...PACKAGE_KINDS]);
    const { group, version } = splitApiVersion(stringAt(resource, 'apiVersion') ?? '');
    const kind = stringAt(resource, 'kind') ?? '';
    const key = `${nearestVersion ? currentGroup(group, kind) : group}/${kind}`;
    const versions = builtIn.get(key) ?? custom.get(key) ?? [];
    const exact = versions.find((candidate) => candidate.version === version);
    return (exact ?? (nearestVersion ? versions.at(-1) : undefined))?.schema();
  };
}

function indexKinds(kinds: readonly KindSchema[]): KindIndex {
  return groupBy(kinds, ({ group, kind }) => `${group}/${kind}`);
}
