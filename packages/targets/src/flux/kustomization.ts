import {
  foldersAbove,
  identityOf,
  isAtOrInside,
  isCiphertext,
  isInside,
  isMap,
  isScalar,
  joinPaths,
  listAt,
  mapAt,
  parseYaml,
  relativeTo,
  stringAt,
  type Value,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import { appendTo, buildAmended, componentsOf, setImage, withEach } from '../declared/amended';
import { type Declarer, type Deployed, dataOf } from '../declared/installation';
import { pathInSource, type View } from '../declared/places';
import type { Repatch } from '../declared/unmatched-patches';
import type { RepositoryLayout } from '../layout/layout';
import { despite, type Made } from '../output/output';
import type { TargetIndex } from '../target-index';
import { deployedByFlux, FLUX_NAMING, inheritedGaps, withCommonMetadata } from './common';
import { hasSource, placeOfSource } from './sources';
import { substituted, type Variables } from './substitute';

/** The fields that make the output differ from that of the folder itself. */
const OPTIONS = [
  'targetNamespace',
  'namePrefix',
  'nameSuffix',
  'patches',
  'images',
  'components',
  'commonMetadata',
  'buildMetadata',
];

export const fluxKustomization: Declarer = {
  ...FLUX_NAMING,
  group: 'kustomize.toolkit.fluxcd.io',
  kind: 'Kustomization',
  declares: 'flux-kustomization',
  isReady: (object, installation) =>
    hasSource(object, mapAt(object, 'spec', 'sourceRef'), installation) &&
    listAt(object, 'spec', 'postBuild', 'substituteFrom').every((reference) => installation.find(object, reference)),

  async read(declaration, installation): Promise<Deployed[]> {
    const { object } = declaration;
    const { index } = installation;
    const spec = mapAt(object, 'spec') ?? {};
    const path = pathInSource(stringAt(spec, 'path'));
    const place = await placeOfSource(object, spec.sourceRef, path, installation);
    const options = Object.fromEntries(
      OPTIONS.flatMap((key) => (isEmpty(spec[key]) ? [] : [[key, spec[key] as Value]])),
    );
    const { variables, missing } = variablesOf(spec, (reference) => installation.find(object, reference));
    const gaps = await inheritedGaps(declaration);

    const paths = ({ layout }: View): string[] => inputsOfKustomization(layout, spec);
    const make = async (repatch: Repatch): Promise<Made> => {
      const { layout } = await place.open();
      if (path !== '' && !layout.has(path)) {
        throw new VerandaError(
          'not-found',
          'no-such-folder',
          `Its source has no folder ${path}. Check its \`path\`, and what .sourceignore leaves out.`,
        );
      }
      const { unknown, ...made } = await buildAsFlux(index, layout, spec, variables, repatch);
      return {
        ...made,
        gaps: unknown.length > 0 ? [`It uses ${unknown.join(', ')}, whose value is not known.`, ...missing] : [],
      };
    };
    return deployedByFlux(declaration, installation, {
      kind: 'flux-kustomization',
      path,
      readings: [{ place, paths }],
      spec: [path, options, [...variables.values].map(([name, value]) => [name, value ?? null]), missing, gaps],
      isPlain: Object.keys(options).length === 0 && !hasAny(variables),
      patches: listAt(spec, 'patches').filter(isMap),
      make: (repatch) => despite(gaps, make(repatch)),
    });
  },
};

/** With `only`, a path that lists all that lies below it lists just that folder. */
export async function buildAsFlux(
  index: TargetIndex,
  layout: RepositoryLayout,
  spec: ValueMap,
  variables: Variables,
  repatch: Repatch,
  only?: string,
): Promise<Made & { unknown: string[] }> {
  const path = pathInSource(stringAt(spec, 'path'));
  const all = resourcesIn(layout, path);
  const own = only === undefined || layout.kustomizations.has(path) ? [] : all.filter((it) => isAtOrInside(it, only));
  const listed = (own.length > 0 ? own : all).map((it) => `./${relativeTo(it, path)}`);
  if (listed.length === 0 && !layout.kustomizations.has(path)) return { text: '', unknown: [] };
  const written = listAt(spec, 'patches').flatMap(repatch);
  const patches = listed.length < all.length ? written.flatMap(withTargets) : written;
  const amend = (kustomization: ValueMap): void =>
    amendAsFlux(kustomization, { ...spec, patches }, componentsOf(spec, layout, path));
  let made = await buildAmended(index, layout, path, amend, { listed, readsAnyFolder: true });
  const unknown = new Set<string>();
  const { compute } = index.builder;
  if (hasAny(variables)) {
    made = await withEach(made, async (built) => {
      const result = await compute(substituted, built, variables);
      for (const name of result.unknown) unknown.add(name);
      return result.text;
    });
  }
  const metadata = mapAt(spec, 'commonMetadata');
  if (metadata) made = await withEach(made, (built) => compute(withCommonMetadata, built, metadata));
  return { ...made, unknown: [...unknown] };
}

/** Kustomize refuses a patch without a target if its resource is missing, as that of another folder would be. */
function withTargets(entry: Value): Value[] {
  if (mapAt(entry, 'target')) return [entry];
  return parseYaml(stringAt(entry, 'patch') ?? '').parts.flatMap(({ document: { value, text } }) => {
    if (!isMap(value)) return [];
    const { group, kind, namespace, name } = identityOf(value);
    return { patch: text, target: { group, kind, name: name.replaceAll('.', '\\.'), ...(namespace && { namespace }) } };
  });
}

export function changesOutput(spec: ValueMap): boolean {
  return [...OPTIONS, 'postBuild'].some((key) => !isEmpty(spec[key]));
}

function hasAny({ values, isOpen }: Variables): boolean {
  return values.size > 0 || isOpen;
}

export function inputsOfKustomization(layout: RepositoryLayout, spec: ValueMap): string[] {
  const path = pathInSource(stringAt(spec, 'path'));
  const added = componentsOf(spec, layout, path).map((component) => joinPaths(path, component));
  const listed = layout.kustomizations.has(path) ? [path] : resourcesIn(layout, path);
  return [
    ...listed.flatMap((it) => (layout.snapshot.has(it) ? layout.followed(it) : [])),
    ...layout.inputsOf(...listed, ...added),
  ];
}

function isEmpty(value: Value | undefined): boolean {
  return !value || (!isScalar(value) && Object.keys(value).length === 0);
}

/** What Flux lists in a folder that has no kustomization: each YAML file, and each folder that has one. */
function resourcesIn(layout: RepositoryLayout, folder: string): string[] {
  const listed = layout.below(folder).flatMap((path) => {
    const inner = foldersAbove(path).findLast((above) => isInside(above, folder) && layout.kustomizations.has(above));
    return inner ?? (/\.ya?ml$/.test(path) ? path : []);
  });
  return [...new Set(listed)];
}

function amendAsFlux(kustomization: ValueMap, spec: ValueMap, components: readonly string[]): void {
  const replaced = {
    namespace: spec.targetNamespace,
    namePrefix: spec.namePrefix,
    nameSuffix: spec.nameSuffix,
    buildMetadata: spec.buildMetadata,
  };
  for (const [key, value] of Object.entries(replaced)) if (value) kustomization[key] = value;
  appendTo(kustomization, 'patches', listAt(spec, 'patches'));
  appendTo(kustomization, 'components', components);
  for (const image of listAt(spec, 'images')) setImage(kustomization, mapAt(image) ?? {});
}

/** Gives the ConfigMap or Secret that an entry of `substituteFrom` names. */
export type FindValues = (reference: Value) => ValueMap | undefined;

/** A later source wins over an earlier one, and `substitute` over all. */
export function variablesOf(spec: ValueMap, find: FindValues): { variables: Variables; missing: string[] } {
  const values = new Map<string, string | undefined>();
  const missing: string[] = [];
  let isOpen = false;
  for (const reference of listAt(spec, 'postBuild', 'substituteFrom')) {
    const found = find(reference);
    const data = found ? dataOf(found) : new Map<string, undefined>();
    const label = `The ${stringAt(reference, 'kind')} ${stringAt(reference, 'name')}`;
    if (!found) missing.push(`${label} is not in the repository, and may live only in the cluster.`);
    else if ([...data.values()].includes(undefined)) missing.push(`${label} is encrypted.`);
    isOpen ||= !found;
    for (const [name, value] of data) values.set(name, value?.replaceAll('\n', ''));
  }
  for (const [name, value] of Object.entries(mapAt(spec, 'postBuild', 'substitute') ?? {}))
    values.set(name, isCiphertext(value) ? undefined : String(value).replaceAll('\n', ''));
  return { variables: { values, isOpen }, missing };
}
