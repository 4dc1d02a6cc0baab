import { type Files, isKptfilePath, readKptfile, sameFiles, textOf } from '@veranda/krm';
import { type Conflict, mergePackages, type Sides } from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import { mergeUndecided } from './open-merge';

// Each costs a merge and a render. Past this, conflicts are shown without the trial, which loses nothing.
const MOST_TRIED = 40;

export function hasMutators(files: Files): boolean {
  return [...files].some(
    ([path, file]) =>
      isKptfilePath(path) && (readKptfile(textOf(file) ?? '').kptfile.pipeline?.mutators?.length ?? 0) > 0,
  );
}

/** The conflicts that need no decision, because the package renders to the same bytes whichever side is taken. */
export async function findMootConflicts(render: Renderer, sources: Sides<Files>): Promise<Conflict[]> {
  const { files, conflicts } = mergeUndecided(sources);
  if (conflicts.length === 0 || !hasMutators(files)) return [];
  const withLocal = await render(files);
  if (withLocal.status === 'failed') return [];
  const moot: Conflict[] = [];
  for (const conflict of conflicts.slice(0, MOST_TRIED)) {
    const flipped = mergePackages(sources, { resolutions: { [conflict.id]: { take: 'upstream' } } });
    const withUpstream = await render(flipped.files);
    if (withUpstream.status !== 'failed' && sameFiles(withLocal.files, withUpstream.files)) moot.push(conflict);
  }
  return moot;
}
