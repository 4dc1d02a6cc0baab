import { type Files, isInside, sameFiles } from '@veranda/krm';
import { type Conflict, diffPackages, type MergeResult, mergePackages } from '@veranda/merge';
import { withMergeKeysOf } from './merge-keys';
import type { OpenMerge } from './merge-record';
import { resultOf } from './open-merge';
import { overlap } from './subjects';

/**
 * The draft has been rendered, and perhaps edited, since the merge began, so only what the new choices change is
 * applied to it. They win wherever the draft has changed too, and those places are the result's conflicts.
 */
export function carryOver(before: OpenMerge, after: OpenMerge, draft: Files): MergeResult {
  const [was, now] = [resultOf(before).files, resultOf(after).files];
  if (sameFiles(was, now)) return { files: draft, conflicts: [], notices: [] };
  const base = withMergeKeysOf(before.sources.base, was);
  return mergePackages({ base, upstream: now, local: draft }, { prefer: 'upstream' });
}

/** The first of `clashes` at which the draft differs from `unedited`, which is what the pipeline alone makes of it. */
export function clashWithEdit(clashes: readonly Conflict[], unedited: Files, draft: Files): Conflict | undefined {
  const edits = diffPackages(unedited, draft, { comments: true });
  return clashes.find((clash) => edits.some((edit) => overlap(edit, clash) || isInside(edit.file, clash.file)));
}
