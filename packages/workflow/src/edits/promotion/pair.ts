import {
  type Files,
  isAtOrInside,
  isDataPath,
  joinPaths,
  relativeTo,
  sameFiles,
  textOf,
  withTexts,
} from '@veranda/krm';
import { diffPackages, mergePackages } from '@veranda/merge';
import { type Commits, differingPaths, loadFiles, type Snapshot } from '@veranda/store';
import { withoutMarks } from '../../files/marks/without-marks';
import { plainFiles } from '../../files/plain-files';
import { keyOfPair } from '../../records/promotions';
import { cannotEdit } from '../kinds/kind';
import type { EditDeps } from '../plan';
import { type Environment, type Pairing, pairingOf, relationOf } from './environment';
import { publishedPromotions } from './landings';

/** The state of the source that the destination has taken in, and how that is known. */
export interface Since {
  readonly commit: string;
  readonly reason: 'promoted' | 'present' | 'first';
  /** The state that was last promoted, if one counts. */
  readonly promoted: string | undefined;
}

/** How many of the source's latest states are looked for in the destination. */
const MOST_LOOKED_FOR = 20;

/** A source and a destination, and what their histories say of each other. */
export class Pair {
  readonly pairing: Pairing;
  readonly #commits: Commits;

  constructor(
    private readonly deps: EditDeps,
    readonly from: Environment,
    readonly to: Environment,
  ) {
    const { commits } = from.revision.repository.store;
    if (!commits)
      throw cannotEdit(`Veranda cannot read the commits of ${from.label}. Promote chosen differences instead.`);
    this.#commits = commits;
    this.pairing = pairingOf(from, to);
  }

