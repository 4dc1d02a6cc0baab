import type { GraphNode } from '@veranda/api';
import { comparePaths, groupBy } from '@veranda/krm';

export interface PlacedNode extends GraphNode {
  readonly column: number;
  readonly row: number;
}

/** Each node stands to the right of all that it builds on, and near them, so that few lines cross. */
export function placeNodes(nodes: readonly GraphNode[]): PlacedNode[] {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const depths = new Map<string, number>();
  const depthOf = (name: string): number => {
    if (!depths.has(name)) {
      // Set first, since kustomizations may name each other in a circle.
      depths.set(name, 0);
      depths.set(name, Math.max(-1, ...(byName.get(name)?.buildsOn.map(depthOf) ?? [])) + 1);
    }
    return depths.get(name) ?? 0;
  };
  const rows = new Map<string, number>();
  const wantedRow = ({ buildsOn }: GraphNode): number =>
    Math.floor(buildsOn.reduce((sum, name) => sum + (rows.get(name) ?? 0), 0) / Math.max(1, buildsOn.length));
  return [...groupBy(nodes, ({ name }) => depthOf(name))]
    .sort(([a], [b]) => a - b)
    .flatMap(([, peers], column) => {
      let row = -1;
      return peers
        .toSorted((a, b) => wantedRow(a) - wantedRow(b) || comparePaths(a.name, b.name))
        .map((node) => {
          row = Math.max(row + 1, wantedRow(node));
          rows.set(node.name, row);
          return { ...node, column, row };
        });
    });
}
