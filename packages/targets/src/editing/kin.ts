import { append, groupBy, remembered } from '@veranda/krm';
import { lineOf, type Target } from '../target';

/**
 * The names of the targets that change with some others: those themselves, what declares them, what they declare,
 * and the same folder as a GitOps tool deploys it.
 */
export function kinOf(all: readonly Target[], chosen: readonly Target[]): Set<string> {
  const names = new Set(chosen.map(({ name }) => name));
  const isFolder = ({ kind, inputs }: Target): boolean => !kind.includes('helm') && inputs.length > 0;
  const byPath = groupBy(chosen.filter(isFolder), ({ path }) => path);
  const isTwin = (other: Target): boolean =>
    isFolder(other) && (byPath.get(other.path) ?? []).some(({ declaration }) => !declaration !== !other.declaration);
  const kin = all.filter((other) => isTwin(other) || lineOf(other).some(({ name }) => names.has(name)));
  return new Set([...chosen.flatMap(lineOf), ...kin].map(({ name }) => name));
}

/** The targets that each file goes into. */
export const readersOf = remembered((all: readonly Target[]): Map<string, Target[]> => {
  const readers = new Map<string, Target[]>();
  for (const target of all) for (const path of target.inputs) append(readers, path, target);
  return readers;
});
