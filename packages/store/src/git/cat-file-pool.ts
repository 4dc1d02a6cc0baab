import { LRUCache } from 'lru-cache';
import { type Answers, CatFile, type GitObject } from './cat-file';
import type { GitRunner } from './runner';

const IDLE_MS = 30_000;
/** An id, or a path in the commit with that id: the answer never changes. */
const BY_ID = /^([0-9a-f]{40}|[0-9a-f]{64})(:|$)/;
/** A larger batch is a scan, whose objects would only push out those that are asked for again and again. */
const SMALL_BATCH = 16;

/** Long-lived `git cat-file --batch` processes: those at work count as local commands, and a few wait idle. */
export class CatFilePool {
  readonly #idle: LRUCache<string, CatFile>;
  #recent = recentObjects();

  constructor(
    private readonly runner: GitRunner,
    idleReaders = 40,
  ) {
    this.#idle = new LRUCache({
      max: idleReaders,
      ttl: IDLE_MS,
      ttlAutopurge: true,
      dispose: (reader, _folder, reason) => {
        if (reason !== 'delete') reader.stop();
      },
    });
  }

  /** One answer for each name, undefined where git finds nothing. */
  async read(folder: string, names: readonly string[]): Promise<Answers> {
    const recent = this.#recent;
    const known = names.map((name) => recent.get(`${folder}\n${name}`));
    const unknown = names.filter((_name, at) => !known[at]);
    if (unknown.length === 0) return known;
    const answers = await this.#ask(folder, unknown);
    unknown.forEach((name, at) => {
      if (answers[at] && names.length <= SMALL_BATCH && BY_ID.test(name)) recent.set(`${folder}\n${name}`, answers[at]);
    });
    let next = 0;
    return known.map((object) => object ?? answers[next++]);
  }

  /** For a clone that is replaced, and may lack objects that the old one had. */
  forget(folder: string): void {
    this.#take(folder)?.stop();
    this.#recent = recentObjects();
  }

  #ask(folder: string, names: readonly string[]): Promise<Answers> {
    const ask = async (): Promise<Answers> => {
      const waiting = this.#take(folder);
      const reader = waiting?.isAlive ? waiting : new CatFile(this.runner, folder);
      const answers = await reader.read(names);
      this.#idle.set(folder, reader);
      return answers;
    };
    // When a thousand clones are read at once, each finishes with its reader before that is pushed out.
    return this.runner.localQueue.add(ask, { priority: this.#idle.has(folder) ? 1 : 0 });
  }

  #take(folder: string): CatFile | undefined {
    const reader = this.#idle.get(folder);
    this.#idle.delete(folder);
    return reader;
  }
}

function recentObjects(): LRUCache<string, GitObject> {
  return new LRUCache({ maxSize: 2 * 2 ** 20, sizeCalculation: ({ size }) => size + 500 });
}
