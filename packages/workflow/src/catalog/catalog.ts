import { isDeepStrictEqual } from 'node:util';
import { type Files, groupBy, hasCode, messageOf, VerandaError } from '@veranda/krm';
import { type ControlRepository, type HistoryEntry, type PackageStore, remoteKey } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { type Logger, logAs } from '../basics/dependencies';
import { findOrRefresh } from '../basics/replicas';
import { type RepositorySettings, readRepositories } from '../records/repository-objects';
import { type CatalogEvent, type OtherWriters, Repository } from './repository';
import type { Revision } from './revision';
import { prepareSearch } from './search';
import { GIT_TRAITS, type StoreTraits } from './store-traits';

const CONNECTION_FIELDS = ['url', 'branch', 'directory', 'credential'] as const;

/** A repository that is not in the control repository, with what its source knows of it. */
export interface Offer {
  readonly settings: RepositorySettings;
  readonly traits: StoreTraits;
  readonly trouble: string | undefined;
  readonly checkedAt: Date | undefined;
  open(): PackageStore;
}

/** A system that keeps repositories of its own, beside those of the control repository. */
export interface RepositorySource extends OtherWriters {
  offers(): readonly Offer[];
  /** Looks for repositories that it has not heard of yet. */
  refresh(): Promise<void>;
  subscribe(listener: () => void): void;
}

export interface CatalogDeps {
  readonly catalog: Catalog;
}

/** Every registered repository with its revisions, kept in step with the control repository. */
export class Catalog implements OtherWriters {
  /** By name. */
  repositories: readonly Repository[] = [];

  /** Grows with every change, so that what is worked out from the whole catalog can be kept until then. */
  generation = 0;

  private settingsProblems: readonly string[] = [];
  private controlFailure: string | undefined;
  private readOnlyReasons = '';
  private byName = new Map<string, Repository>();
  private byRemote = new Map<string, Repository[]>();
  private readonly remoteKeys = new LRUCache<string, string>({ max: 10_000, memoMethod: remoteKey });
  private settingsRead: Files | undefined;
  private registered: readonly RepositorySettings[] = [];
  private readonly sources: RepositorySource[] = [];
  private readonly seekers = new Set<(repository: Repository, id: string) => Promise<void>>();
  private readonly listeners = new Set<(event: CatalogEvent) => void>();

  constructor(
    readonly control: ControlRepository,
    readonly openStore: (settings: RepositorySettings) => PackageStore,
    private readonly log: Logger,
  ) {}

  addSource(source: RepositorySource): void {
    this.sources.push(source);
    source.subscribe(() => void this.arrange().catch(logAs(this.log, 'The repositories could not be listed')));
  }

  readOnlyReason(settings: RepositorySettings, traits: StoreTraits): string | undefined {
    return this.sources.map((source) => source.readOnlyReason(settings, traits)).find(Boolean);
  }

