import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { foldersAbove } from '@veranda/krm';
import type { Mirror } from './mirror';
import type { Plan, Written } from './plan';
import type { Refs } from './refs';
import { type PendingWrite, Transaction } from './transaction';

/** Each ref's lease is an argument of git, and Windows allows a command line 32 kB. */
const MAX_GROUP = process.platform === 'win32' ? 32 : 250;

/** A push costs as much for one write as for many, so a stream of writes is let in until it pauses this long. */
const PAUSE_MS = 20;
const MOST_PAUSES = 15;

export type WriteOptions = Partial<Pick<PendingWrite, 'isSelfContained'>>;

/** The writes to one remote. Those that arrive while it is busy share the next import and push. */
export class WriteQueue {
  #waiting: PendingWrite[] = [];
  #isDraining = false;

  constructor(private readonly mirror: Mirror) {}

  /** `folder` is all that the write reads or changes, from the git root. `plan` runs again after a lost race. */
  add<T>(
    folder: string,
    plan: (refs: Refs) => Promise<Plan<T>>,
    { isSelfContained = false }: WriteOptions = {},
  ): Promise<Written<T>> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({
        folder,
        plan,
        isSelfContained,
        resolve: (written) => resolve(written as Written<T>),
        reject,
      });
      if (!this.#isDraining) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    while (this.#waiting.length > 0) {
      await this.#gather();
      await new Transaction(this.mirror, this.#takeGroup()).run();
    }
    this.#isDraining = false;
  }

  /** Lets in the writes that begin together with the first. A lone write does not wait. */
  async #gather(): Promise<void> {
    await setImmediate();
    // Callers who let requests in between them arrive one in each turn.
    await setImmediate();
    for (let pauses = 0, seen = 1; pauses < MOST_PAUSES && this.#waiting.length > seen && seen < MAX_GROUP; pauses++) {
      seen = this.#waiting.length;
      await sleep(PAUSE_MS);
    }
  }

  /** A write waits for every earlier one whose folder is, holds or lies in its own. */
  #takeGroup(): PendingWrite[] {
    const [claimed, aboveClaimed] = [new Set<string>(), new Set<string>()];
    const group: PendingWrite[] = [];
    const left: PendingWrite[] = [];
    for (const write of this.#waiting) {
      const above = ['', ...foldersAbove(write.folder)];
      const overlaps = aboveClaimed.has(write.folder) || [write.folder, ...above].some((it) => claimed.has(it));
      (overlaps || group.length === MAX_GROUP ? left : group).push(write);
      claimed.add(write.folder);
      for (const folder of above) aboveClaimed.add(folder);
    }
    this.#waiting = left;
    return group;
  }
}
