import {
  type FieldPath,
  type Files,
  fingerprint,
  getField,
  isScalar,
  lineAt,
  type Value,
  visitEntries,
} from '@veranda/krm';
import { type Doc, dataFileAt, docsOf, placeOf } from '../documents/document';
import { schemasOf } from '../documents/schemas';
import { fieldsOf, type Item, membersOf, rootItem } from '../fields/item';
import type { ListStep } from '../lists/list-keys';
import { keysFor } from '../lists/pair-members';
import type { PathStep, Place, Subject } from '../model';

/** A subject, with enough of its resource's identity to find it again after the package has changed. */
export interface Address extends Subject {
  /** The keys of its identity as it is, and as its marks record it. Null for a document without a name. */
  readonly own: string | null;
  readonly mark: string | null;
}

/** How far an address leads in one package. */
export interface Location {
  readonly doc: Doc;
  /** From the root down to the thing, or else to the nearest thing around it. */
  readonly items: readonly Item[];
  readonly at: FieldPath;
  /** Undefined if the thing is absent. */
  readonly item: Item | undefined;
}

export function addressOf({ file, label, own, mark }: Doc, path: readonly PathStep[]): Address {
  return { file, resource: label, path, own: own ?? null, mark: mark ?? null };
}

export function docsIn(files: Files, file: string): Doc[] {
  return docsOf(file, dataFileAt(files, file));
}

function docAt(files: Files, { file, line }: Pick<Place, 'file' | 'line'>): Doc | undefined {
  return docsIn(files, file).findLast((doc) => placeOf(doc).line <= line);
}

export function resourceAt(files: Files, place: Place | null): Address | undefined {
  const doc = place && docAt(files, place);
  return doc ? addressOf(doc, []) : undefined;
}

/** The address of the field named `key` that starts on a line. */
export function settingAt(files: Files, place: Pick<Place, 'file' | 'line'>, key: string): Address | undefined {
  const doc = docAt(files, place);
  if (!doc) return undefined;
  let found: FieldPath | undefined;
  visitEntries(doc.document, (entry, path) => {
    if (entry.key === key && lineAt(doc, entry.start) === place.line) found = path;
  });
  const steps = found?.map((step) => (typeof step === 'string' ? step : { index: step }));
  return steps && addressOf(doc, steps);
}

export function findDoc(files: Files, { file, resource, own, mark }: Address): Doc | undefined {
  const docs = docsIn(files, file).filter(({ content }) => content !== undefined);
  const sole = (found: Doc[]): Doc | undefined => (found.length === 1 ? found[0] : undefined);
  const named = docs.filter(({ label }) => label === resource);
  if (own === null) return named[0];
  return docs.find((doc) => doc.own === own) ?? sole(docs.filter((doc) => doc.mark === mark)) ?? sole(named);
}

export function locate(files: Files, address: Address): Location | undefined {
  const doc = findDoc(files, address);
  return doc && locateIn(files, doc, address.path);
}

export function locateIn(files: Files, doc: Doc, path: readonly PathStep[]): Location {
  let item = rootItem(doc);
  const items = item ? [item] : [];
  const at: (string | number)[] = [];
  for (const [depth, step] of path.entries()) {
    if (!item) break;
    const key = typeof step === 'string' ? step : positionOf(files, doc, path.slice(0, depth), item, step);
    item = typeof key === 'string' ? fieldsOf(item).get(key) : membersOf(item)[key];
    if (!item) break;
    items.push(item);
    at.push(key);
  }
  return { doc, items, at, item };
}

/** The key that named an entry was chosen for other versions of the list, so its fields alone may have to do. */
function positionOf(files: Files, doc: Doc, path: readonly PathStep[], list: Item, step: ListStep): number {
  if (!Array.isArray(list.value)) return -1;
  if (typeof step.index === 'number' && Object.keys(step).length === 1) return step.index;
  const keys = keysFor(schemasOf([files]), doc, path, [list]);
  const byKey = list.value.findIndex((entry) => keys.some((key) => fingerprint(key(entry)) === fingerprint(step)));
  const hasFields = (entry: Value): boolean =>
    Object.entries(step).every(([field, value]) => (isScalar(entry) ? entry : getField(entry, field)) === value);
  return byKey >= 0 ? byKey : list.value.findIndex(hasFields);
}
