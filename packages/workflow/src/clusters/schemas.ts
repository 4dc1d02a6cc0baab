import { kubernetesKinds, listAt, splitApiVersion, stringAt, type ValueMap } from '@veranda/krm';
import { pathTo } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { KindName } from '../merging/merge-keys';
import type { Cluster } from './cluster';
import { readKinds } from './discovery';

const openApi = z.object({ components: z.object({ schemas: z.record(z.string(), z.custom<ValueMap>()) }) });
const FRESH_MS = 60_000;

/**
 * A cluster's custom kinds, read when first needed and kept while it is away. They come from discovery and OpenAPI,
 * which every user may read, unlike the CRDs themselves.
 */
export class ClusterSchemas {
  private readonly kindLists = keeping((apiVersion) => readKinds(this.cluster.client, apiVersion));
  private readonly documents = keeping((apiVersion) =>
    this.cluster.client.call(`/openapi/v3${pathTo(apiVersion, undefined)}`, openApi),
  );

  constructor(private readonly cluster: Cluster) {}

  async kinds(): Promise<KindName[]> {
    const lists = this.customVersions().map(async (apiVersion) =>
      ((await this.read(this.kindLists, apiVersion)) ?? []).map(({ kind }) => ({ apiVersion, kind })),
    );
    return (await Promise.all(lists)).flat();
  }

  /** In OpenAPI, as in the kind's CRD. */
  async schemaOf({ apiVersion, kind }: KindName): Promise<ValueMap | undefined> {
    if (!this.customVersions().includes(apiVersion)) return undefined;
    const { group } = splitApiVersion(apiVersion);
    const schemas = (await this.read(this.documents, apiVersion))?.components.schemas ?? {};
    return Object.values(schemas).find((schema) =>
      listAt(schema, 'x-kubernetes-group-version-kind').some(
        (name) => stringAt(name, 'group') === group && stringAt(name, 'kind') === kind,
      ),
    );
  }

  private customVersions(): string[] {
    const builtIn = new Set(kubernetesKinds().map(({ group }) => group));
    return [...this.cluster.groups].flatMap(([group, versions]) => (builtIn.has(group) ? [] : versions));
  }

  private async read<T extends object>(cache: LRUCache<string, T>, apiVersion: string): Promise<T | undefined> {
    return this.cluster.state === 'ready' ? cache.fetch(apiVersion).catch(() => undefined) : cache.get(apiVersion);
  }
}

/** An old answer is given at once while a new one is fetched, and stays if that fails. */
function keeping<T extends object>(fetchMethod: (apiVersion: string) => Promise<T>): LRUCache<string, T> {
  const stale = { allowStale: true, noDeleteOnStaleGet: true, noDeleteOnFetchRejection: true };
  return new LRUCache({ max: 1000, ttl: FRESH_MS, ...stale, fetchMethod });
}
