import type { Clone } from './clone';

/** Longer histories are left to git, which needs a process for each question. */
const MAX_REMEMBERED = 100_000;
const MAX_STEPS_OFF_BRANCH = 100;

/** A branch's commits, each with the number of the tip at which it was first seen. */
interface Line {
  readonly commits: Map<string, number>;
  readonly tips: Map<string, number>;
  newest: string;
}

/** Remembers what a branch holds as it grows, so that a thousand drafts are placed on it with one git command. */
export class Ancestry {
  #line: Line | 'left-to-git' | undefined;
  #learning: Promise<unknown> = Promise.resolve();

  constructor(private readonly clone: Clone) {}

  async reaches(tip: string | undefined, commit: string): Promise<boolean> {
    if (tip === undefined) return false;
    return (await this.#membership(tip))?.(commit) ?? this.clone.reaches(tip, commit);
  }

  /** The merge base of the branch's tip and a commit. */
  async forkPoint(tip: string, commit: string): Promise<string | undefined> {
    const isOnBranch = await this.#membership(tip);
    const [seen, landings] = [new Set([commit]), [] as string[]];
    for (const id of seen) {
      if (!isOnBranch || seen.size > MAX_STEPS_OFF_BRANCH) return this.clone.mergeBase(tip, commit);
      if (isOnBranch(id)) landings.push(id);
      else for (const parent of (await this.clone.objects.commit(id)).parents) seen.add(parent);
    }
    return landings.length > 1 ? this.clone.mergeBase(tip, commit) : landings[0];
  }

  async #membership(tip: string): Promise<((commit: string) => boolean) | undefined> {
    const learnt = this.#learning.then(() => this.#learn(tip));
    this.#learning = learnt.catch(() => undefined);
    const line = await learnt;
    const age = line?.tips.get(tip);
    return line && age !== undefined ? (commit) => (line.commits.get(commit) ?? age + 1) <= age : undefined;
  }

  async #learn(tip: string): Promise<Line | undefined> {
    const known = this.#line;
    if (known === 'left-to-git') return undefined;
    if (known?.commits.has(tip)) return known;
    if (known) {
      const added = (await this.clone.revList('--parents', '--ignore-missing', tip, `^${known.newest}`, '--')).map(
        (row) => row.split(' '),
      );
      if (added.some((row) => row.includes(known.newest))) {
        return extend(
          known,
          tip,
          added.map(([id = '']) => id),
        );
      }
    }
    // The first question, or the branch was rewritten.
    const all = await this.clone.revList(`--max-count=${MAX_REMEMBERED}`, tip, '--');
    // The commits at which a shallow clone is cut name parents that it lacks.
    const isWhole = all.length < MAX_REMEMBERED && !this.clone.isShallow;
    const line = isWhole ? extend({ commits: new Map(), tips: new Map(), newest: tip }, tip, all) : undefined;
    this.#line = line ?? 'left-to-git';
    return line;
  }
}

function extend(line: Line, tip: string, ids: readonly string[]): Line {
  const age = line.tips.size;
  for (const id of ids) if (!line.commits.has(id)) line.commits.set(id, age);
  line.tips.set(tip, age);
  line.newest = tip;
  return line;
}
