import type { Step } from '../package-store';
import { checkStep } from '../rules';
import { approve } from './approval';
import type { Change, Situation } from './change';
import { markForDeletion } from './deletion';
import { moveDraft } from './drafting';
import { targetOf } from './rules';

export async function changeLifecycle(situation: Situation, step: Step): Promise<Change> {
  const entry = targetOf(situation.listing, step);
  const { to } = step;
  const from = entry.revision.lifecycle;
  checkStep(entry.revision, to);
  if (to === 'Draft' || to === 'Proposed') return moveDraft(situation, entry, step, to);
  return from === 'Proposed'
    ? approve(situation, entry, step)
    : markForDeletion(situation, entry, step, from === 'Published');
}
