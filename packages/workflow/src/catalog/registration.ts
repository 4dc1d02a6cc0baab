import { joinPaths, VerandaError } from '@veranda/krm';
import { type Actor, parseRemote, sameRemote } from '@veranda/store';
import { type PorchOptions, registerInPorch, unregisterFromPorch } from '../clusters/porch/registration';
import {
  checkRepository,
  type RepositorySettings,
  readRepositories,
  withoutRepository,
  withRepository,
} from '../control/repository-objects';
import type { Services } from '../services';
import type { Repository } from './repository';

export type Registration = Pick<RepositorySettings, 'name' | 'url'> & Partial<RepositorySettings> & PorchOptions;

/** Registers a repository only if it can be read, so that a mistake is reported to the one who made it. */
export async function registerRepository(
  { catalog, git, credentials, clusters }: Services,
  request: Registration,
  actor: Actor,
): Promise<Repository> {
  const { name, deployment = false, description = '', labels = {} } = request;
  const url = parseRemote(request.url);
  const draft = {
    name,
    url,
    branch: '',
    directory: joinPaths(request.directory ?? ''),
    deployment,
    description,
    labels,
  };
  checkRepository(draft);
  if (request.cluster !== undefined) {
    const porch = await clusters.porch(request.cluster);
    const shown = porch.shownName(name);
    if (catalog.find(shown)) throw nameTaken(shown);
    await registerInPorch(porch, { ...draft, branch: request.branch?.trim() || 'main' }, request, actor);
    return catalog.repository(shown);
  }
  const use = { ...draft, credential: credentialNamed(request) };
  const objection = credentials.objectionTo(use);
  if (objection) throw objection;
  if (catalog.find(name)) throw nameTaken(name);
  const settings = { ...use, branch: request.branch?.trim() || (await git.defaultBranch(url, credentials.of(use))) };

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

export async function unregisterRepository({ catalog, clusters }: Services, name: string, actor: Actor): Promise<void> {
  const { cluster } = (await catalog.repository(name)).settings;
  if (cluster) return unregisterFromPorch(await clusters.porch(cluster), name, actor);
  await catalog.control.update(actor, `Unregister ${name}`, (files) => withoutRepository(files, name));
  await catalog.adoptSettings();
}

function credentialNamed({ credentials, createBranch }: PorchOptions): string | undefined {
  if (!createBranch && (!credentials || 'secret' in credentials)) return credentials?.secret;
  const message =
    "Only Porch takes a password and `createBranch`. Name a `cluster`, or give one of the server's credentials as `credentials.secret`.";
  throw new VerandaError('invalid', 'bad-repository', message);
}

function nameTaken(name: string): VerandaError {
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
