import type { KindName, KindSchema } from '@veranda/api';
import { isClusterScoped, joinApiVersion, kubernetesKinds, type Schema, type ValueMap } from '@veranda/krm';
import { type Clusters, PORCH_SCHEMAS } from '@veranda/workflow';
import { functionConfigKinds } from './function-catalog';

interface KnownKind extends KindName {
  read(): KindSchema | Promise<KindSchema>;
}

/** The kinds that the editor can know without a CRD in the package. */
export async function knownKinds(clusters: Clusters): Promise<KnownKind[]> {
  const served = (await clusters.kinds()).map((name) => ({
    ...name,
    // Without its schema, anything goes.
    read: async () => whole((await clusters.schemaOf(name)) ?? { 'x-kubernetes-preserve-unknown-fields': true }),
  }));
  // Of two with one name the later stays, and Veranda's own schemas know what it adds to Porch's.
  return [
    ...new Map(
      [...(await gitOpsKinds()), ...served, ...ownKinds()].map((it) => [`${it.apiVersion} ${it.kind}`, it]),
    ).values(),
  ];
}

/** A cluster's own version of these comes with words, and wins. */
async function gitOpsKinds(): Promise<KnownKind[]> {
  const { kinds, definitions } = (await import('./gitops.generated.json')).default;
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  return kinds.map(({ apiVersion, kind, spec }) => {
    const properties = {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: open,
      spec,
      operation: open,
      status: open,
    };
    return { apiVersion, kind, read: () => ({ schema: { type: 'object', properties }, definitions }) };
  });
}

function ownKinds(): KnownKind[] {
  const builtIn = kubernetesKinds().map(({ group, version, kind, definition }) => ({
    apiVersion: joinApiVersion(group, version),
    kind,
    read: async () => (await import('./kubernetes-schema')).kubernetesSchema(definition),
  }));
  const porch = [...PORCH_SCHEMAS].map(([kind, schema]) => {
    return { apiVersion: String(schema.properties?.apiVersion?.enum?.[0]), kind, schema };
  });
  return [
    // The rest are lists, options and events of the API itself.
    ...builtIn.filter(({ apiVersion, kind }) => isClusterScoped(apiVersion, kind) !== undefined),
    ...[...functionConfigKinds(), ...porch].map(({ schema, ...name }) => ({ ...name, read: () => whole(schema) })),
  ];
}

function whole(schema: Schema | ValueMap): KindSchema {
  return { schema: { ...schema }, definitions: {} };
}
