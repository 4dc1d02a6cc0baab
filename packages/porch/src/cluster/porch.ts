import { join } from 'node:path';
import { type Compute, type ValueMap, VerandaError } from '@veranda/krm';
import {
  type Actor,
  type ControlRepository,
  hasStatus,
  type KubeClient,
  type KubeObject,
  kubeObject,
  LiveList,
  pathTo,
} from '@veranda/store';
import {
  API_GROUP,
  type Cluster,
  faultOf,
  type Groups,
  type Offer,
  type Repository,
  type StoreTraits,
  settingsOf,
  withoutQuotes,
} from '@veranda/workflow';
import { LRUCache } from 'lru-cache';
import { trackDifferences } from '../store/differences';
import { type RepositoryObject, repositoryObject } from '../store/objects';
import { PorchApi } from '../store/porch-api';
import { PorchStore } from '../store/porch-store';
import { MOVED, usesNewApi } from './moved';
import { type Denials, denyAll, readDenials } from './permissions';
import type { SharedGit } from './shared-git';

export interface PorchSetting {
  /** A branch of the control repository. */
  openJournal(branch: string): ControlRepository;
  readonly cacheFolder: string;
  readonly compute: Compute;
}

export const PORCH_KINDS = {
  Repository: { apiVersion: `${API_GROUP}/v1alpha1`, plural: 'repositories' },
  PackageVariant: { apiVersion: `${API_GROUP}/v1alpha1`, plural: 'packagevariants' },
  PackageVariantSet: { apiVersion: `${API_GROUP}/v1alpha2`, plural: 'packagevariantsets' },
} as const;

/** Asking takes a dozen requests, and roles seldom change. */
const CHECKS_PER_RBAC_READING = 4;
const RBAC_FRESH_MS = 60_000;

export function servesPorch(groups: Groups): boolean {
  return groups.has(API_GROUP) && (groups.get('porch.kpt.dev')?.includes('porch.kpt.dev/v1alpha1') ?? false);
}

/** Porch's own words for why it cannot read a repository. */
export function complaintAbout({ status }: RepositoryObject): string | undefined {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  return ready?.reason === 'Error' ? `Porch cannot read it: ${ready.message}` : undefined;
}

/** The Porch objects of one namespace, kept current by watches. */
export class Porch {
  readonly client: KubeClient;
  readonly compute: Compute;
  readonly api: PorchApi;
  /** Of each of its repositories. */
  readonly traits: StoreTraits;
  readonly repositories: LiveList<RepositoryObject>;
  readonly variants: LiveList<KubeObject>;
  readonly sets: LiveList<KubeObject>;
  /** For the connection's own credentials. */
  denials: Denials = {};
  /** Counts the changes to its Repositories, variants and sets. */
  edition = 0;
  private checks = 0;
  private readonly usersDenials = new LRUCache<string, Denials, Actor>({
    max: 1000,
    ttl: RBAC_FRESH_MS,
    allowStale: true,
    fetchMethod: (_user, _stale, { context: actor }): Promise<Denials> =>
      readDenials(this.client, this.namespace, actor).catch((error: unknown) =>
        hasStatus(error, 403)
          ? denyAll(`Veranda may not act as you in the cluster. ${error.said}`)
          : Promise.reject(error),
      ),
  });

  constructor(
    readonly cluster: Cluster,
    readonly namespace: string,
    private readonly sharedGit: SharedGit,
    private readonly setting: PorchSetting,
  ) {
    this.client = cluster.client;
    this.compute = setting.compute;
    this.traits = {
      name: 'Porch',
      isPolled: false,
      rendersOnSave: true,
      amendsProposals: false,
      keepsHistory: false,
      restatesFluxDefaults: false,
      variantsLiveIn: `the cluster ${cluster.connection.name}`,
    };
    this.api = new PorchApi(this.client, namespace, cluster.connection.timeoutSeconds * 1000);
    this.repositories = new LiveList(this.client, this.pathOf('Repository'), repositoryObject);
    this.variants = new LiveList(this.client, this.pathOf('PackageVariant'), kubeObject);
    this.sets = new LiveList(this.client, this.pathOf('PackageVariantSet'), kubeObject);
    this.repositories.subscribe(() => this.tellFolders());
    for (const list of [this.repositories, this.variants, this.sets]) {
      list.subscribe(() => {
        this.edition++;
        cluster.changed();
      });
    }
    // The stores tell of changed revisions themselves.
    this.api.revisions.subscribe(() => cluster.changed());
  }

