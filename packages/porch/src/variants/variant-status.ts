import { listAt, mapAt, stringAt, type ValueMap, VerandaError, valueAt } from '@veranda/krm';
import type { Actor, KubeObject } from '@veranda/store';
import {
  type Catalog,
  downstreamOf,
  hasConflictGate,
  labelsOf,
  type Revision,
  type Strings,
  type VariantCondition,
  type VariantStatus,
} from '@veranda/workflow';
import { z } from 'zod';
import type { Porch } from '../cluster/porch';
import { failedRenderIn } from '../store/differences';
import { setOf } from './porch-objects';

/** What the fleet calls one of a Porch's variants. No object's name holds a colon. */
export function fleetName({ cluster }: Porch, variant: string): string {
  return `${cluster.connection.name}:${variant}`;
}

/** How a variant stands, from Porch's lists alone, so any open conflicts count as one. Porch's controller reconciles it, and Veranda's never does. */
export function statusInPorch(catalog: Catalog, porch: Porch, object: KubeObject): VariantStatus {
  const value = object as ValueMap;
  const side = (name: string): { repo: string; package: string } => ({
    repo: porch.shownName(stringAt(value, 'spec', name, 'repo') ?? ''),
    package: stringAt(value, 'spec', name, 'package') ?? '',
  });
  const [upstream, downstream] = [side('upstream'), side('downstream')];
  const [source, home] = [upstream, downstream].map(({ repo }) => [catalog.find(repo)].find((it) => porch.keeps(it)));
  const workspaceName = stringAt(value, 'spec', 'upstream', 'workspaceName');
  // Only an old Porch reads `revision`, which is then a string.
  const tag = stringAt(value, 'spec', 'upstream', 'revision');
  const wanted = source?.packages
    .get(upstream.package)
    ?.find(({ stored }) =>
      tag && stored.revision > 0
        ? `v${stored.revision}` === tag
        : stored.workspace === (tag ?? workspaceName ?? 'main'),
    );
  const { draft, published } = downstreamOf(home?.packages.get(downstream.package) ?? []);
  const target = draft ?? published;
  const { failure } = porch.variants;
  return {
    name: fleetName(porch, object.metadata.name),
    set: setOf(object),
    cluster: porch.cluster.connection.name,
    labels: { ...home?.settings.labels, ...labelsOf(value), ...(mapAt(value, 'spec', 'labels') as Strings) },
    upstream: { ...upstream, workspaceName },
    downstream,
    wanted,
    target,
    published,
    ready: failure
      ? { status: 'False', reason: 'Stale', message: `This is as last seen. ${failure.message}` }
      : conditionOf(value, 'Ready'),
    stalled: conditionOf(value, 'Stalled'),
    render: target && (failedRenderIn(target.kptfile) ? 'failed' : 'clean'),
    openConflicts: Number(draft !== undefined && hasConflictGate(draft.kptfile)),
  };
}

/** Points variants at another upstream revision. A set's members move together, by the set, or not at all. */
export async function setUpstreamInPorch(
  catalog: Catalog,
  porch: Porch,
  variants: readonly KubeObject[],
  to: Revision,
  actor: Actor,
): Promise<void> {
  const refuse = (message: string): never => {
    throw new VerandaError('invalid', 'cannot-move', message);
  };
  const chosen = new Set(variants.map(({ metadata }) => metadata.name));
  const writes = new Map<string, KubeObject | undefined>();
  for (const variant of variants) {
    const { upstream } = statusInPorch(catalog, porch, variant);
    if (
      upstream.repo !== to.repository.settings.name ||
      upstream.package !== to.stored.package ||
      to.stored.revision <= 0
    )
      refuse(`${to.label} is no numbered revision of its upstream.`);
    const set = setOf(variant);
    if (set) writes.set(porch.pathOf('PackageVariantSet', set), porch.sets.items.get(set));
    else writes.set(porch.pathOf('PackageVariant', variant.metadata.name), variant);
  }
  for (const other of porch.variants.items.values()) {
    const set = setOf(other);
    if (set && !chosen.has(other.metadata.name) && writes.has(porch.pathOf('PackageVariantSet', set)))
      refuse(`Porch moves the variants of a set only all at once. Change the upstream of the set ${set}.`);
  }
  for (const [path, object] of writes) {
    const { revision, workspace: workspaceName } = to.stored;
    const isOld = typeof valueAt(object as ValueMap, ['spec', 'upstream', 'revision']) === 'string';
    const body = { spec: { upstream: isOld ? { revision: `v${revision}` } : { revision, workspaceName } } };
    await porch.client.call(path, z.unknown(), {
      actor,
      method: 'PATCH',
      contentType: 'application/merge-patch+json',
      body,
    });
  }
  // They have moved even if this fails, and the list keeps its failure.
  await porch.variants.relist().catch(() => undefined);
}

function conditionOf(variant: ValueMap, type: string): VariantCondition {
  const found = listAt(variant, 'status', 'conditions').find((condition) => stringAt(condition, 'type') === type);
  const status = (['True', 'False'] as const).find((it) => it === stringAt(found, 'status')) ?? 'Unknown';
  return { status, reason: stringAt(found, 'reason') ?? 'Reconciling', message: stringAt(found, 'message') ?? '' };
}
