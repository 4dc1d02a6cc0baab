import type { Hunk, Sides } from '../model';
import { EDITORS, type Editor, mapSides } from '../sides';
import { type Line, numbering, outlineOf } from './outline';

/** Lines of each outcome, from `start` up to `end`. */
interface Dispute {
  start: Record<Editor, number>;
  end: Record<Editor, number>;
}

/**
 * Cuts two outcomes of a merge into the lines that they share and those that they differ in. One side of every hunk
 * gives that outcome, with local's line ends between them. The base only illustrates.
 */
export function disputedLines(texts: Sides<string>): Hunk[] {
  const numberOf = numbering();
  const lines = mapSides(texts, (text) => outlineOf(text, numberOf));
  const disputes = gapsBetweenAnchors(lines).flatMap((gap) => tightened(gap, lines) ?? []);
  const baseOf = baseFinder(lines);
  const hunks: Hunk[] = [];
  let done = 0;
  for (const dispute of disputes) {
    const [upstream, local] = EDITORS.map((side) => joined(linesOf(dispute, lines, side))) as [string, string];
    hunks.push({ merged: joined(lines.local.slice(done, dispute.start.local)) });
    hunks.push({ base: joined(baseOf(dispute)), upstream, local });
    done = dispute.end.local;
  }
  return [...hunks, { merged: joined(lines.local.slice(done)) }];
}

function joined(lines: readonly Line[]): string {
  return lines.map(({ text }) => text).join('');
}

/** A line end is nothing to choose between. */
function sameLine(a: Line | undefined, b: Line | undefined): boolean {
  return a?.text.replace('\r\n', '\n') === b?.text.replace('\r\n', '\n');
}

function linesOf({ start, end }: Dispute, lines: Sides<Line[]>, side: Editor): Line[] {
  return lines[side].slice(start[side], end[side]);
}

/** Where each key is, or -1 if it is in several places. */
function positionsOf(keys: readonly number[]): Map<number, number> {
  const positions = new Map<number, number>();
  for (const [index, key] of keys.entries()) positions.set(key, positions.has(key) ? -1 : index);
  return positions;
}

/**
 * An anchor is a line that each outcome has once, and that nothing has moved across. So an entry that stands in two
 * different places is in one gap, and no choice can lose it or keep it twice.
 */
function gapsBetweenAnchors({ upstream, local }: Sides<Line[]>): Dispute[] {
  const [inUpstream, inLocal] = [upstream, local].map((all) => positionsOf(all.map(({ id }) => id)));
  const pairs = local.flatMap(({ id }, index) => {
    const other = inUpstream?.get(id) ?? -1;
    return other >= 0 && inLocal?.get(id) === index ? [{ local: index, upstream: other }] : [];
  });
  const sorted = pairs.map((pair) => pair.upstream).sort((a, b) => a - b);
  const gaps: Dispute[] = [];
  let start = { upstream: 0, local: 0 };
  let furthest = -1;
  for (const [rank, pair] of pairs.entries()) {
    furthest = Math.max(furthest, pair.upstream);
    const isAnchor = pair.upstream === furthest && furthest === sorted[rank];
    if (!isAnchor || !sameLine(upstream[pair.upstream], local[pair.local])) continue;
    gaps.push({ start, end: pair });
    start = { upstream: pair.upstream + 1, local: pair.local + 1 };
  }
  return [...gaps, { start, end: { upstream: upstream.length, local: local.length } }];
}

/** Without the lines that both have at either end. Undefined if none is left. */
function tightened(gap: Dispute, lines: Sides<Line[]>): Dispute | undefined {
  const [theirs, ours] = EDITORS.map((side) => linesOf(gap, lines, side)) as [Line[], Line[]];
  const most = Math.min(theirs.length, ours.length);
  const agreeing = (at: (count: number) => number): number => {
    let count = 0;
    while (count < most && sameLine(theirs.at(at(count)), ours.at(at(count)))) count++;
    return count;
  };
  let [head, tail] = [agreeing((count) => count), agreeing((count) => -1 - count)];
  if (theirs.length === ours.length && head === most) return undefined;
  if (head + tail > most) {
    // Lines that only one side has could be cut at several places. The outermost begins an entry.
    const longer = theirs.length > ours.length ? theirs : ours;
    const depthAt = (index: number): number =>
      longer[index]?.text.startsWith('---') ? -1 : (longer[index]?.depth ?? 0);
    for (let cut = head - 1; cut >= most - tail; cut--) if (depthAt(cut) < depthAt(head)) head = cut;
    tail = most - head;
  }
  return {
    start: { upstream: gap.start.upstream + head, local: gap.start.local + head },
    end: { upstream: gap.end.upstream - tail, local: gap.end.local - tail },
  };
}

/** For each place between two lines, how far the base has come by the lines before it. */
function progressIn(base: readonly Line[], lines: readonly Line[]): number[] {
  const [byId, byField] = [positionsOf(base.map(({ id }) => id)), positionsOf(base.map(({ field }) => field))];
  const progress = [0];
  for (const { id, field } of lines) {
    const last = progress.at(-1) as number;
    const position = Math.max(byId.get(id) ?? -1, byField.get(field) ?? -1);
    progress.push(position >= 0 ? position + 1 : last + Number(base[last]?.id === id));
  }
  return progress;
}

/** The base's lines for a dispute: those between the fields that stand around it. */
function baseFinder(lines: Sides<Line[]>): (dispute: Dispute) => Line[] {
  const { base, local } = lines;
  const [fromTop, fromBottom] = [progressIn(base, local), progressIn(base.toReversed(), local.toReversed())];
  return (dispute) => {
    const start = fromTop[dispute.start.local] as number;
    const end = base.length - (fromBottom[local.length - dispute.end.local] as number);
    const own = EDITORS.flatMap((side) => linesOf(dispute, lines, side));
    const documents = new Set(own.map((line) => line.document));
    const depth = own.reduce((least, line) => Math.min(least, line.depth), Number.POSITIVE_INFINITY);
    // What stood further out, or in the next resource, was deleted or moved without a conflict.
    const belongs = (line: Line): boolean => documents.has(line.document) && line.depth >= depth;
    let stop = start;
    while (stop < end && belongs(base[stop] as Line)) stop++;
    return base.slice(start, stop);
  };
}
