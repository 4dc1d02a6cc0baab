import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { baseNameOf, type Files, folderOf, isInside, joinPaths, relativeTo, textOf } from '@veranda/krm';
import ignore, { type Ignore } from 'ignore';
import type { WorkFolder } from './work-folder';

/** What editors and macOS leave in a folder. */
const LITTER = '.DS_Store\n._*\n.*.sw[a-p]\n.#*\n\\#*#\n*~\n.idea/\n.vscode/';

interface List {
  readonly patterns: Ignore;
  /** A path as the list names it. Undefined if the list has no say there. */
  placeOf(path: string): string | undefined;
}

/** Without the new files that git would not add either, such as a decrypted secret that a `.gitignore` names. */
export function withoutIgnored(files: Files, { known, ignoresAbove }: WorkFolder): Files {
  if ([...files.keys()].every((path) => known.has(path))) return files;
  const list = (text: string, placeOf: List['placeOf']): List => ({
    patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text),
    placeOf,
  });
  const inside = [...files]
    .filter(([path]) => baseNameOf(path) === '.gitignore')
    .sort(([a], [b]) => a.length - b.length)
    .map(([at, file]) =>
      list(textOf(file) ?? '', (path) => (isInside(path, folderOf(at)) ? relativeTo(path, folderOf(at)) : undefined)),
    );
  const lists = [
    ...[LITTER, personalIgnores()].map((text) => list(text, (path) => path)),
    ...ignoresAbove.map(({ text, folder }) => list(text, (path) => joinPaths(folder, path))),
    ...inside,
  ];
  // As in git, the nearest list that names a file decides.
  const isIgnored = (path: string): boolean =>
    lists
      .flatMap(({ patterns, placeOf }) => {
        const place = placeOf(path);
        return place === undefined ? [] : patterns.test(place);
      })
      .findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  return new Map([...files].filter(([path]) => known.has(path) || !isIgnored(path)));
}

function personalIgnores(): string {
  const { stdout } = spawnSync('git', ['config', '--global', '--includes', '--path', 'core.excludesFile'], {
    encoding: 'utf8',
  });
  const file = stdout?.trim() || join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore');
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
