import type { BodyOf } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import { differing, type KnownFiles } from './work-folder';

export type Edits = Required<Pick<BodyOf<'PATCH /revisions/:id/files'>, 'files' | 'moves'>>;

/** The save that turns `before` into `now`. One that would leave something out is refused. */
export function editsOf(before: KnownFiles, now: KnownFiles): Edits {
  const paths = differing(before, now);
  const removed = new Map(paths.filter((path) => !now.has(path)).map((path) => [before.get(path)?.digest, path]));
  // A save can move any file, but write only text, and a file then keeps its mode.
  const isWritable = (path: string): boolean =>
    now.get(path)?.text !== undefined && modeIn(now, path) === (modeIn(before, path) ?? 'regular');
  const moves = paths.flatMap((to) => {
    const digest = now.get(to)?.digest;
    const from = digest && !before.has(to) && !isWritable(to) ? removed.get(digest) : undefined;
    return from !== undefined && removed.delete(digest) ? { from, to } : [];
  });
  const moved = new Set(moves.flatMap(({ from, to }) => [from, to]));
  const written = paths.filter((path) => !moved.has(path));
  const unsent = written.filter((path) => now.has(path) && !isWritable(path));
  if (unsent.length > 0) {
    const causeOf = (path: string): string =>
      now.get(path)?.text === undefined && modeIn(now, path) !== 'symlink'
        ? 'is not UTF-8 text'
        : `would become ${modeIn(now, path)}`;
    const message = `Nothing was pushed: ${someOf(unsent.map((path) => `${path} ${causeOf(path)}`))}. A save writes only text, and changes no mode. Change that, name a new file in .gitignore, or push it to the draft's branch with git.`;
    throw new VerandaError('invalid', 'not-text', message);
  }
  return { moves, files: Object.fromEntries(written.map((path) => [path, now.get(path)?.text ?? null])) };
}

function modeIn(files: KnownFiles, path: string): string | undefined {
  return files.get(path)?.digest.split(' ')[0];
}
