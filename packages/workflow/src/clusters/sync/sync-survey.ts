import { setTimeout as sleep } from 'node:timers/promises';
import { foldersOverlap, isInside, joinPaths, VerandaError } from '@veranda/krm';
import type { RemoteBase } from '@veranda/kustomize';
import { type Clock, type Commits, digestOf, sameRemote } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { type Logger, logAs } from '../../basics/dependencies';
import type { Repository } from '../../catalog/repository';
import type { FetchingDeps } from '../../targets/build-tools';
import type { Clusters } from '../clusters';
import type { Delivery } from '../tools/delivery';
import { differenceOf, effectOf, type ReadFiles, readFilesIn } from './read-files';
import { type Compared, type Doubt, type SeenDelivery, SyncView } from './sync-view';

interface Entry {
  /** The branch's tip, and each cluster with its deliveries. */
  readonly about: readonly unknown[];
  readonly until: number;
  /** Settles when the survey is done, or nobody should wait any longer. */
  readonly timely: Promise<unknown>;
  readonly done: Promise<unknown>;
  survey: SyncView;
}

/** A list is not held up by the first reading of many commits. */
const PATIENCE_MS = 2000;
/** A commit or a branch may turn up while the tip stays. */
const FRESH_MS = 30_000;
/** A ref seldom turns from a tag into a branch, and a host that is silent holds up a survey. */
const BASE_FRESH_MS = 300_000;
const UNDER_WAY = 'It is being compared with the branch.';
const NO_GIT = 'Veranda cannot read its commits through Porch. Register the git repository too, to compare them.';

