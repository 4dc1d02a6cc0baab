import { identityOf, joinPaths, listAt, mapAt, stringAt, type Value, type ValueMap, valueAt } from '@veranda/krm';
import { type Delivery, nameOf, type Ref, refNamed, stubOf, type Tool } from './delivery';
import { kustomizationReport, releaseReport, withSource } from './flux-reports';

type ByName = ReadonlyMap<string, Value>;

export const flux: Tool = {
  needs: ['kustomizations.kustomize.toolkit.fluxcd.io', 'gitrepositories.source.toolkit.fluxcd.io'],
  wants: ['helmreleases.helm.toolkit.fluxcd.io'],
  deliveries([kustomizations = [], sources = [], releases = []]): Delivery[] {
    const byName: ByName = new Map([...sources, ...releases].map((object) => [nameOf(object), object]));
    return [
      ...kustomizations.flatMap((it) => kustomizationDelivery(it, byName)),
      ...releases.flatMap((it) => releaseDelivery(it, byName)),
    ];
  },
};

function kustomizationDelivery(object: Value, byName: ByName): Delivery[] {
  const spec = mapAt(object, 'spec') ?? {};
  const source = sourceOf(object, spec, byName);
  if (!source) return [];
  const inventory = listAt(object, 'status', 'inventory', 'entries').map(stubFor);
  // With a `kubeConfig`, they are in another cluster.
  const releaseOf = (stub: ValueMap): Value | undefined => (spec.kubeConfig ? undefined : byName.get(nameOf(stub)));
  return [
    {
      ...placeOf(object, source, stringAt(spec, 'path')),
      use: { by: 'flux-kustomization', spec, ignore: stringAt(source, 'spec', 'ignore') },
      ...withSource(kustomizationReport(object, inventory, releaseOf), source),
      prunes: spec.prune === true,
      inventory,
    },
  ];
}

/** Only one whose chart is in git follows a folder. The others count through the Kustomization that applies them. */
function releaseDelivery(object: Value, byName: ByName): Delivery[] {
  const spec = mapAt(object, 'spec', 'chart', 'spec') ?? {};
  const source = sourceOf(object, spec, byName);
  if (!source) return [];
  const version = stringAt(object, 'status', 'history', 0, 'chartVersion') ?? '';
  const commit = spec.reconcileStrategy === 'Revision' ? /\+([\da-f]{12})/.exec(version)?.[1] : undefined;
  const report = releaseReport(object);
  const message = 'Flux does not say which commit its chart is from, unless `reconcileStrategy` is Revision.';
  const isVague = !commit && report.state === 'applied';
  return [
    {
      ...placeOf(object, source, stringAt(spec, 'chart')),
      use: { by: 'flux-chart', spec, ignore: stringAt(source, 'spec', 'ignore') },
      ...withSource({ ...report, commit: commit ?? '', ...(isVague && { state: 'unknown', message }) }, source),
      prunes: true,
      inventory: [],
    },
  ];
}

function sourceOf(object: Value, { sourceRef }: ValueMap, byName: ByName): Value | undefined {
  const namespace = stringAt(sourceRef, 'namespace') ?? identityOf(object).namespace;
  return byName.get(`${stringAt(sourceRef, 'kind')} ${namespace}/${stringAt(sourceRef, 'name')}`);
}

function placeOf(object: Value, source: Value, path = ''): Pick<Delivery, 'tool' | 'object' | 'url' | 'ref' | 'path'> {
  const url = stringAt(source, 'spec', 'url') ?? '';
  return { tool: 'Flux', object: nameOf(object), url, ref: refOf(source), path: joinPaths(path) };
}

/** Each of these fields wins over those after it. */
function refOf(source: Value): Ref {
  const [commit, full, range, tag, branch] = ['commit', 'name', 'semver', 'tag', 'branch'].map(
    (field) => valueAt(source, ['spec', 'ref', field])?.toString() || undefined,
  );
  if (full && !commit) return refNamed(full);
  const pin = commit ?? range ?? tag;
  return pin ? { is: 'pin', name: pin } : { is: 'branch', name: branch ?? 'master' };
}

/** The id is `namespace_name_group_kind`, with two underscores for each colon in the name of a role or a binding. */
function stubFor(entry: Value): ValueMap {
  const [, namespace, name = '', group, kind] =
    /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(stringAt(entry, 'id') ?? '') ?? [];
  return stubOf({ namespace, name: name.replaceAll('__', ':'), group, kind, version: stringAt(entry, 'v') });
}
