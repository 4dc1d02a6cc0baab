import { type Entry, isCollection, sameValue, type YamlNode } from '@veranda/krm';
import { sameSequence } from '../merge-order';
import type { Item } from './item';

/** What a node says beyond its data: a tag such as `!Ref`, and a spelling such as `1.10`, which kpt reads as text. */
function finePrintOf(node: YamlNode | undefined): string[] {
  if (!node) return [];
  const isSpelled =
    node.kind === 'scalar' &&
    node.value !== null &&
    typeof node.value !== 'string' &&
    node.source !== String(node.value);
  const own = [...(node.tag ? [node.tag] : []), ...(isSpelled ? [node.source] : [])];
  return isCollection(node) ? [...own, ...node.entries.flatMap((entry) => finePrintOf(entry.node))] : own;
}

export function addsFinePrint(base: Entry | undefined, side: Entry | undefined): boolean {
  const known = new Set(finePrintOf(base?.node));
  return finePrintOf(side?.node).some((text) => !known.has(text));
}

export function sameMeaning(a: Item | undefined, b: Item | undefined): boolean {
  if (!sameValue(a?.value, b?.value)) return false;
  return !a?.entry || !b?.entry || sameSequence(finePrintOf(a.entry.node).sort(), finePrintOf(b.entry.node).sort());
}
