import type { Conflict, MergeReport, Resolution } from '@veranda/api';
import type { Tone } from '../ui';

export type Side = 'base' | 'upstream' | 'local';
export type Rival = Exclude<Side, 'base'>;

/** What one kind of merge calls things. */
export interface Wording {
  readonly title: string;
  readonly names: Readonly<Record<Side, string>>;
  readonly take: Readonly<Record<Rival, string>>;
  /** Headings for each side's changes that merged cleanly. */
  readonly merged: Readonly<Record<Rival, string>>;
}

export const wordings: Readonly<Record<NonNullable<MergeReport['kind']>, Wording>> = {
  upgrade: {
    title: 'Upgrade',
    names: { base: 'Base', upstream: 'Upstream', local: 'This site' },
    take: { upstream: 'Take upstream', local: 'Keep this site' },
    merged: { upstream: 'Taken from upstream', local: 'Kept from this site' },
  },
  'concurrent-edit': {
    title: 'Concurrent edit',
    names: { base: 'Base', upstream: 'Theirs', local: 'Mine' },
    take: { upstream: 'Take theirs', local: 'Keep mine' },
    merged: { upstream: 'Their other edits', local: 'My other edits' },
  },
  'stale-draft': {
    title: 'Catching up',
    names: { base: 'Base', upstream: 'Published', local: 'This draft' },
    take: { upstream: 'Take published', local: 'Keep this draft' },
    merged: { upstream: 'Taken from the published revision', local: 'Kept from this draft' },
  },
  'roll-back': {
    title: 'Roll back',
    names: { base: 'Base', upstream: 'Rolled back', local: 'Changed since' },
    take: { upstream: 'Roll it back', local: 'Keep the later change' },
    merged: { upstream: 'Rolled back', local: 'Later changes that stay' },
  },
};

export function toneOf(side: Side): Tone {
  return side === 'base' ? 'neutral' : side;
}

export function takenBy(resolution: Resolution | null): Rival | 'both' | undefined {
  return resolution && 'take' in resolution ? resolution.take : undefined;
}

export function verdictOf(resolution: Resolution, { names }: Wording): { words: string; tone: Tone } {
  const taken = takenBy(resolution);
  if (taken === 'upstream' || taken === 'local') return { words: names[taken], tone: taken };
  return { words: taken ? 'Both' : 'Edited', tone: 'accent' };
}

/** What a side that lacks the disputed thing did. */
export function absenceOf({ sides }: Conflict, side: Side): string {
  return side !== 'base' && sides.base.present ? 'Deleted' : 'Not there';
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
