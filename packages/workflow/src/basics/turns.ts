import { setImmediate } from 'node:timers/promises';
import PQueue from 'p-queue';

/** Runs work for one key at a time. Git's leases keep writes safe; taking turns spares them from racing to retry. */
export class Turns {
  private readonly lastInLine = new Map<string | symbol, Promise<unknown>>();
  private readonly crowds = new Map<string, PQueue>();

  take<T>(key: string | symbol, work: () => Promise<T>): Promise<T> {
    const result = (this.lastInLine.get(key) ?? Promise.resolve()).then(work, work);
    const leave = (): void => void (this.lastInLine.get(key) === result && this.lastInLine.delete(key));
    this.lastInLine.set(key, result);
    result.then(leave, leave);
    return result;
  }

  /** Like `take`, for up to `most` at a time. */
  share<T>(key: string, most: number, work: () => Promise<T>): Promise<T> {
    const crowd = this.crowds.get(key) ?? new PQueue({ concurrency: most }).on('idle', () => this.crowds.delete(key));
    this.crowds.set(key, crowd);
    return crowd.add(work);
  }

  /** Resolves once no work of `share` is left. */
  async untilShared(): Promise<void> {
    await Promise.all([...this.crowds.values()].map((crowd) => crowd.onIdle()));
  }

  /** Lets requests in between its callers. Hundreds of variants wait for one fetch, and would all go on at once. */
  giveWay(): Promise<void> {
    return this.take(Symbol.for('event loop'), () => setImmediate());
  }
}
