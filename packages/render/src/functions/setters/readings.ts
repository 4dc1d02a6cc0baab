import { FunctionError } from '../../toolkit/contract';
import type { Segment } from './pattern';

/** One way to split a value among the slots of its pattern. */
export type Reading = ReadonlyMap<string, string>;

/** The texts that a slot may hold. */
export class Choices {
  private readonly texts = new Set<string>();
  readonly lengths = new Set<number>();

  constructor(...texts: string[]) {
    for (const text of texts) this.add(text);
  }

  add(text: string): void {
    this.texts.add(text);
    this.lengths.add(text.length);
  }

  has(text: string): boolean {
    return this.texts.has(text);
  }
}

/** A slot that is not listed holds any text but the empty one. */
export type Constraints = ReadonlyMap<string, Choices>;

export interface Search {
  readonly constraints: Constraints;
  /** What a segment that holds `text` adds to the outcome. Readings with the same outcome count once. */
  readonly project: (segment: Segment, text: string) => string;
  readonly limit: number;
}

/** Only a pattern that repeats its slots can need this much: matching those is NP-hard. */
const MAX_WORK = 2_000_000;

/**
 * Up to `limit` readings of a value, by outcome. No path is followed unless the rest of the pattern fits the rest of
 * the value, and none twice with the same outcome so far, so the time is polynomial however many readings there are.
 */
export function findReadings(segments: readonly Segment[], value: string, search: Search): Map<string, Reading> {
  const { constraints, project, limit } = search;
  const choices = segments.map(({ kind, text }) => {
    if (kind === 'text') return new Choices(text);
    return kind === 'slot' ? constraints.get(text) : undefined;
  });
  const starts = viableStarts(segments, choices, value);
  const lastUse = new Map(segments.flatMap(({ kind, text }, index) => (kind === 'slot' ? [[text, index]] : [])));
  const found = new Map<string, Reading>();
  const visited = new Set<string>();
  let work = 0;

  const explore = (index: number, start: number, outcome: string, reading: Reading): void => {
    const segment = segments[index];
    if (!segment) return void found.set(outcome, found.get(outcome) ?? reading);
    const needed = [...reading].filter(([slot]) => (lastUse.get(slot) ?? 0) >= index);
    const state = JSON.stringify([index, start, outcome, needed]);
    work += 4 + reading.size + state.length / 32;
    if (work > MAX_WORK) throw new FunctionError('its pattern can be read in too many ways to try');
    if (visited.has(state)) return;
    visited.add(state);

    const bound = segment.kind === 'slot' ? reading.get(segment.text) : undefined;
    const allowed = bound === undefined ? choices[index] : new Choices(bound);
    const viable = starts[index + 1] ?? new Set();
    const ends = allowed ? [...allowed.lengths].map((length) => start + length) : viable;
    for (const end of ends) {
      if (found.size >= limit) return;
      const text = value.slice(start, end);
      if (!viable.has(end) || !(allowed?.has(text) ?? end >= start + shortest(segment))) continue;
      const next = segment.kind === 'slot' ? new Map(reading).set(segment.text, text) : reading;
      explore(index + 1, end, outcome + project(segment, text), next);
    }
  };
  if (starts[0]?.has(0)) explore(0, 0, '', new Map());
  return found;
}

function shortest({ kind }: Segment): number {
  return kind === 'margin' ? 0 : 1;
}

/** For each segment, the offsets from which it and those after it can match the rest of the value. */
function viableStarts(
  segments: readonly Segment[],
  choices: readonly (Choices | undefined)[],
  value: string,
): Set<number>[] {
  const starts = [new Set([value.length])];
  for (const [index, segment] of [...segments.entries()].reverse()) {
    const ends = [...(starts.at(-1) ?? [])];
    const allowed = choices[index];
    const lastStart = ends.reduce((a, b) => Math.max(a, b), -1) - shortest(segment);
    const offsets = allowed
      ? [...allowed.lengths].flatMap((length) =>
          ends.filter((end) => end >= length && allowed.has(value.slice(end - length, end))).map((end) => end - length),
        )
      : Array.from({ length: Math.max(0, lastStart + 1) }, (_, offset) => offset);
    starts.push(new Set(offsets));
  }
  return starts.reverse();
}
