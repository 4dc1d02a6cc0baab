import {
  type FieldPath,
  getField,
  groupBy,
  identityLabel,
  identityOf,
  listAt,
  mapAt,
  stringAt,
  type Value,
} from '@veranda/krm';
import type { Finding, Item } from '../toolkit/contract';

/** The `results` of a ResourceList, in the current form or the older one with `items`. */
export function readResults(results: Value | undefined, items: readonly Item[]): Finding[] {
  const named = groupBy(items, ({ before }) => identityLabel(identityOf(before)));
  return (Array.isArray(results) ? results : listAt(results, 'items')).map((result) => {
    const severity = stringAt(result, 'severity');
    const reference = getField(result, 'resourceRef');
    const metadata = mapAt(reference, 'metadata') ?? reference ?? null;
    const identity = identityOf({ kind: stringAt(reference, 'kind') ?? '', metadata });
    const candidates = named
      .get(identityLabel(identity))
      ?.filter(({ before }) => identity.namespace === '' || identityOf(before).namespace === identity.namespace);
    const item = candidates?.find(({ path }) => path === stringAt(result, 'file', 'path')) ?? candidates?.[0];
    return {
      severity: severity === 'error' || severity === 'warning' ? severity : 'info',
      message: stringAt(result, 'message') ?? '',
      at: item?.at(...parseFieldPath(stringAt(result, 'field', 'path') ?? '')),
    };
  });
}

function parseFieldPath(path: string): FieldPath {
  return (path.match(/[^.[\]]+/g) ?? []).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}
