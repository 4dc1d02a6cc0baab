import { EventEmitter } from 'node:events';
import PQueue from 'p-queue';
import type { Snapshot } from '../snapshot';
import type { Clone } from './clone';
import { CacheFault } from './failures';
import { HEADS, namesUnder, type Refs, type RefUpdates, sameRefs, withUpdates } from './refs';
import { Snapshots } from './snapshots';
import { WriteQueue } from './write-queue';

const REPAIRS = 2;
const CHANGES_PER_TIDYING = 100;
/** A copy of the clone's refs. It is removed before they change, so that a crash never leaves an older one. */
const SAVED_REFS = 'refs';

/** What may be done to a mirror only while nothing else changes it. */
export interface Turn {
  /** The refs as this process last saw them. */
  readonly seen: Refs | undefined;
  sync(): Promise<Refs>;
  /** Takes over a push that the remote accepted. */
  record(refs: Refs, updates: RefUpdates): Promise<Refs>;
}

/** One remote as last seen: its refs in memory, and a clone that is replaced whenever it proves damaged. */
export class Mirror {
  readonly writes = new WriteQueue(this);
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #snapshots: Snapshots;
  #refs: Refs | undefined;
  #head: string | undefined;
  #waitingSync: Promise<Refs> | undefined;
  #generation = 0;
  #changes = 0;
  /** Some remotes list refs that no clone can hold, such as two that differ in case alone. */
  #differsWhenFresh = false;

  constructor(readonly clone: Clone) {
    const reader = {
      git: (args: readonly string[]) => clone.git(args),
      object: (id: string) => this.read(() => clone.objects.get(id)),
    };
    this.#snapshots = new Snapshots(reader, clone.services.snapshots);
  }

  /** Call it within `read` or a turn. Its files can be loaded at any time but in a turn. */
  async snapshotAt(commit: string | undefined): Promise<Snapshot> {
    return commit === undefined ? new Map() : this.#snapshots.of((await this.clone.objects.commit(commit)).tree);
  }

  /** The refs as last seen, by this process or an earlier one. Only a remote never read is contacted. */
  async refs(): Promise<Refs> {
    return this.#refs ?? this.exclusive(async () => (await this.#load()) ?? this.#sync());
  }

  /** Catches up with the remote. Callers share a sync only if it starts after they asked. */
  sync(): Promise<Refs> {
    this.#waitingSync ??= this.exclusive(async () => {
      // An idle queue starts this at once, before the promise has been stored.
      await Promise.resolve();
      this.#waitingSync = undefined;
      return this.#sync();
    });
    return this.#waitingSync;
  }

  /** The remote's HEAD at the last sync. A new remote's HEAD often names a branch that nobody pushed. */
  defaultBranch(refs: Refs): string {
    const candidates = [this.#head, 'main', 'master', ...namesUnder(refs, HEADS)];
    return candidates.find((name) => name !== undefined && refs.has(HEADS + name)) ?? 'main';
  }

  onChange(listener: () => void): () => void {
    this.#events.on('change', listener);
    return () => void this.#events.off('change', listener);
  }

  /** Runs work that reads the clone, and again on a fresh clone if that one was damaged. Never call it in a turn. */
  read<T>(work: () => Promise<T>): Promise<T> {
    return this.#healing(work, (generation) => this.#turns.add(() => this.#repair(generation)));
  }

  /** Like `read`, for work that changes the clone or the remote. The work must be safe to repeat. */
  exclusive<T>(work: (turn: Turn) => Promise<T>): Promise<T> {
    const turn: Omit<Turn, 'seen'> = {
      sync: () => this.#sync(),
      record: (refs, updates) => this.#record(refs, updates),
    };
    return this.#turns.add(() =>
      this.#healing(
        () => work({ ...turn, seen: this.#refs }),
        (generation) => this.#repair(generation),
      ),
    );
  }

  async #healing<T>(work: () => Promise<T>, repair: (generation: number) => Promise<void>): Promise<T> {
    for (let repairs = 0; ; repairs++) {
      const generation = this.#generation;
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof CacheFault) || repairs === REPAIRS) throw error;
        await repair(generation);
      }
    }
  }

  async #load(): Promise<Refs | undefined> {
    if (!this.#refs && this.clone.exists) {
      const saved = this.clone.saved.read<[string, string][]>(SAVED_REFS);
      const refs = saved ? new Map(saved) : await this.clone.localRefs();
      // No refs at all may as well be a clone that lost them.
      if (refs.size > 0) this.#refs = refs;
      if (!saved) this.clone.saved.write(SAVED_REFS, [...refs]);
    }
    return this.#refs;
  }

  async #sync(): Promise<Refs> {
    const remote = await this.clone.listRemote();
    this.#head = remote.head;
    const known = await this.#load();
    if (known && sameRefs(known, remote.refs)) return known;
    this.clone.saved.remove(SAVED_REFS);
    if (!this.clone.exists) await this.clone.recreate();
    else await this.clone.fetchRefs(known);
    const fetched = await this.clone.localRefs();
    if (sameRefs(fetched, remote.refs) || !(await this.#isDamaged(remote.refs))) return this.#publish(fetched);
    await this.clone.recreate();
    const fresh = await this.clone.localRefs();
    this.#differsWhenFresh = !sameRefs(fresh, remote.refs);
    return this.#publish(fresh);
  }

  /** For a clone that differs from `listed` after a fetch. Git fetches into a garbled list of refs without a word. */
  async #isDamaged(listed: Refs): Promise<boolean> {
    return !this.#differsWhenFresh && sameRefs(listed, (await this.clone.listRemote()).refs);
  }

  async #repair(generation: number): Promise<void> {
    if (generation !== this.#generation) return;
    try {
      await this.clone.recreate();
      this.#generation++;
      this.#publish(await this.clone.localRefs());
    } catch (error) {
      // The cache was deleted again meanwhile. The caller's next attempt notices, and counts it.
      if (!(error instanceof CacheFault)) throw error;
    }
  }

  async #record(refs: Refs, updates: RefUpdates): Promise<Refs> {
    try {
      this.clone.saved.remove(SAVED_REFS);
      await this.clone.updateRefs(updates);
    } catch {
      // The write has happened whatever befalls the cache now; the next fetch or repair brings it in.
    }
    return this.#publish(withUpdates(refs, updates));
  }

  #publish(refs: Refs): Refs {
    this.#refs = refs;
    this.clone.saved.write(SAVED_REFS, [...refs]);
    this.#events.emit('change');
    // In a turn, since packing refs beside a fetch would look like stale locks. Damage shows at the next use.
    if (++this.#changes % CHANGES_PER_TIDYING === 0) {
      this.#turns.add(() => this.clone.git(['gc', '--auto', '--quiet'])).catch(() => undefined);
    }
    return refs;
  }
}
