import { type Files, type Kptfile, readKptfileOnce } from '@veranda/krm';
import { type Baseline, type GitLock, type HistoryEntry, revisionName, type StoredRevision } from '@veranda/store';
import { natural } from '../basics/words';
import { withoutMarks } from '../files/marks/without-marks';
import type { Repository } from './repository';

/** A revision as it was when its repository was last listed. */
export class Revision {
  readonly id: string;
  private parsed: Kptfile | undefined;

  constructor(
    readonly repository: Repository,
    readonly stored: StoredRevision,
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

  get isPublished(): boolean {
    return this.stored.revision !== 0;
  }

  /** `web v2`, or `web (tune-limits)` for anything that has no number. */
  get label(): string {
    const { revision, workspace, package: name } = this.stored;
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
  baseline(): Promise<Baseline> {
    return this.repository.store.baseline(this.stored);
  }

  /** Without the marks for GitOps tools. */
  async files(version?: string): Promise<Files> {
    return withoutMarks(await this.storedFiles(version));
  }

  storedFiles(version: string = this.stored.version): Promise<Files> {
    return this.repository.store.readFiles(this.stored, version);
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
