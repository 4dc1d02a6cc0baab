import type { Value, YamlNode } from '@veranda/krm';
import type { Ledger, Topic } from '../conflicts/ledger';
import { type Doc, placeOf } from '../documents/document';
import type { SchemaAt } from '../documents/schemas';
import type { PathStep, Place, Sides } from '../model';
import { mapSides } from '../sides';
import type { Item } from './item';

/** What the merges of all fields of one document share. */
export interface Scope {
  readonly ledger: Ledger;
  readonly schemaAt: SchemaAt;
  readonly docs: Sides<Doc | undefined> & { readonly local: Doc };
  /** What each side's anchored nodes have been merged into so far. */
  readonly anchors: Map<YamlNode, Value>;
}

/** One field or list entry on all three sides. */
export interface Site {
  readonly scope: Scope;
  readonly topic: Topic;
  readonly items: Sides<Item | undefined>;
  readonly parent?: Site;
}

export function childSite(parent: Site, step: PathStep, items: Sides<Item | undefined>): Site {
  return { scope: parent.scope, topic: { ...parent.topic, path: [...parent.topic.path, step] }, items, parent };
}

export function valuesAt({ items }: Site): Sides<Value | undefined> {
  return mapSides(items, (item) => item?.value);
}

export function placesAt(site: Site): Sides<Place | null> {
  return mapSides(site.scope.docs, (doc, side) => {
    let around: Site | undefined = site;
    while (around && !around.items[side]?.entry) around = around.parent;
    return doc ? placeOf(doc, around?.items[side]?.entry) : null;
  });
}
