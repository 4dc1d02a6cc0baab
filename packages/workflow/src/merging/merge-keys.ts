import {
  type Files,
  isMap,
  readPackage,
  schemaFinder,
  splitApiVersion,
  stringAt,
  type Value,
  type ValueMap,
  withTexts,
} from '@veranda/krm';
import type { Sides } from '@veranda/merge';
import type { ComputeDeps } from '../basics/dependencies';

export interface KindName {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface SchemaDeps extends ComputeDeps {
  /** The custom kinds of the connected clusters. */
  readonly schemas: {
    readonly isEmpty: boolean;
    readonly kubernetesVersions?: readonly string[];
    schemaOf(name: KindName): Promise<ValueMap | undefined>;
  };
}

const DEFINITIONS_FILE = '.veranda-cluster-definitions.yaml';
const LIST_KEYWORDS = ['type', 'x-kubernetes-list-type', 'x-kubernetes-list-map-keys'];

/**
 * Lets a merge match the entries of a custom resource's lists by the keys in the cluster's CRD. The CRDs are put in the
 * base alone: the merge reads them there, drops them as deleted by both sides, and its record keeps them, so that its
 * conflicts stay the same whatever becomes of the cluster.
 */
export async function withClusterMergeKeys(
  { schemas, compute }: SchemaDeps,
  sources: Sides<Files>,
): Promise<Sides<Files>> {
  if (schemas.isEmpty) return sources;
  const names = await compute(kindsWithoutSchema, sources.upstream, sources.local);
  const documents = await Promise.all(
    names.map(async (name) => {
      const keys = listKeysIn(await schemas.schemaOf(name));
      return keys ? [`--- ${JSON.stringify(definitionOf(name, keys))}\n`] : [];
    }),
  );
  const text = documents.flat().join('');
  return text === '' ? sources : { ...sources, base: withTexts(sources.base, [[DEFINITIONS_FILE, text]]) };
}

export function kindsWithoutSchema(...versions: readonly Files[]): KindName[] {
  const resources = versions.flatMap((files) => readPackage(files).resources.map(({ value }) => value));
  const ownSchemaOf = schemaFinder(resources, { nearestVersion: true });
  const unknown = resources
    .filter((resource) => !ownSchemaOf(resource))
    .map((it): KindName => ({ apiVersion: stringAt(it, 'apiVersion') ?? '', kind: stringAt(it, 'kind') ?? '' }));
  return [...new Map(unknown.map((name) => [`${name.apiVersion} ${name.kind}`, name])).values()];
}

/** Gives the base of a later merge the keys that `withClusterMergeKeys` put in an earlier one. */
export function withMergeKeysOf(keyed: Files, base: Files): Files {
  const definitions = keyed.get(DEFINITIONS_FILE);
  return definitions ? new Map(base).set(DEFINITIONS_FILE, definitions) : base;
}

function definitionOf({ apiVersion, kind }: KindName, openAPIV3Schema: ValueMap): ValueMap {
  const { group, version } = splitApiVersion(apiVersion);
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${version}.${kind.toLowerCase()}.${group}` },
    spec: { group, names: { kind }, versions: [{ name: version, schema: { openAPIV3Schema } }] },
  };
}

/** Only the parts of a schema that lead to a list with a declared type; whole CRDs run to megabytes. */
function listKeysIn(schema: Value | undefined): ValueMap | undefined {
  if (!isMap(schema)) return undefined;
  const fields = Object.entries(isMap(schema.properties) ? schema.properties : {});
  const properties = fields.map(([name, child]) => [name, listKeysIn(child)]).filter(([, child]) => child);
  const children = [
    ['properties', properties.length > 0 ? Object.fromEntries(properties) : undefined],
    ...['items', 'additionalProperties'].map((keyword) => [keyword, listKeysIn(schema[keyword])]),
  ].filter(([, child]) => child);
  if (children.length === 0 && schema['x-kubernetes-list-type'] === undefined) return undefined;
  return Object.fromEntries([...Object.entries(schema).filter(([key]) => LIST_KEYWORDS.includes(key)), ...children]);
}
