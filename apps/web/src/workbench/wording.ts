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
    names: { base: 'Base', upstream: 'First save', local: 'Second save' },
    take: { upstream: 'Keep the first save', local: 'Keep the second save' },
    merged: { upstream: 'Other edits saved first', local: 'Other edits saved second' },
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
  'bulk-edit': {
    title: 'Bulk edit',
    names: { base: 'Base', upstream: 'The edit', local: 'Here' },
    take: { upstream: 'Take the edit', local: 'Keep what is here' },
    merged: { upstream: 'Taken from the edit', local: 'Differences that stay' },
  },
  promotion: {
    title: 'Promotion',
    names: { base: 'Base', upstream: 'Promoted', local: 'Here' },
    take: { upstream: 'Take the promoted', local: 'Keep what is here' },
    merged: { upstream: 'Promoted', local: 'Differences that stay' },
  },
  'pushed-edit': {
    title: 'Pushed with git',
    names: { base: 'Base', upstream: 'Pipeline', local: 'Pushed' },
    take: { upstream: 'Take the pipeline’s', local: 'Keep what was pushed' },
    merged: { upstream: 'Taken from the pipeline', local: 'Other pushed edits' },
  },
};

/** Names the sides by their authors, if they are people, and the pipeline's side of an overwrite as that. */
export function wordingFor(general: Wording, { authors, overwrite }: Pick<Conflict, 'authors' | 'overwrite'>): Wording {
  const named: Wording = authors
    ? {
        ...general,
        names: { ...general.names, ...authors },
        take: { upstream: `Keep the edit by ${authors.upstream}`, local: `Keep the edit by ${authors.local}` },
        merged: { upstream: `Also in the save by ${authors.upstream}`, local: `Also in the save by ${authors.local}` },
      }
    : general;
  if (!overwrite) return named;
  const side = rivalOf(overwrite.side);
  return {
    ...named,
    names: { ...named.names, [side]: sentence(overwrite.by) },
    take: { ...named.take, [side]: `Take the ${overwrite.by}’s` },
  };
}

export function rivalOf(side: Rival): Rival {
  return side === 'local' ? 'upstream' : 'local';
}

export function toneOf(side: Side): Tone {
  return side === 'base' ? 'neutral' : side;
}

export function takenBy(resolution: Resolution | null): Rival | 'both' | undefined {
  return resolution && 'take' in resolution ? resolution.take : undefined;
}

export function resolutionTag(resolution: Resolution, { names }: Wording): { words: string; tone: Tone } {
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
