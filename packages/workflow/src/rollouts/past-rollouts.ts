import { messageOf } from '@veranda/krm';
import type { GitLock } from '@veranda/store';
import PQueue from 'p-queue';
import { rememberedAsync } from '../basics/promises';
import { filesBefore, lockIn } from '../catalog/content';
import type { Revision } from '../catalog/revision';
import { isRollBack, revisionBefore, undoneBy } from '../catalog/roll-backs';
import type { Member, VariantStatus } from '../variants/desired/variant-source';
import type { VariantDeps } from '../variants/reconcile/next-change';
import { lockLabel, whyCannotFollow } from './roll-back/plan';

export interface RolledOut extends Member {
  /** The blueprint revision that the site had before, in words; undefined if that cannot be read. */
  readonly before: string | undefined;
  /** Why the rollout cannot be undone at this site. */
  readonly refusal: string | undefined;
}

/** The sites that one blueprint revision has reached, each with the revision that published it there. */
export interface PastRollout {
  readonly id: string;
  readonly label: string;
  readonly sites: RolledOut[];
}

const AT_ONCE = 32;

const lockBefore = rememberedAsync(async (revision: Revision) => lockIn((await filesBefore(revision)) ?? new Map()));

/** Newest first. */
export function undoableRevisions({ published }: VariantStatus): Revision[] {
  if (!published || published.repository.traits.variantsLiveIn) return [];
  return published.siblings.filter(
    (revision) => revisionBefore(revision) && !isRollBack(revision) && !undoneBy(revision),
  );
}

/** For each site, the rollout that brought it to the blueprint revision that it holds. The latest comes first. */
export async function undoableRollouts(
  deps: Pick<VariantDeps, 'blueprints' | 'catalog'>,
  variants: readonly VariantStatus[],
): Promise<PastRollout[]> {
  const found = await new PQueue({ concurrency: AT_ONCE }).addAll(
    variants.map((variant) => () => rolloutAt(deps, variant)),
  );
  const rollouts = new Map<string, PastRollout & { at: number }>();
  for (const site of found.filter((it) => it !== undefined)) {
    const lock = site.revision.upstreamLock as GitLock;
    const id = `${lock.commit}:${lock.directory}`;
    const label = rollouts.get(id)?.label ?? (await lockLabel(deps, lock).catch(() => lock.ref));
    const rollout = rollouts.get(id) ?? { id, label, sites: [], at: 0 };
    rollouts.set(id, rollout);
    rollout.sites.push(site);
    rollout.at = Math.max(rollout.at, Date.parse(site.revision.stored.updatedAt));
  }
  return [...rollouts.values()].sort((a, b) => b.at - a.at);
}

async function rolloutAt(
  deps: Pick<VariantDeps, 'blueprints' | 'catalog'>,
  status: VariantStatus,
): Promise<RolledOut | undefined> {
  const { name: variant, published, upstream } = status;
  const held = published?.upstreamLock;
  if (!held) return undefined;
  for (const revision of undoableRevisions(status).filter((it) => it.upstreamLock?.commit === held.commit)) {
    try {
      const earlier = await lockBefore(revision);
      if (!earlier) return undefined;
      if (earlier.commit === held.commit) continue;
      const refusal = await whyCannotFollow(deps, { name: variant, spec: { upstream } }, earlier);
      return { variant, revision, before: await lockLabel(deps, earlier), refusal };
    } catch (error) {
      return { variant, revision, before: undefined, refusal: messageOf(error) };
    }
  }
  return undefined;
}
