import type { GraphNode } from '@veranda/api';
import { comparePaths } from '@veranda/krm';

export interface PlacedNode extends GraphNode {
  readonly column: number;
  readonly row: number;
}

/** Each node stands to the right of all that it builds on, and level with the first that builds on it. */
export function placeNodes(nodes: readonly GraphNode[]): PlacedNode[] {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const placed = new Map<string, PlacedNode>();
  /** By column. */
  const freeRows: number[] = [];
  const seen = new Set<string>();
  const place = (name: string, firstRow: number): PlacedNode[] => {
    const node = byName.get(name);
    // Kustomizations may name each other in a circle.
    if (node && !seen.has(name)) {
      seen.add(name);
      const bases = node.buildsOn.flatMap((base) => place(base, firstRow));
      const column = Math.max(-1, ...bases.map((base) => base.column)) + 1;
      const row = Math.max(firstRow, freeRows[column] ?? 0);
      freeRows[column] = row + 1;
      placed.set(name, { ...node, column, row });
    }
    return [placed.get(name) ?? []].flat();
  };
  const used = new Set(nodes.flatMap(({ buildsOn }) => buildsOn));
  const topsFirst = nodes.toSorted(
    (a, b) => Number(used.has(a.name)) - Number(used.has(b.name)) || comparePaths(a.name, b.name),
  );
  let nextRow = 0;
  for (const { name } of topsFirst) for (const { row } of place(name, nextRow)) nextRow = Math.max(nextRow, row + 1);
  return [...placed.values()];
}
