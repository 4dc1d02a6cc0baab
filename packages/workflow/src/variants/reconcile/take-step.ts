import type { Revision } from '../../catalog/revision';
import { workspaceNumber } from '../../files/ownership';
import { startDraft } from '../../revisions/drafts/create-draft';
import { discard, type ReviewDeps } from '../../revisions/review/lifecycle';
import { saveContent } from '../../revisions/saving/save-content';
import { downstreamOf, keyOf, type Reconcilable } from '../desired/observed-state';
import { nextChange, RECONCILER, type Rewrite, type VariantDeps } from './next-change';
import { openRollBack } from './roll-backs';
import { assess, awaitingResolution, awaitingReview, awaitingRollBack, type ReconcileStatus } from './status';

export interface Reconciled {
  /** The state that the status holds for. */
  readonly key: string;
  readonly status: ReconcileStatus;
}

/**
 * Hundreds of sites share a push, but only a few are worked out at once. Each holds many parsed versions of its package
 * until it is done, which would otherwise all stay in memory and push each other out of the caches.
 */
const MOST_AT_WORK = 12;

/** Makes at most one write. Undefined means that the variant must be looked at again. */
export async function takeStep(
  deps: VariantDeps,
  observed: Reconcilable,
  isStillWanted: () => Promise<boolean>,
): Promise<Reconciled | undefined> {
  const { draft, upstream } = observed;
  // Sites of another repository or blueprint must not wait for a remote or a function that is slow for these.
  const atWork = <T>(work: () => Promise<T>): Promise<T> =>
    deps.turns.share(`${observed.home.settings.name} ${upstream.id}`, MOST_AT_WORK, work);
  const conclude = async (now: Reconcilable, waiting?: ReconcileStatus['ready']): Promise<Reconciled | undefined> => {
    const target = now.draft ?? now.published;
    if (!target) return undefined;
    const isBehind = now.draft && !waiting && !(await deps.blueprints.isLockedTo(target, upstream));
    return {
      key: keyOf(now),
      status: await assess(deps, target, isBehind ? awaitingResolution(target, upstream) : waiting),
    };
  };

  const change = await atWork(() => nextChange(deps, observed));
  const rollBack = await openRollBack(observed);
  if (rollBack) {
    const status = await assess(deps, rollBack, change && awaitingRollBack(rollBack));
    return { key: keyOf(observed), status: { ...status, rollBack } };
  }
  if (!change) return conclude(observed);
  // What is under review stays as its reviewer sees it.
  if (draft?.stored.lifecycle === 'Proposed') return conclude(observed, awaitingReview(draft));
  // The store may know of a publication that was not observed, and the draft would then claim to have taken it in.
  if (change !== 'discard' && change.caughtUpWith) await observed.home.reindex();
  if (!(await isStillWanted())) return undefined;
  if (change === 'discard') return draft && remove(deps, draft);

  await deps.turns.giveWay();
  const { content, message, caughtUpWith, isPartial } = change;
  const written = draft
    ? await saveContent(deps, draft, content, { actor: RECONCILER, message, caughtUpWith })
    : await create(deps, observed, change);
  return written && !isPartial ? conclude({ ...observed, draft: written }) : undefined;
}

async function create(
  deps: VariantDeps,
  observed: Reconcilable,
  { content, origin }: Rewrite,
): Promise<Revision | undefined> {
  const { home, variant, nextWorkspace } = observed;
  // Replicas choose the same name, and the store lets only one of them have it.
  const key = { package: variant.spec.downstream.package, workspace: nextWorkspace };
  const draft = await startDraft(deps, home, { key, content, origin, actor: RECONCILER });
  // A draft counts as up to date with whatever was published when it was pushed, even if that was a moment ago.
  const { published, branch } = downstreamOf(draft.siblings);
  const isCurrent = keyOf({ ...observed, published, branch }) === keyOf(observed);
  // A replica that was behind may have counted to another name.
  const hasRival = draft.siblings.some(
    ({ id, isPublished, stored }) => id !== draft.id && !isPublished && workspaceNumber(stored.workspace) > 0,
  );
  return isCurrent && !hasRival ? draft : remove(deps, draft);
}

async function remove(
  deps: Pick<ReviewDeps, 'catalog' | 'comments' | 'waivers' | 'publisher'>,
  { id, stored }: Revision,
): Promise<undefined> {
  await discard(deps, { id, version: stored.version, actor: RECONCILER });
  return undefined;
}
