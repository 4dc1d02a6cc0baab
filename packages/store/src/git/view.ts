import { EventEmitter } from 'node:events';
import { hasCode } from '@veranda/krm';
import type { Mirror } from './mirror';
import type { Refs } from './refs';

/** A value derived from a mirror's refs, such as a list of revisions, whose watchers hear of real changes only. */
export class View<T> {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #stopFollowing: () => void;
  #seen: T | undefined;

  constructor(
    private readonly mirror: Mirror,
    private readonly derive: (refs: Refs) => Promise<T>,
    private readonly isSame: (a: T, b: T) => boolean,
  ) {
    this.#stopFollowing = mirror.onChange(() => this.reconsider());
  }

  /** Derives the value again for the watchers, if there are any. */
  reconsider(): void {
    // Whoever reads next gets the error; a watcher has nowhere to put it.
    if (this.#events.listenerCount('change') > 0) this.current().catch(() => undefined);
  }

  async current(): Promise<T> {
    const refs = await this.mirror.refs();
    const value = await this.mirror.read(async () => this.derive(await this.mirror.refs()));
    // A value that was overtaken while it was derived is a fair answer, but no news.
    if (refs === (await this.mirror.refs())) this.#notice(value);
    return value;
  }

  /** Tries what was last seen, then the remote: another replica may have made what the caller asks for. */
  async orFresh<R>(codes: readonly string[], use: (value: T) => Promise<R>): Promise<R> {
    const attempt = (): Promise<R> => this.mirror.read(async () => use(await this.current()));
    try {
      return await attempt();
    } catch (error) {
      if (!codes.some((code) => hasCode(error, code))) throw error;
      await this.mirror.sync();
      return attempt();
    }
  }

  async refresh(): Promise<void> {
    await this.mirror.sync();
    await this.current();
  }

  watch(listener: () => void): () => void {
    this.#events.on('change', listener);
    return () => void this.#events.off('change', listener);
  }

  close(): void {
    this.#stopFollowing();
    this.#events.removeAllListeners();
  }

  #notice(value: T): void {
    const before = this.#seen;
    this.#seen = value;
    if (before === undefined || (before !== value && !this.isSame(before, value))) this.#events.emit('change');
  }
}
