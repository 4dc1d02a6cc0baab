import { countOf, someOf } from '../basics/words';
import { type Observed, type Sighting, sightingOf } from '../rollouts/staged/advance';
import {
  currentStage,
  isAtManualGate,
  needsPerson,
  type Rollout,
  type Site,
  type Stage,
  sitesOf,
} from '../rollouts/staged/rollout';

export type SiteState =
  | 'waiting'
  | 'publishing'
  | 'merging'
  | 'changed'
  | 'refused'
  | 'syncing'
  | 'healthy'
  | 'failed'
  | 'unknown'
  | 'overwritten'
  | 'rolling-back'
  | 'rolled-back'
  | 'not-rolled-back';

type Seen = Pick<Observed, 'sites'>;

/** What a site's cell shows. */
export function siteStanding(
  rollout: Rollout,
  stage: Stage,
  site: Site,
  seen: Sighting,
): { state: SiteState; message: string } {
  const { progress, cause = '', isSkipped } = site;
  if (progress === 'undone') return { state: 'rolled-back', message: cause };
  if (progress === 'left') return { state: 'not-rolled-back', message: 'It was skipped, and is left as it is.' };
  if (progress === 'not-undone') return { state: 'not-rolled-back', message: cause };
  if (progress === 'undoing' || (progress === 'published' && rollout.state === 'rolling-back'))
    return { state: 'rolling-back', message: seen.state === 'merging' ? seen.message : cause };
  const { state, message } = seen;
  if (state === 'rechecking') return { state: 'syncing', message };
  if (state !== 'proposed' && state !== 'unread') return { state, message };
  if (progress === 'refused') return { state: 'refused', message: cause };
  if (progress === 'published') return { state: 'unknown', message };
  const isDue = rollout.state === 'running' && stage === currentStage(rollout) && !isSkipped;
  return { state: isDue ? 'publishing' : 'waiting', message };
}

/** A stop notes its cause on the sites that it names, and going on clears that. */
export function hasStopped({ state }: Rollout, { cause, isSkipped }: Site): boolean {
  return cause !== undefined && !isSkipped && state !== 'running' && state !== 'paused' && state !== 'succeeded';
}

export type StageState = 'waiting' | 'publishing' | 'gate' | 'soaking' | 'passed' | 'halted';

export function stageState(rollout: Rollout, stage: Stage): StageState {
  if (stage.passedAt !== undefined) return 'passed';
  if (stage !== currentStage(rollout)) return 'waiting';
  if (rollout.state !== 'running') return 'halted';
  return stage.publishedAt === undefined ? 'publishing' : stage.soak ? 'soaking' : 'gate';
}

/** When the soak of the current stage ends, or else its deadline. */
export function timesOf(rollout: Rollout): { soakEndsAt?: number; deadlineAt?: number } {
  const stage = currentStage(rollout);
  const { soak, publishedAt, soakSeconds, deadlineSeconds } = stage;
  if (rollout.state !== 'running' || publishedAt === undefined || needsPerson(stage)) return {};
  return soak ? { soakEndsAt: soak.since + soakSeconds * 1000 } : { deadlineAt: publishedAt + deadlineSeconds * 1000 };
}

/** What it waits for, or why it has stopped. With `seen`, that names the sites. */
export function summaryOfRollout(rollout: Rollout, seen?: Seen): string {
  const { state, events } = rollout;
  const { name, sites, publishedAt, soak, gate } = currentStage(rollout);
  const lastStop = events.findLast(({ kind }) => kind === 'stopped')?.text;
  if (state === 'stopped') return lastStop ?? '';
  if (state === 'paused') return `Paused in the stage ${name}.`;
  if (state === 'rolling-back') {
    const isWaiting = (site: Site): boolean =>
      site.progress === 'undoing' && (!seen || sightingOf(seen, site).state === 'merging');
    const undoing = rollout.job ? 0 : sitesOf(rollout).filter(isWaiting).length;
    return undoing > 0
      ? `The roll back waits for the pull requests of ${countOf(undoing, 'site')}.`
      : 'Rolling back what was published.';
  }
  if (state !== 'running') return events.findLast(({ kind }) => kind === 'ended')?.text ?? '';
  if (isAtManualGate(rollout)) {
    const why = gate === 'manual' ? '' : ' It has no published site whose health could tell.';
    return `The stage ${name} waits for someone to continue.${why}`;
  }
  const merging = sites.filter(({ progress }) => progress === 'approved');
  if (merging.length > 0 && !rollout.job)
    return `The stage ${name} waits for the pull requests of ${countOf(merging.length, 'site')}.`;
  if (publishedAt === undefined) return `Publishing the stage ${name}.`;
  if (soak) return `The stage ${name} is healthy, and must stay so until its soak ends.`;
  const unwell = sites.filter((site) => seen && !site.isSkipped && sightingOf(seen, site).state !== 'healthy');
  const which =
    unwell.length > 0
      ? someOf(
          unwell.map((site) => site.name),
          3,
        )
      : 'its sites';
  return `The stage ${name} waits for ${which} to be synced and healthy.`;
}
