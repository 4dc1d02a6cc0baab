import { EventEmitter } from 'node:events';
import { listOf, PROBE, WatchLoop } from '@veranda/store';
import PQueue from 'p-queue';
import type { PorchRepository } from './entries';
import { type PackageRevision, packageRevision } from './objects';
import { RevisionList, type RevisionSource } from './revision-list';

/** The one watch on a namespace's revisions, which keeps the list of each open repository current. */
export class RevisionWatch {
  /** Why Porch does not answer at all. Each list has its own failure besides. */
  failure: Error | undefined;

  readonly #lists = new Map<string, RevisionList>();
  readonly #loop: WatchLoop<PackageRevision>;
  readonly #events = new EventEmitter();
  readonly #reads = new PQueue({ concurrency: 8 });
  /** A repository that Porch cannot read takes many seconds each time, so those queue apart. */
  readonly #retries = new PQueue({ concurrency: 4 });
  readonly #runs = new WeakMap<RevisionList, { done: Promise<void>; hasBegun: boolean }>();

  constructor(private readonly source: RevisionSource) {
    this.#loop = new WatchLoop(source.client, source.path, packageRevision, {
      catchUp: async () => {
        await this.#ask();
        for (const list of this.#lists.values()) {
          list.doubtAll();
          this.#schedule(list);
        }
      },
      hear: (event) => {
        const list = this.#lists.get(event.object.spec.repository);
        if (list?.hear(event)) this.#schedule(list);
      },
    });
  }

  get lists(): RevisionList[] {
    return [...this.#lists.values()];
  }

  listOf(repository: string): RevisionList | undefined {
    return this.#lists.get(repository);
  }

  open(repository: PorchRepository): RevisionList {
    const list = new RevisionList(this.source, repository);
    let known: string | undefined;
    list.subscribe(() => {
      const wasKnown = known;
      known = list.failure?.message;
      if (known !== wasKnown) this.#events.emit('change');
    });
    this.#lists.set(repository.name, list);
    return list;
  }

  release(list: RevisionList): void {
    list.close();
    if (this.listOf(list.repository.name) === list) this.#lists.delete(list.repository.name);
  }

  /** Calls back when its failure, or that of a list, has changed. */
  subscribe(listener: () => void): void {
    this.#events.on('change', listener);
  }

  /** Contacts Porch only if the list has never been read or tried. */
  async load(list: RevisionList): Promise<void> {
    await this.#loop.start();
    if (!list.seenAt && !list.failure && !this.failure) await (this.#runs.get(list)?.done ?? this.#schedule(list));
    if (!list.seenAt) throw this.failure ?? list.failure;
  }

  /** A list is given longer than a probe, which therefore goes first while Porch is silent. */
  async relist(list: RevisionList, packageName?: string): Promise<void> {
    await (this.failure ? this.probe() : this.#loop.start());
    await list.relist(packageName);
  }

  /** A watch is as silent on a Porch that hangs as on one where nothing happens. This asks for nothing, to tell. */
  async probe(): Promise<void> {
    await this.#loop.start();
    await this.#loop.restartIfChanged(this.failure !== undefined, this.#ask());
    for (const list of this.#lists.values()) if (list.confirm()) this.#schedule(list);
  }

  close(): void {
    this.#events.removeAllListeners();
    this.#loop.close();
  }

  async #ask(): Promise<void> {
    const { client, path } = this.source;
    const failure = await client.call(path, listOf(packageRevision), { query: PROBE }).then(
      () => undefined,
      (error: Error) => error,
    );
    const isNews = failure?.message !== this.failure?.message;
    this.failure = failure;
    if (isNews) this.#events.emit('change');
    if (failure) throw failure;
  }

  /** A list has at most one run under way and one waiting, so it takes one place in the queue. It keeps its own failure. */
  #schedule(list: RevisionList): Promise<void> {
    const earlier = this.#runs.get(list);
    if (earlier && !earlier.hasBegun) return earlier.done;
    const catchUp = (): Promise<void> => {
      run.hasBegun = true;
      return list.catchUp().catch(() => undefined);
    };
    const queue = (): Promise<void> => (list.failure ? this.#retries : this.#reads).add(catchUp);
    const run = { hasBegun: false, done: Promise.resolve(earlier?.done).then(queue) };
    this.#runs.set(list, run);
    return run.done;
  }
}
