import { type Files, joinPaths, KPTFILE, type Kptfile, pathFault, readKptfileOnce, VerandaError } from '@veranda/krm';
import {
  type Baseline,
  clashingPaths,
  differingPaths,
  type GitLock,
  type HistoryEntry,
  kptPackageAround,
  loadFiles,
  MERGE_RECORD,
  notWhole,
  pathsWithin,
  revisionName,
  type Snapshot,
  type StoredRevision,
  type Surroundings,
  snapshotOf,
} from '@veranda/store';
import { natural } from '../basics/words';
import { hasConflictGate } from '../files/conflict-gate';
import { withoutMarks } from '../files/marks/without-marks';
import { decodeMerges } from '../merging/merge-record';
import type { Repository } from './repository';

/** A revision as it was when its repository was last listed. */
export class Revision {
  readonly id: string;
  private parsed: Kptfile | undefined;

  constructor(
    readonly repository: Repository,
    readonly stored: StoredRevision,
    /** In a plain package: the paths to read besides those that it changes. */
    private readonly wanted: readonly string[] = [],
  ) {
    this.id = revisionName(repository.settings.name, stored);
  }

  get kptfile(): Kptfile {
    this.parsed ??= readKptfileOnce(this.stored.kptfile);
    return this.parsed;
  }

  /** What this was cloned from or last upgraded to. */
  get upstreamLock(): GitLock | undefined {
    return lockOf(this.kptfile);
  }

  /** Whether its package is `.` without a Kptfile. That may be huge, so its `files` are only those at its `paths`. */
  get isPlain(): boolean {
    return this.stored.isPlain === true;
  }

  /** Its package's folder, from the git root. */
  get folder(): string {
    return joinPaths(this.repository.settings.directory, this.stored.package);
  }

  get hasConflicts(): boolean {
    return this.stored.hasMergeRecord ?? hasConflictGate(this.kptfile);
  }

  get isPublished(): boolean {
    return this.stored.revision !== 0;
  }

  /** `web v2`, or `web (tune-limits)` for anything that has no number. */
  get label(): string {
    const { revision, workspace, package: name } = this.stored;
    if (this.stored.foreign) return `Pull request ${this.stored.pullRequest?.number}`;
    const title = name === '.' ? this.repository.settings.name : name;
    return revision > 0 ? `${title} v${revision}` : `${title} (${workspace})`;
  }

  /** All revisions of the same package: unpublished ones first, then from the newest. */
  get siblings(): readonly Revision[] {
    return this.repository.packages.get(this.stored.package) ?? [];
  }

  /** Newest first. */
  history(): Promise<readonly HistoryEntry[]> {
    return this.repository.store.history(this.stored);
  }

  /** Of a draft or a proposal. */
  async baseline(): Promise<Baseline> {
    if (!this.isPlain) return this.repository.store.baseline(this.stored);
    const around = await this.surroundings();
    const [began, current] = await Promise.all([this.pick(around.before), this.pick(around.current)]);
    return { began, current, stale: clashingPaths(around).length > 0, mark: around.mark };
  }

  /** What the branch held when it was approved. Undefined if it put the package there. */
  async heldBefore(): Promise<Files | undefined> {
    return this.isPlain ? this.pick((await this.surroundings()).before) : this.repository.store.heldBefore(this.stored);
  }

  /** Without the marks for GitOps tools. */
  async files(version?: string): Promise<Files> {
    const files = await this.storedFiles(version);
    return this.isPlain ? files : withoutMarks(files);
  }

  async storedFiles(version: string = this.stored.version): Promise<Files> {
    return this.isPlain
      ? this.pick((await this.surroundings(version)).own)
      : this.repository.store.readFiles(this.stored, version);
  }

  /** Where a store has no repository to show, the package stands alone in one. */
  async surroundings(version: string = this.stored.version): Promise<Surroundings> {
    const { store } = this.repository;
    if (store.snapshots) return store.snapshots(this.stored, version);
    const { began, current, mark } = this.isPublished
      ? { began: await this.heldBefore(), current: undefined, mark: '' }
      : await this.baseline();
    const placed = (files: Files = new Map()): Snapshot => snapshotOf(files, this.folder);
    return { own: placed(await this.storedFiles(version)), before: placed(began), current: placed(current), mark };
  }

