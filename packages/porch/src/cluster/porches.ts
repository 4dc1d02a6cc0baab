import { remembered, VerandaError } from '@veranda/krm';
import {
  API_GROUP,
  type Cluster,
  type Clusters,
  type ClusterWatcher,
  GIT_TRAITS,
  type Offer,
  type Repository,
  type RepositorySettings,
  type RepositorySource,
  type StoreTraits,
} from '@veranda/workflow';
import { Porch, type PorchSetting, servesPorch } from './porch';
import { SharedGit } from './shared-git';

/** Looks out for Porch in one cluster. */
class PorchWatcher implements ClusterWatcher {
  readonly sharedGit: SharedGit;
  /** Undefined while the cluster is not known to serve Porch's API. */
  porch: Porch | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly setting: PorchSetting,
  ) {
    const { connection } = cluster;
    this.sharedGit = new SharedGit(connection, setting.openJournal(`veranda-porch/${connection.name}/_git`));
  }

  load(): Promise<void> {
    return this.sharedGit.load();
  }

  async check(namespace: string): Promise<void> {
    const { cluster, sharedGit } = this;
    if (servesPorch(cluster.groups)) this.porch ??= new Porch(cluster, namespace, sharedGit, this.setting);
    if (!cluster.groups.has(API_GROUP)) sharedGit.adopt([]);
    void sharedGit.record();
    await this.porch?.check();
  }

  doubt(): void {
    this.porch?.doubtRbac();
  }

  standing(): unknown {
    return [this.porch?.error, this.porch?.denials, this.porch?.edition];
  }

  close(): void {
    this.porch?.close();
  }
}

/** The Porch of each connected cluster that has one, and the repositories that they keep. */
export class Porches implements RepositorySource {
  private readonly watcherOf = remembered((cluster: Cluster) => new PorchWatcher(cluster, this.setting));

  constructor(
    private readonly clusters: Clusters,
    private readonly setting: PorchSetting,
  ) {
    clusters.addWatcher(this.watcherOf);
  }

  get all(): Porch[] {
    return this.clusters.all.flatMap((cluster) => this.in(cluster) ?? []);
  }

  in(cluster: Cluster): Porch | undefined {
    return this.watcherOf(cluster).porch;
  }

  keeperOf(repository: Repository): Porch | undefined {
    return this.all.find((porch) => porch.keeps(repository));
  }

  async get(name: string): Promise<Porch> {
    const cluster = this.clusters.get(name);
    if (!this.in(cluster) || !cluster.checkedAt) await cluster.reach();
    const porch = this.in(cluster);
    if (porch) return porch;
    throw new VerandaError('conflict', 'no-porch', `The cluster ${name} does not run Porch.`);
  }

  subscribe(listener: () => void): void {
    this.clusters.subscribe(listener);
  }

  offers(): Offer[] {
    return this.all.flatMap((porch) => porch.offers());
  }

  async refresh(): Promise<void> {
    // One that is failing would make every misspelt name wait for its timeout.
    const answering = this.clusters.all.filter(({ state }) => state !== 'failing');
    await Promise.allSettled(answering.map((it) => (it.checkedAt ? this.in(it)?.repositories.relist() : it.check())));
  }

  readOnlyReason(settings: RepositorySettings, traits: StoreTraits): string | undefined {
    if (traits !== GIT_TRAITS) return undefined;
    return this.clusters.all.map((cluster) => this.watcherOf(cluster).sharedGit.readOnlyReason(settings)).find(Boolean);
  }

  async untilKnown(): Promise<void> {
    const unheard = this.clusters.all.filter(
      (it) => it.state === 'connecting' && !this.watcherOf(it).sharedGit.isKnown,
    );
    await Promise.all(unheard.map((cluster) => cluster.check()));
  }
}
