import { groupBy, once } from '@veranda/krm';
import { differingPaths, digestOf, type Snapshot } from '@veranda/store';
import PQueue from 'p-queue';
import { rememberedAsync } from '../../basics/promises';
import { type CatalogDeps, repositoryOf } from '../../catalog/catalog';
import type { Repository } from '../../catalog/repository';
import { currentOf, type Revision } from '../../catalog/revision';
import type { SyncSurvey } from '../../clusters/sync/sync-survey';
import type { SeenDelivery } from '../../clusters/sync/sync-view';
import type { PullRequests } from '../../pull-requests/pull-requests';
import type { PublishedState, Sighting } from './advance';
import type { Site } from './rollout';

/** Stands in for a cluster, for a site that no cluster delivers. Undefined for any site that is not its own. */
export type SimulatedHealth = (revision: Revision) => { state: PublishedState; message: string } | undefined;

export interface ObserveDeps extends CatalogDeps {
  readonly sync: SyncSurvey;
  readonly publisher: Pick<PullRequests, 'stateOf' | 'refresh'>;
  readonly simulatedHealth?: SimulatedHealth | undefined;
  isStale(proposal: Revision): Promise<boolean>;
}

type Change = NonNullable<Site['change']>;

const REPOSITORIES_AT_ONCE = 16;
const OVERWRITTEN: Sighting = {
  state: 'overwritten',
  message: 'Its files were changed on the branch after it was published, so its health says nothing of this change.',
};
const GONE: Sighting = { state: 'changed', message: 'It was discarded, or published with other content.' };

export function digestAt(snapshot: Snapshot, paths: readonly string[]): string {
  return digestOf(paths.map((path) => `${snapshot.get(path)?.mode} ${snapshot.get(path)?.id}`));
}

/** How each site stands, as far as this replica has seen. With `refresh`, it asks their remotes first. */
export async function observeSites(
  deps: ObserveDeps,
  sites: readonly Site[],
  { refresh = false } = {},
): Promise<Map<string, Sighting>> {
  const observeIn = async (name: string, own: readonly Site[]): Promise<[string, Sighting][]> => {
    const repository = deps.catalog.find(name);
    if (refresh && repository) await catchUp(deps, repository, own);
    if (repository?.state !== 'ready') {
      const message = repository ? (repository.error ?? '') : `No repository is registered as "${name}".`;
      return own.map(({ id }) => [id, { state: repository ? 'unread' : 'changed', message }]);
    }
    // So that it is polled often.
    if (own.some(({ progress }) => progress !== 'waiting')) repository.viewedAt = Date.now();
    const sight = await sightsIn(deps, repository);
    return Promise.all(own.map(async (site) => [site.id, await sight(site)]));
  };
  const found = await new PQueue({ concurrency: REPOSITORIES_AT_ONCE }).addAll(
    [...groupBy(sites, ({ id }) => repositoryOf(id))].map((group) => () => observeIn(...group)),
  );
  return new Map(found.flat());
}

/** Why a gate could not tell the health of a proposal's site as things stand. Undefined if it could. */
export async function whyHealthIsUnknown(
  deps: Pick<ObserveDeps, 'sync' | 'simulatedHealth'>,
  revision: Revision,
): Promise<string | undefined> {
  const view = await deps.sync.viewOf(revision.repository, 'done');
  const around = revision.isPlain ? await revision.surroundings() : undefined;
  const deliveries = around
    ? await view.reachedBy(differingPaths(around.before, around.own), around.current)
    : view.ofPackage(revision.folder);
  // No tool can have deployed a new package yet.
  if (!around && deliveries.length > 0 && !currentOf(revision.siblings)) return undefined;
  const { state, message } = healthOf(deps, deliveries, revision);
  return state === 'unknown' ? message : undefined;
}

function healthOf(
  { simulatedHealth }: Pick<ObserveDeps, 'simulatedHealth'>,
  deliveries: readonly SeenDelivery[],
  revision: Revision | undefined,
): Sighting {
  const simulated = deliveries.length === 0 && revision && simulatedHealth?.(revision);
  return simulated ? { ...simulated, isSimulated: true } : worstOf(deliveries.map(sightingOfDelivery));
}

/** Only the host can tell that a pull request has been merged. */
async function catchUp({ publisher }: ObserveDeps, repository: Repository, sites: readonly Site[]): Promise<void> {
  const open = sites
    .flatMap(({ id, undo = id }) => repository.find(undo) ?? [])
    .filter(({ isPublished }) => !isPublished);
  const requests = await Promise.all(open.map((revision) => publisher.stateOf(revision)));
  await (requests.some(Boolean) ? publisher.refresh(repository) : repository.refresh());
}

const stepsOf = rememberedAsync((revision: Revision) => revision.history());

