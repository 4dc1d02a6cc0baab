import type { Clone } from '../git/clone';

/** Commits further back than this count by their dates alone. */
const MOST_WALKED = 200_000;

/**
 * Puts a clone's commits in one order: by ancestry, and else by date. A commit's time is the second in which it was
 * committed, moved to just after its parents' if a clock was wrong or the second is the same.
 */
export class CommitTimes {
  readonly #times = new Map<string, number>();
  /** Every known commit is one of these or an ancestor of one. */
  readonly #heads = new Set<string>();
  readonly #wanted = new Set<string>();
  #next: Promise<void> | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(private readonly clone: Clone) {}

  /** For commits that the clone holds. All who ask while git is busy share its next walk. */
  async of(commits: readonly string[]): Promise<number[]> {
    const unknown = commits.filter((commit) => !this.#times.has(commit));
    if (unknown.length > 0) {
      for (const commit of unknown) this.#wanted.add(commit);
      this.#next ??= this.#last.then(() => this.#walk());
      this.#last = this.#next.catch(() => undefined);
      await this.#next;
    }
    return Promise.all(
      commits.map(async (id) => this.#times.get(id) ?? Date.parse((await this.clone.objects.commit(id)).at) / 1000),
    );
  }

  async #walk(): Promise<void> {
    const wanted = [...this.#wanted].filter((commit) => !this.#times.has(commit));
    this.#wanted.clear();
    this.#next = undefined;
    if (wanted.length === 0) return;
    const order = ['--topo-order', '--reverse', `--max-count=${MOST_WALKED}`];
    const output = await this.clone.git(
      ['rev-list', '--timestamp', '--parents', ...order, '--ignore-missing', '--stdin'],
      [...wanted, ...[...this.#heads].map((head) => `^${head}`), ''].join('\n'),
    );
    for (const line of output.split('\n')) {
      const [seconds, commit, ...parents] = line.split(' ');
      if (commit === undefined) continue;
      // A millisecond, so that a burst of commits does not overtake those made after it.
      const earliest = parents.map((parent) => (this.#times.get(parent) ?? 0) + 0.001);
      this.#times.set(commit, Math.max(Number(seconds), ...earliest));
      this.#heads.add(commit);
      for (const parent of parents) this.#heads.delete(parent);
    }
  }
}
