import { getField, listAt, parseYamlOnce, unlistedValues, type Value, type ValueMap } from '@veranda/krm';
import {
  CHART_GENERATOR,
  chartFolderOf,
  foldedField,
  isInline,
  KUSTOMIZATION_FIELDS,
  PLUGIN_FIELDS,
  type Role,
  referencesIn,
  splitSource,
} from './references';

/** What a kustomization, or a file of plugin configs, names. Paths are as written, from the kustomization's folder. */
export interface Named {
  readonly isComponent: boolean;
  readonly references: readonly { readonly role: Role | 'chart'; readonly location: string }[];
  /** The files of patches that have no `target`, and so name their resources themselves. */
  readonly untargeted?: readonly string[];
}

/** What is wrong with a file is for its build to say. */
export function namedIn(text: string, isKustomization: boolean): Named {
  const documents = parseYamlOnce(text).parts.flatMap(({ document }) => unlistedValues(document.value));
  if (!isKustomization) return { isComponent: false, references: documents.flatMap(namedByPlugin) };
  const [value = {}] = documents;
  const charts = listAt(foldedField(value, 'helmCharts')).map((chart) =>
    chartAt(chart, foldedField(value, 'helmGlobals')),
  );
  const untargeted = [
    ...listAt(value, 'patchesStrategicMerge'),
    ...listAt(value, 'patches').map((patch) => !getField(patch, 'target') && getField(patch, 'path')),
  ].filter((path) => typeof path === 'string');
  return {
    untargeted,
    isComponent: value.kind === 'Component',
    references: [...namedBy(value, KUSTOMIZATION_FIELDS), ...charts],
  };
}

function namedByPlugin(config: ValueMap): Named['references'] {
  return [...namedBy(config, PLUGIN_FIELDS), ...(config.kind === CHART_GENERATOR ? [chartAt(config, config)] : [])];
}

function namedBy(value: ValueMap, fields: typeof PLUGIN_FIELDS): Named['references'] {
  return referencesIn(value, fields).flatMap((reference) => {
    if (!isInline(reference)) return { role: reference.role, location: splitSource(reference).location };
    return reference.role === 'plugin' ? namedIn(reference.text, false).references : [];
  });
}

function chartAt(chart: Value, globals: Value | undefined): Named['references'][number] {
  return { role: 'chart', location: chartFolderOf(chart, globals) };
}