/** Compares what the GitOps tools have applied with what the branches hold. */
export class SyncSurvey {
  readonly #entries = new WeakMap<Repository, Entry>();
  readonly #read = new LRUCache<string, ReadFiles>({
    maxSize: 500_000,
    sizeCalculation: ({ files }) => files.size + 1,
  });
  readonly #bases = new LRUCache<string, Promise<RemoteBase[] | undefined>>({ max: 10_000, ttl: BASE_FRESH_MS });

  constructor(
    private readonly deps: FetchingDeps & {
      readonly clusters: Clusters;
      readonly clock: Clock;
      readonly log: Logger;
    },
  ) {}

  /** How a repository, or one of its kpt packages, reaches the clusters. */
  async of(repository: Repository, packageName?: string): Promise<SeenDelivery[]> {
    const view = await this.viewOf(repository, 'timely');
    return packageName === undefined
      ? view.all()
      : view.ofPackage(joinPaths(repository.settings.directory, packageName));
  }

  /** For many questions about one repository. A `timely` view may say that it is still being compared. */
  async viewOf(repository: Repository, when: 'timely' | 'done'): Promise<SyncView> {
    const isDelivered = this.deps.clusters.all.some(
      ({ deliveries }) => deliveries.from(repository.settings.url).length > 0,
    );
    if (!isDelivered) return new SyncView([]);
    const entry = await this.#entryOf(repository);
    await entry[when];
    return entry.survey;
  }

  async #entryOf(repository: Repository): Promise<Entry> {
    const { catalog, clusters, clock, log } = this.deps;
    const { url, branch } = repository.settings;
    const commits = [repository, ...catalog.repositoriesAt(url)].find(
      (it) => it.store.commits && it.state !== 'loading',
    )?.store.commits;
    const tip = await commits?.tipOf(branch).catch(() => undefined);
    const about = [tip, ...clusters.all.flatMap((cluster) => [cluster, cluster.deliveries.from(url)])];
    let entry = this.#entries.get(repository);
    const isSame = entry?.about.length === about.length && entry.about.every((it, at) => it === about[at]);
    if (!entry || !isSame || entry.until < clock.now()) {
      const survey =
        isSame && entry
          ? entry.survey
          : this.#uncompared(repository, commits || repository.store.commits ? UNDER_WAY : NO_GIT);
      let isLate = false;
      const work = async (): Promise<void> => {
        if (commits && tip) fresh.survey = await this.#compareAll(repository, commits, tip);
        if (isLate) catalog.announce({ type: 'repositories' });
      };
      const late = sleep(PATIENCE_MS, undefined, { ref: false }).then(() => {
        isLate = true;
      });
      const done = Promise.resolve().then(work).catch(logAs(log, 'The sync status could not be worked out'));
      const fresh: Entry = { about, until: clock.now() + FRESH_MS, timely: Promise.race([done, late]), done, survey };
      this.#entries.set(repository, fresh);
      entry = fresh;
    }
    return entry;
  }

  #uncompared({ settings }: Repository, reason: string): SyncView {
    const all = this.deps.clusters.all.flatMap((cluster) =>
      cluster.deliveries
        .of(settings)
        .map((delivery) => ({ cluster, delivery, isPinned: false, onBranch: reason, differences: new Map() })),
    );
    return new SyncView(all);
  }

  async #compareAll(repository: Repository, commits: Commits, tip: string): Promise<SyncView> {
    const { url, branch, directory } = repository.settings;
    const found = this.deps.clusters.all.flatMap((cluster) =>
      cluster.deliveries.from(url).map((delivery) => ({ cluster, delivery })),
    );
    const all: Compared[] = [];
    for (const { cluster, delivery } of found) {
      const followed = await branchFollowed(delivery, commits);
      if (followed !== undefined && followed !== branch) continue;
      const onBranch = await this.#filesAt(commits, tip, delivery);
      const paths = typeof onBranch === 'string' ? [] : [...onBranch.files.keys()];
      if (!foldersOverlap(delivery.path, directory) && !paths.some((path) => isInside(path, directory))) continue;
      const differences = new Map<string, ReturnType<typeof differenceOf>>();
      for (const commit of new Set([delivery.commit, delivery.failure?.commit ?? delivery.commit])) {
        const then = await this.#filesAt(commits, commit, delivery);
        if (typeof then !== 'string' && typeof onBranch !== 'string')
          differences.set(commit, differenceOf(then, onBranch));
      }
      all.push({ cluster, delivery, isPinned: followed === undefined, onBranch, differences });
    }
    return new SyncView(
      await Promise.all(all.map(async (it) => ({ ...it, doubts: await this.#doubtsOf(repository, it) }))),
    );
  }

  /** No tool reports the commit at which it fetched a base. */
  async #doubtsOf(repository: Repository, { onBranch }: Compared): Promise<Doubt[]> {
    if (typeof onBranch === 'string') return [];
    const doubts = onBranch.bases.map(async ({ file, address }) => {
      const remotes = await this.#remotesOf(repository, address);
      const moving = remotes?.flatMap(({ moving }) => (moving?.remote ? { ...moving, remote: moving.remote } : []));
      if (moving?.length === 0) return [];
      const reason = moving
        ? `A remote base in ${file} follows a branch, and the tool does not say which commit of it is applied. Pin it to a tag or a commit.`
        : `A remote base in ${file} cannot be read, so it may follow a branch.`;
      const own = (moving ?? []).filter(({ remote }) => sameRemote(remote, repository.settings.url));
      return {
        reason,
        concerns: effectOf(new Set([file]), onBranch),
        paths: own.flatMap(({ files }) => [...files.keys()]),
      };
    });
    return (await Promise.all(doubts)).flat();
  }

  #remotesOf(repository: Repository, address: string): Promise<RemoteBase[] | undefined> {
    const known = this.#bases.get(address);
    if (known) return known;
    const { builder, fetching } = this.deps.builders.toolsFor(this.deps, { repository, stored: {} });
    const remotes = builder.kustomize
      .remotesOf(address, fetching)
      .catch((error: unknown) => (error instanceof VerandaError ? undefined : Promise.reject(error)));
    this.#bases.set(address, remotes);
    return remotes;
  }

  /** Or why they cannot be told. */
  async #filesAt(commits: Commits, commit: string, { url, use }: Delivery): Promise<ReadFiles | string> {
    const key = digestOf([url, commit, JSON.stringify(use)]);
    const known = this.#read.get(key);
    if (known) return known;
    try {
      const snapshot = await commits.snapshotAt(commit);
      if (!snapshot) return 'The commit is not known.';
      const files = await readFilesIn(snapshot, use, this.deps.compute);
      this.#read.set(key, files);
      return files;
    } catch (error) {
      // Its words may be about files of which the reader may know nothing.
      if (error instanceof VerandaError) return 'What it reads on the branch cannot be worked out.';
      throw error;
    }
  }
}

/** Undefined if it is pinned. */
async function branchFollowed({ ref }: Delivery, commits: Commits): Promise<string | undefined> {
  if (ref.is === 'default') return commits.defaultBranch();
  return ref.is === 'branch' || (ref.is === 'either' && (await commits.tipOf(ref.name))) ? ref.name : undefined;
}
