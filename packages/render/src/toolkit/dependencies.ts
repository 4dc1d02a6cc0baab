import { annotationOf } from '@veranda/krm';
import type { Item, Source } from './contract';

export const DEPENDS_ON = 'config.kubernetes.io/depends-on';

/** How the annotation names a resource. */
export function dependencyOn(resource: Record<'group' | 'kind' | 'namespace' | 'name', string>): string {
  const { group, kind, namespace, name } = resource;
  return namespace ? `${group}/namespaces/${namespace}/${kind}/${name}` : `${group}/${kind}/${name}`;
}

/** Rewrites those of an item's dependencies that are among `changed`. `follow` gets one's segments. */
export function followDependencies(
  item: Item,
  changed: ReadonlySet<string>,
  follow: (segments: readonly string[]) => readonly string[],
  source: Source,
): void {
  const entries = annotationOf(item.before, DEPENDS_ON)?.split(',') ?? [];
  if (!entries.some((entry) => changed.has(entry.trim()))) return;
  const followed = entries.map((entry) => {
    const dependency = entry.trim();
    return changed.has(dependency) ? entry.replace(dependency, () => follow(dependency.split('/')).join('/')) : entry;
  });
  item.set(['metadata', 'annotations', DEPENDS_ON], followed.join(','), source);
}
