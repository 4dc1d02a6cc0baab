import {
  CHART_FILE,
  ensureMap,
  getField,
  isMap,
  joinPaths,
  listAt,
  mapAt,
  stringAt,
  textOf,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import { loadFiles } from '@veranda/store';
import { appendTo, buildAmended, componentsOf, imageEntry, setImage, setNamed } from '../declared/amended';
import type { Reading, Recipe } from '../declared/declared-target';
import { type Place, pathInSource, type View } from '../declared/places';
import { incomplete, type Made } from '../output/output';
import type { TargetIndex } from '../target-index';
import { checkedValuesIn, mergeValues } from '../values/values';
import { isJsonnet, manifestsIn, readDirectory } from './directory';
import { Environment } from './environment';
import { filesNamed, helmFilesOf, renderAsArgo } from './helm-source';
import { withMergePatch } from './merge-patch';

/** What a source needs of its Application. */
export interface Application {
  readonly name: string;
  readonly namespace: string;
  readonly project: string;
  /** The sources that have a `ref`, by that. */
  readonly places: ReadonlyMap<string, Place>;
}

export type SourceRecipe = Pick<Recipe, 'path' | 'readings' | 'isPlain' | 'make'>;

const TOOLS = ['plugin', 'helm', 'kustomize', 'directory'] as const;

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
      paths: ({ layout }) =>
        helmFilesOf(written, application).flatMap((file) =>
          file.startsWith(`$${ref}/`) ? filesNamed(layout, '', file.slice(ref.length + 1)) : [],
        ),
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

  const overrides = ['.argocd-source.yaml', `.argocd-source-${application.name}.yaml`].map((name) =>
    joinPaths(path, name),
  );
  const resolve = async ({ layout }: View): Promise<{ source: ValueMap; tool: (typeof TOOLS)[number] }> => {
    const files = await loadFiles(layout.snapshot, overrides);
    // Argo CD keeps a field that such a file sets to null.
    const patched = overrides.reduce(
      (merged, file) => mergeValues(merged, withMergePatch({}, checkedValuesIn(file, textOf(files.get(file)) ?? ''))),
      written,
    );
    // A file of overrides cannot lead to another folder.
    const source: ValueMap = { ...patched, path: written.path ?? '' };
    const found = layout.snapshot.has(joinPaths(path, CHART_FILE))
      ? 'helm'
      : layout.kustomizations.has(path)
        ? 'kustomize'
        : 'directory';
    return { source, tool: TOOLS.find((tool) => isMap(source[tool])) ?? found };
  };
  const paths = async (view: View): Promise<string[]> => {
    const [{ source, tool }, { layout }] = [await resolve(view), view];
    const byTool = {
      plugin: () => layout.below(path),
      helm: () => [
        ...helmFilesOf(source, application)
          .toReversed()
          .flatMap((file) => filesNamed(layout, path, file)),
        ...layout.inputsOfChart(path),
      ],
      kustomize: () =>
        layout.inputsOf(path, ...componentsOf(source.kustomize, layout, path).map((it) => joinPaths(path, it))),
      // What Jsonnet imports is not known.
      directory: () =>
        manifestsIn(layout, path, source.directory).some(isJsonnet)
          ? layout.below(path)
          : manifestsIn(layout, path, source.directory).flatMap((it) => layout.followed(it)),
    };
    return [...byTool[tool](), ...overrides];
  };
  const make = async (): Promise<Made> => {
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
    const made = await buildAmended(index, layout, path, (it) =>
      amendAsArgo(it, mapAt(source, 'kustomize') ?? {}, componentsOf(source.kustomize, layout, path), environment),
    );
    return { ...made, gaps: environment.gaps };
  };
  const own = place.own && (await resolve(place.own));
  const isPlain =
    own &&
    (own.tool === 'directory' ||
      (own.tool === 'kustomize' && Object.keys(mapAt(own.source, 'kustomize') ?? {}).length === 0));
  return { path, readings: [{ place, paths }, ...lent], isPlain, make };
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
