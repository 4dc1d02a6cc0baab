import type { Clock } from '@veranda/store';
import { LRUCache } from 'lru-cache';

const FAILURE_MS = 5000;

/** Shares a search that is under way. What it finds is kept for good, nothing for `missMs`, and a failure briefly. */
export class Remembered<T> {
  readonly #searches = new LRUCache<string, { result: Promise<T | undefined>; until: number; tried: string }>({
    max: 20_000,
  });

  constructor(
    private readonly clock: Clock,
    private readonly missMs: number,
  ) {}

  /** A search that found nothing is repeated at once if `tried`, such as a digest of the token, has changed. */
  async get(key: string, tried: string, search: () => Promise<T | undefined>): Promise<T | undefined> {
    const known = this.#searches.get(key);
    if (known && this.clock.now() < known.until) {
      if (known.tried === tried) return known.result;
      const found = await known.result.catch(() => undefined);
      if (found !== undefined) return found;
    }
    const entry = { result: search(), until: Number.POSITIVE_INFINITY, tried };
    this.#searches.set(key, entry);
    try {
      const found = await entry.result;
      if (found === undefined) entry.until = this.clock.now() + this.missMs;
      return found;
    } catch (error) {
      entry.until = this.clock.now() + FAILURE_MS;
      throw error;
    }
  }
}
