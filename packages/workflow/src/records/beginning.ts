// Git can delete a draft and push another under its name without Veranda's knowing. So a record that is kept by a
// revision's name also says how that revision began.
import type { HistoryEntry } from '@veranda/store';

/** A rebase gives the first step a new version, but keeps its author and date. */
export function beginningOf(steps: readonly Pick<HistoryEntry, 'at' | 'actor'>[]): string | undefined {
  const first = steps.at(-1);
  return first && `${first.at} ${first.actor.email}`;
}

/** Whether a record was made for the revision that has these steps. Without `began`, only its date can tell. */
export function belongsTo(
  steps: readonly HistoryEntry[],
  { began, at }: { readonly began?: string | undefined; readonly at: string },
): boolean {
  const first = steps.at(-1);
  // Nothing tells how the branch's revision, or one that another tool published, began.
  if (first?.action !== 'created') return true;
  return began === undefined ? Date.parse(at) >= Date.parse(first.at) : began === beginningOf(steps);
}