  /** Why its repositories and revisions may be out of date. */
  get error(): string | undefined {
    return this.cluster.error ?? (this.repositories.failure ?? this.api.revisions.failure)?.message;
  }

  /** What cannot be read although the cluster answers. Porch may be installed without the controllers of variants. */
  get problems(): string[] {
    const lacking = [this.variants, this.sets].find(({ failure }) => failure && !hasStatus(failure, 404))?.failure;
    if (this.error) return [`Porch cannot be read. ${this.error}`];
    const problems = [lacking && `Porch's variants cannot be read. ${lacking.message}`, this.sharedGit.failure];
    return problems.filter((problem) => problem !== undefined);
  }

  pathOf(kind: keyof typeof PORCH_KINDS, ...name: string[]): string {
    return pathTo(PORCH_KINDS[kind].apiVersion, this.namespace, PORCH_KINDS[kind].plural, ...name);
  }

  /** What Veranda calls one of its Repositories. */
  shownName(name: string): string {
    return this.cluster.connection.prefix + name;
  }

  keeps(repository: Repository | undefined): boolean {
    return repository?.traits === this.traits;
  }

  findRepository(shownName: string): RepositoryObject | undefined {
    return this.repositories.items.get(shownName.slice(this.cluster.connection.prefix.length));
  }

  requireRepository(shownName: string): RepositoryObject {
    const object = this.findRepository(shownName);
    if (object) return object;
    throw new VerandaError('not-found', 'no-such-repository', `Porch no longer has the repository "${shownName}".`);
  }

  /** Each list keeps its own failure. */
  async check(): Promise<void> {
    const isDue = this.checks++ % CHECKS_PER_RBAC_READING === 0;
    const probes = [this.repositories.probe(), this.api.revisions.probe()];
    await Promise.allSettled([...probes, this.variants.start(), this.sets.start(), isDue && this.readRbac()]);
  }

  /** It never waits for a cluster that is known to be away. */
  async denialsFor(actor: Actor): Promise<Denials> {
    const user = this.client.userOf(actor);
    if (!user) return this.denials;
    const key = JSON.stringify(user);
    if (this.cluster.error) return this.usersDenials.peek(key) ?? {};
    return (await this.usersDenials.fetch(key, { context: actor }).catch(() => undefined)) ?? {};
  }

  doubtRbac(): void {
    this.checks = 0;
    this.usersDenials.clear();
  }

  /** A list that fails leaves them as last seen, unless it says that Porch has been uninstalled. */
  private tellFolders(): void {
    const { items, seenAt, failure } = this.repositories;
    if (hasStatus(failure, 404)) this.sharedGit.adopt([]);
    else if (seenAt && !failure) this.sharedGit.adopt(items.values());
  }

  private async readRbac(): Promise<void> {
    this.denials = await readDenials(this.client, this.namespace);
  }

  offers(): Offer[] {
    const { name: cluster } = this.cluster.connection;
    return [...this.repositories.items.values()].flatMap((object) => {
      const own = settingsOf(object as ValueMap);
      if (faultOf(own)) return [];
      const place = [cluster, this.namespace, own.name];
      const open = (): PorchStore =>
        new PorchStore({
          porch: this.api,
          repository: own,
          journal: this.setting.openJournal(['veranda-porch', ...place].join('/')),
          cache: join(this.setting.cacheFolder, ...place),
          track: (earlier, write) => this.compute(trackDifferences, earlier, write),
          conceal: (words, files) => withoutQuotes(this.compute, words, files),
        });
      const { failure, seenAt: checkedAt } = this.api.revisions.listOf(own.name) ?? {};
      const trouble = usesNewApi(object) ? MOVED : (this.error ?? complaintAbout(object) ?? failure?.message);
      return [{ settings: { ...own, name: this.shownName(own.name) }, traits: this.traits, trouble, checkedAt, open }];
    });
  }

  close(): void {
    for (const list of [this.repositories, this.variants, this.sets, this.api.revisions]) list.close();
  }
}
