import {
  customKinds,
  groupBy,
  isClusterScoped,
  kubernetesKinds,
  once,
  type Schema,
  splitApiVersion,
  stringAt,
  type ValueMap,
} from '@veranda/krm';

/** What a cluster would know of a resource's kind. */
export interface Kind {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  /** Undefined for a custom kind whose CRD is elsewhere. */
  readonly isClusterScoped: boolean | undefined;
  /** Those that the cluster serves, if that is known. */
  readonly versions: readonly string[] | undefined;
  /** Whether its versions differ by more than their name. */
  readonly isConverted: boolean;
  readonly customSchema: Schema | undefined;
}

const builtIn = once(() => groupBy(kubernetesKinds(), ({ group, kind }) => `${group}/${kind}`));

export function kindFinder(objects: readonly ValueMap[]): (resource: ValueMap) => Kind {
  const definitions = groupBy(objects, (object) => {
    const [first] = customKinds(object);
    return first && `${first.group}/${first.kind}`;
  });
  const kinds = new Map<string, Kind>();
  return (resource) => {
    const [apiVersion, kind] = [stringAt(resource, 'apiVersion') ?? '', stringAt(resource, 'kind') ?? ''];
    const known = kinds.get(`${apiVersion} ${kind}`);
    if (known) return known;
    const { group, version } = splitApiVersion(apiVersion);
    const [crd] = definitions.get(`${group}/${kind}`) ?? [];
    const served = crd ? customKinds(crd) : builtIn().get(`${group}/${kind}`);
    const found: Kind = {
      group,
      version,
      kind,
      plural: stringAt(crd, 'spec', 'names', 'plural') ?? pluralOf(kind.toLowerCase()),
      isClusterScoped: crd ? stringAt(crd, 'spec', 'scope') === 'Cluster' : isClusterScoped(apiVersion, kind),
      versions: served?.map((it) => it.version),
      isConverted: !crd || stringAt(crd, 'spec', 'conversion', 'strategy') === 'Webhook',
      customSchema: crd && served?.find((it) => it.version === version)?.schema(),
    };
    kinds.set(`${apiVersion} ${kind}`, found);
    return found;
  };
}

function pluralOf(name: string): string {
  if (name === 'endpoints') return name;
  return /(s|x|ch|sh)$/.test(name) ? `${name}es` : `${name.replace(/(?<![aeiou])y$/, 'ie')}s`;
}
