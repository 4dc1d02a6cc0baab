import { type Files, getField, sameValue } from '@veranda/krm';
import { docsIn, locate } from '../addresses/address';
import { writeField } from '../addresses/write-field';
import type { Doc } from '../documents/document';
import type { Notice, PathStep, Sides } from '../model';
import { EDITORS, type Editor, mapSides, otherThan, winner } from '../sides';

/** Each one rewrites the file, so more than this many would take quadratic time. */
const MAX_DOUBTS = 100;

export const ADDED_TWICE = 'Both sides added this, with different contents.';
const REPLACED_TWICE = 'Both sides renamed or replaced this, in different ways.';

/**
 * Git commits a clean merge unseen, so a notice is a conflict unless it is known to be harmless. The order of a map's
 * keys means nothing, and a new variable cannot refer to one that only the other side has.
 */
export function isHarmless({ path, message }: Notice): boolean {
  const isOrderOfVariables = path.at(-1) === 'env' && message.startsWith('Both sides added to this list');
  return isOrderOfVariables || message.startsWith('Both sides reordered these keys');
}

/** Whether it is about which versions belong together. That is settled if git's own merge comes to the same. */
export function isGuess({ message }: Notice): boolean {
  return [ADDED_TWICE, REPLACED_TWICE].includes(message) || message.includes(' was taken to be the former ');
}

/** What the package merge has no reason to notice. */
export function ownNotices(file: string, sources: Sides<Files>, isKptfile: boolean): Notice[] {
  const docs = mapSides(sources, (files) => docsIn(files, file).filter(({ label }) => label !== null));
  return isKptfile ? twoFetches(mapSides(docs, ([kptfile]) => kptfile)) : [...addedTwice(docs), ...replacedTwice(docs)];
}

/** A Kptfile's lock describes one fetch, so two are never mixed. */
function twoFetches(kptfiles: Sides<Doc | undefined>): Notice[] {
  const locks = mapSides(kptfiles, (doc) => getField(doc?.document.value, 'upstreamLock'));
  if (winner(locks, sameValue) || !locks.upstream || !locks.local) return [];
  const { file, label } = kptfiles.local as Doc;
  const message = 'Both sides updated this package. Take `upstream` and `upstreamLock` from the same side.';
  return ['upstream', 'upstreamLock'].map((key) => ({ file, resource: label, path: [key], message }));
}

/** After a squash or a cherry-pick, a field that only one side has may be one that the other has since deleted. */
function addedTwice(docs: Sides<readonly Doc[]>): Notice[] {
  const { base, upstream } = mapSides(docs, (all) => new Map(all.map((doc) => [doc.own, doc.content])));
  return docs.local
    .filter(({ own, content }) => own && !base.has(own) && upstream.has(own) && !sameValue(upstream.get(own), content))
    .map(({ file, label }) => ({ file, resource: label, path: [], message: ADDED_TWICE }));
}

/** Where neither successor is like enough to count as a rename, the merge would keep both. */
function replacedTwice(docs: Sides<readonly Doc[]>): Notice[] {
  const names = mapSides(docs, (all) => new Set(all.map(({ own }) => own)));
  const hasOwnAddition = (side: Editor): boolean =>
    docs[side].some(({ own }) => !names.base.has(own) && !names[otherThan(side)].has(own));
  if (!EDITORS.every(hasOwnAddition)) return [];
  return docs.base
    .filter(({ own }) => !names.upstream.has(own) && !names.local.has(own))
    .map(({ file, label }) => ({ file, resource: label, path: [], message: REPLACED_TWICE }));
}

/** A merged file with one side's own value at each doubt. Undefined if some doubt is about something that either lacks. */
export function withOwnValues(merged: Files, side: Files, doubts: readonly Notice[]): Files | undefined {
  if (doubts.length > MAX_DOUBTS) return undefined;
  let files = merged;
  for (const { file, resource, path } of doubts) {
    // No identity is empty, so the resource is found by its label, and only if no other has that.
    const address = { file, resource, path: untilPosition(path), own: '', mark: '' };
    const own = locate(side, address);
    const isWhole = address.path.length === 0;
    if (!own?.item || !locate(files, address)?.item || (isWhole && resource === null)) return undefined;
    files = writeField(files, address, { value: own.item.value, ...(isWhole && { document: own.doc.document }) });
  }
  return files;
}

/** A position in a list may mean another entry on each side. */
function untilPosition(path: readonly PathStep[]): readonly PathStep[] {
  const depth = path.findIndex((step) => typeof step !== 'string' && 'index' in step);
  return depth < 0 ? path : path.slice(0, depth);
}
