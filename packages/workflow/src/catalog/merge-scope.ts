import { type Compute, isDataPath, isKustomizationPath, joinPaths, unlessTooLarge } from '@veranda/krm';
import { differingPaths, loadFiles, pathsInTheWay, type Snapshot } from '@veranda/store';
import { RepositoryLayout } from '@veranda/targets';
import type { Revision } from './revision';

/**
 * A plain revision, ready to merge its change to `paths` with what others changed from `was` to `now`. That may be any
 * number of files of any size, so only those are read that are in its way, or to which its content may have moved.
 */
export async function readyToMerge(
  compute: Compute,
  revision: Revision,
  paths: readonly string[],
  was: Snapshot,
  now: Snapshot,
): Promise<Revision> {
  const theirs = differingPaths(was, now);
  const ids = new Set(paths.flatMap((path) => was.get(path)?.id ?? []));
  const homes = revision.ownAmong(
    theirs.filter((path) => isDataPath(path) || ids.has(now.get(path)?.id ?? '')),
    was,
    now,
  );
  const needed = revision.including(revision.ownAmong([...paths, ...pathsInTheWay(theirs, paths)], was, now));
  const all = [...((await needed.paths()) ?? []), ...homes];
  const fits = await unlessTooLarge(Promise.all([was, now].map((state) => loadFiles(state, all, revision.folder))));
  const ready = fits ? needed.including(homes) : needed;
  const merged = ((await ready.paths()) ?? []).map((path) => joinPaths(revision.folder, path));
  const states = [was, now, (await revision.surroundings()).own];
  return ready.including(revision.ownAmong(await pathsTellingSecrets(compute, merged, states), was, now));
}

/** The kustomizations and links that make any of `paths` secret. A merge knows only its own files, so it needs these. */
export async function pathsTellingSecrets(
  compute: Compute,
  paths: readonly string[],
  states: readonly Snapshot[],
): Promise<string[]> {
  const found = new Set<string>();
  for (const state of new Set(states)) {
    const layout = await RepositoryLayout.of(state, compute);
    const sources = new Set(layout.secretSources());
    const secret = new Set(paths.filter((path) => sources.has(path)));
    const tells = (path: string): boolean =>
      sources.has(path) && (isKustomizationPath(path) || state.get(path)?.mode === 'symlink');
    for (const { files } of layout.kustomizations.values())
      if (files.some((path) => secret.has(path))) for (const path of files.filter(tells)) found.add(path);
  }
  return [...found];
}
