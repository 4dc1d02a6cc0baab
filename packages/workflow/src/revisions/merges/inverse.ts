import { type Files, sameFiles, VerandaError } from '@veranda/krm';
import { differingPaths, loadFiles, pathsInTheWay } from '@veranda/store';
import { filesBefore, trailOf } from '../../catalog/content';
import { pathsTellingSecrets, readyToMerge } from '../../catalog/merge-scope';
import { latestOf, type Revision } from '../../catalog/revision';
import { type Extent, revisionBefore } from '../../catalog/roll-backs';
import { plainFiles } from '../../files/plain-files';
import { type DraftContent, withMerge } from '../../merging/conflicts';
import type { MergeDeps } from './merge-deps';
import { mergePeers } from './peer-merge';
import { pathsOfRivals } from './rival-overlays';

/** What some revisions, published one straight after the other, changed on the branch. */
export interface PublishedChange {
  /** Newest first. */
  readonly revisions: readonly [Revision, ...Revision[]];
  readonly before: Files;
}

/** Newest first. What was pushed with git between two revisions is in neither change, and so is not undone. */
export async function changesToUndo(named: Revision, extent: Extent): Promise<PublishedChange[]> {
  const { stored, siblings, label } = named;
  if (extent === 'only') {
    if (stored.revision <= 0) nothingToUndo(`${label} has no number, so its change is not known. Revert it with git.`);
    const before =
      (await filesBefore(named)) ??
      nothingToUndo(
        revisionBefore(named) ? `${label} put the package back on the branch.` : `${label} is the first revision.`,
      );
    return [{ revisions: [named], before }];
  }
  const latest = latestOf(siblings) ?? named;
  if (stored.onBranch || latest.id === named.id)
    nothingToUndo(`No revision was published after ${label}. What was pushed with git is reverted with git.`);
  if (stored.revision <= 0) return [{ revisions: [latest], before: plainFiles(await named.files()) }];

  const changes: PublishedChange[] = [];
  for (const revision of siblings.filter((later) => later.stored.revision > stored.revision)) {
    const before = (await filesBefore(revision)) ?? plainFiles(await (revisionBefore(revision) ?? named).files());
    const newer = changes.at(-1);
    if (newer && sameFiles(newer.before, plainFiles(await revision.files())))
      changes.splice(-1, 1, { revisions: [...newer.revisions, revision], before });
    else changes.push({ revisions: [revision], before });
  }
  return changes;
}

/** One commit of the branch, or all that came after it. Each revision of the answer holds the files that this concerns. */
export async function plainChangeToUndo(
  deps: MergeDeps,
  named: Revision,
  extent: Extent,
  branch: Revision,
): Promise<{ change: PublishedChange; current: Revision }> {
  if (named.stored.onBranch) nothingToUndo('This is the branch itself. Choose one of its commits in the history.');
  const { own, before, current } = await named.surroundings();
  const changed = extent === 'only' ? differingPaths(before, own) : differingPaths(own, current);
  const states = [before, own, current];
  if (named.ownAmong(changed, ...states).length === 0)
    nothingToUndo(
      extent === 'only'
        ? `${named.label} changed only kpt packages. Roll those back.`
        : `Nothing has changed since ${named.label}.`,
    );
  const concerned = [...changed, ...pathsInTheWay(current.keys(), changed)];
  // What it wrote may since have moved to another file.
  const mayHaveMoved = extent === 'only' && changed.some((path) => own.get(path)?.id !== current.get(path)?.id);
  const homes = mayHaveMoved ? await (await readyToMerge(deps.compute, named, changed, own, current)).paths() : [];
  const paths = [
    ...(homes ?? []),
    ...named.ownAmong([...concerned, ...(await pathsTellingSecrets(deps.compute, concerned, states))], ...states),
    ...(extent === 'only' ? await pathsOfRivals(deps, named, { base: own, upstream: before, local: current }) : []),
  ];
  const past = await named.repository.pastChanges();
  const later = past.slice(
    0,
    past.findIndex(({ stored }) => stored.version === named.stored.version),
  );
  const [newest = branch, ...rest] = extent === 'only' ? [named] : later;
  const change: PublishedChange = {
    revisions: [newest.including(paths), ...rest],
    before: await loadFiles(
      extent === 'only' ? before : own,
      [...paths, ...((await newest.paths()) ?? [])],
      named.folder,
    ),
  };
  return { change, current: branch.including([...paths, ...((await newest.paths()) ?? [])]) };
}

/** Applies the inverse of each change to what the branch holds. */
export async function invert(
  deps: MergeDeps,
  current: Revision,
  changes: readonly PublishedChange[],
): Promise<DraftContent> {
  let content: DraftContent = { files: plainFiles(await current.files()), merges: [] };
  for (const { revisions, before } of changes) {
    const [newest, oldest = newest] = [revisions[0], revisions.at(-1)];
    const base = plainFiles(await newest.files());
    // With nothing to keep, the package returns to its very bytes.
    // If those were not rendered, they may hold a hotfix that the render would undo.
    if (sameFiles(base, content.files) && (current.isPlain || sameFiles((await deps.render(before)).files, before))) {
      content = { ...content, files: before };
      continue;
    }
    const { files, merge } = await mergePeers(deps, current, {
      kind: 'roll-back',
      sources: { base, upstream: before, local: content.files },
      labels: { base: newest.label, upstream: `Before ${oldest.label}`, local: current.label },
      trails: { upstream: trailOf(revisionBefore(oldest) ?? oldest), local: trailOf(current) },
    });
    const { notices = [], ...merged } = await withMerge(deps, files, content.merges, merge);
    content = { ...merged, notices: [...(content.notices ?? []), ...notices] };
  }
  return content;
}

export function nothingToUndo(message: string, details?: { readonly isUndone: true }): never {
  throw new VerandaError('conflict', 'nothing-to-undo', message, details);
}
