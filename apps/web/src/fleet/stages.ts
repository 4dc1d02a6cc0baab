import type { Stage } from '@veranda/api';
import type { Tone } from '../ui';

/** From the end of a rollout to its beginning, as a progress bar fills. */
export const stages: Readonly<Record<Stage, { readonly words: string; readonly tone: Tone }>> = {
  published: { words: 'Published', tone: 'good' },
  proposed: { words: 'Proposed', tone: 'warn' },
  draft: { words: 'Draft', tone: 'upstream' },
  blocked: { words: 'Blocked', tone: 'bad' },
  working: { words: 'Updating', tone: 'neutral' },
};

export const stageNames = Object.keys(stages) as Stage[];
