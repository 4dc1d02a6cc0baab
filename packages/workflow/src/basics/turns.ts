import { setImmediate } from 'node:timers/promises';

/** Runs work for one key at a time. Git's leases keep writes safe; taking turns spares them from racing to retry. */
export class Turns {
  private readonly lastInLine = new Map<string | symbol, Promise<unknown>>();

  take<T>(key: string | symbol, work: () => Promise<T>): Promise<T> {
    const result = (this.lastInLine.get(key) ?? Promise.resolve()).then(work, work);
    const leave = (): void => void (this.lastInLine.get(key) === result && this.lastInLine.delete(key));
    this.lastInLine.set(key, result);
    result.then(leave, leave);
    return result;
  }

  /** Lets requests in between its callers. Hundreds of variants wait for one fetch, and would all go on at once. */
  giveWay(): Promise<void> {
    return this.take(Symbol.for('event loop'), () => setImmediate());
  }
}