  async untilKnown(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.untilKnown()));
  }

  /** After a start, a repository has no revisions until it has been read, and a source's are missing until it answers. */
  async untilRead(isWanted: (name: string) => boolean): Promise<void> {
    await this.untilKnown();
    await Promise.all(this.repositories.filter(({ settings }) => isWanted(settings.name)).map(({ loaded }) => loaded));
  }

  /** What is wrong in the control repository, or with reaching it. */
  get problems(): string[] {
    const unreachable = this.controlFailure ? [`The control repository cannot be reached. ${this.controlFailure}`] : [];
    return [...unreachable, ...this.settingsProblems];
  }

  subscribe(listener: (event: CatalogEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** For a part that can find revisions of which git alone does not tell. Returns the function that stops it. */
  whenMissing(seek: (repository: Repository, id: string) => Promise<void>): () => void {
    this.seekers.add(seek);
    return () => this.seekers.delete(seek);
  }

  /** For news that is not in git. */
  announce(event: CatalogEvent): void {
    this.emit(event);
  }

  /** Reads the control repository again. If it cannot be reached, the repositories last seen stay. */
  async refresh(): Promise<void> {
    const failure = await this.control.refresh().then(() => undefined, messageOf);
    if (failure !== this.controlFailure) this.emit({ type: 'repositories' });
    this.controlFailure = failure;
    await this.adoptSettings();
  }

  async adoptSettings(): Promise<void> {
    const files = await this.control.read();
    if (files === this.settingsRead) return;
    this.settingsRead = files;
    const { repositories, problems } = readRepositories(files);
    this.settingsProblems = problems;
    this.registered = repositories;
    const arranging = this.arrange();
    this.emit({ type: 'repositories' });
    await arranging;
  }

  /** As last seen; it contacts nothing. */
  find(name: string): Repository | undefined {
    return this.byName.get(name);
  }

  findRevision(id: string): Revision | undefined {
    return this.find(repositoryOf(id))?.find(id);
  }

  async repository(name: string): Promise<Repository> {
    const repository = await findOrRefresh(() => this.byName.get(name), this, ...this.sources);
    if (!repository)
      throw new VerandaError('not-found', 'no-such-repository', `No repository is registered as "${name}".`);
    repository.viewedAt = Date.now();
    await repository.loaded;
    return repository;
  }

  repositoriesAt(url: string): readonly Repository[] {
    return this.byRemote.get(this.remoteKeys.memo(url)) ?? [];
  }

  /** Asks the remote before answering that a revision, or the version `expected` of it, is not the current one. */
  async revision(id: string, expected?: string): Promise<Revision> {
    const repository = await this.repository(repositoryOf(id));
    const isCurrent = (found?: Revision): boolean =>
      !!found && found.stored.version === (expected ?? found.stored.version);
    await findOrRefresh(() => isCurrent(repository.find(id)), repository);

    const revision = await findOrRefresh(
      () => repository.findAlsoPast(id),
      ...[...this.seekers].map((seek) => ({ refresh: () => seek(repository, id) })),
    );
    if (revision) return revision;
    if (repository.error) throw new VerandaError('unreachable', 'repository-failing', repository.error);
    throw new VerandaError('not-found', 'no-such-revision', `There is no revision "${id}". It may have been deleted.`);
  }

  /** As its remote has it now, for a decision that no lease protects. */
  async latest(id: string): Promise<Revision> {
    await (await this.repository(repositoryOf(id))).requireLatest();
    return this.revision(id);
  }

  /** Undefined for a draft that is yet to be written, or that git has just deleted. */
  async historyOf(id: string): Promise<readonly HistoryEntry[] | undefined> {
    return this.findRevision(id)
      ?.history()
      .catch((error) => (hasCode(error, 'no-such-revision') ? undefined : Promise.reject(error)));
  }

  async close(): Promise<void> {
    await Promise.all(this.repositories.map((repository) => repository.close()));
  }

  /** Of two repositories with one name, the registered one or else the first offered is shown. */
  private async arrange(): Promise<void> {
    const before = this.repositories;
    const settingsBefore = before.map(({ settings }) => settings);
    const byName = new Map(this.registered.map((it) => [it.name, this.open(it, GIT_TRAITS, () => this.openStore(it))]));
    const reports: (() => void)[] = [];
    for (const { settings, traits, open, trouble, checkedAt } of this.sources.flatMap((it) => it.offers())) {
      if (byName.has(settings.name)) continue;
      const repository = this.open(settings, traits, open);
      byName.set(settings.name, repository);
      reports.push(() => repository.report(trouble, checkedAt));
    }
    const after = [...byName.values()].sort((a, b) => a.settings.name.localeCompare(b.settings.name));
    const isSame =
      after.length === before.length &&
      after.every((it, at) => it === before[at] && it.settings === settingsBefore[at]);
    if (!isSame) this.index(after);
    for (const report of reports) report();
    const readOnly = after.map((repository) => repository.readOnly ?? '').join('');
    if (readOnly !== this.readOnlyReasons) this.emit({ type: 'repositories' });
    this.readOnlyReasons = readOnly;
    await Promise.all(before.filter((old) => byName.get(old.settings.name) !== old).map((old) => old.close()));
  }

  private index(repositories: readonly Repository[]): void {
    this.repositories = repositories;
    this.byName = new Map(repositories.map((repository) => [repository.settings.name, repository]));
    this.byRemote = groupBy(repositories, ({ settings }) => this.remoteKeys.memo(settings.url));
    this.emit({ type: 'repositories' });
  }

  private open(settings: RepositorySettings, traits: StoreTraits, openStore: () => PackageStore): Repository {
    const known = this.byName.get(settings.name);
    if (known?.traits !== traits || CONNECTION_FIELDS.some((key) => known.settings[key] !== settings[key])) {
      const repository = new Repository(settings, traits, openStore(), this, (event) => this.emit(event));
      void repository.loaded.then(() => prepareSearch(repository));
      return repository;
    }
    if (!isDeepStrictEqual(known.settings, settings)) known.settings = settings;
    return known;
  }

  private emit(event: CatalogEvent): void {
    this.generation++;
    for (const listener of this.listeners) listener(event);
  }
}

/** The repository's name in a revision's id. */
export function repositoryOf(id: string): string {
  return id.split('.')[0] ?? '';
}
