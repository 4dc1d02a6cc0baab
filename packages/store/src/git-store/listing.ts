import type { Ancestry } from '../git/ancestry';
import type { Refs } from '../git/refs';
import type { RevisionKey, StoredRevision } from '../package-store';
import type { HostNews } from '../pull-request-store';
import { isUnpublished, noSuchRevision } from '../rules';

/** A revision and where git keeps it. */
export interface Entry {
  readonly revision: StoredRevision;
  readonly ref: string;
  /** The package's folder from the git root. */
  readonly path: string;
  /** What follows the path in its refs: a workspace, a version or the branch. */
  readonly leaf: string;
  /** As its commits name it. The revision's own may have a suffix that makes it unique. */
  readonly workspace: string;
  readonly tree: string;
  /** The branch that its commits say it is for. */
  readonly branch?: string | undefined;
  /** For a tag that names no branch: another registered branch that holds it too. */
  readonly sharedWith?: string;
  /** For a tag on a commit that the host wrote: the commit that stands in for its approval. */
  readonly receipt?: string | undefined;
  /** For a plain revision whose commits do not tell it: the commit that it is a change against. */
  readonly base?: string | undefined;
}

/** One state of the remote, as seen from one of its branches. */
export interface RemoteState {
  readonly refs: Refs;
  /** Undefined in an empty remote. */
  readonly tip: string | undefined;
  readonly ancestry: Ancestry;
  /** The remote's registered branches, this one included. */
  readonly registered: readonly string[];
  readonly isForOtherBranch: (ref: string) => boolean;
  readonly news: HostNews;
  /** Other people's pull requests. They can be found, but are in no list. */
  readonly foreign: readonly Entry[];
}

/** The revisions that one state of the remote holds. */
export class Listing implements RemoteState {
  readonly refs: Refs;
  readonly tip: string | undefined;
  readonly ancestry: Ancestry;
  readonly registered: readonly string[];
  readonly isForOtherBranch: (ref: string) => boolean;
  readonly news: HostNews;
  readonly foreign: readonly Entry[];
  readonly revisions: readonly StoredRevision[];
  readonly #byPackage = new Map<string, Entry[]>();

  constructor(
    { refs, tip, ancestry, registered, isForOtherBranch, news, foreign }: RemoteState,
    entries: readonly Entry[],
  ) {
    this.refs = refs;
    this.tip = tip;
    this.ancestry = ancestry;
    this.registered = registered;
    this.isForOtherBranch = isForOtherBranch;
    this.news = news;
    this.foreign = foreign;
    for (const entry of entries) {
      const siblings = this.#byPackage.get(entry.revision.package) ?? [];
      this.#byPackage.set(entry.revision.package, siblings);
      siblings.push(entry);
    }
    for (const [name, siblings] of this.#byPackage) this.#byPackage.set(name, withUniqueWorkspaces(siblings));
    const names = [...this.#byPackage.keys()].sort();
    this.revisions = names.flatMap((name) => this.ofPackage(name).map((entry) => entry.revision));
  }

  /** The packages on the branch, or on their first way to it. One that was taken off it may be made anew. */
  get livePackages(): string[] {
    return [...this.#byPackage].flatMap(([name, [first]]) =>
      first && !first.revision.isPlain && (first.revision.onBranch || isUnpublished(first.revision)) ? [name] : [],
    );
  }

  /** The branch's content, numbered revisions from the lowest, other tags, proposals, then drafts. */
  ofPackage(name: string): readonly Entry[] {
    return this.#byPackage.get(name) ?? [];
  }

  numbered(name: string): Entry[] {
    return this.ofPackage(name).filter(({ revision }) => revision.revision > 0);
  }

  find(key: RevisionKey): Entry | undefined {
    const isMeant = ({ revision }: Entry): boolean =>
      revision.workspace === key.workspace && revision.package === key.package;
    return this.foreign.find(isMeant) ?? this.ofPackage(key.package).find(isMeant);
  }

  get(key: RevisionKey): Entry {
    const entry = this.find(key);
    if (entry) return entry;
    throw noSuchRevision(key);
  }

  equals({ revisions, foreign }: Listing): boolean {
    const isSame = (a: StoredRevision, b: StoredRevision | undefined): boolean =>
      a === b || JSON.stringify(a) === JSON.stringify(b);
    return (
      JSON.stringify(foreign) === JSON.stringify(this.foreign) &&
      revisions.length === this.revisions.length &&
      revisions.every((a, at) => isSame(a, this.revisions[at]))
    );
  }
}

/** Other tools can give two revisions one workspace. Later ones get `~2` and so on, which no ref can spell. */
function withUniqueWorkspaces(entries: Entry[]): Entry[] {
  const uses = new Map<string, number>();
  return entries.sort(compareEntries).map((entry) => {
    const { workspace } = entry.revision;
    const use = (uses.get(workspace) ?? 0) + 1;
    uses.set(workspace, use);
    return use === 1 ? entry : { ...entry, revision: { ...entry.revision, workspace: `${workspace}~${use}` } };
  });
}

function compareEntries(a: Entry, b: Entry): number {
  return rankOf(a) - rankOf(b) || a.revision.revision - b.revision.revision || (a.ref < b.ref ? -1 : 1);
}

function rankOf({ revision }: Entry): number {
  if (revision.onBranch) return 0;
  if (isUnpublished(revision)) return revision.lifecycle === 'Proposed' ? 3 : 4;
  return revision.revision > 0 ? 1 : 2;
}
