import { type Files, groupBy, identityKey, identityOf, type PackageFile, type YamlPart } from '@veranda/krm';
import type { Ledger } from '../conflicts/ledger';
import { type Doc, placeOf, separatorCommentOf } from '../documents/document';
import { isEdited, type Merger, mergeDocument, topicOf, type Versions } from '../documents/merge-document';
import type { Reading } from '../documents/read-changed';
import { mergeOrder } from '../merge-order';
import type { Place, Sides } from '../model';
import { EDITORS, mapSides, mergeLayout, winner } from '../sides';
import { mergeComment } from '../text/merge-comment';
import type { Match } from './match-versions';
import { mergeMode } from './merge-opaque-file';
import { printMerged } from './print-merged';

export interface DataFiles {
  readonly sources: Sides<Files>;
  readonly readings: Sides<Reading>;
  readonly paths: readonly string[];
  readonly matches: readonly Match[];
}

interface Merged extends YamlPart {
  readonly match: Match;
  readonly file: string;
  /** A header of comments that went with its file. It comes back if the file does. */
  readonly onlyInCompany?: boolean;
}

/** Merges documents wherever they are, then puts each file together from those that ended up in it. */
export function mergeDataFiles(merger: Merger, data: DataFiles): [string, PackageFile][] {
  const merged = data.matches.flatMap((match) => mergeMatch(merger, data.sources, match) ?? []);
  noticeDuplicates(merger.ledger, merged);
  const byFile = groupBy(merged, ({ file }) => file);
  const matchOf = new Map(data.matches.flatMap((match) => Object.values(match).map((doc) => [doc, match] as const)));
  const docsByFile = mapSides(data.readings, ({ docs }) => groupBy(docs, ({ file }) => file));

  return data.paths.flatMap((file): [string, PackageFile][] => {
    const parts = new Map(byFile.get(file)?.map((part) => [part.match, part]));
    const yamls = mapSides(data.readings, ({ yaml }) => yaml.get(file));
    const mode = mergeMode(merger.ledger, data.sources, file);
    const hasContent = [...parts.values()].some((part) => !part.onlyInCompany && part.document.text.trim() !== '');
    const wasBlank = EDITORS.some((side) => yamls[side]?.parts.every(({ document }) => document.text.trim() === ''));
    if (!hasContent && !(wasBlank && mergeLayout(mapSides(yamls, Boolean)))) return [];
    const orders = mapSides(docsByFile, (docs) => docs.get(file)?.map((doc) => matchOf.get(doc) as Match) ?? []);
    const decide = (): 'local' => {
      const message = 'The sides put the documents of this file in different orders. The local order is kept.';
      merger.ledger.notice({ file, resource: null, path: [] }, message);
      return 'local';
    };
    const ordered = mergeOrder(orders, { first: 'upstream', decide }).keys.flatMap((match) => parts.get(match) ?? []);
    return [[file, { content: printMerged(ordered, yamls), mode }]];
  });
}

function mergeMatch(merger: Merger, sources: Sides<Files>, match: Match): Merged | undefined {
  const { ledger } = merger;
  const { base, upstream, local, guessed } = match;
  const survivor = local ?? upstream;
  if (!survivor) return undefined;
  const file = mergeLocation(ledger, match, survivor);
  const separator = mergeSeparator(ledger, match, survivor);
  const document = mergeDocument(merger, match);
  if (base && guessed && upstream && local && isEdited(base, guessed === local ? upstream : local)) {
    const message = `${guessed.label} in ${guessed.file} was taken to be the former ${base.label} of ${base.file}`;
    ledger.notice(topicOf(match), `${message}, and has the edits of both sides.`);
  }
  if (document) return { match, file, separator, document };
  if (!base || isEdited(base, survivor)) return undefined;
  if (base.file !== survivor.file) ledger.notice(topicOf(match), 'One side only moved this, and the other deleted it.');
  const wentWithFile = survivor.content === undefined && EDITORS.some((side) => !sources[side].has(file));
  return wentWithFile ? { match, file, separator, document: survivor.document, onlyInCompany: true } : undefined;
}

function placesOf(versions: Versions): Sides<Place | null> {
  return mapSides(versions, (doc) => (doc ? placeOf(doc) : null));
}

function mergeLocation(ledger: Ledger, versions: Versions, survivor: Doc): string {
  const { base, upstream, local } = versions;
  if (!base || !upstream || !local) return survivor.file;
  const files = { base: base.file, upstream: upstream.file, local: local.file };
  const side = winner(files);
  if (side) return files[side];
  const sides = mapSides(placesOf(versions), (place, name) => ({ present: true, text: files[name], place }));
  return files[ledger.choose(topicOf(versions), { kind: 'location', values: files, sides })];
}

function mergeSeparator(ledger: Ledger, versions: Versions, survivor: Doc): string {
  const { upstream, local } = versions;
  if (!upstream || !local) return survivor.separator;
  const lines = mapSides(versions, (doc) => (doc && separatorCommentOf(doc) ? [separatorCommentOf(doc)] : []));
  const site = { ledger, topic: topicOf(versions), slot: 'separator', places: () => placesOf(versions) } as const;
  const [comment = ''] = mergeComment(site, lines);
  const laidOut = mergeLayout(mapSides(versions, (doc) => doc?.separator)) === local.separator ? local : upstream;
  const source = [laidOut, local, upstream].find((doc) => separatorCommentOf(doc) === comment);
  return source?.separator ?? `${`--- ${comment}`.trimEnd()}\n`;
}

/** Each side may have come to the same name in a way that does not make the two one resource. */
function noticeDuplicates(ledger: Ledger, merged: readonly Merged[]): void {
  const named = merged.filter(({ match }) => (match.local ?? match.upstream)?.own);
  for (const [key, copies] of groupBy(named, ({ document }) => identityKey(identityOf(document.value)))) {
    const onOneSide = EDITORS.some((side) => copies.every(({ match }) => match[side]?.own === key));
    const last = copies.at(-1);
    if (copies.length < 2 || onOneSide || !last) continue;
    const files = [...new Set(copies.map(({ file }) => file))].join(' and ');
    ledger.notice(topicOf(last.match), `After the merge, ${copies.length} resources in ${files} have this identity.`);
  }
}
