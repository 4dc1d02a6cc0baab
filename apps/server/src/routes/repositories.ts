import type * as api from '@veranda/api';
import type { ParsedBodyOf } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { registerInPorch, syncInPorch, unregisterFromPorch, usesNewApi } from '@veranda/porch';
import type { Actor } from '@veranda/store';
import { atMost, type Repository, registerRepository, setPublishing, unregisterRepository } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { Access } from '../access/roles';
import type { Backend } from '../backend';
import { isDemo, removeDemo } from '../demo/demo';
import type { HandlersFor } from '../http/api-router';
import { deliveryView } from './clusters';

const RULES_KEPT_MS = 10 * 60_000;
const HOST_PATIENCE_MS = 10_000;

export function repositoryHandlers(backend: HeldBackend): HandlersFor<'Repositories'> {
  const { catalog, porches } = backend;
  const view = (repository: Repository, access: Access): Promise<api.Repository> =>
    repositoryView(backend, repository, access);
  /** Lists show what was last heard, since asking about a thousand branches would use up a host's rate limit. */
  const viewAfterAsking = async (
    repository: Repository,
    access: Access,
    mostAgeMs = RULES_KEPT_MS,
  ): Promise<api.Repository> => {
    const failure = await atMost(HOST_PATIENCE_MS, backend.publisher.askHost(repository, mostAgeMs));
    const shown = await view(repository, access);
    return failure && shown.state !== 'failing' ? { ...shown, obstacles: [failure, ...shown.obstacles] } : shown;
  };
  return {
    'GET /repositories': async ({ access }) => {
      const seen = catalog.repositories.filter(({ settings }) => access.sees(settings.name));
      return { items: await Promise.all(seen.map((repository) => view(repository, access))) };
    },
    'POST /repositories': async ({ body, actor, access }) =>
      viewAfterAsking(await register(backend, body, actor), access, 0),
    'GET /repositories/:name': async ({ params, access }) =>
      viewAfterAsking(await catalog.repository(params.name), access),
    'PATCH /repositories/:name': async ({ params, body: { publish, ...rest }, actor, access }) => {
      const change = { ...rest, ...(publish !== undefined && { publish: publish ?? undefined }) };
      return viewAfterAsking(await setPublishing(backend, params.name, change, actor), access, 0);
    },
    'POST /repositories/:name/refresh': async ({ params, access }) => {
      const repository = await catalog.repository(params.name);
      const asking = backend.publisher.askHost(repository, 0);
      await Promise.all([asking, backend.publisher.refresh(repository)]);
      return viewAfterAsking(repository, access);
    },
    'POST /repositories/:name/sync': async ({ params: { name }, actor, access }) => {
      const repository = await catalog.repository(name);
      const porch = porches.keeperOf(repository);
      if (!porch) throw new VerandaError('invalid', 'not-in-porch', `Porch does not keep ${name}. Refresh it instead.`);
      await syncInPorch(porch, name, actor);
      return view(repository, access);
    },
    'DELETE /repositories/:name': async ({ params: { name }, actor }) => {
      const porch = porches.keeperOf(await catalog.repository(name));
      await (porch ? unregisterFromPorch(porch, name, actor) : unregisterRepository(backend, name, actor));
    },
    'GET /credentials': () => ({
      items: backend.credentials.all
        .filter(({ repositories }) => repositories.length > 0)
        .map(({ name, url }) => ({ name, url })),
    }),
    'DELETE /demo': ({ actor }) => removeDemo(backend, actor),
  };
}

async function register(backend: Backend, body: ParsedBodyOf<'POST /repositories'>, actor: Actor): Promise<Repository> {
  const { cluster, credentials, createBranch } = body;
  if (cluster !== undefined && (body.publish === 'pull-request' || body.postsOnPullRequests))
    throw new VerandaError(
      'invalid',
      'bad-repository',
      'Porch publishes by push. Register it without a `cluster` to use pull requests.',
    );
  if (cluster !== undefined) return registerInPorch(backend.catalog, await backend.porches.get(cluster), body, actor);
  if (!createBranch && (!credentials || 'secret' in credentials))
    return registerRepository(backend, { ...body, credential: credentials?.secret }, actor);
  const message =
    "Only Porch takes a password and `createBranch`. Name a `cluster`, or give one of the server's credentials as `credentials.secret`.";
  throw new VerandaError('invalid', 'bad-repository', message);
}

async function repositoryView(
  { sync, porches, publisher }: Backend,
  repository: Repository,
  access: Access,
): Promise<api.Repository> {
  const { settings } = repository;
  const porch = porches.keeperOf(repository);
  const object = porch?.findRepository(settings.name);
  return {
    ...settings,
    credential: settings.credential ?? null,
    ...(await publisher.publishingTo(repository)),
    publishIsChosen: settings.publish !== undefined,
    postsOnPullRequests: settings.postsOnPullRequests ?? false,
    demo: isDemo(repository),
    role: access.roleIn(settings.name) ?? 'viewer',
    state: repository.state,
    error: repository.error ?? null,
    readOnly: repository.readOnly ?? null,
    checkedAt: repository.checkedAt?.toISOString() ?? null,
    packageCount: repository.packages.size,
    plain: repository.plain !== undefined,
    revisionCount: repository.revisions.length,
    porch:
      porch && object
        ? {
            cluster: porch.cluster.connection.name,
            namespace: porch.namespace,
            moved: usesNewApi(object),
            syncedAt: object.status?.lastFullSyncTime ?? null,
            denied: await porch.denialsFor(access.person),
          }
        : null,
    deliveries: (await sync.of(repository)).map(deliveryView),
  };
}
