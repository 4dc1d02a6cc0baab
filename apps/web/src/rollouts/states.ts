import type { RolloutSite, RolloutStage, RolloutSummary } from '@veranda/api';
import type { Tone } from '../ui';

interface Look {
  readonly words: string;
  readonly tone: Tone;
}

export type CellState = RolloutSite['state'] | 'skipped';

/** The worst first. */
export const cellLooks: Readonly<Record<CellState, Look>> = {
  failed: { words: 'Failed', tone: 'bad' },
  'not-rolled-back': { words: 'Not rolled back', tone: 'bad' },
  refused: { words: 'Refused', tone: 'bad' },
  changed: { words: 'Changed', tone: 'warn' },
  overwritten: { words: 'Overwritten', tone: 'warn' },
  unknown: { words: 'Unknown', tone: 'warn' },
  merging: { words: 'In a pull request', tone: 'upstream' },
  publishing: { words: 'Publishing', tone: 'upstream' },
  syncing: { words: 'Syncing', tone: 'upstream' },
  'rolling-back': { words: 'Rolling back', tone: 'upstream' },
  healthy: { words: 'Healthy', tone: 'good' },
  'rolled-back': { words: 'Rolled back', tone: 'local' },
  waiting: { words: 'Not published', tone: 'neutral' },
  skipped: { words: 'Skipped', tone: 'neutral' },
};

export const cellStates = Object.keys(cellLooks) as CellState[];

/** A roll back also undoes a site that was skipped after it was published. */
export function cellStateOf({ state, isSkipped }: RolloutSite): CellState {
  return isSkipped && !state.includes('roll') ? 'skipped' : state;
}

export function isTroubled(site: RolloutSite): boolean {
  const state = cellStateOf(site);
  return (
    site.hasStoppedIt ||
    ['bad', 'warn'].includes(cellLooks[state].tone) ||
    ((state === 'rolled-back' || state === 'rolling-back') && site.message !== '')
  );
}

/** Those that stopped the rollout, and then the worst. */
export function byUrgency(a: RolloutSite, b: RolloutSite): number {
  const rankOf = (site: RolloutSite): number => cellStates.indexOf(cellStateOf(site));
  return Number(b.hasStoppedIt) - Number(a.hasStoppedIt) || rankOf(a) - rankOf(b);
}

export const stageLooks: Readonly<Record<RolloutStage['state'], Look>> = {
  waiting: { words: 'Not begun', tone: 'neutral' },
  publishing: { words: 'Publishing', tone: 'upstream' },
  gate: { words: 'At its gate', tone: 'warn' },
  soaking: { words: 'Soaking', tone: 'upstream' },
  passed: { words: 'Passed', tone: 'good' },
  halted: { words: 'Halted', tone: 'bad' },
};

const rolloutLooks: Readonly<Record<RolloutSummary['state'], Look>> = {
  running: { words: 'Running', tone: 'upstream' },
  paused: { words: 'Paused', tone: 'warn' },
  stopped: { words: 'Stopped', tone: 'bad' },
  aborted: { words: 'Aborted', tone: 'neutral' },
  succeeded: { words: 'Succeeded', tone: 'good' },
  'rolling-back': { words: 'Rolling back', tone: 'warn' },
  'rolled-back': { words: 'Rolled back', tone: 'local' },
};

export function lookOf({ state, needsPerson }: RolloutSummary): Look {
  return state === 'running' && needsPerson ? { words: 'Waiting', tone: 'warn' } : rolloutLooks[state];
}

export function isUnderWay({ state }: RolloutSummary): boolean {
  return state !== 'aborted' && state !== 'succeeded' && state !== 'rolled-back';
}
