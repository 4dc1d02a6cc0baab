import { childOf, type Entry, getField, isMap, type Value, type YamlNode } from '@veranda/krm';
import type { Doc } from '../documents/document';

/** A value on one side, with its text if it has any: what an alias or `<<` brings is written elsewhere. */
export interface Item {
  readonly key?: string | undefined;
  readonly value: Value;
  readonly entry: Entry | undefined;
  /** The anchored map from which a `<<` brings it. */
  readonly inheritedFrom?: YamlNode | undefined;
}

export function rootItem(doc: Doc | undefined): Item | undefined {
  return doc?.content === undefined ? undefined : { value: doc.content, entry: doc.document.root };
}

/** A map's fields in their written order, which an object does not keep for keys such as `80`. */
export function fieldsOf(item: Item | undefined): Map<string, Item> {
  const fields = new Map<string, Item>();
  if (!item || !isMap(item.value)) return fields;
  const node = item.entry?.node;
  const entries = node?.kind === 'map' ? node.entries : [];
  for (const entry of entries) {
    const value = entry.merges ? undefined : getField(item.value, entry.key ?? '');
    if (value !== undefined) fields.set(entry.key ?? '', { key: entry.key, value, entry });
  }
  const source = entries.find((entry) => entry.merges)?.node;
  const inheritedFrom = source?.kind === 'alias' ? source.target : undefined;
  for (const key of Object.keys(item.value)) {
    if (!fields.has(key)) fields.set(key, { key, value: item.value[key] as Value, entry: undefined, inheritedFrom });
  }
  return fields;
}

export function membersOf(item: Item | undefined): Item[] {
  if (!item || !Array.isArray(item.value)) return [];
  const node = item.entry?.node;
  // Bookkeeping may have been taken out of the list, which shifts the entries after it.
  const entries = node?.kind === 'list' && node.value !== item.value ? node.entries : undefined;
  return item.value.map((value, index) => ({
    value,
    entry: entries ? entries.find((entry) => entry.node.value === value) : childOf(node, index),
  }));
}

/** Whether two entries are written alike, line ends aside. */
export function sameText(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b) return a === b;
  return sameButForLineEnds(a.text.slice(a.start, a.end), b.text.slice(b.start, b.end));
}

export function sameButForLineEnds(a: string, b: string): boolean {
  return (
    a === b || ((a.includes('\r') || b.includes('\r')) && a.replaceAll('\r\n', '\n') === b.replaceAll('\r\n', '\n'))
  );
}
