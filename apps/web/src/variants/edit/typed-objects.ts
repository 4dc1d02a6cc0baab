import { createStoredMap } from '../../ui/stored-map';
import type { Edit } from './rebase';

/** Unapplied edits of stored objects, and the YAML of new ones. Each tab has its own. */
export const objectEdits = createStoredMap<Edit>(sessionStorage, 'veranda.object ');
export const newObjects = createStoredMap<string>(sessionStorage, 'veranda.new-object ');

/** Each address of the page for new objects keeps its own text. */
export function newObjectKey({ kind, from, cluster }: { kind?: string; from?: string; cluster?: string }): string {
  return `${kind} ${from} ${cluster}`;
}