  async tip(): Promise<string> {
    return (await this.#commits.tipOf(this.from.revision.repository.settings.branch)) ?? '';
  }

  /** The source's files that have a place in the destination at two commits, by paths from its package. */
  async filesAt(older: string, newer: string): Promise<{ before: Files; after: Files; strays: string[] }> {
    const { from, pairing } = this;
    const [was, now] = [await this.#snapshotAt(older), await this.#snapshotAt(newer)];
    const changed = new Set(differingPaths(was, now));
    // The package `.` may be huge, so only its changed files are read.
    const unchanged = from.home || from.revision.isPlain ? from.inputs : [...now.keys()];
    const paths = [...new Set([...changed, ...unchanged])].filter((path) => pairing.placeOf(path) !== undefined);
    const [before, after] = [
      plainlySaved(await filesOf(from, was, paths)),
      plainlySaved(await filesOf(from, now, paths)),
    ];
    return { before, after, strays: pairing.strays.filter((path) => changed.has(path)) };
  }

  /** The same files, by paths from the destination's package. */
  placed(files: Files): Files {
    const { from, to, pairing } = this;
    return new Map(
      [...files].flatMap(([path, file]) => {
        const place = pairing.placeOf(joinPaths(from.revision.folder, path));
        return place === undefined ? [] : [[relativeTo(place, to.revision.folder), file]];
      }),
    );
  }

  /** What a change to `sides` is merged into. */
  async localFor(...sides: Files[]): Promise<Files> {
    const { to } = this;
    if (!to.revision.isPlain) return plainFiles(await to.revision.files());
    const paths = sides.flatMap((files) => [...files.keys()].map((path) => joinPaths(to.revision.folder, path)));
    const own = to.inputs.filter((path) => this.pairing.roots.to.some((it) => isAtOrInside(path, it)));
    return filesOf(to, to.snapshot, [...paths, ...own].filter(to.owns));
  }

  /** A commit that someone names must be a state of the source's branch. */
  async requireOnBranch(commit: string): Promise<void> {
    await this.#snapshotAt(commit);
    if (!(await this.#leadsTo(commit, await this.tip()))) throw this.#noSuchCommit(commit);
  }

  async since(tip: string): Promise<Since> {
    const promoted = await this.#lastPromoted();
    let since: Since = {
      commit: promoted ?? (await this.#beginning(tip)),
      reason: promoted ? 'promoted' : 'first',
      promoted,
    };
    if (since.commit !== tip && (await this.#leadsTo(tip, since.commit)))
      throw cannotEdit(
        `${this.to.label} has a later state of ${this.from.label} already. Look at what is waiting again.`,
      );
    // Someone may have carried changes over by hand. From the oldest, or one that the source took back would go unseen.
    const later = await this.#commits.changing(tip, this.pairing.roots.from, since.commit);
    for (const commit of later.slice(0, MOST_LOOKED_FOR).reverse()) {
      const { before, after } = await this.filesAt(since.commit, commit);
      const [base, upstream] = [this.placed(before), this.placed(after)];
      if (await this.deps.compute(holdsChange, base, upstream, await this.localFor(base, upstream)))
        since = { commit, reason: 'present', promoted };
    }
    return since;
  }

  /** Each promotion builds on the one that it follows, so one that is undone takes those after it along. */
  async #lastPromoted(): Promise<string | undefined> {
    const { deps, from, to } = this;
    const key = keyOfPair({ from: from.place, to: to.place });
    const own = (await publishedPromotions(deps, to.revision.repository)).filter((it) => keyOfPair(it) === key);
    let [wanted, found]: (string | undefined)[] = [own[0]?.commit];
    for (const { commit, landed, follows } of own) {
      if (commit !== wanted) continue;
      const holds = (await this.#commits.snapshotAt(commit)) && !(landed && (await this.#isUndone(landed)));
      [wanted, found] = [follows, holds ? (found ?? commit) : undefined];
    }
    return found;
  }

  async #leadsTo(older: string, newer: string): Promise<boolean> {
    return (await this.#commits.mergeBase(older, newer)) === older;
  }

  #noSuchCommit(commit: string): Error {
    return cannotEdit(`${this.from.label} has no commit ${commit.slice(0, 12)}. Look at what is waiting again.`);
  }

  /** By a roll back or with git. What it brought is then waiting again. */
  async #isUndone(landed: string): Promise<boolean> {
    const { to, pairing, deps } = this;
    const { commits } = to.revision.repository.store;
    const now = await commits?.snapshotAt(landed);
    if (!commits || !now) return false;
    const [own, earlier = ''] = await commits.changing(landed, pairing.roots.to);
    const was = own === landed ? await commits.snapshotAt(earlier) : undefined;
    if (!was) return false;
    const paths = differingPaths(was, now).filter(
      (path) => to.owns(path) && pairing.roots.to.some((it) => isAtOrInside(path, it)),
    );
    const [base, upstream, local] = await Promise.all([now, was, to.snapshot].map((it) => filesOf(to, it, paths)));
    if (!base || !upstream || !local || sameFiles(base, upstream)) return false;
    return deps.compute(holdsChange, base, upstream, local);
  }

  /** What the source was when both first existed. What they differed in then is their own. */
  async #beginning(tip: string): Promise<string> {
    const { from, to, pairing } = this;
    const relation = relationOf(from, to);
    const other = relation === 'none' ? undefined : await this.#commits.tipOf(to.revision.repository.settings.branch);
    const birthOf = async (end: Environment, roots: readonly string[], at: string): Promise<string | undefined> =>
      (await this.#commits.changing(at, roots.includes(end.folder) ? [end.folder] : roots)).at(-1);
    const own = (await birthOf(from, pairing.roots.from, tip)) ?? tip;
    if (!other) return own;
    const shared =
      relation === 'branch' ? await birthOf(to, pairing.roots.to, other) : await this.#commits.mergeBase(tip, other);
    return shared && (await this.#leadsTo(own, shared)) ? shared : own;
  }

  async #snapshotAt(commit: string): Promise<Snapshot> {
    const snapshot = await this.#commits.snapshotAt(commit);
    if (snapshot) return snapshot;
    throw this.#noSuchCommit(commit);
  }
}

async function filesOf({ revision }: Environment, snapshot: Snapshot, paths: readonly string[]): Promise<Files> {
  const { folder, isPlain } = revision;
  const files = await loadFiles(
    snapshot,
    paths.map((path) => relativeTo(path, folder)),
    folder,
  );
  return isPlain ? files : plainFiles(withoutMarks(files));
}

/** How the source's editor ends lines is no change to promote. In a file that is not data, it is content. */
function plainlySaved(files: Files): Files {
  const texts = [...files].flatMap(([path, file]) => {
    const text = isDataPath(path) ? textOf(file) : undefined;
    return text === undefined ? [] : [[path, text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')] as const];
  });
  return withTexts(files, texts);
}

/** Whether merging a change would leave `local` as it is. */
export function holdsChange(base: Files, upstream: Files, local: Files): boolean {
  const { files, conflicts } = mergePackages({ base, upstream, local });
  return conflicts.length === 0 && diffPackages(local, files).length === 0;
}
