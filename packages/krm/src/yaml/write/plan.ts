import { append } from '../../groups';
import { fingerprint, getField, isMap, sameValue, type Value, type ValueMap } from '../../values';
import { childOf } from '../navigate';
import type { Entry, Spelling, YamlNode } from '../nodes';

/** What data alone cannot say about how an entry is written. Whatever is left out stays as it was. */
export interface Presentation {
  /** With its `#`, and any spaces that must stand before it. An empty string removes the comment. */
  readonly lineComment?: string;
  /** As `linesAbove` and `linesBelow` give them. */
  readonly above?: readonly string[];
  readonly below?: readonly string[];
  /** Used if it reads as the value. */
  readonly spelling?: Spelling;
  /** Turns a flow collection into a block. */
  readonly block?: boolean;
}

/** An entry to be written. All edits, by functions, forms or merges, are plans. */
export interface Plan extends Presentation {
  readonly key?: string | undefined;
  readonly value: Value;
  /** An entry of any document, whose text is reused as far as it still says `value`. */
  readonly template?: Entry | undefined;
  /** One for each key or item of `value`, in the order to write them. By default, `childPlans`. */
  readonly children?: readonly Plan[];
}

/** Pairs the keys or items of a plan's value with the entries of its template. New keys go last. */
export function childPlans({ value, template, children }: Plan): readonly Plan[] {
  if (children) return children;
  if (Array.isArray(value)) return itemPlans(value, template?.node.kind === 'list' ? template.node.entries : []);
  return isMap(value) ? fieldPlans(value, template?.node) : [];
}

function fieldPlans(map: ValueMap, node: YamlNode | undefined): Plan[] {
  const written = node?.kind === 'map' ? node.entries.filter((entry) => !entry.merges) : [];
  const keys = new Set([...written.map(({ key = '' }) => key), ...Object.keys(map)]);
  return [...keys].flatMap((key) => {
    const value = getField(map, key);
    return value === undefined ? [] : [{ key, value, template: childOf(node, key) }];
  });
}

/** An item keeps its text if it is unchanged, even when moved; else if it has its name; else if it has its place. */
function itemPlans(items: readonly Value[], entries: readonly Entry[]): Plan[] {
  const pairs: (number | undefined)[] = items.map(() => undefined);
  const free = new Set(entries.keys());
  const pair = (item: number, entry: number | undefined): void => {
    if (entry !== undefined && free.delete(entry)) pairs[item] = entry;
  };
  const pairBy = (identify: (value: Value) => string | undefined): void => {
    const candidates = new Map<string | undefined, number[]>();
    for (const index of [...free].reverse()) {
      const id = identify(entries[index]?.node.value ?? null);
      if (id !== undefined) append(candidates, id, index);
    }
    for (const [index, item] of items.entries()) {
      if (pairs[index] === undefined && free.size > 0) pair(index, candidates.get(identify(item))?.pop());
    }
  };

  if (items.length === entries.length) {
    for (const [index, item] of items.entries()) if (sameValue(item, entries[index]?.node.value)) pair(index, index);
  }
  pairBy(fingerprint);
  pairBy((value) => (getField(value, 'name') === undefined ? undefined : fingerprint(getField(value, 'name'))));
  let previous = -1;
  for (const index of items.keys()) {
    if (pairs[index] === undefined) pair(index, previous + 1);
    previous = pairs[index] ?? previous;
  }
  return items.map((value, index) => ({ value, template: entries[pairs[index] ?? -1] }));
}
