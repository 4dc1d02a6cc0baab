import type { Step } from '../package-store';
import { checkStep } from '../rules';
import { approve } from './approval';
import type { Change, RemoteState } from './change';
import { markForDeletion } from './deletion';
import { moveDraft } from './drafting';
import { targetOf } from './rules';

export async function changeLifecycle(state: RemoteState, step: Step): Promise<Change> {
  const entry = targetOf(state.listing, step);
  const { to } = step;
  const from = entry.revision.lifecycle;
  checkStep(entry.revision, to);
  if (to === 'Draft' || to === 'Proposed') return moveDraft(state, entry, step, to);
  return from === 'Proposed' ? approve(state, entry, step) : markForDeletion(state, entry, step, from === 'Published');
}
