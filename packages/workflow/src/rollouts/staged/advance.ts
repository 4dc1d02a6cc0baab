// The rules of a rollout, as pure functions of its record, what is observed and the time.

import { countOf, someOf } from '../../basics/words';
import type { JobItem } from '../../jobs/job-record';
import {
  currentStage,
  halted,
  needsPerson,
  pastGate,
  type Rollout,
  type Site,
  type Stage,
  sitesOf,
  withdrawn,
  withEvent,
  withSites,
  withStage,
} from './rollout';

const UNPUBLISHED = ['unread', 'proposed', 'merging', 'changed'] as const;

/** `overwritten`: the branch has changed its files since, so its health says nothing of this change. */
export type PublishedState = 'syncing' | 'rechecking' | 'healthy' | 'failed' | 'unknown' | 'overwritten';

export interface Sighting {
  readonly state: (typeof UNPUBLISHED)[number] | PublishedState;
  readonly message: string;
  readonly isSimulated?: boolean;
  readonly landed?: string | undefined;
  /** Whether the branch has its files as they were before it. */
  readonly isReverted?: boolean;
  /** Of a roll back that waits in a pull request: whether the branch has moved under it. */
  readonly isStale?: boolean;
}

export interface Observed {
  /** By id. For a site that is being undone, it is about its roll back. */
  readonly sites: ReadonlyMap<string, Sighting>;
  /** Of the rollout's job, if it has one. */
  readonly job?: { readonly isOver: boolean; readonly isCancelled: boolean; readonly items: readonly JobItem[] };
  /** Whether the approver still has the role, and the approval has not expired. */
  readonly mayApprove: boolean;
}

const UNREAD: Sighting = { state: 'unread', message: '' };

export function sightingOf({ sites }: Pick<Observed, 'sites'>, { id }: Site): Sighting {
  return sites.get(id) ?? UNREAD;
}

export function isPublished({ state }: Sighting): boolean {
  return !UNPUBLISHED.some((it) => it === state);
}

/** The same object if there is nothing to do. A new `job` is to be stored together with it. */
export function advance(stored: Rollout, observed: Observed, now: number): Rollout {
  const rollout = withOutcomes(stored, observed);
  if (rollout.state === 'rolling-back') return backward(rollout, observed, now);
  if (rollout.state !== 'running') return rollout;
  if (observed.job?.isCancelled && !stored.job?.isCancelled)
    return withEvent(halted(rollout, 'paused'), { at: now, kind: 'stopped', text: 'Its job was cancelled.' });
  return afterFailure(rollout, observed, now) ?? forward(rollout, observed, now);
}

/** What the rollout's next job is to work on. */
export function sitesDue(rollout: Rollout, observed: Pick<Observed, 'sites'>): Site[] {
  if (rollout.isWithdrawn) return sitesOf(rollout).filter(({ progress }) => progress === 'published');
  return currentStage(rollout).sites.filter(
    (site) => site.progress === 'waiting' && !site.isSkipped && sightingOf(observed, site).state !== 'changed',
  );
}

function withOutcomes(rollout: Rollout, observed: Observed): Rollout {
  const { job } = rollout;
  const { isOver = false, items = [] } = observed.job ?? {};
  const isThere = ({ variant }: JobItem): boolean => isPublished(observed.sites.get(variant) ?? UNREAD);
  const hasEnded = job !== undefined && (isOver || (job.action === 'approve' && items.every(isThere)));
  const outcomes = new Map(hasEnded ? items.map((item) => [item.variant, item]) : []);
  const noted = withSites(rollout, (site) => {
    const [seen, item] = [sightingOf(observed, site), outcomes.get(site.id)];
    if (item && job?.action === 'revert') return withUndoOutcome(site, item);
    if (site.progress === 'undoing') return withUndoSeen(site, seen);
    if (rollout.isWithdrawn && site.progress === 'published' && seen.isReverted && !job)
      return { ...site, progress: 'undone' };
    if (!['waiting', 'approved', 'refused'].includes(site.progress)) return site;
    if (isPublished(seen)) return { ...site, progress: 'published', cause: undefined, landed: seen.landed };
    if (item && !job?.isCancelled && item.state !== 'waiting')
      return item.state === 'done' ? { ...site, progress: 'approved' } : refused(site, item.message);
    const isLost = site.progress === 'approved' && (seen.state === 'proposed' || seen.state === 'changed');
    return isLost ? refused(site, seen.message || 'The approval in its pull request no longer holds.') : site;
  });
  return hasEnded ? { ...noted, job: undefined } : noted;
}

