import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { KeptList, type Reading } from './kept-list';
import type { KubeClient } from './kube-client';
import { type KubeObject, listOf, pathTo } from './kube-object';
import { PROBE, type WatchEvent, WatchLoop } from './watch-loop';

/** Beyond this, one list is cheaper than reading each object. */
const MOST_READ_SINGLY = 20;

/** The objects of one collection, kept current by a watch. An event may be older than a read, so it only says what to read. */
export class LiveList<T extends KubeObject> extends KeptList<T> {
  readonly #loop: WatchLoop<T>;
  readonly #suspects = new Set<string>();

  constructor(
    private readonly client: KubeClient,
    private readonly path: string,
    private readonly schema: z.ZodType<T>,
  ) {
    super();
    this.#loop = new WatchLoop(client, path, schema, {
      catchUp: () => this.read(() => this.#fetch()),
      hear: (event) => this.#hear(event),
    });
  }

  /** Begins to follow the cluster. Settles once the first attempt has ended, well or not. */
  start(): Promise<void> {
    return this.#loop.start();
  }

  relist(): Promise<void> {
    return this.#check(() => this.#fetch());
  }

  /** A watch is as silent on a cluster that hangs as on one where nothing happens. This asks for nothing, to tell. */
  async probe(): Promise<void> {
    await this.start();
    if (this.failure) return this.relist();
    await this.#check(async () => {
      await this.client.call(this.path, listOf(this.schema), { query: PROBE });
      return { found: [], covers: () => false };
    });
  }

  override close(): void {
    super.close();
    this.#loop.close();
  }

  protected pathOf(key: string): string {
    return `${this.path}/${encodeURIComponent(key)}`;
  }

  #check(fetch: () => Promise<Reading<T>>): Promise<void> {
    return this.#loop.restartIfChanged(this.failure !== undefined, this.read(fetch));
  }

  #hear({ type, object }: WatchEvent<T>): void {
    const name = this.keyOf(object);
    if (type !== 'DELETED' && isDeepStrictEqual(object, this.items.get(name))) return;
    const isFirst = this.#suspects.size === 0;
    this.#suspects.add(name);
    if (!isFirst) return;
    this.read(() => this.#fetchSuspects()).catch(() => {
      this.#suspects.clear();
      this.#loop.restart();
    });
  }

  async #fetchSuspects(): Promise<Reading<T>> {
    const names = [...this.#suspects];
    this.#suspects.clear();
    if (names.length > MOST_READ_SINGLY) return this.#fetch();
    const found = await Promise.all(names.map((name) => this.client.find(this.pathOf(name), this.schema)));
    return { found: found.filter((item) => item !== undefined), covers: (item) => names.includes(this.keyOf(item)) };
  }

  async #fetch(): Promise<Reading<T>> {
    return { found: await this.client.call(this.path, listOf(this.schema)) };
  }
}

/** The objects of a kind in all namespaces, each by `namespace/name`. */
export class ClusterWideList<T extends KubeObject> extends LiveList<T> {
  constructor(
    client: KubeClient,
    private readonly apiVersion: string,
    private readonly plural: string,
    schema: z.ZodType<T>,
  ) {
    super(client, pathTo(apiVersion, undefined, plural), schema);
  }

  protected override keyOf({ metadata }: T): string {
    return `${metadata.namespace}/${metadata.name}`;
  }

  protected override pathOf(key: string): string {
    const [namespace, name = ''] = key.split('/');
    return pathTo(this.apiVersion, namespace, this.plural, name);
  }
}
