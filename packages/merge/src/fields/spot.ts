import type { Files, Plan, Value, YamlNode } from '@veranda/krm';
import type { Ledger, Topic } from '../conflicts/ledger';
import { type Doc, placeOf } from '../documents/document';
import type { SchemaAt } from '../documents/schemas';
import type { MergeOptions, MergeResult, PathStep, Place, Sides } from '../model';
import { mapSides } from '../sides';
import type { Item } from './item';

/** What the merges of all documents share. */
export interface Merger {
  readonly ledger: Ledger;
  readonly schemaAt: SchemaAt;
  /** Merges files that strings hold. Undefined where those are nested too deeply. */
  readonly mergeEmbedded: ((sources: Sides<Files>, options: MergeOptions) => MergeResult) | undefined;
}

/** What the merges of all fields of one document share. */
export interface Scope extends Merger {
  readonly docs: Sides<Doc | undefined> & { readonly local: Doc };
  /** What each side's anchored nodes have been merged into so far. */
  readonly anchors: Map<YamlNode, Value>;
  /**
   * Set while a merge is only tried out, with a ledger of its own: to see what a choice gives, to keep `both` sides'
   * entries, or as a `probe` of what the fields give one by one.
   */
  readonly trial?: 'side' | 'both' | 'probe';
}

/** Merges what is at a spot, and answers undefined if that is deleted. */
export type MergeSpot = (spot: Spot) => Plan | undefined;

/** One field or list entry on all three sides. */
export interface Spot {
  readonly scope: Scope;
  readonly topic: Topic;
  readonly items: Sides<Item | undefined>;
  readonly parent?: Spot;
}

export function childSpot(parent: Spot, step: PathStep, items: Sides<Item | undefined>): Spot {
  return { scope: parent.scope, topic: { ...parent.topic, path: [...parent.topic.path, step] }, items, parent };
}

/** The key of the field at a spot. It is empty for a list's entry and a root. */
export function keyAt({ topic }: Spot): string {
  const last = topic.path.at(-1);
  return typeof last === 'string' ? last : '';
}

export function valuesAt({ items }: Spot): Sides<Value | undefined> {
  return mapSides(items, (item) => item?.value);
}

export function placesAt(spot: Spot): Sides<Place | null> {
  return mapSides(spot.scope.docs, (doc, side) => {
    let around: Spot | undefined = spot;
    while (around && !around.items[side]?.entry) around = around.parent;
    return doc ? placeOf(doc, around?.items[side]?.entry) : null;
  });
}