function refused(site: Site, cause: string): Site {
  return { ...site, progress: 'refused', cause };
}

function withUndoOutcome(site: Site, { state, message, revision }: JobItem): Site {
  if (state === 'waiting') return site;
  if (state === 'failed') return { ...site, progress: 'not-undone', cause: message };
  return { ...site, progress: revision ? 'undoing' : 'undone', undo: revision };
}

function withUndoSeen(site: Site, seen: Sighting): Site {
  if (isPublished(seen)) return { ...site, progress: 'undone' };
  // The next job makes it again.
  if (seen.isStale) return { ...site, progress: 'published', undo: undefined };
  if (seen.state === 'merging' || seen.state === 'unread') return site;
  return { ...site, progress: 'not-undone', cause: 'Its roll back was changed or closed before it was merged.' };
}

/** A stage that has passed still counts, since a fault may take its time to show. */
function afterFailure(rollout: Rollout, observed: Observed, now: number): Rollout | undefined {
  for (const [at, stage] of rollout.stages.slice(0, rollout.current + 1).entries()) {
    const isFailing = (site: Site): boolean => {
      const { state } = sightingOf(observed, site);
      if (site.progress === 'refused' || state === 'failed') return true;
      // The job's own writes give a proposal a new version on its way.
      return at === rollout.current && (state === 'overwritten' || (state === 'changed' && !rollout.job));
    };
    const failing = stage.sites.filter((site) => !site.isSkipped && isFailing(site));
    if (failing.length <= stage.tolerance) continue;
    const unhealthy = failing.filter((site) => sightingOf(observed, site).state === 'failed');
    const fault = unhealthy.length > 0 ? 'failed' : 'did not get the change as it was approved';
    const named = unhealthy.length > 0 ? unhealthy : failing;
    return stoppedBy(rollout, observed, { stage, sites: named, fault, isUnhealthy: unhealthy.length > 0 }, now);
  }
  return undefined;
}

interface Failure {
  readonly stage: Stage;
  readonly sites: readonly Site[];
  readonly fault: string;
  /** Only that is a reason to undo the sites that are well. */
  readonly isUnhealthy: boolean;
}

function stoppedBy(rollout: Rollout, observed: Observed, failure: Failure, now: number): Rollout {
  const { stage, sites, fault, isUnhealthy } = failure;
  const [named, rollsBack] = [new Set(sites), isUnhealthy && rollout.rollsBackOnFailure];
  // What a cluster said is gone once the site has been rolled back.
  const noted = withSites(rollout, (site) =>
    named.has(site) && site.progress !== 'refused' ? { ...site, cause: sightingOf(observed, site).message } : site,
  );
  const names = someOf(sites.map(({ name }) => name));
  const text = `In the stage ${stage.name}, ${countOf(sites.length, 'site')} ${fault}: ${names}.`;
  const event = { at: now, kind: 'stopped', text: rollsBack ? `${text} It is being rolled back.` : text } as const;
  return withEvent(rollsBack ? withdrawn(noted) : halted(noted, 'stopped'), event);
}

function stopped(rollout: Rollout, text: string, now: number): Rollout {
  return withEvent(halted(rollout, 'stopped'), { at: now, kind: 'stopped', text });
}

function lackOfRights({ by }: Rollout): string {
  return `The approval of ${by.name} has expired, or they may no longer approve. Another approver can take it over.`;
}

function withJob(rollout: Rollout, action: 'approve' | 'revert'): Rollout {
  const jobs = rollout.jobs + 1;
  return { ...rollout, jobs, job: { id: `${rollout.id}-${jobs}`, action, isCancelled: false } };
}

function forward(rollout: Rollout, observed: Observed, now: number): Rollout {
  const stage = currentStage(rollout);
  const isDue = rollout.job !== undefined || sitesDue(rollout, observed).length > 0;
  const isMerging = stage.sites.some(({ progress }) => progress === 'approved');
  if ((isDue || isMerging) && !observed.mayApprove) return stopped(rollout, lackOfRights(rollout), now);
  if (rollout.job) return rollout;
  if (isDue) {
    const begun = withStage(rollout, { startedAt: stage.startedAt ?? now, publishedAt: undefined, soak: undefined });
    return withEvent(withJob(begun, 'approve'), { at: now, kind: 'step', text: `Publishing the stage ${stage.name}.` });
  }
  if (isMerging) return rollout;
  if (stage.publishedAt !== undefined) return needsPerson(stage) ? rollout : soaking(rollout, observed, now);

  const published = withStage(rollout, { startedAt: stage.startedAt ?? now, publishedAt: now });
  const text = `The stage ${stage.name} waits for someone to continue.`;
  return needsPerson(stage) ? withEvent(published, { at: now, kind: 'gate', text }) : soaking(published, observed, now);
}

