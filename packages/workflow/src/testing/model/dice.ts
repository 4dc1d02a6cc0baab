import { createHash } from 'node:crypto';

/** Seeded choices. Each sequence has its own, so that it runs the same alone as beside others. */
export class Dice {
  #throws = 0;

  constructor(private readonly seed: string) {}

  chance(probability: number): boolean {
    return this.#next() < probability;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[Math.floor(this.#next() * items.length)];
  }

  #next(): number {
    return (
      createHash('md5')
        .update(`${this.seed} ${this.#throws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }
}
