import { type Files, KPTFILE } from '@veranda/krm';
import { type Conflict, mergePackages, type Notice, type Subject, subjectKey } from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import type { GitLock } from '@veranda/store';
import { withLock } from '../files/package-files';
import { findBuiltOverwrites } from './built-overwrites';
import { type Findings, findOverwrites } from './find-overwrites';
import { type MergeOutline, newMerge, type OpenMerge } from './merge-record';
import { findMootConflicts, hasMutators } from './moot-conflicts';
import { mergeUndecided } from './open-merge';
import { type Overwrite, withNewOverwrites } from './overwrite';
import { type PipelineRun, runMutators } from './pipeline-run';
import { overlap, subjectOf } from './subjects';
import type { MergeTools } from './tools';

const UNCHECKED: Notice = {
  file: KPTFILE,
  resource: null,
  path: ['pipeline'],
  message: 'The pipeline fails on the merged package. Once it runs, it may overwrite edits that are listed as kept.',
};

export interface BegunMerge {
  readonly merge: OpenMerge;
  /** With the local side at every conflict, and with the lock if one was given. */
  readonly files: Files;
}

/**
 * Holds a merge against its render and build: a conflict that the pipeline resolves is none, and a hand edit that
 * either overwrites is one. With an upgrade's `lock`, the render here is the one that the save finds in the cache.
 */
export async function beginMerge(tools: MergeTools, outline: MergeOutline, lock?: GitLock): Promise<BegunMerge> {
  const merged = mergeUndecided(outline.sources).files;
  const files = lock ? withLock(merged, lock) : merged;
  return { merge: await checked(tools, newMerge(outline), files), files };
}

async function checked(tools: MergeTools, plain: OpenMerge, files: Files): Promise<OpenMerge> {
  const run = hasMutators(files) ? await runMutators(tools.render, files) : undefined;
  if (run?.status === 'failed') return { ...plain, notices: [...plain.notices, UNCHECKED] };
  const merge = run ? await againstRender(tools.render, plain, run) : plain;
  const built = await findBuiltOverwrites(tools, merge, run?.files ?? files);
  return { ...merge, overwrites: withNewOverwrites(merge.overwrites, built) };
}

async function againstRender(render: Renderer, plain: OpenMerge, run: PipelineRun): Promise<OpenMerge> {
  const alike = await findMootConflicts(render, plain.sources);
  const merge = { ...plain, moot: alike.map(({ id }) => id) };
  const ours = await findOverwrites(render, merge, run);
  const theirs = await overwritesOfUpstream(render, merge, alike);
  const meets = (subject: Subject, overwrites: readonly Overwrite[]): boolean =>
    overwrites.some((overwrite) => overlap(overwrite.subject, subject));
  // Where both sides wrote by hand, which of them to keep is the first question.
  const moot = alike.filter((conflict) => !meets(conflict, ours.overwrites) || !meets(conflict, theirs));
  const overwrites = [...ours.overwrites, ...theirs.filter(({ subject }) => !meets(subject, ours.overwrites))];
  const redone = [...plain.settled, ...moot.map(subjectOf), ...ours.redone].filter(
    (subject) => !meets(subject, overwrites),
  );
  return {
    ...plain,
    moot: moot.map(({ id }) => id),
    settled: [...new Map(redone.map((subject) => [subjectKey(subject), subject])).values()],
    overwrites,
  };
}

/** At a moot conflict the merge holds local's value, so a peer's hand edit there never reaches the render. */
async function overwritesOfUpstream(
  render: Renderer,
  merge: OpenMerge,
  moot: readonly Conflict[],
): Promise<Findings['overwrites']> {
  if (merge.kind === 'upgrade' || moot.length === 0) return [];
  const resolutions = Object.fromEntries(moot.map(({ id }) => [id, { take: 'upstream' } as const]));
  const run = await runMutators(render, mergePackages(merge.sources, { resolutions }).files);
  const { overwrites } = await findOverwrites(render, merge, run);
  return overwrites.filter(
    ({ subject, side }) => side === 'upstream' && moot.some((conflict) => overlap(conflict, subject)),
  );
}
