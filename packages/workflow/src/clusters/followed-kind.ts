import { messageOf, type Value } from '@veranda/krm';
import { ClusterWideList, hasStatus, type KubeObject, kubeObject, LiveList, pathTo } from '@veranda/store';
import type { Cluster } from './cluster';

/** Without what changes at each of a controller's rounds, so that an event with no news costs no read. */
const followed = kubeObject.transform(
  ({ metadata: { managedFields: _fields, ...metadata }, status, ...rest }): KubeObject => {
    const { reconciledAt: _at, ...news } = (status ?? {}) as Record<string, unknown>;
    return { ...rest, metadata: { ...metadata, resourceVersion: '' }, status: news };
  },
);

/** The objects of a kind that a cluster may serve: in all namespaces, or where RBAC forbids that, in the connection's. */
export class FollowedKind {
  #list: LiveList<KubeObject> | undefined;
  #failure: unknown;
  #isClosed = false;

  /** `collection` is written as `plural.group`. */
  constructor(
    private readonly cluster: Cluster,
    private readonly collection: string,
    private readonly changed: () => void,
  ) {}

  /** As last seen. */
  get objects(): Value[] {
    return [...(this.#list?.items.values() ?? [])] as Value[];
  }

  get error(): string | undefined {
    const failure = this.#failure ?? this.#list?.failure;
    return failure === undefined ? undefined : `${this.collection} cannot be read. ${messageOf(failure)}`;
  }

  /** It never rejects. With `isDoubted`, the watch is not trusted to have told everything. */
  async check(namespace: string, isDoubted: boolean): Promise<void> {
    const before = this.error;
    await (isDoubted ? this.#list?.relist() : this.#list?.probe())?.catch(() => undefined);
    // The kind may have come or gone, or changed its version, and so may the rights to it.
    const needsOpening = !this.#list || this.#list.failure;
    this.#failure = await (needsOpening ? this.#open(namespace) : Promise.resolve()).catch((error: unknown) => error);
    if (this.error !== before) this.changed();
  }

  close(): void {
    this.#isClosed = true;
    this.#list?.close();
  }

  async #open(namespace: string): Promise<void> {
    const { client, groups } = this.cluster;
    const [plural = '', ...group] = this.collection.split('.');
    // A group's preferred version need not serve all of its kinds.
    for (const apiVersion of groups.get(group.join('.')) ?? []) {
      try {
        return await this.#follow(new ClusterWideList(client, apiVersion, plural, followed)).catch((error: unknown) => {
          if (!hasStatus(error, 403)) throw error;
          return this.#follow(new LiveList(client, pathTo(apiVersion, namespace, plural), followed));
        });
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
      }
    }
    if (this.#list) await this.#follow(undefined);
  }

  /** The earlier list stays until this one has been read. */
  async #follow(list: LiveList<KubeObject> | undefined): Promise<void> {
    await list?.start();
    if (list?.failure || this.#isClosed) list?.close();
    if (list?.failure) throw list.failure;
    this.#list?.close();
    this.#list = list;
    list?.subscribe(this.changed);
    this.changed();
  }
}
