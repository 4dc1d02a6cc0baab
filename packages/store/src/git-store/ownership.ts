import { Ancestry } from '../git/ancestry';
import type { Clone } from '../git/clone';
import type { Commit } from '../git/commit';
import { annotationsOf, noteOf } from '../git/messages';
import type { Objects } from '../git/objects';
import { HEADS, type Refs } from '../git/refs';
import { isUnpublished } from '../rules';
import type { Entry } from './listing';

/** How far below commits pushed with git a draft is searched for one of Veranda's. */
const MAX_PUSHED_COMMITS = 100;

interface Branch {
  readonly name: string;
  readonly tip: string;
  readonly ancestry: Ancestry;
}

/** The branch that Veranda wrote a tag or a draft for. */
export async function recordedBranch(
  objects: Objects,
  head: Commit,
  path: string,
  isTag: boolean,
): Promise<string | undefined> {
  let commit = head;
  for (let steps = 0; !isTag && !noteOf(commit.message) && commit.parents[0] && steps < MAX_PUSHED_COMMITS; steps++) {
    // A shallow clone lacks the parents at which it is cut.
    if (!(await objects.find(commit.parents[0]))) return undefined;
    commit = await objects.commit(commit.parents[0]);
  }
  const note = annotationsOf(commit.message, path).length > 0 ? noteOf(commit.message) : undefined;
  return isTag === (note?.action === 'approved') ? note?.branch : undefined;
}

/** Porch's refs name no branch, so those of all the branches of a remote lie together. This tells them apart. */
export class Ownership {
  readonly #ancestries = new Map<string, Ancestry>();

  constructor(
    private readonly clone: Clone,
    private readonly branch: string,
  ) {}

  ancestryOf(branch: string): Ancestry {
    const ancestry = this.#ancestries.get(branch) ?? new Ancestry(this.clone);
    this.#ancestries.set(branch, ancestry);
    return ancestry;
  }

  /** This branch's tags and drafts. Where no commit says whose one is, history decides among the `registered` branches. */
  async own(entries: readonly Entry[], refs: Refs, registered: readonly string[]): Promise<Entry[]> {
    const branchNamed = (name: string): Branch[] => {
      const tip = refs.get(HEADS + name);
      return tip === undefined ? [] : [{ name, tip, ancestry: this.ancestryOf(name) }];
    };
    // A branch that is gone may have been renamed to this one.
    const isRecorded = ({ branch }: Entry): boolean => branch !== undefined && refs.has(HEADS + branch);
    const recorded = entries.filter(({ branch }) => branch === this.branch);
    const unknown = entries.filter((entry) => entry.branch !== this.branch && !isRecorded(entry));
    const [self] = branchNamed(this.branch);
    const others = unknown.length === 0 ? [] : registered.filter((name) => name !== this.branch).flatMap(branchNamed);
    if (!self || others.length === 0) return [...recorded, ...unknown];
    return [...recorded, ...(await Promise.all(unknown.map((entry) => placeByHistory(entry, self, others)))).flat()];
  }
}

async function placeByHistory(entry: Entry, self: Branch, others: readonly Branch[]): Promise<Entry[]> {
  const { commit } = entry.revision.lock;
  const holds = async ({ ancestry, tip }: Branch, id: string | undefined): Promise<boolean> =>
    id === undefined || ancestry.reaches(tip, id);
  if (!isUnpublished(entry.revision)) {
    const holders = await Promise.all(others.map((other) => holds(other, commit)));
    const sharedWith = others[holders.indexOf(true)]?.name;
    if (sharedWith === undefined) return [entry];
    return (await holds(self, commit)) ? [{ ...entry, sharedWith }] : [];
  }
  // A draft is for the branch that it left last.
  const left = await self.ancestry.forkPoint(self.tip, commit);
  for (const other of others) {
    const leftOther = await other.ancestry.forkPoint(other.tip, commit);
    if (!(await holds(self, leftOther)) && (await holds(other, left))) return [];
  }
  return [entry];
}
