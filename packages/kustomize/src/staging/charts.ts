import { checkReleaseName, type Helm, withoutOutsideSchemas } from '@veranda/helm';
import {
  type Files,
  folderOf,
  isKustomizationPath,
  joinPaths,
  listAt,
  stringAt,
  stringifyYaml,
  textOf,
  type Value,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import { digestOf } from '@veranda/store';
import { chartFolderOf, foldedField } from '../layout/references';
import { filesIn, realPath } from '../layout/tree';
import type { FetchOptions } from '../sources/remotes';
import { CHART_HOME, type Stage, type Unit } from './stage';

/** The other fields could make Helm fetch, or load plugins from the user's files. */
const KEPT_FIELDS = [
  'releaseName',
  'namespace',
  'valuesFile',
  'additionalValuesFiles',
  'valuesInline',
  'valuesMerge',
  'includeCRDs',
  'skipHooks',
  'skipTests',
  'apiVersions',
  'kubeVersion',
  'nameTemplate',
];

export interface ChartTools {
  readonly helm: Helm;
  readonly options: FetchOptions;
}

/**
 * Puts a chart with its dependencies on the stage, and gives the entry that names it there. Its values files must be
 * staged already. `globals` holds the `chartHome`.
 */
export async function stageChart(
  stage: Stage,
  unit: Unit,
  entry: Value,
  globals: Value | undefined,
  { helm, options }: ChartTools,
): Promise<ValueMap> {
  const kept: ValueMap = Object.fromEntries(
    KEPT_FIELDS.flatMap((key) =>
      foldedField(entry, key) === undefined ? [] : [[key, foldedField(entry, key) as Value]],
    ),
  );
  const [name = '', repo, version] = ['name', 'repo', 'version'].map((key) => foldedField(entry, key)?.toString());
  const releaseName = stringAt(kept, 'releaseName');
  if (releaseName) checkReleaseName(releaseName);

  const { tree } = unit.mount;
  const folder = await realPath(tree, folderOf(unit.written.file), chartFolderOf(entry, globals));
  const isHere = (await tree(folder)) === 'folder';
  if (!isHere && !repo)
    throw new VerandaError(
      'not-found',
      'no-such-chart',
      `There is no chart in ${folder}. Add it, or give its \`repo\`.`,
    );
  const read = async (at: string): Promise<Files> => {
    const files = await filesIn(tree, at);
    // So that they count among the build's inputs.
    for (const [path, file] of files)
      if (!isKustomizationPath(path)) stage.put(unit, joinPaths(unit.mount.root, at, path), file);
    return files;
  };
  const newest = foldedField(entry, 'devel') === true ? '>0.0.0-0' : undefined;
  const chart = isHere
    ? await helm.open(read, folder, options)
    : await helm.fetch({ repo: repo ?? '', name, version: version ?? newest }, options);

  const files = withoutOutsideSchemas(chart.files);
  const staged = digestOf([...files].flatMap(([path, { content }]) => [path, content]));
  for (const [path, file] of files) stage.put(unit, joinPaths(unit.folder, CHART_HOME, staged, path), file);
  const valuesFiles = [kept.valuesFile, ...listAt(kept, 'additionalValuesFiles')];
  const [first, ...more] = valuesFiles.map((path) => textOf(stage.files.get(joinPaths(unit.folder, String(path)))));
  const values = [first, kept.valuesInline && stringifyYaml(kept.valuesInline), ...more].filter(
    (text) => typeof text === 'string',
  );
  stage.chartFolders.set(chart, isHere ? unit.mount.label + folder : name);
  stage.releases.push({
    chart,
    name: releaseName ?? 'release-name',
    namespace: stringAt(kept, 'namespace'),
    values,
    kubeVersion: kept.kubeVersion?.toString(),
    apiVersions: listAt(kept, 'apiVersions').map(String),
  });
  return { ...kept, name: staged };
}
