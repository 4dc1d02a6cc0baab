import { mapAt, stringAt, type ValueMap, VerandaError } from '@veranda/krm';
import { listOf, pathTo } from '@veranda/store';
import { SECRET_TYPE } from '@veranda/targets';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Cluster } from './cluster';
import type { Clusters } from './clusters';

const secrets = listOf(z.custom<ValueMap>());
const FRESH_MS = 60_000;
/** Where Argo CD is installed unless someone chose otherwise. */
const USUAL_NAMESPACE = 'argocd';

/** Reads Argo CD's cluster Secrets in the connected clusters. Their credentials are dropped as they arrive. */
export function argoClusterReader(clusters: Clusters): () => Promise<ValueMap[]> {
  const known = new LRUCache<Cluster, ValueMap[]>({ max: 1000, ttl: FRESH_MS, fetchMethod: secretsIn });
  return async () => (await Promise.all(clusters.all.map((cluster) => known.forceFetch(cluster)))).flat();
}

/** A cluster that does not answer, or does not let Veranda list Secrets, has none. Its ApplicationSets then say so. */
async function secretsIn(cluster: Cluster): Promise<ValueMap[]> {
  const query = { labelSelector: `${SECRET_TYPE}=cluster` };
  for (const namespace of [undefined, USUAL_NAMESPACE, cluster.namespace]) {
    try {
      return (await cluster.client.call(pathTo('v1', namespace, 'secrets'), secrets, { query })).map(
        withoutCredentials,
      );
    } catch (error) {
      if (!(error instanceof VerandaError)) throw error;
      if (error.kind === 'unreachable') break;
    }
  }
  return [];
}

function withoutCredentials(secret: ValueMap): ValueMap {
  // It is a copy of the whole Secret.
  const { 'kubectl.kubernetes.io/last-applied-configuration': _applied, ...annotations } =
    mapAt(secret, 'metadata', 'annotations') ?? {};
  const data = Object.fromEntries(
    ['name', 'server', 'project'].map((key) => [key, stringAt(secret, 'data', key) ?? '']),
  );
  return { kind: 'Secret', metadata: { labels: mapAt(secret, 'metadata', 'labels') ?? {}, annotations }, data };
}
