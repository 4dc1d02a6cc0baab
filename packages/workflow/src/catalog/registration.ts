import { joinPaths, VerandaError } from '@veranda/krm';
import { type Actor, type GitCache, type GitCredentials, parseRemote, sameRemote } from '@veranda/store';
import {
  checkRepository,
  type PublishSettings,
  type RepositorySettings,
  readRepositories,
  withoutRepository,
  withPublishing,
  withRepository,
} from '../records/repository-objects';
import type { CatalogDeps } from './catalog';
import type { Repository } from './repository';

export type Registration = Pick<RepositorySettings, 'name' | 'url'> & Partial<RepositorySettings>;

interface RegistrationDeps extends CatalogDeps {
  readonly git: GitCache;
  readonly credentials: GitCredentials;
}

/** Checked, and with its defaults. The branch is empty if none is named. */
export function settingsFor(request: Registration): RepositorySettings {
  const { name, deployment = false, description = '', labels = {}, credential, publish, postsOnPullRequests } = request;
  const [url, branch, directory] = [
    parseRemote(request.url),
    request.branch?.trim() ?? '',
    joinPaths(request.directory ?? ''),
  ];
  const settings = {
    name,
    url,
    branch,
    directory,
    deployment,
    description,
    labels,
    credential,
    publish,
    postsOnPullRequests,
  };
  checkRepository(settings);
  return settings;
}

/** Registers a repository only if it can be read, so that a mistake is reported to the one who made it. */
export async function registerRepository(
  { catalog, git, credentials }: RegistrationDeps,
  request: Registration,
  actor: Actor,
): Promise<Repository> {
  const use = settingsFor(request);
  const { name, url } = use;
  const objection = credentials.objectionTo(use);
  if (objection) throw objection;
  if (catalog.find(name)) throw nameTaken(name);
  const settings = { ...use, branch: use.branch || (await git.defaultBranch(url, credentials.of(use))) };

  const store = catalog.openStore(settings);
  await store
    .refresh()
    .then(() => store.list())
    .finally(() => store.close());
  await catalog.control.update(actor, `Register ${name}`, (files) => {
    refuseClash(settings, readRepositories(files).repositories);
    return withRepository(files, settings);
  });
  await catalog.adoptSettings();
  const repository = await catalog.repository(name);
  repository.checkedAt = new Date();
  return repository;
}

export async function unregisterRepository({ catalog }: CatalogDeps, name: string, actor: Actor): Promise<void> {
  await catalog.repository(name);
  await catalog.control.update(actor, `Unregister ${name}`, (files) => withoutRepository(files, name));
  await catalog.adoptSettings();
}

export async function setPublishing(
  { catalog }: CatalogDeps,
  name: string,
  change: PublishSettings,
  actor: Actor,
): Promise<Repository> {
  const { store, traits } = await catalog.repository(name);
  if (!store.pullRequests)
    throw new VerandaError('invalid', 'bad-repository', `${traits.name} publishes ${name} itself.`);
  await catalog.control.update(actor, `Change how ${name} is published`, (files) =>
    withPublishing(files, name, change),
  );
  await catalog.adoptSettings();
  return catalog.repository(name);
}

export function nameTaken(name: string): VerandaError {
  const message = `A repository is already registered as "${name}". Choose another name.`;
  return new VerandaError('conflict', 'name-taken', message);
}

function refuseClash(settings: RepositorySettings, others: readonly RepositorySettings[]): void {
  const { name, url, branch, directory } = settings;
  if (others.some((other) => other.name === name)) throw nameTaken(name);
  const twin = others.find(
    (other) => sameRemote(other.url, url) && other.branch === branch && other.directory === directory,
  );
  if (twin) {
    throw new VerandaError(
      'conflict',
      'already-registered',
      `That branch and directory are already registered as "${twin.name}".`,
    );
  }
}
