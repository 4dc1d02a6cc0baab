import type { Revision } from '../../catalog/revision';
import { startDraft } from '../../drafts/create-draft';
import { saveContent } from '../../drafts/draft-content';
import { giveWay } from '../../drafts/give-way';
import { discard } from '../../review/lifecycle';
import type { Services } from '../../services';
import { workspaceNumber } from '../package/ownership';
import { nextChange, RECONCILER, type Rewrite } from './next-change';
import { openRollBack } from './roll-backs';
import { downstreamOf, keyOf, type Workable } from './situation';
import { isLockedTo } from './upstream-files';
import { assess, awaitingResolution, awaitingReview, awaitingRollBack, type Verdict } from './verdict';

export interface Settlement {
  /** The situation that the verdict holds for. */
  readonly key: string;
  readonly verdict: Verdict;
}

/** Makes at most one write. Undefined means that the variant must be looked at again. */
export async function takeStep(
  services: Services,
  situation: Workable,
  isStillWanted: () => Promise<boolean>,
): Promise<Settlement | undefined> {
  const { draft, upstream } = situation;
  const settle = async (now: Workable, waiting?: Verdict['ready']): Promise<Settlement | undefined> => {
    const target = now.draft ?? now.published;
    if (!target) return undefined;
    const isBehind = now.draft && !waiting && !(await isLockedTo(services, target, upstream));
    return {
      key: keyOf(now),
      verdict: await assess(services, target, isBehind ? awaitingResolution(target, upstream) : waiting),
    };
  };

  const change = await nextChange(services, situation);
  const rollBack = await openRollBack(situation);
  if (rollBack) {
    const verdict = await assess(services, rollBack, change && awaitingRollBack(rollBack));
    return { key: keyOf(situation), verdict: { ...verdict, rollBack } };
  }
  if (!change) return settle(situation);
  // What is under review stays as its reviewer sees it.
  if (draft?.stored.lifecycle === 'Proposed') return settle(situation, awaitingReview(draft));
  // The store may know of a publication that the situation lacked, and the draft would then claim to have taken it in.
  if (change !== 'discard' && change.caughtUpWith) await situation.home.reindex();
  if (!(await isStillWanted())) return undefined;
  if (change === 'discard') return draft && remove(services, draft);

  await giveWay();
  const { content, message, caughtUpWith, isPartial } = change;
  const written = draft
    ? await saveContent(services, draft, content, { actor: RECONCILER, message, caughtUpWith })
    : await create(services, situation, change);
  return written && !isPartial ? settle({ ...situation, draft: written }) : undefined;
}

async function create(
  services: Services,
  situation: Workable,
  { content, origin }: Rewrite,
): Promise<Revision | undefined> {
  const { home, variant, nextWorkspace } = situation;
  // Replicas choose the same name, and the store lets only one of them have it.
  const key = { package: variant.spec.downstream.package, workspace: nextWorkspace };
  const draft = await startDraft(services, home, { key, content, origin, actor: RECONCILER });
  // A draft counts as up to date with whatever was published when it was pushed, even if that was a moment ago.
  const { published, branch } = downstreamOf(draft.siblings);
  const isCurrent = keyOf({ ...situation, published, branch }) === keyOf(situation);
  // A replica that was behind may have counted to another name.
  const hasRival = draft.siblings.some(
    ({ id, isPublished, stored }) => id !== draft.id && !isPublished && workspaceNumber(stored.workspace) > 0,
  );
  return isCurrent && !hasRival ? draft : remove(services, draft);
}

async function remove(services: Services, { id, stored }: Revision): Promise<undefined> {
  await discard(services, { id, version: stored.version, actor: RECONCILER });
  return undefined;
}
