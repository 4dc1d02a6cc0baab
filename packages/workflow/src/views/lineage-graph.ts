import { append, joinPaths } from '@veranda/krm';
import type { Catalog } from '../catalog/catalog';
import { upstreamRevisions } from '../catalog/lineage';
import { headOf, isOffBranch } from '../catalog/releases';
import type { Revision } from '../catalog/revision';
import { type UpstreamDeps, upstreamStatus } from '../catalog/upstream-status';

/** A package. Each has at most one upstream, so the graph is a tree. */
export interface LineageNode {
  readonly key: string;
  readonly parent: string | null;
  readonly label: string;
  /** Undefined for an upstream that is not registered. */
  readonly revision: Revision | undefined;
  /** The ref of its upstream that it holds. */
  readonly holds: string | null;
  readonly outOfDate: boolean;
  readonly offBranch: boolean;
}

const keyOf = ({ repository, stored }: Revision): string => `${repository.settings.name}/${stored.package}`;

/** A revision's upstreams from the furthest, then itself, then every package derived from its package. */
export async function lineageOf(
  deps: UpstreamDeps,
  self: Revision,
  sees: (repository: string) => boolean,
): Promise<LineageNode[]> {
  const { catalog } = deps;
  const nodeFor = async (revision: Revision, parent: string | null): Promise<LineageNode> => {
    const { newer } = await upstreamStatus(deps, revision);
    const offBranch = revision.isPublished && isOffBranch(revision.siblings);
    return {
      key: keyOf(revision),
      parent,
      label: revision.label,
      revision,
      holds: revision.upstreamLock?.ref ?? null,
      outOfDate: newer !== undefined && !offBranch,
      offBranch,
    };
  };
  // Locks are the user's text, and may form a circle.
  const seen = new Set([keyOf(self)]);
  const isNew = (revision: Revision): boolean =>
    sees(revision.repository.settings.name) && !seen.has(keyOf(revision)) && Boolean(seen.add(keyOf(revision)));

  const chain = [self];
  for (let next = upstreamHead(catalog, self); next && isNew(next); next = upstreamHead(catalog, next))
    chain.unshift(next);
  const nodes = unregisteredUpstream(catalog, chain[0] ?? self);
  for (const revision of chain) nodes.push(await nodeFor(revision, nodes.at(-1)?.key ?? null));

  const downstreams = downstreamsByKey(catalog);
  const waiting = [self];
  for (const parent of waiting) {
    for (const child of (downstreams.get(keyOf(parent)) ?? []).filter(isNew)) {
      nodes.push(await nodeFor(child, keyOf(parent)));
      waiting.push(child);
    }
  }
  return nodes;
}

function upstreamHead(catalog: Catalog, { upstreamLock }: Revision): Revision | undefined {
  return upstreamLock && headOf(upstreamRevisions(catalog, upstreamLock));
}

function downstreamsByKey(catalog: Catalog): Map<string, Revision[]> {
  const downstreams = new Map<string, Revision[]>();
  for (const siblings of catalog.repositories.flatMap(({ packages }) => [...packages.values()])) {
    const head = headOf(siblings);
    const upstream = head && upstreamHead(catalog, head);
    if (head && upstream) append(downstreams, keyOf(upstream), head);
  }
  return downstreams;
}

function unregisteredUpstream(catalog: Catalog, furthest: Revision): LineageNode[] {
  const lock = furthest.upstreamLock;
  if (!lock || upstreamHead(catalog, furthest)) return [];
  const label = [lock.repo, joinPaths(lock.directory)].filter(Boolean).join('//');
  return [{ key: label, parent: null, label, revision: undefined, holds: null, outOfDate: false, offBranch: false }];
}
