import { SCHEMA_FILE, VALUES_FILE } from '@veranda/helm';
import { baseNameOf, CHART_FILE, isInside, joinPaths, pathFault, relativeTo, textOf, valueAt } from '@veranda/krm';
import { loadFiles } from '@veranda/store';
import { isValuesFileOfChart, leavesOf, valuesIn, valuesSchemaOf } from '@veranda/targets';
import type { Revision } from '../catalog/revision';
import type { TargetDeps } from './indexes';
import { statesOf, targetsReachedBy } from './revision-impact';

/** Undefined unless the file gives values to a chart. */
export async function schemaOfValuesFile(
  deps: TargetDeps,
  revision: Revision,
  name: string,
): Promise<ReturnType<typeof valuesSchemaOf> | undefined> {
  const path = joinPaths(revision.folder, name);
  if (pathFault(name)) return undefined;
  const { before, after } = await statesOf(deps, revision);
  const { layout } = after;
  if (layout.factsOf(path).holdsResources || layout.factsOf(path).named || baseNameOf(path) === CHART_FILE)
    return undefined;
  const chart = layout.charts.find((folder) => isInside(path, folder));
  if (chart !== undefined) {
    // A chart around the registered directory may have other readers.
    if (!isInside(joinPaths(chart, VALUES_FILE), revision.repository.settings.directory)) return undefined;
    const own = await loadFiles(layout.snapshot, [VALUES_FILE, SCHEMA_FILE], chart);
    return isValuesFileOfChart(relativeTo(path, chart)) ? deps.compute(valuesSchemaOf, own) : undefined;
  }
  // Values that are wrong may fail the build, and then the chart is known from before.
  for (const index of [after, before]) {
    const text = textOf(await index.layout.snapshot.get(path)?.load());
    const [target] = await targetsReachedBy(index, path);
    const declared = (await index.all()).filter(
      ({ declaration }) => declaration && declaration.by.name === target?.name,
    );
    for (const one of target ? [target, ...declared] : []) {
      const release = (await one.build()).releases.find(
        ({ values }) => text !== undefined && (values.includes(text) || sets(values, text)),
      );
      if (release) return deps.compute(valuesSchemaOf, release.chart.files);
    }
  }
  return undefined;
}

/** A file that reaches a release through a ConfigMap is merged with others on the way. */
function sets(values: readonly string[], text: string): boolean {
  const [all, own] = [valuesIn(...values), leavesOf(valuesIn(text))];
  return own.length > 0 && own.every(({ path }) => valueAt(all, path) !== undefined);
}
