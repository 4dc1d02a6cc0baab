import {
  annotationOf,
  ensureMap,
  identityOf,
  messageOf,
  sameValue,
  stringAt,
  stringifyYaml,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { type Logger, logAs } from '../basics/dependencies';
import type { KindName } from '../merging/merge-keys';
import { type ControlObject, versionOf } from '../variants/objects/control-object';
import { FOLLOWS } from '../variants/plan/followed-sources';
import { RECONCILER } from '../variants/reconcile/next-change';
import type { Variants } from '../variants/variants';
import type { Cluster } from './cluster';
import type { Clusters } from './clusters';
import { listObjects } from './list-objects';
import { writtenMetadata } from './written-form';

/**
 * Clusters' objects as injection sources. Each is copied into the control repository and kept in step, so that every
 * injected value has a commit, and variants go on working while a cluster is away.
 */
export class ClusterSources {
  private readonly problems = new WeakMap<Cluster, string[]>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly clusters: Clusters,
    private readonly variants: Variants,
    private readonly log: Logger,
  ) {}

  start(everyMs: number): void {
    const round = async (): Promise<void> => {
      for (const cluster of this.clusters.all.filter(({ state }) => state === 'ready')) await this.follow(cluster);
      this.timer?.refresh();
    };
    this.timer = setTimeout(round, everyMs);
  }

  close(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  /** Why some of a cluster's copies are not in step. */
  problemsOf(cluster: Cluster): readonly string[] {
    return this.problems.get(cluster) ?? [];
  }

  async names(cluster: Cluster, kind: KindName, actor: Actor): Promise<string[]> {
    return (await listObjects(cluster, kind, actor)).map((object) => identityOf(object).name);
  }

  /** Answers with the new source's key. `vet` may refuse its YAML. */
  async add(
    cluster: Cluster,
    wanted: KindName & { readonly name: string },
    actor: Actor,
    vet: (yaml: string) => Promise<void>,
  ): Promise<string> {
    const live = (await listObjects(cluster, wanted, actor)).find((object) => identityOf(object).name === wanted.name);
    if (!live)
      throw new VerandaError('not-found', 'no-such-object', `The cluster has no ${wanted.kind} "${wanted.name}".`);
    const yaml = stringifyYaml(copyOf(cluster, live));
    await vet(yaml);
    const [{ key = '' } = {}] = (await this.variants.plan({ yaml })).objects;
    await this.variants.apply({ yaml, versions: { [key]: null } }, actor);
    return key;
  }

  private async follow(cluster: Cluster): Promise<void> {
    const { name } = cluster.connection;
    const lists = new Map<string, Promise<ValueMap[]>>();
    const bringInStep = async (source: ControlObject): Promise<void> => {
      const kind = { apiVersion: stringAt(source.value, 'apiVersion') ?? '', kind: identityOf(source.value).kind };
      const list = lists.get(JSON.stringify(kind)) ?? listObjects(cluster, kind, undefined);
      lists.set(JSON.stringify(kind), list);
      const live = (await list).find((object) => identityOf(object).name === source.name);
      if (!live) throw new Error('The cluster no longer has it.');
      const copy = copyOf(cluster, live);
      if (sameValue(copy, source.value)) return;
      const change = { yaml: stringifyYaml(copy), versions: { [source.key]: versionOf(source) }, fromCluster: true };
      await this.variants.apply(change, { ...RECONCILER, name: `The cluster ${name}` });
    };
    const problems: string[] = [];
    const desired = await this.variants.desired().catch(logAs(this.log, 'The injection sources could not be read'));
    for (const source of desired?.objects.values() ?? []) {
      if (source.role !== 'source' || annotationOf(source.value, FOLLOWS) !== name) continue;
      await bringInStep(source).catch((error: unknown) =>
        problems.push(`The injection source ${source.key} stays as it was last copied. ${messageOf(error)}`),
      );
    }
    this.problems.set(cluster, problems);
  }
}

/** All that injecting and selecting read. */
function copyOf({ connection }: Cluster, live: ValueMap): ValueMap {
  const { apiVersion = '', kind = '' } = live;
  const field = apiVersion === 'v1' && kind === 'ConfigMap' ? 'data' : 'spec';
  const metadata = writtenMetadata(live);
  ensureMap(metadata, 'annotations')[FOLLOWS] = connection.name;
  return { apiVersion, kind, metadata, [field]: live[field] ?? {} };
}
