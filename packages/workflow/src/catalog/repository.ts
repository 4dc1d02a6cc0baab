import { groupBy, messageOf, VerandaError } from '@veranda/krm';
import { type PackageStore, ROOT_PACKAGE, type StoredRevision } from '@veranda/store';
import { sharedRun } from '../basics/shared-run';
import { natural } from '../basics/words';
import type { RepositorySettings } from '../records/repository-objects';
import { compareRevisions, Revision } from './revision';
import type { StoreTraits } from './store-traits';
import { type CommitTimes, timesOfTags, withTagsInOrder } from './tag-order';

export type CatalogEvent =
  { readonly type: 'repositories' } | { readonly type: 'revisions'; readonly repository: string };

/** Knows where something else writes, with which Veranda cannot share a repository. */
export interface OtherWriters {
  /** With the remedy. */
  readOnlyReason(settings: RepositorySettings, traits: StoreTraits): string | undefined;
  /** Waits for those that have not been heard from since the start, until they have answered or failed to. */
  untilKnown(): Promise<void>;
}

/** A registered repository and an index of its revisions, which stays readable while the remote is not. */
export class Repository {
  revisions: readonly Revision[] = [];
  packages: ReadonlyMap<string, readonly Revision[]> = new Map();
  /** The branch as the plain package, if it has one. */
  plain: Revision | undefined;
  /** Other people's pull requests. They can be found by their ids, but are in no list. */
  foreign: readonly Revision[] = [];
  /** Of the tags whose numbers do not tell their order. */
  commitTimes: CommitTimes = new Map();
  /** When the remote last answered. */
  checkedAt: Date | undefined;
  /** When someone last looked at it, which decides how often it is polled. */
  viewedAt = Date.now();
  /** Settles once the first attempt to list it has ended, well or not. */
  readonly loaded: Promise<void>;

  private hasBeenRead = false;
  private failure: string | undefined;
  private trouble: string | undefined;
  private byId: ReadonlyMap<string, Revision> = new Map();
  private listed: readonly StoredRevision[] | undefined;
  private listingsBegun = 0;
  private listingShown = 0;
  private readonly stopWatching: () => void;

  constructor(
    public settings: RepositorySettings,
    readonly traits: StoreTraits,
    readonly store: PackageStore,
    private readonly others: OtherWriters,
    private readonly emit: (event: CatalogEvent) => void,
  ) {
    this.stopWatching = store.watch(() => void this.attempt(() => this.reindex()));
    this.loaded = this.attempt(async () => {
      await this.reindex();
      this.setFailure(undefined);
    });
  }

  get state(): 'loading' | 'ready' | 'failing' {
    return this.error !== undefined ? 'failing' : this.hasBeenRead ? 'ready' : 'loading';
  }

  get error(): string | undefined {
    return this.trouble ?? this.failure;
  }

  /** Why nothing may be written to it. */
  get readOnly(): string | undefined {
    return this.others.readOnlyReason(this.settings, this.traits);
  }

  async requireWritable(): Promise<void> {
    await this.others.untilKnown();
    if (this.readOnly) throw new VerandaError('conflict', 'read-only', this.readOnly);
  }

  /** For a repository that is watched, not polled: what its watcher knows to be wrong, and as of when. */
  report(trouble: string | undefined, checkedAt: Date | undefined): void {
    this.checkedAt = checkedAt;
    this.announcing(() => {
      this.trouble = trouble;
    });
    if (trouble === undefined && this.failure !== undefined) void this.refresh();
  }

  find(id: string): Revision | undefined {
    return this.byId.get(id);
  }

  async findAlsoPast(id: string): Promise<Revision | undefined> {
    return this.find(id) ?? (await this.pastChanges()).find((it) => it.id === id);
  }

  /** The commits of the branch as past revisions of the plain package, newest first. No list has them. */
  async pastChanges(): Promise<Revision[]> {
    return this.plain ? ((await this.store.pastChanges?.()) ?? []).map((stored) => new Revision(this, stored)) : [];
  }

  /** Catches up with the remote. A failure marks this repository and is not thrown. */
  readonly refresh = sharedRun(() =>
    this.attempt(async () => {
      await this.store.refresh();
      await this.reindex();
      if (this.trouble === undefined) this.checkedAt = new Date();
      this.setFailure(undefined);
    }),
  );

  async requireLatest(): Promise<void> {
    await this.refresh();
    if (this.failure !== undefined) throw new VerandaError('unreachable', 'repository-failing', this.failure);
  }

  /** Runs a write, and answers with its revision only once lists show it. */
  async write(action: (store: PackageStore) => Promise<StoredRevision>): Promise<Revision> {
    await this.requireWritable();
    const stored = await action(this.store);
    await this.reindex();
    return new Revision(this, stored);
  }

  async reindex(): Promise<void> {
    const turn = ++this.listingsBegun;
    const listed = await this.store.list();
    const foreign = (await this.store.pullRequests?.foreign()) ?? [];
    const byPackage = listed === this.listed ? undefined : groupBy(listed, (stored) => stored.package);
    const times = await timesOfTags(this.store.versions, byPackage?.values() ?? []);
    // A listing that began later may have answered first.
    if (turn < this.listingShown) return;
    this.listingShown = turn;
    if (!byPackage || listed === this.listed) return;
    this.listed = listed;
    this.commitTimes = times;
    const before = this.packages;
    const hasSameNames = before.size === byPackage.size && [...before.keys()].every((name) => byPackage.has(name));
    const names = hasSameNames ? [...before.keys()] : [...byPackage.keys()].sort(natural.compare);
    this.packages = new Map(names.map((name) => [name, this.indexed(byPackage.get(name) ?? [], before.get(name))]));
    this.revisions = [...this.packages.values()].flat();
    this.plain = this.packages.get(ROOT_PACKAGE)?.find(({ isPlain, stored }) => isPlain && stored.onBranch);
    this.foreign = foreign.map((stored) => new Revision(this, stored));
    this.byId = new Map([...this.revisions, ...this.foreign].map((revision) => [revision.id, revision]));
    this.emit({ type: 'revisions', repository: this.settings.name });
  }

  async close(): Promise<void> {
    this.stopWatching();
    await this.store.close();
  }

  /** One package's revisions. What has not changed keeps its identity, and with it whatever was worked out from it. */
  private indexed(listed: readonly StoredRevision[], before: readonly Revision[] = []): readonly Revision[] {
    const known = new Map(before.map((revision) => [revision.stored, revision]));
    if (listed.length === known.size && listed.every((stored) => known.has(stored))) return before;
    const revisions = listed.map((stored) => known.get(stored) ?? new Revision(this, stored));
    return withTagsInOrder(revisions.sort(compareRevisions), this.commitTimes);
  }

  private async attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.setFailure(messageOf(error));
    }
  }

  private setFailure(failure: string | undefined): void {
    this.announcing(() => {
      this.hasBeenRead = true;
      this.failure = failure;
    });
  }

  private announcing(change: () => void): void {
    const { state, error } = this;
    change();
    if (state !== this.state || error !== this.error) this.emit({ type: 'repositories' });
  }
}
