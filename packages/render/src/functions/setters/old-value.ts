import { type Segment, slotsOf, withMargins } from './pattern';
import { Choices, type Constraints, findReadings, type Reading, type Search } from './readings';

type Values = ReadonlyMap<string, { readonly value: string }>;

/** The setters that bear on a field: this step's, and those of the steps that run on it before and after. */
export interface Setters<T extends Values = Values> {
  readonly given: T;
  readonly earlier: T;
  readonly later: T;
}

/** What a marked scalar holds when the step starts, and what that says of its slots. */
export class OldValue {
  readonly slots: readonly string[];
  /** The sets of known values that the text agrees with, likeliest first; one empty set if there is none. */
  readonly agreements: readonly Constraints[];
  private segments: readonly Segment[];

  constructor(
    segments: readonly Segment[],
    private readonly text: string,
    { given, earlier, later }: Setters,
  ) {
    this.segments = segments;
    this.slots = slotsOf(segments);
    const written = this.constrain(earlier);
    // Text that an earlier step wrote holds its values. Other text was most likely left by the last render.
    const agreements = [this.constrain(given, later, earlier), this.constrain(given, earlier), written]
      .filter((constraints) => constraints.size > 0 && this.fits(constraints))
      .slice(0, written.size > 0 ? 1 : 2);
    this.agreements = agreements.length > 0 ? agreements : [new Map()];
    if (agreements.length === 0 && !this.fits(new Map())) this.segments = withMargins(segments);
  }

  read(search: Search): Map<string, Reading> {
    return findReadings(this.segments, this.text, search);
  }

  /** What a slot may hold: nothing, its one text, or two of several. */
  textsOf(slot: string, constraints: Constraints): string[] {
    const project: Search['project'] = (segment, text) =>
      segment.kind === 'slot' && segment.text === slot ? text : '';
    return [...this.read({ constraints, project, limit: 2 }).values()].map((reading) => reading.get(slot) ?? '');
  }

  /** Adds to an agreement what other fields say, leaving out any of it that cannot be true of this one. */
  narrow(agreement: Constraints, pins: Constraints): Constraints {
    const fitting = this.slots.flatMap((slot) => {
      const pin = agreement.has(slot) ? undefined : pins.get(slot);
      return pin && this.fits(new Map(agreement).set(slot, pin)) ? [[slot, pin] as const] : [];
    });
    const narrowed = new Map([...agreement, ...fitting]);
    return fitting.length < 2 || this.fits(narrowed) ? narrowed : agreement;
  }

  fits(constraints: Constraints): boolean {
    return this.read({ constraints, project: () => '', limit: 1 }).size > 0;
  }

  /** The last set to have a slot decides it. */
  private constrain(...sets: Values[]): Constraints {
    return new Map(
      this.slots.flatMap((slot) => {
        const known = sets.findLast((set) => set.has(slot))?.get(slot);
        return known ? [[slot, new Choices(known.value)]] : [];
      }),
    );
  }
}
