import { type ValueMap, VerandaError } from '@veranda/krm';
import { type Actor, listOf, pathTo } from '@veranda/store';
import { z } from 'zod';
import type { KindName } from '../merging/merge-keys';
import type { Cluster } from './cluster';
import { readKinds } from './discovery';

const objects = listOf(z.custom<ValueMap>());

/** The objects of a kind in the connection's namespace, or all of a kind that has none. Never Secrets. */
export async function listObjects(
  cluster: Cluster,
  { apiVersion, kind }: KindName,
  actor: Actor | undefined,
): Promise<ValueMap[]> {
  if (apiVersion === 'v1' && kind === 'Secret')
    throw new VerandaError(
      'invalid',
      'no-secrets',
      'A Secret would be stored in git as plain text. Use a reference to it instead.',
    );
  const namespace = await cluster.reach();
  const served = (await readKinds(cluster.client, apiVersion)).find((it) => it.kind === kind);
  if (!served)
    throw new VerandaError(
      'not-found',
      'no-such-kind',
      `${cluster.connection.name} does not serve ${kind} in ${apiVersion}.`,
    );
  const found = await cluster.client.call(
    pathTo(apiVersion, served.namespaced ? namespace : undefined, served.plural),
    objects,
    { actor },
  );
  // The items of a built-in list do not repeat their kind.
  return found.map((object) => ({ ...object, apiVersion, kind }));
}
