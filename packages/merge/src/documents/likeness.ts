import { fingerprint, isMap, isScalar, type Value } from '@veranda/krm';
import type { Doc } from './document';

/** Comparing is quadratic, so larger groups of rivals are not compared. */
const MAX_COMPARISONS = 2500;

export interface Candidate {
  readonly older: Doc;
  readonly newer: Doc;
  /** From 0, with nothing in common, to 1. */
  readonly likeness: number;
}

/** A resource's data apart from what names it. */
export function bodyOf({ content }: Doc): Value {
  if (!isMap(content)) return null;
  const { apiVersion: _apiVersion, kind: _kind, metadata: _metadata, ...body } = content;
  return body;
}

/** Every pair of the two groups, the most alike first, by the share of values that they have at the same paths. */
export function rankPairs(older: readonly Doc[], newer: readonly Doc[], dataOf: (doc: Doc) => Value): Candidate[] {
  if (older.length * newer.length > MAX_COMPARISONS) return [];
  const leavesOf = (doc: Doc): { doc: Doc; leaves: Set<string> } => ({ doc, leaves: new Set(leaves(dataOf(doc), '')) });
  const others = newer.map(leavesOf);
  return older
    .map(leavesOf)
    .flatMap((a) =>
      others.map((b) => {
        const shared = [...a.leaves].filter((leaf) => b.leaves.has(leaf)).length;
        return { older: a.doc, newer: b.doc, likeness: (2 * shared) / (a.leaves.size + b.leaves.size || 1) };
      }),
    )
    .sort((a, b) => b.likeness - a.likeness);
}

function leaves(value: Value, path: string): string[] {
  if (isScalar(value)) return [`${path}=${fingerprint(value)}`];
  if (Array.isArray(value)) return value.flatMap((item) => leaves(item, `${path}[]`));
  return Object.entries(value).flatMap(([key, field]) => leaves(field, `${path}.${key}`));
}
