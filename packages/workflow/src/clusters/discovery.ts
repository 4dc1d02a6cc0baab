import { type KubeClient, pathTo } from '@veranda/store';
import { z } from 'zod';

const groupVersion = z.object({ groupVersion: z.string() });
const groupList = z.object({
  groups: z.array(
    z.object({ name: z.string(), versions: z.array(groupVersion), preferredVersion: groupVersion.optional() }),
  ),
});
const resourceList = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean() })).nullish(),
});

/** By group, its API versions with the preferred one first. */
export type Groups = ReadonlyMap<string, readonly string[]>;

export interface ServedKind {
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export async function readGroups(client: KubeClient): Promise<Groups> {
  const { groups } = await client.call('/apis', groupList);
  return new Map(
    groups.map(({ name, versions, preferredVersion }) => [
      name,
      [...new Set([preferredVersion, ...versions].flatMap((version) => version?.groupVersion ?? []))],
    ]),
  );
}

export async function readVersion(client: KubeClient): Promise<string> {
  return (await client.call('/version', z.object({ gitVersion: z.string() }))).gitVersion;
}

/** None if the API version is not served. */
export async function readKinds(client: KubeClient, apiVersion: string): Promise<ServedKind[]> {
  if (!/^([a-z\d][a-z\d.-]*\/)?[a-z\d]+$/.test(apiVersion)) return [];
  const resources = (await client.find(pathTo(apiVersion, undefined), resourceList))?.resources ?? [];
  return resources.flatMap(({ name, kind, namespaced }) =>
    name.includes('/') ? [] : { kind, plural: name, namespaced },
  );
}