  /** The same revision, whose files include these too. */
  including(paths: Iterable<string>): Revision {
    return this.isPlain ? new Revision(this.repository, this.stored, [...this.wanted, ...paths]) : this;
  }

  /** What a plain revision changes, what its open merges are about, and what was asked for. A kpt package has all its files. */
  async paths(): Promise<string[] | undefined> {
    if (!this.isPlain) return undefined;
    const { own, before } = await this.surroundings();
    const merges = await decodeMerges((await loadFiles(own, [MERGE_RECORD], this.folder)).get(MERGE_RECORD)).catch(
      () => [],
    );
    const merged = merges.flatMap(({ sources }) => Object.values(sources).flatMap((files) => [...files.keys()]));
    return [
      ...new Set([
        ...this.ownAmong(differingPaths(before, own), before, ...(this.isPublished ? [own] : [])),
        ...merged,
        ...this.wanted.filter((path) => !pathFault(path)),
      ]),
      // A fork's Kptfile would make its files a package, whose pipeline a comparison or a merge runs.
    ].filter((path) => path !== KPTFILE || !this.stored.isUntrusted);
  }

  /** Those paths from the git root that belong to the plain package, from its folder. */
  ownAmong(paths: Iterable<string>, ...states: Snapshot[]): string[] {
    return pathsWithin(
      [...paths].filter((path) => this.stored.foreign || kptPackageAround(path, this.folder, ...states) === undefined),
      this.folder,
    );
  }

  private async pick(snapshot: Snapshot): Promise<Files> {
    return loadFiles(snapshot, (await this.paths()) ?? [], this.folder);
  }
}

export function lockOf({ upstreamLock }: Kptfile): GitLock | undefined {
  const { repo, directory = '', ref = '', commit = '' } = upstreamLock?.git ?? {};
  return repo ? { repo, directory, ref, commit } : undefined;
}

/** The newest release, whatever the branch holds now; failing that the newest other tag, and then the branch. */
export function latestOf(siblings: readonly Revision[]): Revision | undefined {
  return siblings.find((revision) => revision.isPublished);
}

/**
 * What is deployed: the latest release if the branch holds just that, else the branch. Undefined if the package is not
 * on the branch. Porch tells no trees, and puts each release on its branch.
 */
export function currentOf(siblings: readonly Revision[]): Revision | undefined {
  const latest = latestOf(siblings);
  if (latest?.stored.tree === undefined) return latest;
  const branch = siblings.findLast(({ stored }) => stored.onBranch);
  return branch?.stored.tree === latest.stored.tree ? latest : branch;
}

/** What a change to a revision starts from. A tag is a past state of the branch, so starting there would undo the rest. */
export function startOf(revision: Revision): Revision {
  return (revision.isPublished && currentOf(revision.siblings)) || revision;
}

export function compareRevisions({ stored: a }: Revision, { stored: b }: Revision): number {
  const rank = ({ revision, onBranch }: StoredRevision): number =>
    revision === 0 ? 0 : revision > 0 ? 1 : onBranch ? 3 : 2;
  return (
    natural.compare(a.package, b.package) ||
    rank(a) - rank(b) ||
    b.revision - a.revision ||
    (a.revision === 0 ? Date.parse(b.updatedAt) - Date.parse(a.updatedAt) : 0) ||
    natural.compare(b.workspace, a.workspace)
  );
}

export interface PackageAddress {
  readonly repo: string;
  readonly package: string;
}

/** For what takes a package as a whole. */
export function requireKpt(revision: Revision): Revision {
  if (revision.isPlain) throw notWhole(revision.stored);
  return revision;
}

/** What an edit of a package starts from. */
export function branchRevisionOf(repository: Repository, path: string): Revision {
  const siblings = repository.packages.get(path);
  const base = siblings && (siblings.find(({ isPlain, stored }) => isPlain && stored.onBranch) ?? currentOf(siblings));
  if (base) return base;
  const reason = siblings
    ? 'It is not on the branch. Publish it first, or edit its draft.'
    : 'There is no such package.';
  throw new VerandaError('not-found', 'no-such-package', reason);
}
