import type { BodyOf, Revision, RevisionFiles } from '@veranda/api';
import { type Edits, touchedPaths } from '../edits';

/** What unsaved edits need in order to be of use without their draft. */
export interface Origin {
  /** What `base` was read for; see `scopeOf`. */
  readonly scope?: string;
  /** What the files that the edits touch held before them; null where there was none. */
  readonly base?: Edits['files'];
  readonly began?: string;
  readonly draft?: Pick<Revision, 'repository' | 'package' | 'workspace'> & { readonly upstreamId?: string };
}

export type Fate = 'gone' | 'replaced' | 'rewritten' | 'proposed' | 'published';

/** Unsaved edits that their draft can no longer take. */
export interface Leftover {
  readonly id: string;
  readonly edits: Edits;
  readonly origin: Origin;
  readonly fate: Fate;
}

/** Changes when the edits need another base, which most keystrokes do not. */
export function scopeOf(edits: Edits): string {
  return JSON.stringify([edits.version, ...touchedPaths(edits)]);
}

/** Binaries are left out. */
export function baseOf(edits: Edits, { files, binaries }: RevisionFiles): Edits['files'] {
  const paths = touchedPaths(edits).filter((path) => !binaries.some((binary) => binary.path === path));
  return Object.fromEntries(paths.map((path) => [path, Object.hasOwn(files, path) ? (files[path] ?? null) : null]));
}

/** Whether the edits mean the same on these files as on those that they began from. */
export function fitsUnchanged({ edits, origin }: Pick<Leftover, 'edits' | 'origin'>, saved: RevisionFiles): boolean {
  return JSON.stringify(baseOf(edits, saved)) === JSON.stringify(origin.base);
}

/** The save that merges the edits into a draft, which holds `target`. With `overwrites`, they replace its files. */
export function saveOf(
  { edits, origin }: Pick<Leftover, 'edits' | 'origin'>,
  target: RevisionFiles,
  overwrites: boolean,
): BodyOf<'PATCH /revisions/:id/files'> {
  const { version } = target;
  if (overwrites) return { version, files: edits.files };
  // A text whose base was never read counts as new, so that whatever differs from the draft is a conflict.
  const typed = Object.keys(edits.files).filter((path) => edits.files[path] !== null);
  const base = { ...Object.fromEntries(typed.map((path) => [path, null])), ...origin.base };
  const present = new Set([
    ...target.binaries.map(({ path }) => path),
    ...(target.unread ?? []),
    ...Object.keys(base).filter((path) => base[path] !== null),
  ]);
  const moves = edits.moves.filter(({ from, to }) => present.delete(from) && present.add(to));
  return { version, base, moves, files: edits.files, keepConflicts: true };
}
