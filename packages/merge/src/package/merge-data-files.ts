import { type Files, groupBy, identityKey, identityOf, type PackageFile } from '@veranda/krm';
import type { Ledger } from '../conflicts/ledger';
import { type Doc, isJsonPath, placeOf, separatorCommentOf } from '../documents/document';
import { asDocument, type Written, withItems } from '../documents/listed';
import { isEdited, mergeDocument, topicOf, type Versions } from '../documents/merge-document';
import type { Reading } from '../documents/read-changed';
import type { Merger } from '../fields/spot';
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

interface Merged {
  readonly match: Match;
  readonly separator: string;
  readonly written: Written;
  /** Its file, or the `List` that it is an item of. */
  readonly home: string | Match;
  /** A header of comments that went with its file. It comes back if the file does. */
  readonly onlyInCompany?: boolean;
}

type MatchOf = ReadonlyMap<Doc | undefined, Match>;

/** Merges documents wherever they are, then puts each file together from those that ended up in it. */
export function mergeDataFiles(merger: Merger, data: DataFiles): [string, PackageFile][] {
  const matchOf: MatchOf = new Map(
    data.matches.flatMap((match) => Object.values(match).flatMap((doc) => (doc ? [[doc, match] as const] : []))),
  );
  const results = data.matches.flatMap((match) => mergeMatch(merger, data.sources, match, matchOf) ?? []);
  const merged = withOneValuePerJsonFile(withTheirLists(results, matchOf));
  noticeDuplicates(merger.ledger, merged);
  const byHome = groupBy(merged, ({ home }) => home);
  const docsByHome = mapSides(data.readings, ({ docs }) => groupBy(docs, (doc) => homeOf(doc, matchOf)));

  const assemble = (home: string | Match, file: string): Merged[] => {
    const parts = new Map(byHome.get(home)?.map((part) => [part.match, part]));
    const orders = mapSides(docsByHome, (docs) => docs.get(home)?.map((doc) => matchOf.get(doc) as Match) ?? []);
    const decide = (): 'local' => {
      const message = 'The sides put the documents of this file in different orders. The local order is kept.';
      merger.ledger.notice({ file, resource: null, path: [] }, message);
      return 'local';
    };
    const { keys } = mergeOrder(orders, { first: 'upstream', decide });
    return [...new Set([...keys, ...parts.keys()])].flatMap((match) => {
      const part = parts.get(match);
      if (!part || !(match.local ?? match.upstream)?.isList) return part ?? [];
      const items = assemble(match, file).map(({ written }) => written);
      return { ...part, written: withItems(part.written, items) };
    });
  };

  return data.paths.flatMap((file): [string, PackageFile][] => {
    const parts = assemble(file, file).map((part) => ({ ...part, document: asDocument(part.written) }));
    const yamls = mapSides(data.readings, ({ yaml }) => yaml.get(file));
    const mode = mergeMode(merger.ledger, data.sources, file);
    const hasContent = parts.some((part) => !part.onlyInCompany && part.document.text.trim() !== '');
    const wasBlank = EDITORS.some((side) => yamls[side]?.parts.every(({ document }) => document.text.trim() === ''));
    if (!hasContent && !(wasBlank && mergeLayout(mapSides(yamls, Boolean)))) return [];
    return [[file, { content: printMerged(parts, yamls), mode }]];
  });
}

function homeOf(doc: Doc, matchOf: MatchOf): string | Match {
  return matchOf.get(doc.list) ?? doc.file;
}

/** A `List` that one side deleted comes back for an item that stays in it. */
function withTheirLists(results: readonly Merged[], matchOf: MatchOf): Merged[] {
  const merged = new Map(results.map((result) => [result.match, result]));
  for (const { home } of merged.values()) {
    if (typeof home === 'string' || merged.has(home)) continue;
    const list = (home.local ?? home.upstream) as Doc;
    merged.set(home, { match: home, separator: list.separator, written: list.document, home: homeOf(list, matchOf) });
  }
  return [...merged.values()];
}

