import { ensureMap, getField, isMap, listAt, mapAt, stringAt, type ValueMap, VerandaError } from '@veranda/krm';

import { appendTo, buildAmended, componentsOf, imageEntry, setImage, setNamed } from '../declared/amended';
import type { Reading, Recipe } from '../declared/declared-target';
import { type Place, pathInSource, type View } from '../declared/places';
import type { Repatch } from '../declared/unmatched-patches';
import { incomplete, type Made } from '../output/output';
import type { TargetIndex } from '../target-index';

import { manifestsIn, readDirectory } from './directory';
import { Environment } from './environment';
import { renderAsArgo } from './helm-source';
import { filesLentTo, inputsOfSource, type Resolved, resolveSource, TOOLS } from './source-inputs';

/** What a source needs of its Application. */
export interface Application {
  readonly name: string;
  readonly namespace: string;
  readonly project: string;
  /** The sources that have a `ref`, by that. */
  readonly places: ReadonlyMap<string, Place>;
}

export type SourceRecipe = Pick<Recipe, 'path' | 'readings' | 'isPlain' | 'patches' | 'make'>;

/** One source of an Application. It has no `place` if it names a chart. */
export async function argoSource(
  index: TargetIndex,
  written: ValueMap,
  place: Place | undefined,
  application: Application,
): Promise<SourceRecipe> {
  const path = pathInSource(stringAt(written, 'path'));
  const lent = [...application.places].map(
    ([ref, lender]): Reading => ({
      place: lender,
      paths: ({ layout }) => filesLentTo(layout, written, application, ref),
    }),
  );
  if (!place) {
    const tool = TOOLS.find((it) => it !== 'helm' && isMap(written[it]));
    const make = async (): Promise<Made> => {
      if (tool)
        throw incomplete(`Its chart is fetched, and then built as its \`${tool}\` says, which only Argo CD can do.`);
      return renderAsArgo(index, written, undefined, application);
    };
    return { readings: lent, make };
  }

  const resolve = ({ layout }: View): Promise<Resolved> => resolveSource(layout, written, application);
  const paths = ({ layout }: View): Promise<string[]> => inputsOfSource(layout, written, application);
  const make = async (repatch: Repatch): Promise<Made> => {
    const view = await place.open();
    const [{ source, tool }, { layout }] = [await resolve(view), view];
    if (path !== '' && !layout.has(path))
      throw new VerandaError('not-found', 'no-such-folder', `Its source has no folder ${path}. Check its \`path\`.`);
    if (tool === 'plugin')
      throw incomplete(
        `It is built by the plugin ${stringAt(source, 'plugin', 'name') ?? 'that Argo CD picks'}, which only Argo CD can run.`,
      );
    if (tool === 'helm') return renderAsArgo(index, source, layout, application);
    if (tool === 'directory') return readDirectory(index, layout, manifestsIn(layout, path, source.directory));
    const environment = new Environment(source, application);
    const options = { ...mapAt(source, 'kustomize'), patches: listAt(source, 'kustomize', 'patches').flatMap(repatch) };
    const made = await buildAmended(index, layout, path, (it) =>
      amendAsArgo(it, options, componentsOf(source.kustomize, layout, path), environment),
    );
    return { ...made, gaps: environment.gaps };
  };
  const own = place.own && (await resolve(place.own));
  const isPlain =
    own &&
    (own.tool === 'directory' ||
      (own.tool === 'kustomize' && Object.keys(mapAt(own.source, 'kustomize') ?? {}).length === 0));
  const patches = listAt(own ? own.source : written, 'kustomize', 'patches').filter(isMap);
  return { path, readings: [{ place, paths }, ...lent], isPlain, patches, make };
}

function amendAsArgo(
  kustomization: ValueMap,
  options: ValueMap,
  components: readonly string[],
  environment: Environment,
): void {
  for (const key of ['namePrefix', 'nameSuffix', 'namespace']) if (options[key]) kustomization[key] = options[key];
  for (const image of listAt(options, 'images')) {
    const entry = imageEntry(environment.fill(String(image)));
    // As `kustomize edit set image`, which keeps a part of the earlier entry only for a `*`.
    if (String(image).includes('*')) setImage(kustomization, entry);
    else setNamed(kustomization, 'images', entry);
  }
  for (const replica of listAt(options, 'replicas'))
    setNamed(kustomization, 'replicas', {
      name: stringAt(replica, 'name') ?? '',
      count: Number(getField(replica, 'count')),
    });
  const filled = (key: string, fills = true): ValueMap =>
    Object.fromEntries(
      Object.entries(mapAt(options, key) ?? {}).map(([name, text]) => [
        name,
        fills ? environment.fill(String(text)) : text,
      ]),
    );
  const [labels, annotations] = [
    filled('commonLabels'),
    filled('commonAnnotations', options.commonAnnotationsEnvsubst === true),
  ];
  const add = (field: string, pairs: ValueMap, force: string): void => {
    const taken = Object.keys(pairs).find((key) => getField(kustomization[field], key) !== undefined);
    if (taken !== undefined && options[force] !== true) {
      const message = `The kustomization already has ${taken} in its \`${field}\`. Set \`${force}\` to replace it.`;
      throw new VerandaError('invalid', 'build-failed', message);
    }
    Object.assign(ensureMap(kustomization, field), pairs);
  };
  if (options.commonLabels && options.labelWithoutSelector === true)
    appendTo(kustomization, 'labels', [{ pairs: labels, includeTemplates: options.labelIncludeTemplates === true }]);
  else if (options.commonLabels) add('commonLabels', labels, 'forceCommonLabels');
  if (options.commonAnnotations) add('commonAnnotations', annotations, 'forceCommonAnnotations');
  appendTo(kustomization, 'patches', listAt(options, 'patches'));
  appendTo(kustomization, 'components', components);
}
