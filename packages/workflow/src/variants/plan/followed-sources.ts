import { annotationOf, type Problem } from '@veranda/krm';
import type { DesiredState } from '../desired/desired-state';
import { type ControlObject, isWrittenAlike, problemAt } from '../objects/control-object';

/** On an injection source: the connection whose object of the same kind and name it is a copy of. */
export const FOLLOWS = 'veranda.dev/follows-cluster';

/** Edits that the next copy from a cluster would overwrite. To start or stop following is no such edit. */
export function editsOfCopies(
  before: DesiredState,
  after: DesiredState,
  submitted: readonly ControlObject[],
): Problem[] {
  return submitted.flatMap((object) => {
    const [old, next] = [before.objects.get(object.key), after.objects.get(object.key)];
    const cluster = annotationOf(object.value, FOLLOWS);
    if (!cluster || old?.role !== 'source' || annotationOf(old.value, FOLLOWS) !== cluster) return [];
    if (isWrittenAlike(old, next)) return [];
    const message = `${object.key} follows the cluster "${cluster}", which would overwrite this edit. Change it in the cluster, or remove the annotation \`${FOLLOWS}\` to keep it here.`;
    return [problemAt(object, ['metadata', 'annotations', FOLLOWS], 'follows-cluster', message)];
  });
}
