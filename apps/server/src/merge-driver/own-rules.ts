import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { git } from './git';

export const DRIVER = 'veranda';

/** Git's variables that tie a command to one repository. */
const OF_REPOSITORY = /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ATTR_SOURCE)$/;

/**
 * The merge that .gitattributes asks for, by path, where that is not this driver: `text`, `binary`, `union` or another
 * driver's name. Git lets .git/info/attributes overrule those, so it is asked from a git folder that has none.
 */
export function otherMerges(workTree: string, paths: readonly string[]): Map<string, string> {
  const folder = mkdtempSync(join(tmpdir(), 'veranda-attributes-'));
  try {
    for (const name of ['objects', 'refs']) mkdirSync(join(folder, name));
    writeFileSync(join(folder, 'HEAD'), 'ref: refs/heads/main\n');
    const variables = Object.entries(process.env).filter(([name]) => !OF_REPOSITORY.test(name));
    const env = { ...Object.fromEntries(variables), GIT_DIR: folder, GIT_WORK_TREE: workTree };
    const merges = mergeAttributes(workTree, paths, env);
    return new Map([...merges].filter(([, merge]) => merge !== 'unspecified' && merge !== DRIVER));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function mergeAttributes(cwd: string, paths: readonly string[], env = process.env): Map<string, string> {
  const input = paths.map((path) => `${path}\0`).join('');
  const words = git(['check-attr', '-z', '--stdin', 'merge'], { cwd, env, input }).stdout.toString().split('\0');
  const named = (value = ''): string => (value === 'set' ? 'text' : value === 'unset' ? 'binary' : value);
  // Each answer is a path, the attribute and its value.
  return new Map(paths.map((path, index) => [path, named(words[3 * index + 2])]));
}