/** A JSON file has room for one document, so a resource that would stand beside a `List` goes into it. */
function withOneValuePerJsonFile(merged: readonly Merged[]): Merged[] {
  const isJsonList = ({ home, match }: Merged): boolean =>
    typeof home === 'string' && isJsonPath(home) && Boolean((match.local ?? match.upstream)?.isList);
  const lists = new Map(merged.filter(isJsonList).map(({ home, match }) => [home, match]));
  return merged.map((part) => {
    const list = lists.get(part.home);
    return list && list !== part.match ? { ...part, home: list } : part;
  });
}

function mergeMatch(merger: Merger, sources: Sides<Files>, match: Match, matchOf: MatchOf): Merged | undefined {
  const { ledger } = merger;
  const { base, upstream, local, guessed } = match;
  const survivor = local ?? upstream;
  if (!survivor) return undefined;
  const placed = mergeLocation(ledger, match, matchOf) ?? survivor;
  const home = homeOf(placed, matchOf);
  const separator = mergeSeparator(ledger, match, survivor);
  const written = mergeDocument(merger, match);
  if (base && guessed && upstream && local && isEdited(ledger, base, guessed === local ? upstream : local)) {
    const message = `${guessed.label} in ${guessed.file} was taken to be the former ${base.label} of ${base.file}`;
    ledger.notice(topicOf(match), `${message}, and has the edits of both sides.`);
  }
  if (written) return { match, home, separator, written };
  if (!base || isEdited(ledger, base, survivor)) return undefined;
  if (base.file !== survivor.file) ledger.notice(topicOf(match), 'One side only moved this, and the other deleted it.');
  const wentWithFile = survivor.content === undefined && EDITORS.some((side) => !sources[side].has(placed.file));
  return wentWithFile ? { match, home, separator, written: survivor.document, onlyInCompany: true } : undefined;
}

function placesOf(versions: Versions): Sides<Place | null> {
  return mapSides(versions, (doc) => (doc ? placeOf(doc) : null));
}

/** The version whose place the document takes, if all sides have one. */
function mergeLocation(ledger: Ledger, versions: Versions, matchOf: MatchOf): Doc | undefined {
  const { base, upstream, local } = versions;
  if (!base || !upstream || !local) return undefined;
  const docs = { base, upstream, local };
  const files = mapSides(docs, ({ file }) => file);
  const side = winner(mapSides(docs, (doc) => homeOf(doc, matchOf))) ?? winner(files);
  if (side) return docs[side];
  const sides = mapSides(placesOf(versions), (place, name) => ({ present: true, text: files[name], place }));
  return docs[ledger.choose(topicOf(versions), { kind: 'location', values: files, sides })];
}

function mergeSeparator(ledger: Ledger, versions: Versions, survivor: Doc): string {
  const { upstream, local } = versions;
  if (!upstream || !local || upstream.separator === local.separator) return survivor.separator;
  const lines = mapSides(versions, (doc) => (doc && separatorCommentOf(doc) ? [separatorCommentOf(doc)] : []));
  const spot = { ledger, topic: topicOf(versions), slot: 'separator', places: () => placesOf(versions) } as const;
  const [comment = ''] = mergeComment(spot, lines);
  const laidOut = mergeLayout(mapSides(versions, (doc) => doc?.separator)) === local.separator ? local : upstream;
  const source = [laidOut, local, upstream].find((doc) => separatorCommentOf(doc) === comment);
  return source?.separator ?? `${`--- ${comment}`.trimEnd()}\n`;
}

/** Each side may have come to the same name in a way that does not make the two one resource. */
function noticeDuplicates(ledger: Ledger, merged: readonly Merged[]): void {
  const named = merged.filter(
    ({ match }) => (match.local ?? match.upstream)?.identity.name && (match.local ?? match.upstream)?.own,
  );
  for (const [key, copies] of groupBy(named, ({ written }) => identityKey(identityOf(written.value)))) {
    const onOneSide = EDITORS.some((side) => copies.every(({ match }) => match[side]?.own === key));
    const last = copies.at(-1);
    if (copies.length < 2 || onOneSide || !last) continue;
    const files = [...new Set(copies.map(({ home }) => (typeof home === 'string' ? home : topicOf(home).file)))].join(
      ' and ',
    );
    ledger.notice(topicOf(last.match), `After the merge, ${copies.length} resources in ${files} have this identity.`);
  }
}
