import { mapAt, type Value, type ValueMap } from '@veranda/krm';

/** The options with which Argo CD syncs an Application by itself. Undefined if someone has to sync it. */
export function automationOf(application: Value): ValueMap | undefined {
  const automated = mapAt(application, 'spec', 'syncPolicy', 'automated');
  return automated?.enabled === false ? undefined : automated;
}
