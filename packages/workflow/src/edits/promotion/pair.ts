import { type Files, isAtOrInside, joinPaths, relativeTo, sameFiles } from '@veranda/krm';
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
    const [before, after] = [await filesOf(from, was, paths), await filesOf(from, now, paths)];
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

  async since(tip: string): Promise<Since> {
    const known = (await this.#lastPromoted()) ?? { commit: await this.#beginning(tip), reason: 'first' };
    // Someone may have carried changes over by hand.
    const later = await this.#commits.changing(tip, this.pairing.roots.from, known.commit);
    for (const commit of later.slice(0, MOST_LOOKED_FOR)) {
      const { before, after } = await this.filesAt(known.commit, commit);
      const [base, upstream] = [this.placed(before), this.placed(after)];
      if (await this.deps.compute(holdsChange, base, upstream, await this.localFor(base, upstream)))
        return { commit, reason: 'present' };
    }
    return known;
  }

  async #lastPromoted(): Promise<Since | undefined> {
    const { deps, from, to } = this;
    const key = keyOfPair({ from: from.place, to: to.place });
    const all = await publishedPromotions(deps, to.revision.repository);
    for (const { commit, landed } of all.filter((it) => keyOfPair(it) === key))
      if ((await this.#commits.snapshotAt(commit)) && !(landed && (await this.#isUndone(landed))))
        return { commit, reason: 'promoted' };
    return undefined;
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
    return shared && (await this.#commits.mergeBase(own, shared)) === own ? shared : own;
  }

  async #snapshotAt(commit: string): Promise<Snapshot> {
    const snapshot = await this.#commits.snapshotAt(commit);
    if (snapshot) return snapshot;
    throw cannotEdit(`${this.from.label} has no commit ${commit.slice(0, 12)}. Look at what is waiting again.`);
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

/** Whether merging a change would leave `local` as it is. */
export function holdsChange(base: Files, upstream: Files, local: Files): boolean {
  const { files, conflicts } = mergePackages({ base, upstream, local });
  return conflicts.length === 0 && diffPackages(local, files).length === 0;
}