/** How often a soak is stored as still watched. After twice as long with no word, nobody was looking. */
function heartbeatMs({ soakSeconds }: Stage): number {
  return Math.min(Math.max(soakSeconds / 4, 30), 300) * 1000;
}

function soaking(rollout: Rollout, observed: Observed, now: number): Rollout {
  const stage = currentStage(rollout);
  const { soak, tolerance, publishedAt = now } = stage;
  const sites = stage.sites.filter(({ isSkipped }) => !isSkipped);
  const isIn = (site: Site, state: Sighting['state']): boolean => sightingOf(observed, site).state === state;
  const unhealthy = sites.filter((site) => !isIn(site, 'healthy'));
  // One site at least must vouch for the change, whatever the tolerance.
  const isBorne = (ids: ReadonlySet<string>): boolean => ids.size <= Math.min(tolerance, sites.length - 1);
  const withIds = (some: readonly Site[], ids: readonly string[] = []): Set<string> =>
    new Set([...ids, ...some.map(({ id }) => id)]);

  const isWatched = soak !== undefined && now - soak.seenAt <= 2 * heartbeatMs(stage);
  // A second look at the same files holds the gate, and does not restart the soak.
  const lapsed = withIds(
    unhealthy.filter((site) => !isIn(site, 'rechecking')),
    soak?.lapsed,
  );
  const stop = (late: readonly Site[]): Rollout => {
    const fault = 'did not become healthy, and stay so, before the deadline';
    return stoppedBy(rollout, observed, { stage, sites: late, fault, isUnhealthy: true }, now);
  };
  if (isWatched && isBorne(lapsed)) {
    if (now - soak.since >= stage.soakSeconds * 1000 && isBorne(withIds(unhealthy, soak.lapsed)))
      return pastGate(rollout, now);
    if (now - soak.since > (stage.soakSeconds + stage.deadlineSeconds) * 1000) return stop(unhealthy);
    const isNews = lapsed.size > soak.lapsed.length || now - soak.seenAt >= heartbeatMs(stage);
    return isNews ? withStage(rollout, { soak: { ...soak, seenAt: now, lapsed: [...lapsed] } }) : rollout;
  }
  const isLate = now > publishedAt + stage.deadlineSeconds * 1000;
  if (isBorne(withIds(unhealthy)) && !(isLate && isWatched)) {
    if (stage.soakSeconds === 0) return pastGate(rollout, now);
    return withStage(rollout, { soak: { since: now, seenAt: now, lapsed: [...withIds(unhealthy)] } });
  }
  if (!isLate) return soak ? withStage(rollout, { soak: undefined }) : rollout;
  return stop(isWatched ? sites.filter(({ id }) => lapsed.has(id)) : unhealthy);
}

function backward(rollout: Rollout, observed: Observed, now: number): Rollout {
  if (rollout.job) return rollout;
  if (sitesDue(rollout, observed).length > 0)
    return observed.mayApprove ? withJob(rollout, 'revert') : stopped(rollout, lackOfRights(rollout), now);
  const sites = sitesOf(rollout);
  // It may have been published a moment before the halt.
  const isInDoubt = (site: Site): boolean =>
    site.progress === 'waiting' && ['unread', 'merging'].includes(sightingOf(observed, site).state);
  if (sites.some(({ progress }) => progress === 'undoing') || currentStage(rollout).sites.some(isInDoubt))
    return rollout;
  const stuck = sites.filter(({ progress }) => progress === 'not-undone').map(({ name }) => name);
  if (stuck.length > 0)
    return stopped(rollout, `${countOf(stuck.length, 'site')} could not be rolled back: ${someOf(stuck)}.`, now);
  const count = (progress: Site['progress']): number => sites.filter((site) => site.progress === progress).length;
  const skipped = count('left') > 0 ? ` Skipped: ${countOf(count('left'), 'site')}.` : '';
  const text = `Rolled back at ${countOf(count('undone'), 'site')}.${skipped}`;
  return withEvent({ ...rollout, state: 'rolled-back' }, { at: now, kind: 'ended', text });
}
