import type { OpenMerge } from './merge-record';

/** How sentences about a conflict refer to its sides. */
export const SIDE_NAMES: Record<OpenMerge['kind'], { upstream: string; local: string }> = {
  upgrade: { upstream: 'upstream', local: 'this site' },
  'concurrent-edit': { upstream: 'they', local: 'you' },
  'stale-draft': { upstream: 'the published revision', local: 'this draft' },
  'roll-back': { upstream: 'the roll back', local: 'a later change' },
};
