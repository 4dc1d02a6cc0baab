import { LimitExceeded } from './failures';

/**
 * Counts two things. Cost follows CEL's published model, so that a limit falls where it does in other evaluators.
 * Work is the time and memory which that model overlooks, in units of about one list item.
 */
export class Meter {
  cost = 0;
  work = 0;

  constructor(
    private readonly mostCost: number,
    private readonly mostWork: number,
  ) {}

  spend(cost: number): void {
    this.cost += cost;
    if (this.cost > this.mostCost) throw new LimitExceeded('cost');
  }

  /** Call it before the work is done. */
  exert(work: number): void {
    this.work += work;
    if (this.work > this.mostWork) throw new LimitExceeded('work');
  }
}

/** The cost of reading so many characters. */
export function scanCost(length: number): number {
  return Math.ceil(length / 10);
}
