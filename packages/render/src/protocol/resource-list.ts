import {
  identityKey,
  identityOf,
  isMap,
  listAt,
  type Plan,
  type Value,
  type ValueMap,
  writeDocument,
} from '@veranda/krm';
import { type FunctionCall, FunctionError, type Item } from '../toolkit/contract';
import { annotate, idOf, locationOf, withoutProtocolAnnotations } from './annotations';

type Written = Pick<Item, 'document'>;

export const RESOURCE_LIST = { apiVersion: 'config.kubernetes.io/v1', kind: 'ResourceList' } as const;

/** What a script or a program is given. It shares data with the items, so convert or clone it before editing. */
export function toResourceList({ items, config }: FunctionCall): ValueMap {
  return {
    ...RESOURCE_LIST,
    items: items.map((item, index) => annotate(item, index + 1)),
    ...(config && { functionConfig: config.value }),
  };
}

/** With the comments of the items and the config, which is where setters live. */
export function printResourceList(list: ValueMap, items: readonly Written[], config?: Written): string {
  const plans = listAt(list, 'items').map((value, index) => ({ value, template: items[index]?.document.root }));
  const children = Object.entries(list).map(([key, value]): Plan => {
    if (key === 'items') return { key, value, children: plans };
    return { key, value, template: key === 'functionConfig' ? config?.document.root : undefined };
  });
  return writeDocument({ value: list, children }).text;
}

/** Makes the `items` that came back from `toResourceList` the items of the call, in the same order. */
export function adoptItems(call: FunctionCall, returned: Value | undefined): void {
  const values = returned ?? [];
  if (!Array.isArray(values) || !values.every(isMap)) {
    throw new FunctionError('The `items` that the function returned must be a list of resources.');
  }
  const sent = call.items;
  const originals = matchItems(sent, values);
  call.items = [];
  for (const [position, value] of values.entries()) {
    const item = originals[position];
    const location = locationOf(value, item ?? sent[idOf(value) - 1]);
    if (!item) {
      call.add(withoutProtocolAnnotations(value), location);
      continue;
    }
    item.value = withoutProtocolAnnotations(value, item.before);
    // One that lost its annotations, as when a script replaces them all, stays where it is.
    if (location.path !== undefined) Object.assign(item, { path: location.path, index: location.index });
    call.items.push(item);
  }
}

/** A copy carries the id of its original, so the one that kept the name comes first; a lost id leaves only the name. */
function matchItems(sent: readonly Item[], values: readonly ValueMap[]): (Item | undefined)[] {
  const nameOf = (value: ValueMap | undefined): string => identityKey(identityOf(value));
  const byId = (value: ValueMap): Item | undefined => sent[idOf(value) - 1];
  const byName = new Map(sent.map((item) => [nameOf(item.before), item]));
  const free = new Set(sent);
  const matches: (Item | undefined)[] = values.map(() => undefined);
  for (const find of [
    (value: ValueMap) => (nameOf(byId(value)?.before) === nameOf(value) ? byId(value) : undefined),
    byId,
    (value: ValueMap) => byName.get(nameOf(value)),
  ]) {
    for (const [position, value] of values.entries()) {
      const item = matches[position] ? undefined : find(value);
      if (item && free.delete(item)) matches[position] = item;
    }
  }
  return matches;
}
