import type { Target, TargetIndex } from '@veranda/targets';

/** A folder, a chart or an object, and those that it builds on. */
export interface GraphNode {
  readonly name: string;
  readonly kind: Target['kind'] | 'base' | 'component' | 'chart';
  readonly isTarget: boolean;
  readonly buildsOn: readonly string[];
}

/** Some targets, and all that they build on. */
export function graphOf({ layout }: TargetIndex, targets: readonly Target[]): GraphNode[] {
  const nodes = new Map<string, GraphNode>();
  const add = (name: string, kind: GraphNode['kind'], buildsOn: readonly string[], isTarget = false): void => {
    if (isTarget || !nodes.has(name || '.'))
      nodes.set(name || '.', {
        name: name || '.',
        kind,
        isTarget,
        buildsOn: [...new Set(buildsOn)].map((it) => it || '.'),
      });
  };
  const addFolder = (path: string): void => {
    for (const { folder, isComponent, uses, charts } of layout.closureOf(path)) {
      const present = charts.filter((chart) => layout.charts.includes(chart));
      add(folder, isComponent ? 'component' : 'base', [...uses, ...present]);
      for (const chart of present) add(chart, 'chart', []);
    }
    add(path, layout.charts.includes(path) ? 'chart' : 'base', []);
  };
  for (const target of targets) {
    const { name, kind, path, declaration, inputs } = target;
    if (inputs.length > 0) addFolder(path);
    if (declaration)
      add(declaration.by.name, declaration.by.kind, nodes.get(declaration.by.name)?.buildsOn ?? [], true);
    const own = name === (path || '.') ? (nodes.get(name)?.buildsOn ?? []) : inputs.length > 0 ? [path] : [];
    add(name, kind, [...own, ...(declaration ? [declaration.by.name] : [])], true);
  }
  return [...nodes.values()];
}
