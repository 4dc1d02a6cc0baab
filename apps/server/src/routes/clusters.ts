import type * as api from '@veranda/api';
import { joinPaths } from '@veranda/krm';
import { unlistedRepositories } from '@veranda/porch';
import type { Actor } from '@veranda/store';
import { type Cluster, compareWithLive, type SeenDelivery } from '@veranda/workflow';
import { Guard } from '../access/guard';
import type { HeldBackend } from '../access/reader';
import type { Backend } from '../backend';
import type { HandlersFor } from '../http/api-router';
import { changeView } from './merge-view';

export function clusterHandlers(backend: HeldBackend): HandlersFor<'Clusters'> {
  const { catalog, clusters, sources } = backend;
  const view = (cluster: Cluster, actor: Actor): Promise<api.Cluster> => clusterView(backend, cluster, actor);
  return {
    'GET /clusters': async ({ actor }) => ({
      items: await Promise.all(clusters.all.map((cluster) => view(cluster, actor))),
      connectBlocker: clusters.connectBlocker ?? null,
    }),
    'GET /contexts': async () => ({ items: await clusters.contexts() }),
    'POST /clusters': async ({ body, actor }) => view(await clusters.connect(body), actor),
    'POST /clusters/:name/refresh': async ({ params, actor }) => {
      const cluster = clusters.get(params.name);
      await cluster.refresh();
      return view(cluster, actor);
    },
    'DELETE /clusters/:name': ({ params }) => clusters.disconnect(params.name),
    'GET /clusters/:name/kinds': async ({ params }) => ({ items: await clusters.get(params.name).schemas.kinds() }),
    'GET /clusters/:name/sources': async ({ params, query, actor }) => ({
      items: await sources.names(clusters.get(params.name), query, actor),
    }),
    'POST /clusters/:name/sources': async ({ params, body, actor, access }) => ({
      // Only the copy tells whether it would be a policy's parameter.
      key: await sources.add(clusters.get(params.name), body, actor, (yaml) =>
        new Guard(access, backend).changeObjects({ yaml }),
      ),
    }),
    'POST /revisions/:id/dry-run': async ({ params, body: { cluster, overlay }, actor }) => {
      const revision = await catalog.revision(params.id);
      const request = { cluster: clusters.get(cluster), overlay: overlay && joinPaths(overlay), actor };
      const { trials, notes } = await compareWithLive(backend, revision, request);
      return {
        version: revision.stored.version,
        notes,
        items: trials.map((it) => ({ ...it, changes: it.changes.map(changeView) })),
      };
    },
  };
}

async function clusterView(
  { catalog, clusters, porches, sources }: Backend,
  cluster: Cluster,
  actor: Actor,
): Promise<api.Cluster> {
  const { connection, error } = cluster;
  const porch = porches.in(cluster);
  const unread = error
    ? []
    : [
        ...(porch?.problems ?? []),
        ...cluster.deliveries.errors,
        ...[cluster.admission.error ?? []].flat(),
        ...sources.problemsOf(cluster),
      ];
  return {
    name: connection.name,
    context: connection.context ?? null,
    server: cluster.client.server ?? null,
    namespace: cluster.namespace ?? null,
    prefix: connection.prefix,
    configured: clusters.isConfigured(cluster),
    state: cluster.state,
    error: error ?? null,
    checkedAt: cluster.checkedAt?.toISOString() ?? null,
    problems: [...unread, ...(porch ? unlistedRepositories(catalog, porch) : [])],
    porch: porch ? { repositories: porch.repositories.items.size, denied: await porch.denialsFor(actor) } : null,
  };
}

export function deliveryView(delivery: SeenDelivery): api.Delivery {
  const { cluster, tool, object, path, sync, health, commit, message, checkedAt, error } = delivery;
  return {
    cluster,
    tool,
    object,
    path,
    sync,
    health,
    commit,
    message,
    checkedAt: checkedAt.toISOString(),
    error: error ?? null,
  };
}
