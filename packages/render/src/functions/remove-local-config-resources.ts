import { annotationOf, LOCAL_CONFIG } from '@veranda/krm';
import { configSchema } from '../toolkit/config';
import type { BuiltInFunction, Item } from '../toolkit/contract';

export const removeLocalConfigResources: BuiltInFunction = {
  name: 'remove-local-config-resources',
  description: 'Deletes the resources that are marked as local config.',
  configSchema: configSchema(),
  run(call): void {
    const isMarked = ({ before }: Item): boolean => annotationOf(before, LOCAL_CONFIG)?.toLowerCase() === 'true';
    const removed = call.items.filter(isMarked);
    if (removed.length === 0) {
      call.report({ severity: 'warning', message: 'No resource is local config.' });
      return;
    }
    call.items = call.items.filter((item) => !isMarked(item));
    call.report({ severity: 'info', message: `Resources removed: ${removed.length}.` });
    for (const item of removed) {
      call.report({ severity: 'info', message: `Removed ${item.at().resource}.`, at: item.at() });
    }
  },
};
