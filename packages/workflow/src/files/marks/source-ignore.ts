// Flux leaves out of its copy of a repository what a .sourceignore in any folder lists.
import {
  baseNameOf,
  type Files,
  folderOf,
  ignorePatternMatcher,
  isInside,
  lineEndOf,
  relativeTo,
  textOf,
} from '@veranda/krm';
import { FLUX_DEFAULTS, patternNaming, SOURCE_IGNORE } from '@veranda/store';

const HEADER = '# Written by Veranda for Flux. Lines that you add are kept.';
/** Each pattern comes with a comment that names its file, so that a user's line is never taken for one. */
const ENTRY = /^# Veranda: (.+) is (needed|not deployed)\.$/;

const DEFAULTS = FLUX_DEFAULTS.map(ignorePatternMatcher);

export function isIgnoredByDefault(path: string): boolean {
  return DEFAULTS.some((matches) => matches(path));
}

export interface IgnoreRule {
  readonly file: string;
  readonly line: number;
  readonly ignores: boolean;
}

/** Finds the line of a package's ignore files that decides about a path: the last that matches, in the deepest file. */
export function ignoreRuleFinder(files: Files): (path: string) => IgnoreRule | undefined {
  const rules = [...files.keys()]
    .filter((file) => baseNameOf(file) === SOURCE_IGNORE)
    .sort((a, b) => a.length - b.length)
    .flatMap((file) =>
      (textOf(files.get(file)) ?? '').split(/\r?\n/).flatMap((text, index) => {
        if (text.trim() === '' || text.startsWith('#')) return [];
        const matches = ignorePatternMatcher(text.replace(/^!/, ''));
        return { file, line: index + 1, ignores: !text.startsWith('!'), folder: folderOf(file), matches };
      }),
    );
  return (path) => rules.findLast(({ folder, matches }) => isInside(path, folder) && matches(relativeTo(path, folder)));
}

/** After the user's own lines, since the last pattern wins. */
export function withIgnoreEntries(
  own: string | undefined,
  ignored: readonly string[],
  needed: readonly string[],
): string {
  const text = own ?? `${HEADER}\n`;
  const lineEnd = lineEndOf(text);
  const lines = [
    ...ignored.flatMap((path) => [`# Veranda: ${path} is not deployed.`, patternFor(path, false)]),
    ...needed.flatMap((path) => [`# Veranda: ${path} is needed.`, patternFor(path, true)]),
  ].join(lineEnd);
  return text.endsWith('\n') ? text + lines + lineEnd : text + lineEnd + lines;
}

/** Undefined if all of the file is Veranda's. */
export function withoutIgnoreEntries(text: string): string | undefined {
  const lines = text.split(/(?<=\n)/);
  const bare = lines.map((line) => line.replace(/\r?\n$/, ''));
  const opensEntry = (index: number): boolean => {
    const [, path, state] = ENTRY.exec(bare[index] ?? '') ?? [];
    return path !== undefined && bare[index + 1] === patternFor(path, state === 'needed');
  };
  const isOwn = (index: number): boolean =>
    bare[index] !== HEADER && !ENTRY.test(bare[index] ?? '') && !opensEntry(index - 1);
  const own = lines.filter((_line, index) => isOwn(index)).join('');
  if (own === '' && bare.includes(HEADER)) return undefined;
  return text.endsWith('\n') || isOwn(lines.length - 1) ? own : own.replace(/\r?\n$/, '');
}

function patternFor(path: string, isNeeded: boolean): string {
  return `${isNeeded ? '!' : ''}${patternNaming(path)}`;
}
