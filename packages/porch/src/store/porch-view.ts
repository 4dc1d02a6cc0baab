import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { ROOT_PACKAGE, type StoredRevision } from '@veranda/store';
import PQueue from 'p-queue';
import { type Entry, entryOf, type PorchRepository } from './entries';
import type { Journal } from './journal';
import type { PackageRevision } from './objects';
import type { RevisionList } from './revision-list';
import type { RevisionWatch } from './revision-watch';

/** One repository's revisions, joined with the journal. Watchers hear of real changes only. */
export class PorchView {
  entries: readonly Entry[] = [];
  revisions: readonly StoredRevision[] = [];

  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #updates = new PQueue({ concurrency: 1 });
  readonly #writes = new Map<string, PQueue>();
  readonly #held = new Set<string>();
  readonly #subscriptions: readonly (() => void)[];
  readonly #list: RevisionList;
  #objects: RevisionList['items'] | undefined;

  constructor(
    private readonly porch: RevisionWatch,
    private readonly repository: PorchRepository,
    private readonly journal: Journal,
  ) {
    this.#list = porch.open(repository);
    // Whoever reads next gets the error; a watcher has nowhere to put it.
    const follow = (): void => void this.#update().catch(() => undefined);
    this.#subscriptions = [this.#list.subscribe(() => this.#isBehind() && follow()), journal.watch(follow)];
  }

  /** Why Porch, or this repository in it, could not be read at the last attempt. */
  get failure(): Error | undefined {
    return this.porch.failure ?? this.#list.failure;
  }

  /** Contacts Porch only if it has never been read. */
  async load(): Promise<void> {
    await this.porch.load(this.#list);
    await (this.#isBehind() ? this.#update() : this.#updates.onIdle());
  }

  async refresh(): Promise<void> {
    await this.porch.relist(this.#list);
    await this.#update();
  }

  /** A package's revisions as Porch has them now, even while it is held. */
  async fresh(name: string): Promise<Entry[]> {
    await this.#relist(name);
    return this.#entriesOf(name);
  }

  /** The same after a write, which is done whether or not Porch can be read. `left` is what it left of `object`. */
  async written({ metadata, spec }: PackageRevision, left: PackageRevision | undefined): Promise<Entry[]> {
    const name = spec.packageName || ROOT_PACKAGE;
    await this.#relist(name).catch(() => this.#list.assume(metadata.name, left));
    return this.#entriesOf(name);
  }

  /** Runs a package's writes in turn. One write is several requests, whose halfway states the list never shows. */
  hold<T>(name: string, write: () => Promise<T>): Promise<T> {
    const queue = this.#writes.get(name) ?? new PQueue({ concurrency: 1 }).on('idle', () => this.#writes.delete(name));
    this.#writes.set(name, queue);
    return queue.add(async () => {
      // A write adds to the steps that it has read, which must include those of other replicas. If the control
      // repository is away, recording the step says so.
      await this.journal.refresh().catch(() => undefined);
      await this.load();
      this.#held.add(name);
      try {
        return await write();
      } finally {
        this.#held.delete(name);
        await this.#update();
      }
    });
  }

  watch(listener: () => void): () => void {
    this.#events.on('change', listener);
    return () => void this.#events.off('change', listener);
  }

  close(): void {
    for (const stop of this.#subscriptions) stop();
    this.porch.release(this.#list);
    this.#events.removeAllListeners();
  }

  #isBehind(): boolean {
    return this.#list.items !== this.#objects;
  }

  #relist(name: string): Promise<void> {
    return this.porch.relist(this.#list, name === ROOT_PACKAGE ? undefined : name);
  }

  async #entriesOf(name: string): Promise<Entry[]> {
    const recordOf = await this.journal.read();
    return [...this.#list.items.values()]
      .filter(({ spec }) => (spec.packageName || ROOT_PACKAGE) === name)
      .map((object) => entryOf(this.repository, object, recordOf));
  }

  #update(): Promise<void> {
    return this.#updates.add(async () => {
      const recordOf = await this.journal.read();
      const known = new Map(this.entries.map(({ object, revision }) => [object.metadata.name, revision]));
      const isHeld = ({ revision }: Entry): boolean => this.#held.has(revision.package);
      this.#objects = this.#list.items;
      const current = [...this.#objects.values()].map((object) => {
        const entry = entryOf(this.repository, object, recordOf);
        const before = known.get(object.metadata.name);
        return before && isDeepStrictEqual(before, entry.revision) ? { ...entry, revision: before } : entry;
      });
      this.entries = [...current.filter((entry) => !isHeld(entry)), ...this.entries.filter(isHeld)];
      const listed = new Set(this.revisions);
      if (listed.size === this.entries.length && this.entries.every(({ revision }) => listed.has(revision))) return;
      this.revisions = this.entries.map(({ revision }) => revision);
      this.#events.emit('change');
    });
  }
}
