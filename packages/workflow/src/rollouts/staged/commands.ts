// What people can do to a rollout.

import { VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { someOf } from '../../basics/words';
import {
  currentStage,
  halted,
  isAtManualGate,
  pastGate,
  type Rollout,
  type Site,
  sitesOf,
  withdrawn,
  withEvent,
  withSites,
  withStage,
} from './rollout';

export type Command =
  | { readonly name: 'pause' | 'abort' | 'roll-back' }
  | { readonly name: 'skip'; readonly sites: readonly string[] }
  /** `version` is the one that its sender saw, so that a second press passes no second gate. */
  | { readonly name: 'continue'; readonly version?: string | undefined; readonly renewed?: readonly Site[] };

const ENDED: Partial<Record<Rollout['state'], string>> = {
  succeeded: 'It has ended.',
  aborted: 'It was aborted.',
  'rolling-back': 'It is being rolled back.',
  'rolled-back': 'It was rolled back.',
};

/** Why a command cannot be given now. One whose approval does not hold can always be continued, to take it over. */
export function refusalOf(rollout: Rollout, name: Command['name'], isVouched: boolean): string | undefined {
  const { state, isWithdrawn } = rollout;
  if (name === 'roll-back') {
    if (state === 'rolled-back' || (state === 'rolling-back' && isVouched)) return ENDED[state];
    return rollout.jobs > 0 ? undefined : 'Nothing has been published.';
  }
  if (ENDED[state] || name === 'abort') return ENDED[state];
  if (isWithdrawn && name !== 'skip') return 'Its roll back has begun, so it cannot go on.';
  if (name === 'pause') return state === 'running' ? undefined : `It is ${state} already.`;
  if (name === 'skip' || state !== 'running' || !isVouched || isAtManualGate(rollout)) return undefined;
  const { name: stage, publishedAt } = currentStage(rollout);
  return publishedAt === undefined
    ? `The stage ${stage} is still being published.`
    : `The stage ${stage} waits for its sites to be healthy. To go on without one, skip it.`;
}

/** It changes with each step that people are told of, and not with the progress of sites. */
export function versionOf({ events }: Rollout): string {
  return String(events.length);
}

export function afterCommand(rollout: Rollout, command: Command, by: Actor, at: number): Rollout {
  const told = (next: Rollout, text: string, kind: 'step' | 'ended' = 'step'): Rollout =>
    withEvent(next, { at, kind, text, by });
  switch (command.name) {
    case 'pause':
      return told(halted(rollout, 'paused'), 'Paused.');
    case 'abort':
      return told(halted(rollout, 'aborted'), `Aborted in the stage ${currentStage(rollout).name}.`, 'ended');
    case 'roll-back':
      return told(withdrawn(rollout), 'Rolling back what was published.');
    case 'skip': {
      const sites = sitesNamed(rollout, command.sites).filter((site) => canSkip(rollout, site));
      return sites.length > 0
        ? told(
            (rollout.isWithdrawn ? leaving : skipping)(rollout, sites),
            `Skipped ${someOf(sites.map(({ name }) => name))}.`,
          )
        : rollout;
    }
    case 'continue': {
      const { version = versionOf(rollout), renewed = [] } = command;
      if (version !== versionOf(rollout))
        throw new VerandaError(
          'conflict',
          'stale-version',
          'The rollout has moved on since you saw it. Look at it again.',
        );
      const next = withVersions(rollout, renewed);
      if (rollout.state !== 'running') return told(resumed(next), 'Continued.');
      return isAtManualGate(next) ? pastGate(next, at, by) : told(next, 'Continued.');
    }
  }
}

/** Once a roll back has begun, only a site that holds it up can be. */
export function canSkip({ isWithdrawn }: Rollout, { isSkipped, progress }: Site): boolean {
  return isWithdrawn ? progress === 'not-undone' : !isSkipped;
}

export function sitesNamed(rollout: Rollout, ids: readonly string[]): Site[] {
  const sites = new Map(sitesOf(rollout).map((site) => [site.id, site]));
  return [...new Set(ids)].map((id) => {
    const site = sites.get(id);
    if (site) return site;
    throw new VerandaError('invalid', 'bad-request', `${id} is in no stage of this rollout.`);
  });
}

/** A job that has yet to come to one of them must not publish it, so the rest get a new job. */
function skipping(rollout: Rollout, sites: readonly Site[]): Rollout {
  const skipped = new Set(sites);
  const isInJob = currentStage(rollout).sites.some((site) => skipped.has(site) && site.progress === 'waiting');
  const job = rollout.job && isInJob ? { ...rollout.job, isCancelled: true } : rollout.job;
  return withSites({ ...rollout, job }, (site) =>
    skipped.has(site)
      ? { ...site, isSkipped: true, progress: site.progress === 'approved' ? 'waiting' : site.progress }
      : site,
  );
}

/** The roll back then ends, or stops again and names the sites that still hold it up. */
function leaving(rollout: Rollout, sites: readonly Site[]): Rollout {
  const left = new Set(sites);
  const next = withSites(rollout, (site) =>
    left.has(site) ? { ...site, isSkipped: true, progress: 'left', cause: undefined } : site,
  );
  return { ...next, state: 'rolling-back' };
}

function withVersions(rollout: Rollout, renewed: readonly Site[]): Rollout {
  const sites = new Map(renewed.map((site) => [site.id, site]));
  const isOpen = ({ progress }: Site, stage: number): boolean => stage >= rollout.current && progress !== 'published';
  const next = withSites(rollout, (site, stage) => (isOpen(site, stage) && sites.get(site.id)) || site);
  return currentStage(next) === currentStage(rollout) ? next : withStage(next, { publishedAt: undefined });
}

/** What was refused is tried again, and the deadline starts anew. */
function resumed(rollout: Rollout): Rollout {
  const again = withSites(rollout, (site, stage) => {
    if (site.progress === 'refused')
      return stage === rollout.current && !site.isSkipped ? { ...site, progress: 'waiting', cause: undefined } : site;
    return site.cause === undefined || site.isSkipped ? site : { ...site, cause: undefined };
  });
  return withStage({ ...again, state: 'running' }, { publishedAt: undefined });
}
