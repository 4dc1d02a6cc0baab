import { type Files, sameFiles } from '@veranda/krm';
import { trailOf } from '../../catalog/content';
import { latestOf, type Revision } from '../../catalog/revision';
import type { RenderDeps } from '../../checks/output/rendering';
import { plainFiles } from '../../files/plain-files';
import { type DraftContent, withMerge } from '../../merging/conflicts';
import { findOverwrites } from '../../merging/find-overwrites';
import { newMerge, type OpenMerge } from '../../merging/merge-record';
import { hasMutators } from '../../merging/moot-conflicts';
import { idOf, type Overwrite, superseded } from '../../merging/overwrite';
import { runMutators } from '../../merging/pipeline-run';

const MOST_VERSIONS = 20;

/**
 * What is pushed with git is not rendered, so the next write would quietly undo an edit to a field that the pipeline
 * sets. This opens a conflict for each such edit in `revision` that `content`, which was made from it, still holds.
 */
export async function withPushedEdits(
  deps: RenderDeps,
  revision: Revision,
  content: DraftContent,
): Promise<DraftContent> {
  if (revision.isPlain || !hasMutators(content.files)) return content;
  const run = await runMutators(deps.render, content.files);
  if (sameFiles(run.input, run.files)) return content;
  const local = plainFiles(await revision.files());
  const base = (await isRendered(deps, local)) ? undefined : await lastRendered(deps, revision);
  if (!base) return content;

  const merge = newMerge({
    kind: 'pushed-edit',
    sources: { base, upstream: base, local },
    labels: { base: 'As last rendered', upstream: 'The next render', local: revision.label },
    trails: { upstream: trailOf(revision), local: trailOf(revision) },
  });
  const known = new Set(content.merges.flatMap(({ overwrites }) => overwrites.map(idOf)));
  const { overwrites } = await deps.compute(findOverwrites, deps.render, merge, run);
  const earlier = await deps.compute(withSuperseded, content.merges, overwrites);
  return withMerge(deps, content.files, earlier, {
    ...merge,
    overwrites: overwrites.filter((one) => !known.has(idOf(one))),
  });
}

export function withSuperseded(merges: readonly OpenMerge[], found: readonly Overwrite[]): OpenMerge[] {
  return merges.map((merge) => ({ ...merge, overwrites: superseded(merge.overwrites, found) }));
}

async function isRendered({ render }: RenderDeps, files: Files): Promise<boolean> {
  const run = await runMutators(render, files);
  return sameFiles(run.input, run.files);
}

/** A package that was never rendered has none: its values are placeholders, and no edits against the pipeline. */
async function lastRendered(deps: RenderDeps, revision: Revision): Promise<Files | undefined> {
  const history = await revision.history();
  const states = await Promise.all(
    history.slice(0, MOST_VERSIONS).map(async ({ version }) => plainFiles(await revision.files(version))),
  );
  for (let files = states[0]; files; ) {
    if (await isRendered(deps, files)) return files;
    // A state that came back, by a revert or a deletion, goes on from where it first stood.
    const now = files;
    files = states[states.findLastIndex((state) => sameFiles(state, now)) + 1];
  }
  const latest = revision.isPublished && history.length > MOST_VERSIONS ? latestOf(revision.siblings) : undefined;
  return latest && plainFiles(await latest.files());
}
