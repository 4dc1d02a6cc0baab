import { mapAt, remembered, stringAt, type Value, type ValueMap, VerandaError } from '@veranda/krm';
import type { Declaration } from '../declared/declared-target';
import { dataOf, type Installation } from '../declared/installation';

export const SECRET_TYPE = 'argocd.argoproj.io/secret-type';
export const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' } as const;

/** A cluster that Argo CD knows. */
export interface ArgoCluster {
  readonly name: string;
  readonly server: string;
  readonly project: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
}

/** By how many objects the installation had, since each round of a walk may bring more. */
const known = remembered((_installation: Installation) => new Map<number, Promise<ArgoCluster[]>>());

/**
 * Those whose Secrets are deployed at the same installation. Failing that, those of connected clusters, and of folders that
 * hold no ApplicationSets, and so belong to no other instance.
 */
export function clustersFor(installation: Installation): Promise<ArgoCluster[]> {
  const find = async (): Promise<ArgoCluster[]> => {
    const secretsIn = (declarations: readonly Declaration[]): ValueMap[] =>
      declarations
        .map(({ object }) => object)
        .filter(
          (object) => object.kind === 'Secret' && stringAt(object, 'metadata', 'labels', SECRET_TYPE) === 'cluster',
        );
    const own = secretsIn(installation.all());
    const instances = new Set(
      installation.everywhere.filter(({ object }) => object.kind === 'ApplicationSet').map((it) => it.by),
    );
    const shared = own.length > 0 ? own : secretsIn(installation.everywhere.filter((it) => !instances.has(it.by)));
    const clusters = [...((await installation.index.setting.clusterSecrets?.()) ?? []), ...shared].flatMap(clusterIn);
    return [...new Map(clusters.map((cluster) => [cluster.name, cluster])).values()];
  };
  const clusters = known(installation).get(installation.all().length) ?? find();
  known(installation).set(installation.all().length, clusters);
  return clusters;
}

function clusterIn(secret: ValueMap): ArgoCluster[] {
  const data = dataOf(secret);
  const texts = (key: string): Record<string, string> =>
    Object.fromEntries(
      Object.entries(mapAt(secret, 'metadata', key) ?? {}).map(([name, value]) => [name, String(value)]),
    );
  const [name, server = '', project = ''] = ['name', 'server', 'project'].map((key) => data.get(key));
  return name === undefined
    ? []
    : [{ name, server, project, labels: texts('labels'), annotations: texts('annotations') }];
}

export async function clusterNameOf(destination: Value | undefined, installation: Installation): Promise<string> {
  const [name, server = ''] = [stringAt(destination, 'name'), stringAt(destination, 'server')];
  if (name !== undefined) return name;
  // Where the clusters may not be read, the address will do for a name.
  const known = await clustersFor(installation).catch((error: unknown) =>
    error instanceof VerandaError && error.kind === 'forbidden' ? [] : Promise.reject(error),
  );
  return [...known, IN_CLUSTER].find((it) => it.server === server)?.name ?? server.replace(/^https:\/\//, '');
}
