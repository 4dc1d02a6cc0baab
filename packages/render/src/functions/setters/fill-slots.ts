import { FunctionError, type Source } from '../../toolkit/contract';
import type { OldValue, Setters } from './old-value';
import { type Segment, slotsOf } from './pattern';
import type { Constraints, Reading } from './readings';

const MOST_READINGS_SHOWN = 8;
/** More than a cluster would store in a whole resource. */
const MAX_LENGTH = 2_000_000;

export interface Slots {
  readonly segments: readonly Segment[];
  readonly setters: () => Setters<ReadonlyMap<string, Source>>;
  readonly old: () => OldValue;
  /** What other fields say: first those of the same package, then all. */
  readonly pins: readonly (() => Constraints)[];
}

export interface Filled {
  readonly text: string;
  readonly sources: Source[];
}

/** The new text of a marked scalar. Throws rather than guess what a slot without a setter holds. */
export function fillSlots(field: Slots, given: ReadonlyMap<string, Source>): Filled {
  const { segments } = field;
  const slots = slotsOf(segments);
  const fill = (find: (slot: string) => Source | undefined): Filled | undefined => {
    const sources = new Map(slots.map((slot) => [slot, find(slot)]));
    if (slots.some((slot) => !sources.get(slot))) return undefined;
    const pieces = segments.map(({ kind, text }) => (kind === 'slot' ? (sources.get(text)?.value ?? '') : text));
    if (pieces.reduce((length, piece) => length + piece.length, 0) > MAX_LENGTH) {
      throw new FunctionError(`it would be longer than ${MAX_LENGTH.toLocaleString('en')} characters`);
    }
    return { text: pieces.join(''), sources: [...sources.values()].filter((source) => source !== undefined) };
  };
  const known = (slot: string): Source | undefined => given.get(slot) ?? field.setters().earlier.get(slot);
  // A later step overwrites these slots, so it cannot matter what they held.
  const knownInTheEnd = (slot: string): Source | undefined => known(slot) ?? field.setters().later.get(slot);

  const direct = fill(known);
  if (direct) return direct;
  let readings: Reading[] = [];
  for (const find of [known, knownInTheEnd]) {
    readings = readingsThatDiffer(field, find);
    const [only = new Map<string, string>()] = readings.length === 1 ? readings : [];
    const derived = (slot: string): Source | undefined => {
      const value = only.get(slot);
      return value === undefined ? undefined : { name: slot, value };
    };
    const filled = fill((slot) => find(slot) ?? derived(slot));
    if (filled) return filled;
  }
  const missing = slots.filter((slot) => !knownInTheEnd(slot));
  throw new FunctionError(explain(missing, readings));
}

function readingsThatDiffer({ old: readOld, pins }: Slots, known: (slot: string) => Source | undefined): Reading[] {
  const old = readOld();
  const project = (segment: Segment, text: string): string => {
    if (segment.kind === 'margin') return '';
    return segment.kind === 'slot' ? (known(segment.text)?.value ?? text) : text;
  };
  const read = (constraints: Constraints): Map<string, Reading> =>
    old.read({ constraints, project, limit: MOST_READINGS_SHOWN + 1 });

  let [constraints = new Map()] = old.agreements;
  let readings = read(constraints);
  // One setter's value may begin with another's. Only other fields can then tell which of them the text holds.
  const [, rival] = old.agreements;
  if (rival && [...read(rival).keys()].some((outcome) => !readings.has(outcome))) {
    const evidence = old.narrow(new Map(), pins[0]?.() ?? new Map());
    const holds = (reading: Reading): boolean => [...evidence].every(([slot, pin]) => pin.has(reading.get(slot) ?? ''));
    if (![...readings.values()].some(holds) && [...read(rival).values()].some(holds)) {
      [constraints, readings] = [rival, read(rival)];
    }
  }
  for (const pinned of pins) {
    if (readings.size <= 1) break;
    constraints = old.narrow(constraints, pinned());
    readings = read(constraints);
  }
  return [...readings.values()];
}

function explain(missing: readonly string[], readings: readonly Reading[]): string {
  const names = missing.map((slot) => `\`${slot}\``).join(' and ');
  const lack = missing.length === 1 ? `the setter ${names} has no value` : `the setters ${names} have no value`;
  if (readings.length === 0) return `${lack}, and the present value does not fit the pattern`;
  const shown = readings
    .slice(0, MOST_READINGS_SHOWN)
    .map((reading) => `(${[...reading].map(([slot, text]) => `${slot} = ${JSON.stringify(text)}`).join(', ')})`);
  const more = readings.length > MOST_READINGS_SHOWN ? ' and more' : '';
  return `${lack}, and the present value can be read as ${shown.join(' or ')}${more}`;
}
