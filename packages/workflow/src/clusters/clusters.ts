import { EventEmitter } from 'node:events';
import { type ValueMap, VerandaError } from '@veranda/krm';
import { type KubeContext, listContexts } from '@veranda/store';
import { Turns } from '../basics/turns';
import type { PolicySet } from '../checks/policies/policies';
import type { KindName } from '../merging/merge-keys';
import type { RepositorySettings } from '../records/repository-objects';
import { Cluster, type ClusterSetting, type ClusterWatcher } from './cluster';
import { type Connection, connectionSchema } from './connection';

import { readConnections, writeConnections } from './saved-connections';

export interface ClustersOptions extends Omit<ClusterSetting, 'changed' | 'watchers'> {
  /** From flags and the config file. */
  readonly configured: readonly Connection[];
  /** Where the settings page keeps its connections. Without it, that page cannot connect. */
  readonly savedIn: string | undefined;
}

/** The clusters that someone asked to connect. With none, no kubeconfig is read and nothing is contacted. */
export class Clusters {
  all: readonly Cluster[] = [];
  private readonly events = new EventEmitter();
  private readonly watchers: ((cluster: Cluster) => ClusterWatcher)[] = [];
  private readonly turns = new Turns();

  constructor(private readonly options: ClustersOptions) {}

  /** Why the settings page cannot connect a cluster, if it cannot. */
  get connectBlocker(): string | undefined {
    return this.options.savedIn ? undefined : 'Others use this server too, so its clusters are set in its config file.';
  }

  get isEmpty(): boolean {
    return this.all.length === 0;
  }

  /** Of those that have told. */
  get kubernetesVersions(): string[] {
    return this.all.flatMap(({ version }) => version ?? []);
  }

  /** Call it before `start`. */
  addWatcher(watcherFor: (cluster: Cluster) => ClusterWatcher): void {
    this.watchers.push(watcherFor);
  }

  /** Does not wait for any cluster to answer. */
  async start(): Promise<void> {
    const { configured, savedIn } = this.options;
    const saved = savedIn ? await readConnections(savedIn) : [];
    const unshadowed = saved.filter(({ name }) => !configured.some((other) => other.name === name));
    this.all = [...configured, ...unshadowed].map((connection) => this.open(connection));
    await Promise.all(this.all.map((cluster) => cluster.load()));
    for (const cluster of this.all) void cluster.check();
  }

  /** Calls back after each check of a cluster, and whenever a watcher has news. */
  subscribe(listener: () => void): void {
    this.events.on('change', listener);
  }

  get(name: string): Cluster {
    const cluster = this.all.find(({ connection }) => connection.name === name);
    if (cluster) return cluster;
    throw new VerandaError('not-found', 'no-such-cluster', `No cluster is connected as "${name}".`);
  }

  async kinds(): Promise<KindName[]> {
    return (await Promise.all(this.all.map(({ schemas }) => schemas.kinds()))).flat();
  }

  /** From the first cluster that has the kind. */
  async schemaOf(name: KindName): Promise<ValueMap | undefined> {
    return (await Promise.all(this.all.map(({ schemas }) => schemas.schemaOf(name)))).find(Boolean);
  }

  /** A repository that none is seen to deploy may go to any of them. */
  async policySets(repository?: RepositorySettings): Promise<PolicySet[]> {
    const wanted = this.all.filter(({ connection }) => connection.policies);
    // Or a change that is approved just after a start would pass unjudged.
    if (repository)
      await Promise.all(wanted.filter(({ state }) => state === 'connecting').map((cluster) => cluster.check()));
    const deploying = repository ? this.all.filter(({ deliveries }) => deliveries.of(repository).length > 0) : [];
    return wanted
      .filter((cluster) => deploying.length === 0 || deploying.includes(cluster))
      .map(
        ({ admission, connection: { name } }) =>
          admission.set ?? {
            cluster: name,
            policies: [],
            gaps: [`The policies of ${name} are not known, since it has not answered yet.`],
          },
      );
  }

  /** Calls back when a cluster's standing has changed, but not for the mere passing of a check. */
  watch(listener: () => void): void {
    let known = '';
    this.subscribe(() => {
      const standings = this.all.map(({ connection, state, error, watchers, deliveries, admission }) => [
        [connection.name, state, error, deliveries.version, deliveries.errors, admission.digest, admission.error],
        watchers.map((watcher) => watcher.standing()),
      ]);
      const now = JSON.stringify(standings);
      if (now !== known) listener();
      known = now;
    });
  }

  isConfigured({ connection }: Cluster): boolean {
    return this.options.configured.includes(connection);
  }

  async contexts(): Promise<KubeContext[]> {
    this.requireSavedIn();
    return listContexts(this.options.kubeconfig);
  }

  /** Keeps a connection only if the cluster answers, so that a mistake is reported to the one who made it. */
  connect(request: Pick<Connection, 'name' | 'context' | 'namespace'> & { prefix?: string }): Promise<Cluster> {
    return this.turns.take(this.requireSavedIn(), async () => {
      const cluster = this.open(this.admit(request));
      try {
        await cluster.load();
        await cluster.reach();
        this.refuseTwin(cluster);
        await this.keep([...this.all, cluster]);
        return cluster;
      } catch (error) {
        cluster.close();
        throw error;
      }
    });
  }

  disconnect(name: string): Promise<void> {
    return this.turns.take(this.requireSavedIn(), async () => {
      const cluster = this.get(name);
      if (this.isConfigured(cluster)) {
        const message = `${name} is connected by a flag or the config file. Remove it there, and start Veranda again.`;
        throw new VerandaError('conflict', 'configured-cluster', message);
      }
      await this.keep(this.all.filter((other) => other !== cluster));
      cluster.close();
    });
  }

  close(): void {
    this.events.removeAllListeners();
    for (const cluster of this.all) cluster.close();
  }

  private open(connection: Connection): Cluster {
    return new Cluster(connection, {
      ...this.options,
      watchers: this.watchers,
      changed: () => this.events.emit('change'),
    });
  }

  private admit(request: object): Connection {
    const { data, error } = connectionSchema.safeParse(request);
    if (error) {
      const faults = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}.`);
      throw new VerandaError('invalid', 'bad-request', faults.join(' '));
    }
    if (!this.all.some(({ connection }) => connection.name === data.name)) return data;
    throw new VerandaError('conflict', 'name-taken', `A cluster is connected as "${data.name}". Choose another name.`);
  }

  private refuseTwin({ client, namespace }: Cluster): void {
    const twin = this.all.find((other) => other.client.server === client.server && other.namespace === namespace);
    if (!twin) return;
    const message = `That cluster and namespace are already connected as "${twin.connection.name}".`;
    throw new VerandaError('conflict', 'already-connected', message);
  }

  private async keep(clusters: readonly Cluster[]): Promise<void> {
    const saved = clusters.filter((cluster) => !this.isConfigured(cluster)).map(({ connection }) => connection);
    await writeConnections(this.requireSavedIn(), saved);
    this.all = clusters;
    this.events.emit('change');
  }

  private requireSavedIn(): string {
    if (this.options.savedIn) return this.options.savedIn;
    throw new VerandaError('forbidden', 'team-mode', this.connectBlocker ?? '');
  }
}
