import { mapAt, stringAt, type ValueMap } from '@veranda/krm';

/** It repeats the whole object. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A live object's name, labels and annotations, without what the cluster adds. */
export function writtenMetadata(object: ValueMap): ValueMap {
  const { [LAST_APPLIED]: _lastApplied, ...annotations } = mapAt(object, 'metadata', 'annotations') ?? {};
  const maps = Object.entries({ labels: mapAt(object, 'metadata', 'labels') ?? {}, annotations });
  return {
    name: stringAt(object, 'metadata', 'name') ?? '',
    ...Object.fromEntries(maps.filter(([, map]) => Object.keys(map).length > 0)),
  };
}
