import { annotationOf, stringAt, type ValueMap } from '@veranda/krm';
import type { Delivery } from '../tools/delivery';
import { toolOf } from './appliers';

/** The annotations, each with its value, by which an object asks to outlive its manifest. */
const KEEP: readonly (readonly [key: string, value: string, tool?: Delivery['tool']])[] = [
  ['kustomize.toolkit.fluxcd.io/prune', 'disabled', 'Flux'],
  ['kustomize.toolkit.fluxcd.io/reconcile', 'disabled', 'Flux'],
  ['argocd.argoproj.io/sync-options', 'Prune=false', 'Argo CD'],
  ['client.lifecycle.config.k8s.io/deletion', 'detach'],
  ['cli-utils.sigs.k8s.io/on-remove', 'keep'],
];

/** How the name of the object that last applied it ends, as far as its marks tell. */
function ownerOf(live: ValueMap): string | undefined {
  const [namespace, name] = ['namespace', 'name'].map((key) =>
    stringAt(live, 'metadata', 'labels', `kustomize.toolkit.fluxcd.io/${key}`),
  );
  if (name) return namespace ? ` ${namespace}/${name}` : `/${name}`;
  const application = annotationOf(live, 'argocd.argoproj.io/tracking-id')?.split(':')[0];
  return application && `/${application.replace(/^.*_/, '')}`;
}

/** What becomes of a live object that the manifests no longer have. `deliveries` are those of its package. */
export function pruningOf(
  live: ValueMap,
  deliveries: readonly Delivery[],
): { outcome: 'delete' | 'orphan'; message: string } {
  const tool = toolOf(live)?.name;
  const dropped = 'It is live, and this revision does not have it.';
  const mark = KEEP.find(([key, value, reader]) => {
    // Flux reads labels too.
    const said = annotationOf(live, key) ?? (reader === 'Flux' ? stringAt(live, 'metadata', 'labels', key) : undefined);
    const isRead = !tool || tool === (reader ?? 'Config Sync');
    return isRead && said?.split(',').some((word) => word.trim() === value);
  });
  if (mark) return { outcome: 'orphan', message: `${dropped} It stays, since it has ${mark[0]}: ${mark[1]}.` };

  const own = deliveries.filter((delivery) => delivery.tool === tool);
  const owner = ownerOf(live);
  // Both tools prune only what still bears their object's name.
  if (owner && own.length > 0 && !own.some(({ object }) => object.endsWith(owner)))
    return { outcome: 'orphan', message: `${dropped} It stays, since ${owner.slice(1)} has applied it since.` };
  const pruner = own.find(({ prunes }) => prunes);
  if (pruner) return { outcome: 'delete', message: `${dropped} ${tool} prunes it, by ${pruner.object}.` };
  if (own[0])
    return { outcome: 'orphan', message: `${dropped} It stays, since ${own[0].object} does not prune by itself.` };
  return {
    outcome: 'delete',
    message: `${dropped} ${tool ?? 'Whatever deploys it'} deletes it if it is set to prune.`,
  };
}
