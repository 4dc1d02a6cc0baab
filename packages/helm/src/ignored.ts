import { type Files, ignorePatternMatcher, textOf } from '@veranda/krm';

export const IGNORE_FILE = '.helmignore';

/**
 * What Helm reads of a chart's folder. Dependencies are unpacked into it afterwards, where its rules must not reach them.
 * Helm has a meaning of its own for `!` and refuses `**`, so a file with either is left to it.
 */
export function withoutIgnored(files: Files): Files {
  const lines = (textOf(files.get(IGNORE_FILE)) ?? '').split('\n').map((line) => line.trim());
  const patterns = lines.filter((line) => line !== '' && !line.startsWith('#'));
  if (patterns.some((pattern) => /^!|\*\*/.test(pattern))) return files;
  const matchers = [...patterns, 'templates/.?*', `/${IGNORE_FILE}`].map(ignorePatternMatcher);
  return new Map([...files].filter(([path]) => !matchers.some((ignores) => ignores(path))));
}
