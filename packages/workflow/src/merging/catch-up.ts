import type { Files } from '@veranda/krm';
import type { Baseline } from '@veranda/store';
import { currentOf, type Revision } from '../catalog/revision';
import { type DraftContent, plainFiles, readContent, revisionAsSeen, saveContent } from '../drafts/draft-content';
import { refuseIfBlocked } from '../review/checks';
import { outsideChecks } from '../review/outside-changes';
import type { Intent, Services } from '../services';
import { trailOf } from './merge-record';
import { withMerge } from './open-merge';
import { mergePeers } from './peer-merge';
import { withPushedEdits } from './pushed-edits';

/** Merges into a draft what was published after it began. A proposal is reviewed again, so it goes back to draft. */
export async function catchUp(services: Services, intent: Intent): Promise<Revision> {
  const revision = await revisionAsSeen(services, intent, 'Draft', 'Proposed');
  await revision.repository.refresh();
  const baseline = await revision.repository.store.baseline(revision.stored);
  if (!baseline.stale) return revision;

  // Asked before a proposal is reopened for a save that the store would refuse.
  refuseIfBlocked(revision, 'brought up to date', await outsideChecks(revision));
  const { content, message } = await mergePublished(services, revision, baseline);
  const { repository, stored } = revision;
  const reopening = { key: stored, version: stored.version, actor: intent.actor, to: 'Draft', reopens: true } as const;
  const draft =
    stored.lifecycle === 'Proposed' ? await repository.write((store) => store.changeLifecycle(reopening)) : revision;
  return saveContent(services, draft, content, { ...intent, message, caughtUpWith: baseline.mark });
}

/** A stale draft's content with what was published meanwhile. `prepare` may give each side what is no edit of any. */
export async function mergePublished(
  services: Services,
  draft: Revision,
  { began = new Map(), current }: Baseline,
  prepare: (side: Files) => Files | Promise<Files> = (side) => side,
): Promise<{ content: DraftContent; message: string }> {
  const { files: local, merges } = await readContent(draft);
  const published = currentOf(draft.siblings) ?? draft;
  const base = await prepare(plainFiles(began));
  // If the package was deleted meanwhile, the draft publishes it anew, whole.
  const upstream = current ? await prepare(plainFiles(current)) : base;
  const { files, merge } = await mergePeers(services, {
    kind: 'stale-draft',
    sources: { base, upstream, local: await prepare(local) },
    labels: { base: 'When this draft began', upstream: published.label, local: draft.label },
    trails: { upstream: trailOf(published), local: trailOf(draft) },
  });
  const message = current ? `Bring up to date with ${published.label}` : 'Bring up to date: the package was deleted';
  const content = withMerge(files, merges, merge);
  // Only the branch's history tells a hotfix from a stale field, where a revert has brought one back.
  return { content: current ? await withPushedEdits(services, published, content) : content, message };
}
