import { isDeepStrictEqual } from 'node:util';
import { type Files, KPTFILE, sameFiles } from '@veranda/krm';
import { MERGE_RECORD } from '@veranda/store';
import { readContent } from '../../catalog/content';
import type { Intent } from '../../catalog/intent';
import type { FetchDeps } from '../../catalog/lineage';
import type { Revision } from '../../catalog/revision';
import { type RenderDeps, renderAs } from '../../checks/output/rendering';
import { withConflictGate } from '../../files/conflict-gate';
import { kptfileOf } from '../../files/ownership';
import { contentDigest, withoutIdleResets } from '../../files/stamps';
import type { DraftContent } from '../../merging/conflicts';
import { withNotices } from '../../merging/merge-notices';
import { encodeMerges } from '../../merging/merge-record';
import { editedConditions, type Replaced, renderWithConditions } from './carry-conditions';
import { checkNewUpstream, withLockOf } from './guarded-lock';
import { withPushedEdits } from './pushed-edits';
import { markedFor } from './write-marks';

export interface SaveDeps extends RenderDeps, FetchDeps {}

/** What is stored for a draft. With a Kptfile it is rendered as far as it can be, and gated while a merge is open. */
export async function storedForm(
  deps: RenderDeps,
  id: string,
  { files, merges }: DraftContent,
  replaced?: Replaced,
): Promise<Files> {
  if (!files.has(KPTFILE))
    return merges.length === 0 ? files : new Map(files).set(MERGE_RECORD, await encodeMerges(merges));
  const render = async (input: Files): Promise<Files> => withLockOf(input, (await renderAs(deps, id, input)).files);
  const rendered = withoutIdleResets(
    await renderWithConditions(deps, render, withConflictGate(files, false), replaced),
  );
  if (merges.length === 0) return rendered;
  return new Map(withConflictGate(rendered, true)).set(MERGE_RECORD, await encodeMerges(merges));
}

interface SaveOptions extends Pick<Intent, 'actor' | 'message'>, Pick<Replaced, 'edited'> {
  readonly caughtUpWith?: string;
}

export async function saveContent(
  deps: SaveDeps,
  revision: Revision,
  content: DraftContent,
  { actor, message: words, caughtUpWith, edited }: SaveOptions,
): Promise<Revision> {
  const rendered = await storedForm(deps, revision.id, await withPushedEdits(deps, revision, content), {
    revision,
    edited,
  });
  await checkNewUpstream(deps, rendered, revision);
  const files = await markedFor(deps, revision.repository, rendered);
  const { stored } = revision;
  const [message, paths] = [withNotices(words, content.notices), await revision.paths()];
  return revision.repository.write((store) =>
    store.save({ key: stored, version: stored.version, actor, message, files, paths, caughtUpWith }),
  );
}

/** Whether nothing but a render lies between two versions, as when proposing has rendered a pushed draft. */
export async function isRenderOf(
  deps: SaveDeps,
  revision: Revision,
  earlier: string,
  later?: string,
): Promise<boolean> {
  const [was, now] = await Promise.all([revision.files(earlier), revision.files(later)]);
  if (sameFiles(was, now)) return true;
  if (was.has(MERGE_RECORD) || now.has(MERGE_RECORD)) return false;
  const rendered = await storedForm(deps, revision.id, await readContent(revision, earlier));
  // The digest leaves out gates and conditions.
  const gatesOf = (files: Files): unknown => kptfileOf(files).info?.readinessGates;
  const isSameReadiness =
    isDeepStrictEqual(gatesOf(now), gatesOf(rendered)) &&
    [was, rendered].some((it) => editedConditions(it, now).length === 0);
  return isSameReadiness && contentDigest(now) === contentDigest(rendered);
}
