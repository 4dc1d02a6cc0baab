import { setTimeout as sleep } from 'node:timers/promises';
import { VerandaError } from '@veranda/krm';
import { type Actor, kubeObject, pathTo } from '@veranda/store';
import {
  type Catalog,
  nameTaken,
  type Registration,
  type Repository,
  type RepositorySettings,
  settingsFor,
} from '@veranda/workflow';
import { z } from 'zod';
import { type RepositoryObject, repositoryObject } from '../store/objects';
import { complaintAbout, PORCH_KINDS, type Porch } from './porch';

export interface PorchOptions {
  /** A Secret in Porch's namespace, or what to make one of. */
  readonly credentials?: { readonly secret: string } | { readonly username: string; readonly password: string };
  readonly createBranch?: boolean;
}

/** On a Repository: the Secret that Veranda made for it, and deletes with it. */
const OWN_SECRET = 'veranda.dev/own-secret';
const READY_WAIT_MS = 20_000;
const READY_POLL_MS = 500;
/** Far enough ahead that Porch still finds it in the future. */
const SYNC_LEAD_MS = 5000;

export async function registerInPorch(
  catalog: Catalog,
  porch: Porch,
  request: Registration & PorchOptions,
  actor: Actor,
): Promise<Repository> {
  const settings = settingsFor(request);
  const shown = porch.shownName(settings.name);
  if (catalog.find(shown)) throw nameTaken(shown);
  await createRepository(porch, { ...settings, branch: settings.branch || 'main' }, request, actor);
  return catalog.repository(shown);
}

/** If Porch says that it cannot read the repository, nothing is left behind. */
async function createRepository(
  porch: Porch,
  settings: RepositorySettings,
  options: PorchOptions,
  actor: Actor,
): Promise<void> {
  const { name, url, branch, directory, deployment, description, labels } = settings;
  const { credentials, createBranch } = options;
  if (!/^https?:/.test(url)) {
    throw new VerandaError('invalid', 'bad-repository', 'Porch reads git over HTTP only. Give an https:// address.');
  }
  const own =
    credentials && 'password' in credentials ? await createSecret(porch, name, credentials, actor) : undefined;
  const secret = credentials && 'secret' in credentials ? credentials.secret : own;
  const git = { repo: url, branch, directory: `/${directory}`, createBranch, secretRef: secret && { name: secret } };
  const body = {
    apiVersion: PORCH_KINDS.Repository.apiVersion,
    kind: 'Repository',
    metadata: { name, labels, annotations: own && { [OWN_SECRET]: own } },
    spec: { type: 'git', description, deployment, git },
  };
  const created = await porch.client
    .call(porch.pathOf('Repository'), repositoryObject, { actor, method: 'POST', body })
    .catch(async (error: unknown) => {
      await deleteSecret(porch, own, actor);
      throw error;
    });
  const complaint = await firstComplaint(porch, created);
  if (complaint === undefined) return;
  await deleteRepository(porch, created, actor);
  throw new VerandaError('unreachable', 'porch-cannot-read', `${complaint}. Nothing was registered.`);
}

export async function unregisterFromPorch(porch: Porch, shownName: string, actor: Actor): Promise<void> {
  await deleteRepository(porch, porch.requireRepository(shownName), actor);
}

/** Asks Porch to fetch from git, which it otherwise does by its own schedule. */
export async function syncInPorch(porch: Porch, shownName: string, actor: Actor): Promise<void> {
  const { name } = porch.requireRepository(shownName).metadata;
  const runOnceAt = new Date(Date.now() + SYNC_LEAD_MS).toISOString().replace(/\.\d+/, '');
  const { spec } = await porch.client.call(porch.pathOf('Repository', name), repositoryObject, {
    actor,
    method: 'PATCH',
    contentType: 'application/merge-patch+json',
    body: { spec: { sync: { runOnceAt } } },
  });
  // An older CRD drops the field without a word.
  if (spec.sync?.runOnceAt) return;
  throw new VerandaError('conflict', 'porch-too-old', 'This version of Porch syncs only by its own schedule.');
}

/** A large repository takes Porch longer than anyone would wait, and then counts as accepted. */
async function firstComplaint(porch: Porch, created: RepositoryObject): Promise<string | undefined> {
  const { name } = created.metadata;
  for (const deadline = Date.now() + READY_WAIT_MS; Date.now() < deadline; await sleep(READY_POLL_MS)) {
    await porch.repositories.relist().catch(() => porch.repositories.assume(name, created));
    if (porch.repositories.failure) break;
    const object = porch.repositories.items.get(name);
    const isReady = object?.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
    const complaint = object && complaintAbout(object);
    if (isReady || complaint) return complaint;
  }
  return undefined;
}

async function deleteRepository(porch: Porch, { metadata }: RepositoryObject, actor: Actor): Promise<void> {
  await porch.client.find(porch.pathOf('Repository', metadata.name), z.unknown(), { actor, method: 'DELETE' });
  await porch.repositories.relist().catch(() => porch.repositories.assume(metadata.name, undefined));
  const secret = metadata.annotations?.[OWN_SECRET];
  const isShared = [...porch.repositories.items.values()].some(
    (other) => other.metadata.name !== metadata.name && other.spec.git?.secretRef?.name === secret,
  );
  if (!isShared) await deleteSecret(porch, secret, actor);
}

async function createSecret(
  { client, namespace }: Porch,
  repository: string,
  stringData: object,
  actor: Actor,
): Promise<string> {
  const metadata = { generateName: `${repository}-auth-` };
  const body = { apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/basic-auth', metadata, stringData };
  return (await client.call(pathTo('v1', namespace, 'secrets'), kubeObject, { actor, method: 'POST', body })).metadata
    .name;
}

async function deleteSecret({ client, namespace }: Porch, name: string | undefined, actor: Actor): Promise<void> {
  if (name) await client.find(pathTo('v1', namespace, 'secrets', name), z.unknown(), { actor, method: 'DELETE' });
}
