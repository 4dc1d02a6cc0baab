import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import { z } from 'zod';
import type { KubeClient } from './kube-client';
import { type KubeObject, listOf } from './kube-object';

/** Some of a list: the selector that asks for it, and a test that tells it exactly. */
export interface Part<T> {
  readonly fieldSelector: string;
  covers(item: T): boolean;
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 30_000;
/** Beyond this, one list is cheaper than reading each object. */
const MOST_READ_SINGLY = 20;

/** Doubles with each failure in a row. The jitter keeps replicas from returning to a cluster in step. */
export function backoffMs(failures: number): number {
  return Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** failures) * (0.75 + Math.random() / 4);
}

/**
 * The objects of one collection, kept current by a watch, and kept as last seen while the cluster is away.
 *
 * Porch's versions cannot be ordered and its watches replay, so an event may be older than what is known. Events
 * therefore only say what to read again, and reads take turns: the list never moves backwards.
 */
export class LiveList<T extends KubeObject> {
  /** By name. Replaced, never changed; an unchanged object keeps its identity. */
  items: ReadonlyMap<string, T> = new Map();
  /** Why `items` may be out of date. */
  failure: Error | undefined;
  /** When `items` was last known to be current; undefined if it has never been listed. */
  seenAt: Date | undefined;

  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #reads = new PQueue({ concurrency: 1 });
  readonly #suspects = new Set<string>();
  readonly #event: z.ZodType<{ type: string; object: T }>;
  #round = new AbortController();
  #firstAttempt: Promise<void> | undefined;
  #failedReads = 0;
  #closed = false;

  constructor(
    private readonly client: KubeClient,
    private readonly path: string,
    private readonly schema: z.ZodType<T>,
  ) {
    this.#event = z.object({ type: z.string(), object: schema });
  }

  /** Begins to follow the cluster. Settles once the first attempt has ended, well or not. */
  start(): Promise<void> {
    this.#firstAttempt ??= new Promise((resolve) => void this.#follow(resolve));
    return this.#firstAttempt;
  }

  /** Calls back when `items` or `failure` has changed. */
  subscribe(listener: () => void): () => void {
    this.#events.on('change', listener);
    return () => void this.#events.off('change', listener);
  }

  async relist(part?: Part<T>): Promise<void> {
    const wasFailing = this.failure !== undefined;
    await this.#list(part).catch((error: unknown) => {
      if (!wasFailing) this.#round.abort();
      throw error;
    });
    // The cluster is back, so there is no need to wait out the backoff.
    if (wasFailing) this.#round.abort();
  }

  /** A watch is as silent on a cluster that hangs as on one where nothing happens. This asks for nothing, to tell. */
  async probe(): Promise<void> {
    await this.start();
    await this.relist(this.failure ? undefined : { fieldSelector: 'metadata.name=veranda-probe', covers: () => false });
  }

  close(): void {
    this.#closed = true;
    this.#events.removeAllListeners();
    this.#round.abort();
  }

  async #follow(attempted: () => void): Promise<void> {
    for (let failures = 0; !this.#closed; failures++) {
      this.#round = new AbortController();
      const { signal } = this.#round;
      // The watch opens first, so that nothing happens unseen between the two. If only it fails, this loop polls.
      const watch = await this.client.watch(this.path, signal, (line) => this.#hear(line)).catch(() => undefined);
      const isListed = await this.#list().then(
        () => true,
        () => false,
      );
      attempted();
      if (watch && isListed) {
        const began = Date.now();
        await watch.ended;
        if (Date.now() - began > FIRST_WAIT_MS * 4) failures = 0;
      }
      this.#round.abort();
      if (this.#closed) return;
      this.#round = new AbortController();
      await sleep(backoffMs(failures), undefined, { signal: this.#round.signal }).catch(() => undefined);
    }
  }

  #hear(line: string): void {
    const event = this.#parse(line);
    // An error, such as an expired version: the next round lists everything.
    if (!event) return void this.#round.abort();
    const { name } = event.object.metadata;
    if (event.type !== 'DELETED' && isDeepStrictEqual(event.object, this.items.get(name))) return;
    const isFirst = this.#suspects.size === 0;
    this.#suspects.add(name);
    if (isFirst) this.#read(() => this.#readSuspects()).catch(() => this.#round.abort());
  }

  #parse(line: string): { type: string; object: T } | undefined {
    try {
      return this.#event.parse(JSON.parse(line));
    } catch {
      return undefined;
    }
  }

  async #readSuspects(): Promise<void> {
    const names = [...this.#suspects];
    this.#suspects.clear();
    if (names.length > MOST_READ_SINGLY) return this.#fetch();
    const found = await Promise.all(
      names.map((name) => this.client.find(`${this.path}/${encodeURIComponent(name)}`, this.schema)),
    );
    this.#adopt(
      found.filter((item) => item !== undefined),
      (item) => names.includes(item.metadata.name),
    );
  }

  #list(part?: Part<T>): Promise<void> {
    return this.#read(() => this.#fetch(part));
  }

  async #fetch(part?: Part<T>): Promise<void> {
    const query = part && { fieldSelector: part.fieldSelector };
    const found = await this.client.call(this.path, listOf(this.schema), { query });
    const isNews = !part && (this.failure !== undefined || !this.seenAt);
    if (!part) this.failure = undefined;
    if (!part || (this.seenAt && !this.failure)) this.seenAt = new Date();
    this.#adopt(found, part?.covers ?? (() => true), isNews);
  }

  /** Reads that wait behind one that fails share its error, so that a silent cluster costs one timeout, not one each. */
  #read(work: () => Promise<void>): Promise<void> {
    const failedBefore = this.#failedReads;
    return this.#reads.add(async () => {
      try {
        if (this.#failedReads !== failedBefore && this.failure) throw this.failure;
        await work();
      } catch (error) {
        this.#suspects.clear();
        this.#fail(error as Error);
        throw error;
      }
    });
  }

  #fail(error: Error): void {
    if (error === this.failure) return;
    this.#failedReads++;
    const isNews = error.message !== this.failure?.message;
    this.failure = error;
    if (isNews) this.#events.emit('change');
  }

  #adopt(found: readonly T[], covers: (item: T) => boolean, isNews = false): void {
    const before = this.items;
    const items = new Map([...before].filter(([, item]) => !covers(item)));
    for (const item of found) {
      const known = before.get(item.metadata.name);
      items.set(item.metadata.name, known && isDeepStrictEqual(known, item) ? known : item);
    }
    const isSame = items.size === before.size && [...items].every(([name, item]) => before.get(name) === item);
    if (!isSame) this.items = items;
    if (isNews || !isSame) this.#events.emit('change');
  }
}
