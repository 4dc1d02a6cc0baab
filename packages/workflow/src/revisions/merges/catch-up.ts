import { type Files, VerandaError } from '@veranda/krm';
import { type Baseline, clashingPaths, differingPaths } from '@veranda/store';
import { readContent, trailOf } from '../../catalog/content';
import { type Intent, revisionAsSeen } from '../../catalog/intent';
import { readyToMerge } from '../../catalog/merge-scope';
import { currentOf, type Revision } from '../../catalog/revision';
import { isRollBack } from '../../catalog/roll-backs';
import { type CheckDeps, underCheck } from '../../checks/list/check';
import { outsideCheck } from '../../checks/list/outside';
import { refuseIfBlocked, runChecks } from '../../checks/run-checks';
import { plainFiles } from '../../files/plain-files';
import { type DraftContent, withMerge } from '../../merging/conflicts';
import { overlaysMovedOver } from '../../targets/built-on';
import type { TargetDeps } from '../../targets/indexes';
import { withPushedEdits } from '../saving/pushed-edits';
import { saveContent } from '../saving/save-content';
import type { MergeDeps } from './merge-deps';
import { mergePeers } from './peer-merge';
import { pathsOfRivals } from './rival-overlays';
import { type DroppedMove, droppedMove } from './rival-upgrades';

export interface CaughtUp {
  readonly revision: Revision;
  /** Which side's move to another upstream version gave way, if one did. */
  readonly note?: string | undefined;
}

/** Merges into a draft what was published after it began. A proposal is reviewed again, so it goes back to draft. */
export async function catchUp(deps: CheckDeps & MergeDeps, intent: Intent): Promise<CaughtUp> {
  const seen = await revisionAsSeen(deps, intent, 'Draft', 'Proposed');
  await seen.repository.refresh();
  const { revision, baseline, isBehind } = await standingOfDraft(deps, seen);
  if (!isBehind) return { revision };

  // Asked before a proposal is reopened for a save that the store would refuse.
  refuseIfBlocked(revision, 'brought up to date', await runChecks(underCheck(deps, revision), [outsideCheck]));
  const { content, message, move } = await mergePublished(deps, revision, baseline);
  // It would be published as a roll back, and leave the package where it is.
  if (move?.side === 'local' && isRollBack(revision)) {
    const text = `${revision.label} goes back to ${move.dropped}, but the branch has moved to ${move.kept} since. Discard it, and roll back again.`;
    throw new VerandaError('conflict', 'upgraded-since', text);
  }
  const { repository, stored } = revision;
  const reopening = { key: stored, version: stored.version, actor: intent.actor, to: 'Draft', reopens: true } as const;
  const draft =
    stored.lifecycle === 'Proposed' ? await repository.write((store) => store.changeLifecycle(reopening)) : revision;
  const saved = await saveContent(deps, draft.including((await revision.paths()) ?? []), content, {
    ...intent,
    message,
    caughtUpWith: baseline.mark,
  });
  return { revision: saved, note: move && describeMove(move) };
}

/** A plain draft can take in any change of the branch. A kpt draft takes in those to its package, and to overlays on it. */
async function standingOfDraft(
  deps: TargetDeps,
  draft: Revision,
): Promise<{ revision: Revision; baseline: Baseline; isBehind: boolean }> {
  if (!draft.isPlain) {
    const baseline = await draft.baseline();
    const isBehind = baseline.stale || (await overlaysMovedOver(deps, draft)).length > 0;
    return { revision: draft, baseline, isBehind };
  }
  const around = await draft.surroundings();
  const { own, before, current } = around;
  const clashing = clashingPaths(around);
  const wide = draft.including(await pathsOfRivals(deps, draft, { base: before, upstream: current, local: own }));
  const revision = clashing.length > 0 ? await readyToMerge(deps.compute, wide, clashing, before, current) : wide;
  return { revision, baseline: await revision.baseline(), isBehind: differingPaths(before, current).length > 0 };
}

/** A stale draft's content with what was published meanwhile. `prepare` may give each side what is no edit of any. */
export async function mergePublished(
  deps: MergeDeps,
  draft: Revision,
  { began = new Map(), current }: Baseline,
  prepare: (side: Files) => Files | Promise<Files> = (side) => side,
): Promise<{ content: DraftContent; message: string; move: DroppedMove | undefined }> {
  const { files: local, merges } = await readContent(draft);
  const published = currentOf(draft.siblings) ?? draft;
  const base = await prepare(plainFiles(began));
  // If the package was deleted meanwhile, the draft publishes it anew, whole.
  const upstream = current ? await prepare(plainFiles(current)) : base;
  const sources = { base, upstream, local: await prepare(local) };
  const { files, merge } = await mergePeers(deps, draft, {
    kind: 'stale-draft',
    sources,
    labels: { base: 'When this draft began', upstream: published.label, local: draft.label },
    trails: { upstream: trailOf(published), local: trailOf(draft) },
  });
  const move = droppedMove(deps, sources, files);
  const title = current ? `Bring up to date with ${published.label}` : 'Bring up to date: the package was deleted';
  const message = move ? `${title}. ${describeMove(move)}` : title;
  const content = await withMerge(deps, files, merges, merge);
  // Only the branch's history tells a hotfix from a stale field, where a revert has brought one back.
  return { content: current ? await withPushedEdits(deps, published, content) : content, message, move };
}

function describeMove({ side, dropped, kept }: DroppedMove): string {
  const [winner, loser] = side === 'local' ? ['branch', 'draft'] : ['draft', 'branch'];
  return `The ${winner}'s move to ${kept} replaces the ${loser}'s move to ${dropped}.`;
}
