import { setTimeout as sleep } from 'node:timers/promises';
import type { FleetFilter, Job, JobRequest, Revision, Site } from '@veranda/api';
import type { ValueMap } from '@veranda/krm';
import type { Client } from './client';
import { type Edit, edited, SHOP, SHOP_UPDATE } from './shop';
import { apply, setYaml } from './variants';

type Step = Extract<JobRequest, { revisions: unknown }>['action'];

const ASK_EVERY_MS = 200;
const EDITS_AT_ONCE = 100;

/**
 * Publishes the blueprint `blueprints/shop`, and a variant of it for each of a set's `targets`, with that site's own
 * edits. Answers with the blueprint's second revision, which no site has yet.
 */
export async function openShops(
  api: Client,
  targets: ValueMap[],
  editsOf: (site: Site, position: number) => readonly Edit[] = () => [],
): Promise<Revision> {
  await api.register('blueprints');
  const first = await api.publish(await api.create('blueprints/shop/first'), SHOP);
  await apply(api, setYaml('shop', { upstream: { repo: 'blueprints', package: 'shop', revision: 1 }, targets }));

  const sites = (await reconciledSites(api)).map((site, position) => ({ site, edits: editsOf(site, position) }));
  const toEdit = sites.filter(({ edits }) => edits.length > 0);
  while (toEdit.length > 0)
    await Promise.all(toEdit.splice(0, EDITS_AT_ONCE).map(({ site, edits }) => editDraft(api, site, edits)));
  await publishAll(api);

  const second = await api.create('blueprints/shop/second', { type: 'copy', from: first.id });
  return api.publish(second, edited(await api.files(second), SHOP_UPDATE));
}

export async function editDraft(api: Client, { open, variant }: Site, edits: readonly Edit[]): Promise<Revision> {
  if (!open) throw new Error(`${variant} has no draft.`);
  const body = { version: open.version, files: edited(await api.files(open), edits) };
  return api.call('PATCH /revisions/:id/files', { params: { id: open.id }, body });
}

/** The fleet's rows, once the reconciler has nothing more to do. */
export async function reconciledSites(api: Client, query: FleetFilter = {}): Promise<Site[]> {
  await api.call('POST /variants/reconcile', { body: {} });
  return (await api.call('GET /fleet', { query })).items;
}

/** The request that takes sites one step, as they are in these rows. */
export function stepFor(action: Step, sites: readonly Site[], message?: string): JobRequest {
  const revisions = sites.flatMap(({ variant, open, published }) => {
    const revision = action === 'rollback' ? published : open;
    return revision ? [{ variant, id: revision.id, version: revision.version }] : [];
  });
  return { action, revisions, message, ...(action === 'approve' && { acknowledge: 'all' }) };
}

export function rolloutOf({ id }: Pick<Revision, 'id'>, sites: readonly Site[]): JobRequest {
  return { action: 'rollout', to: id, variants: sites.map(({ variant }) => variant) };
}

export async function publishAll(api: Client, query: FleetFilter = {}): Promise<void> {
  for (const step of ['propose', 'approve'] as const)
    requireDone(await runJob(api, stepFor(step, (await api.call('GET /fleet', { query })).items)));
}

export async function runJob(api: Client, body: JobRequest): Promise<Job> {
  return ended(api, await api.call('POST /jobs', { body }));
}

export async function ended(api: Client, { id }: Pick<Job, 'id'>): Promise<Job> {
  const isActive = async (): Promise<boolean> =>
    (await api.call('GET /jobs')).items.some((job) => job.id === id && ['running', 'cancelling'].includes(job.state));
  while (await isActive()) await sleep(ASK_EVERY_MS);
  return api.call('GET /jobs/:id', { params: { id } });
}

export function requireDone({ title, items }: Job): void {
  const left = items.find(({ state }) => state !== 'done');
  if (left) throw new Error(`${title}: ${left.variant} is ${left.state}. ${left.message}`);
}
