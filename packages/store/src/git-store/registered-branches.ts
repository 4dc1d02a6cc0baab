import { EventEmitter } from 'node:events';

/** The branches of one remote on which stores are open. */
export class RegisteredBranches {
  readonly #uses = new Map<string, number>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  #names: readonly string[] | undefined;
  #news: NodeJS.Immediate | undefined;

  /** The same list for as long as they stay the same. */
  get names(): readonly string[] {
    this.#names ??= [...this.#uses.keys()];
    return this.#names;
  }

  /** `onChange` hears when branches come or go. Returns the function that takes this one out again. */
  add(branch: string, onChange: () => void): () => void {
    this.#count(branch, 1);
    this.#events.on('change', onChange);
    return () => {
      if (!this.#events.listeners('change').includes(onChange)) return;
      this.#events.off('change', onChange);
      this.#count(branch, -1);
    };
  }

  #count(branch: string, change: 1 | -1): void {
    const [known, uses] = [this.#uses.size, (this.#uses.get(branch) ?? 0) + change];
    if (uses > 0) this.#uses.set(branch, uses);
    else this.#uses.delete(branch);
    if (this.#uses.size === known) return;
    this.#names = undefined;
    // A start opens them all at once, and one round of news serves.
    this.#news ??= setImmediate(() => {
      this.#news = undefined;
      this.#events.emit('change');
    });
  }
}
