import { messageOf, VerandaError } from '@veranda/krm';
import { type Actor, backoffMs, KubeClient, type KubeUser } from '@veranda/store';
import { sharedRun } from '../basics/shared-run';
import { Admission } from './admission';
import type { Connection } from './connection';
import { Deliveries } from './deliveries';
import { type Groups, readGroups, readVersion } from './discovery';
import { ClusterSchemas } from './schemas';

/** Follows something that a cluster may serve, in step with the cluster's checks. */
export interface ClusterWatcher {
  /** Reads what it remembers, before the cluster is contacted. */
  load(): Promise<void>;
  /** After each answer of the cluster. */
  check(namespace: string): Promise<void>;
  /** Someone has asked for a check, so nothing is to be taken from the last. */
  doubt(): void;
  /** As JSON, it changes when there is news. */
  standing(): unknown;
  close(): void;
}

export interface ClusterSetting {
  readonly watchers: readonly ((cluster: Cluster) => ClusterWatcher)[];
  changed(): void;
  /** The files in which a connection's context is looked for, unless it names its own. */
  readonly kubeconfig: readonly string[];
  readonly checkEveryMs: number;
  userOf(actor: Actor): KubeUser | undefined;
}

/** A connected cluster, checked at intervals. While it does not answer, everything stays as it was last seen. */
export class Cluster {
  readonly client: KubeClient;
  readonly schemas = new ClusterSchemas(this);
  readonly deliveries = new Deliveries(this);
  readonly admission = new Admission(this);
  readonly watchers: readonly ClusterWatcher[];
  groups: Groups = new Map();
  /** Such as `v1.34.3`. */
  version: string | undefined;
  /** Undefined until the kubeconfig has been read. */
  namespace: string | undefined;

  error: string | undefined;
  /** When it last answered. */
  checkedAt: Date | undefined;
  /** Checks it now. A failure marks the cluster and is not thrown. */
  readonly check = sharedRun(() => this.checkOnce());

  private failures = 0;
  private timer: NodeJS.Timeout | undefined;
  private isDoubted = false;
  private isClosed = false;

  constructor(
    readonly connection: Connection,
    private readonly setting: ClusterSetting,
  ) {
    const { context, kubeconfig, namespace, timeoutSeconds } = connection;
    const files = kubeconfig ? [kubeconfig] : setting.kubeconfig;
    this.client = new KubeClient(
      context === undefined ? 'in-cluster' : { files, context },
      timeoutSeconds * 1000,
      setting.userOf,
    );
    this.namespace = namespace;
    this.watchers = setting.watchers.map((watcherFor) => watcherFor(this));
  }

  get state(): 'connecting' | 'ready' | 'failing' {
    return this.error !== undefined ? 'failing' : this.checkedAt ? 'ready' : 'connecting';
  }

  /** For work that needs an answer now. Resolves with the namespace. */
  async reach(): Promise<string> {
    if (this.state !== 'ready') await this.check();
    if (this.error === undefined && this.namespace) return this.namespace;
    throw new VerandaError('unreachable', 'cluster-failing', this.error ?? 'The cluster has been disconnected.');
  }

  async load(): Promise<void> {
    await Promise.all(this.watchers.map((watcher) => watcher.load()));
  }

  /** For a watcher that has news between checks. */
  changed(): void {
    this.setting.changed();
  }

  /** A check that also asks what is not due. */
  async refresh(): Promise<void> {
    for (const watcher of this.watchers) watcher.doubt();
    this.isDoubted = true;
    await this.check();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    for (const watcher of this.watchers) watcher.close();
    this.deliveries.close();
    this.client.close();
  }

  private async checkOnce(): Promise<void> {
    clearTimeout(this.timer);
    this.error = await this.look().then(() => undefined, messageOf);
    if (this.isClosed) return;
    this.setting.changed();
    this.failures = this.error === undefined ? 0 : this.failures + 1;
    this.timer = setTimeout(this.check, this.failures > 0 ? backoffMs(this.failures) : this.setting.checkEveryMs);
  }

  private async look(): Promise<void> {
    this.namespace ??= await this.client.defaultNamespace();
    this.groups = await readGroups(this.client);
    this.version = await readVersion(this.client).catch(() => this.version);
    const { namespace, isDoubted } = this;
    this.isDoubted = false;
    if (this.isClosed) return;
    await Promise.all([
      ...this.watchers.map((watcher) => watcher.check(namespace)),
      this.deliveries.check(namespace, isDoubted),
      this.admission.read(),
    ]);
    this.checkedAt = new Date();
  }
}
