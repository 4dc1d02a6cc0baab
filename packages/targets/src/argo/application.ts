import {
  identityKey,
  identityLabel,
  identityOf,
  listAt,
  mapAt,
  parseYaml,
  printYaml,
  stringAt,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { withEach } from '../declared/amended';
import type { Declaration, Recipe } from '../declared/declared-target';
import type { Declarer, Deployed, Installation } from '../declared/installation';
import { gitPlace, type Place, pathInSource } from '../declared/places';
import { joined, type Made } from '../output/output';
import type { TargetIndex } from '../target-index';
import { clusterNameOf } from './clusters';
import { type Application, argoSource } from './source';

export const ARGO_GROUP = 'argoproj.io';

export const argoApplication: Declarer = {
  group: ARGO_GROUP,
  kind: 'Application',
  declares: 'argo-application',
  nameOf: argoNameOf,
  read: async (declaration, installation) => [await deployedByArgo(declaration, installation)],
};

/** Named after the target that deploys it, since two instances of Argo CD may each have one of a name. */
export function argoNameOf({ object, by }: Declaration): string {
  return `${by.name}#${identityLabel(identityOf(object))}`;
}

export async function deployedByArgo(declaration: Declaration, installation: Installation): Promise<Deployed> {
  const { object } = declaration;
  const { index } = installation;
  const spec = mapAt(object, 'spec') ?? {};
  const written =
    listAt(spec, 'sources').length > 0
      ? listAt(spec, 'sources')
      : [spec.source ?? valueAt(spec, ['sourceHydrator', 'drySource'])];
  const sources = written.map((source) => mapAt(source) ?? {});
  const application: Application = {
    name: identityOf(object).name,
    namespace: stringAt(spec, 'destination', 'namespace') ?? '',
    project: stringAt(spec, 'project') ?? '',
    places: new Map(
      sources.flatMap((source) =>
        typeof source.ref === 'string' ? [[source.ref, placeOf(index, source, sources)]] : [],
      ),
    ),
  };
  // A source that has only a `ref` lends its files to the others.
  const deploying = sources.filter((source) => source.chart || source.path || !source.ref);
  const parts = await Promise.all(
    deploying.map((source) =>
      argoSource(
        index,
        source,
        source.chart || stringAt(source, 'repoURL')?.startsWith('oci://') ? undefined : placeOf(index, source, sources),
        application,
      ),
    ),
  );
  const recipe: Recipe = {
    kind: 'argo-application',
    path: parts[0]?.path,
    readings: parts.flatMap(({ readings }) => readings),
    spec: [sources, application.name, application.namespace, application.project],
    isPlain: parts.length === 1 && parts[0]?.isPlain,
    patches: parts.flatMap(({ patches = [] }) => patches),
    async make(repatch): Promise<Made> {
      const made = joined(await Promise.all(parts.map((part) => part.make(repatch))));
      return parts.length > 1 ? withEach(made, (text) => index.builder.compute(withLastOfEach, text)) : made;
    },
  };
  const deployment = {
    tool: 'argo-cd',
    name: application.name,
    cluster: await clusterNameOf(mapAt(spec, 'destination'), installation),
  } as const;
  return { name: argoNameOf(declaration), recipe, deployment, object };
}

function placeOf(index: TargetIndex, source: ValueMap, all: readonly ValueMap[]): Place {
  const lent = all
    .flatMap((other) => listAt(other, 'helm', 'valueFiles').map(String))
    .filter((path) => path.startsWith(`$${source.ref}/`));
  const paths = [stringAt(source, 'path'), ...lent.map((path) => path.replace(/^[^/]*/, ''))].map(pathInSource);
  const seemsOwn = paths.some((path) => path !== '' && index.layout.has(path));
  return gitPlace(index, { url: stringAt(source, 'repoURL') ?? '', ref: source.targetRevision?.toString(), seemsOwn });
}

/** Where several sources make one resource, the last wins. */
export function withLastOfEach(text: string): string {
  const { parts } = parseYaml(text);
  const keys = parts.map(({ document: { value } }, at) =>
    identityOf(value).name ? identityKey(identityOf(value)) : String(at),
  );
  const last = new Map(keys.map((key, at) => [key, at]));
  return printYaml(parts.filter((_part, at) => last.get(keys[at] as string) === at));
}
