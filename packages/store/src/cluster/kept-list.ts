import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import type { KubeObject } from './kube-object';

/** What one read found. */
export interface Reading<T> {
  readonly found: readonly T[];
  /** The objects that it asked for, unless that was all of them. */
  readonly covers?: ((item: T) => boolean) | undefined;
}

/** Objects as last read, which stay while the cluster is away. Reads take turns, so the list never moves backwards. */
export abstract class KeptList<T extends KubeObject> {
  /** By `keyOf`. Replaced, never changed; an unchanged object keeps its identity. */
  items: ReadonlyMap<string, T> = new Map();
  /** Why `items` may be out of date. */
  failure: Error | undefined;
  /** When `items` was last known to be current; undefined if it has never been listed. */
  seenAt: Date | undefined;

  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #reads = new PQueue({ concurrency: 1 });
  #failedReads = 0;

  /** Calls back when `items` or `failure` has changed. */
  subscribe(listener: () => void): () => void {
    this.#events.on('change', listener);
    return () => void this.#events.off('change', listener);
  }

  /** For a write that is done although the read after it failed. Undefined means that the object is gone. */
  assume(name: string, written: T | undefined): void {
    this.#adopt({ found: written ? [written] : [], covers: (item) => this.keyOf(item) === name }, false);
  }

  close(): void {
    this.#events.removeAllListeners();
  }

  protected keyOf({ metadata }: T): string {
    return metadata.name;
  }

  /** Reads that wait behind one that fails share its error, so that a silent cluster costs one timeout, not one each. */
  protected read(fetch: () => Promise<Reading<T>>): Promise<void> {
    const failedBefore = this.#failedReads;
    return this.#reads.add(async () => {
      if (this.#failedReads !== failedBefore && this.failure) throw this.failure;
      const reading = await fetch().catch((error: Error) => this.#fail(error));
      const isWhole = !reading.covers;
      const isNews = isWhole && (this.failure !== undefined || !this.seenAt);
      if (isWhole) this.failure = undefined;
      if (isWhole || (this.seenAt && !this.failure)) this.seenAt = new Date();
      this.#adopt(reading, isNews);
    });
  }

  #fail(error: Error): never {
    this.#failedReads++;
    const isNews = error.message !== this.failure?.message;
    this.failure = error;
    if (isNews) this.#events.emit('change');
    throw error;
  }

  #adopt({ found, covers }: Reading<T>, isNews: boolean): void {
    const before = this.items;
    const items = new Map([...before].filter(([, item]) => covers && !covers(item)));
    for (const item of found) {
      const known = before.get(this.keyOf(item));
      items.set(this.keyOf(item), known && isDeepStrictEqual(known, item) ? known : item);
    }
    const isSame = items.size === before.size && [...items].every(([name, item]) => before.get(name) === item);
    if (!isSame) this.items = items;
    if (isNews || !isSame) this.#events.emit('change');
  }
}
