/** How many requests one account has left in the current period. */
export class Allowance {
  #left = 0;
  #resetAt = 0;

  constructor(
    readonly limit: number,
    private readonly periodMs: number,
    private readonly now: () => number,
  ) {}

  get left(): number {
    if (this.now() >= this.#resetAt) this.set(this.limit, this.periodMs);
    return this.#left;
  }

  /** In seconds since 1970. */
  get reset(): number {
    return Math.ceil(this.#resetAt / 1000);
  }

  set(left: number, forMs: number): void {
    this.#left = left;
    this.#resetAt = this.now() + forMs;
  }

  spend(): void {
    this.#left = this.left - 1;
  }
}
