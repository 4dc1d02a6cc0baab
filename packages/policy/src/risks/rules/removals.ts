import { identityLabel, identityOf, stringAt, type ValueMap, valueAt } from '@veranda/krm';
import { deletesWhatItDeployed } from '../effects';
import { type Hazard, type Rule, typeOf } from '../rule';

/** It belongs in the ApplicationSet's own sync policy. Whoever wrote it here believes that the resources will stay. */
const MISPLACED = ['spec', 'template', 'spec', 'syncPolicy', 'preserveResourcesOnDeletion'];

/** What is lost with a resource, if that is more than the resource. */
function lossOf(resource: ValueMap): string | undefined {
  switch (typeOf(resource)) {
    case 'Namespace':
      return 'Deleting it deletes everything in it.';
    case 'CustomResourceDefinition.apiextensions.k8s.io':
      return `Deleting it deletes every ${stringAt(resource, 'spec', 'names', 'kind') ?? 'object of its kind'} in the cluster.`;
    case 'PersistentVolumeClaim':
      return 'Deleting it deletes its data, unless the volume is retained.';
    case 'StatefulSet.apps':
      return stringAt(resource, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted') === 'Delete'
        ? 'Deleting it stops its pods and deletes their claims.'
        : 'Deleting it stops its pods, and leaves any claims of theirs behind.';
    default:
      if (!deletesWhatItDeployed(resource)) return undefined;
      return valueAt(resource, MISPLACED) === true
        ? 'Deleting it deletes what it has deployed. Argo CD ignores preserveResourcesOnDeletion in its template.'
        : 'Deleting it deletes what it has deployed.';
  }
}

export const removals: Rule = ({ pairs }) =>
  pairs.flatMap(({ before, after }): Hazard[] => {
    const loss = before && !after && lossOf(before);
    if (!loss) return [];
    const message = `${identityLabel(identityOf(before))} is removed. ${loss}`;
    return [{ code: 'removal', resource: before, path: ['metadata', 'name'], message, content: loss }];
  });
