import { append, CHART_FILE, groupBy, isInside, joinPaths, relativeTo, remembered } from '@veranda/krm';
import { lineOf, type Target } from '../target';

/**
 * The names of the targets that change with some others: those themselves, what declares them, what they declare,
 * and the same folder or values as a GitOps tool deploys it.
 */
export function kinOf(all: readonly Target[], chosen: readonly Target[]): Set<string> {
  const names = new Set(chosen.map(({ name }) => name));
  const isFolder = ({ kind, inputs }: Target): boolean => !kind.includes('helm') && inputs.length > 0;
  const byPath = groupBy(chosen.filter(isFolder), ({ path }) => path);
  const byValues = groupBy(chosen.filter(isChart), filesKeyOf);
  const isTwin = (other: Target): boolean =>
    [isFolder(other) && byPath.get(other.path), isChart(other) && byValues.get(filesKeyOf(other))].some((alike) =>
      (alike || []).some(({ declaration }) => !declaration !== !other.declaration),
    );
  const kin = all.filter((other) => isTwin(other) || lineOf(other).some(({ name }) => names.has(name)));
  return new Set([...chosen.flatMap(lineOf), ...kin].map(({ name }) => name));
}

function isChart({ path, inputs }: Target): boolean {
  return inputs.includes(joinPaths(path, CHART_FILE));
}

/** Equal for the targets of one folder that read the same files. */
export function filesKeyOf(target: Target): string {
  return JSON.stringify([target.path, filesReadBy(target).toSorted()]);
}

/** Any file of a chart is an input of all its targets, but a values file is meant only for those that name it. */
export const filesReadBy = remembered((target: Target): readonly string[] => {
  const { path, inputs, valuesFile, declaration } = target;
  if (!isChart(target)) return inputs;
  const named =
    valuesFile ?? JSON.stringify(declaration?.object ?? '', (_key, it) => (typeof it === 'bigint' ? '' : it));
  return inputs.filter((input) => {
    const name = isInside(input, path) ? relativeTo(input, path) : '';
    return !OTHER_VALUES.test(name) || named.includes(name);
  });
});

const OTHER_VALUES = /^(?!values\.yaml$|(templates|charts|crds)\/).*values.*\.ya?ml$/;

/** The targets that each file goes into. */
export const readersOf = remembered((all: readonly Target[]): Map<string, Target[]> => {
  const readers = new Map<string, Target[]>();
  for (const target of all) for (const path of filesReadBy(target)) append(readers, path, target);
  return readers;
});