/** Whether a published package was taken back to draft after this version, and so may hold something else. */
async function wasReopened(revision: Revision, version: string): Promise<boolean> {
  const steps = await stepsOf(revision);
  const at = steps.findIndex((step) => step.version === version);
  return steps.slice(0, Math.max(at, 0)).some(({ action }) => action === 'rejected' || action === 'reopened');
}

async function sightsIn(deps: ObserveDeps, repository: Repository): Promise<(site: Site) => Promise<Sighting>> {
  const view = await deps.sync.viewOf(repository, 'done');
  const branchNow = once(async () => (await repository.plain?.surroundings())?.current);
  const ofPlain = async ({ paths, digest }: Change, named: Revision | undefined): Promise<Sighting | undefined> => {
    const holdsIt = (snapshot: Snapshot | undefined): snapshot is Snapshot =>
      !!snapshot && digestAt(snapshot, paths) === digest;
    // An earlier commit may have had the same name.
    const revision = holdsIt((await named?.surroundings())?.own) ? named : undefined;
    const [branch, landed] = [await branchNow(), revision?.stored.version];
    if (!holdsIt(branch)) return revision && { ...OVERWRITTEN, landed };
    return {
      ...healthOf(deps, await view.reachedBy(paths, branch), revision),
      landed,
    };
  };
  const ofPackage = (revision: Revision): Sighting => {
    const { id, stored } = currentOf(revision.siblings) ?? {};
    const isHeld = id === revision.id || (stored?.tree !== undefined && stored.tree === revision.stored.tree);
    return isHeld ? healthOf(deps, view.ofPackage(revision.folder), revision) : OVERWRITTEN;
  };
  return async ({ id, version, change, progress, undo }) => {
    if (progress === 'undoing') {
      const rollBack = await repository.findAlsoPast(undo ?? '');
      if (rollBack?.isPublished !== false) return { state: rollBack ? 'unknown' : 'changed', message: '' };
      const isStale = (await deps.publisher.stateOf(rollBack))?.failsChecks && (await deps.isStale(rollBack));
      return { ...(await unpublished(deps, rollBack)), ...(isStale && { isStale }) };
    }
    const revision = await repository.findAlsoPast(id);
    if (revision?.isPublished === false && !(change && progress === 'published'))
      return unpublished(deps, revision, version);
    const otherwise = progress === 'published' ? OVERWRITTEN : GONE;
    const branch = progress === 'published' && (await branchNow());
    // A file that it added, and that is gone, may only have been renamed.
    if (
      change &&
      branch &&
      change.paths.every((it) => branch.has(it)) &&
      digestAt(branch, change.paths) === change.earlier
    )
      return { ...OVERWRITTEN, isReverted: true };
    if (change) return (await ofPlain(change, revision?.isPublished ? revision : undefined)) ?? otherwise;
    if (!revision || (progress !== 'published' && (await wasReopened(revision, version)))) return otherwise;
    return ofPackage(revision);
  };
}

async function unpublished({ publisher }: ObserveDeps, revision: Revision, version?: string): Promise<Sighting> {
  const { stored } = revision;
  const request = await publisher.stateOf(revision);
  if (request?.approvedBy || request?.state === 'merged') {
    const name = request.number ? `Pull request ${request.number}` : 'Its pull request';
    return {
      state: 'merging',
      message: request.problem ?? `${name} waits for ${request.waitsFor.join(', and ') || 'the host'}.`,
    };
  }
  if (stored.lifecycle !== 'Proposed') return { state: 'changed', message: 'It has gone back to draft.' };
  if (stored.version === (version ?? stored.version)) return { state: 'proposed', message: '' };
  return { state: 'changed', message: `${stored.updatedBy.name} changed it after it was approved.` };
}

function sightingOfDelivery({ sync, health, message, error, isRechecking, object, cluster }: SeenDelivery): Sighting {
  const as = (state: PublishedState, words: string): Sighting => ({
    state,
    message: `${object} in ${cluster}: ${words}`,
  });
  if (error) return as('unknown', error);
  if (health === 'degraded') return as('failed', message || 'It is degraded.');
  if (sync === 'synced' && health === 'healthy') return as('healthy', 'It is synced and healthy.');
  if (isRechecking && health === 'progressing') return as('rechecking', message);
  if (sync === 'out-of-sync' || health === 'progressing') return as('syncing', message || 'It is progressing.');
  return as('unknown', message || `Its health is ${health}.`);
}

const WORST_FIRST: readonly Sighting['state'][] = ['failed', 'unknown', 'syncing', 'rechecking', 'healthy'];

function worstOf(sightings: Sighting[]): Sighting {
  const [worst] = sightings.sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  return worst ?? { state: 'unknown', message: 'No Flux or Argo CD object in a connected cluster delivers it.' };
}
