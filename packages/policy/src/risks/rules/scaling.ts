import { identityLabel, identityOf, valueAt } from '@veranda/krm';
import { podsOf } from '../pods';
import { forUpdates } from '../rule';

const path = ['spec', 'replicas'];

export const scalingToZero = forUpdates((before, after) => {
  if (valueAt(after, path) !== 0) return [];
  // A workload has one replica unless it says otherwise. Of other kinds, that is not known.
  const was = valueAt(before, path) ?? (podsOf(before).length > 0 ? 1 : 0);
  if (was === 0) return [];
  const message = `${identityLabel(identityOf(after))} is scaled to zero, so all its pods stop.`;
  return [{ code: 'scaled-to-zero', resource: after, path, message, content: null, hint: ': 0' }];
});
