import type { BodyOf } from '@veranda/api';
import { baseNameOf, type Files, folderOf, isInside, relativeTo, textOf, VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import ignore from 'ignore';
import { type Digests, differing, digestsOf } from './work-folder';

/** What editors and macOS leave beside a file. */
const LITTER = /^(\.DS_Store|\._.*|\..*\.sw[a-p]|\.#.*|#.*#|.*~)$/;

type Edits = Required<Pick<BodyOf<'PATCH /revisions/:id/files'>, 'files' | 'moves'>>;

/** Without the new files that git would not add either, such as a decrypted secret that `.gitignore` names. */
export function withoutIgnored(files: Files, pulled: Digests): Files {
  const lists = [...files]
    .filter(([path]) => baseNameOf(path) === '.gitignore')
    .sort(([a], [b]) => a.length - b.length)
    .map(([path, file]) => ({
      folder: folderOf(path),
      list: ignore({ ignorecase: false, allowRelativePaths: true }).add(textOf(file) ?? ''),
    }));
  const isIgnored = (path: string): boolean =>
    lists
      .filter(({ folder }) => isInside(path, folder))
      .map(({ folder, list }) => list.test(relativeTo(path, folder)))
      .findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? LITTER.test(baseNameOf(path));
  return new Map([...files].filter(([path]) => pulled.has(path) || !isIgnored(path)));
}

/** The save that turns what was pulled into `files`. One that would leave something out is refused. */
export function editsOf(pulled: Digests, files: Files): Edits {
  const now = digestsOf(files);
  const paths = differing(pulled, now);
  const removed = new Map(paths.filter((path) => !now.has(path)).map((path) => [pulled.get(path), path]));
  // A save can move any file, but write only text, and a file then keeps its mode.
  const isWritable = (path: string): boolean =>
    textOf(files.get(path)) !== undefined && modeIn(now, path) === (modeIn(pulled, path) ?? 'regular');
  const moves = paths.flatMap((to) => {
    const from = now.has(to) && !pulled.has(to) && !isWritable(to) ? removed.get(now.get(to)) : undefined;
    return from !== undefined && removed.delete(now.get(to)) ? { from, to } : [];
  });
  const moved = new Set(moves.flatMap(({ from, to }) => [from, to]));
  const written = paths.filter((path) => !moved.has(path));
  const unsent = written.filter((path) => now.has(path) && !isWritable(path));
  if (unsent.length > 0) {
    const message = `Nothing was pushed, since a save holds only UTF-8 text, and no new symlink or change of mode: ${someOf(unsent)}. Save such a file as UTF-8, name it in .gitignore, or push it to the draft's branch with git.`;
    throw new VerandaError('invalid', 'not-text', message);
  }
  return { moves, files: Object.fromEntries(written.map((path) => [path, textOf(files.get(path)) ?? null])) };
}

function modeIn(digests: Digests, path: string): string | undefined {
  return digests.get(path)?.split(' ')[0];
}
