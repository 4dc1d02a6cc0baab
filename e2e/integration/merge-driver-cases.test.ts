import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, sameFile, textOf } from '@veranda/krm';
import { mergePackages, type Subject } from '@veranda/merge';
import { readFolder } from '@veranda/store/folder';
import { corpusPath, hasCorpus } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { takeSide } from '../../packages/merge/src/fixtures/markers';
import { Clone } from '../support/clone';

const ROOT = corpusPath('merge');
const NAMES = existsSync(ROOT) ? readdirSync(ROOT).filter((name) => name !== 'README.md') : [];

/** Each case in a folder of its own. */
const read = (names: string[], side: string): Files =>
  new Map(
    names.flatMap((name) =>
      [...readFolder(join(ROOT, name, side))].map(([path, file]) => [`${name}/${path}`, file] as const),
    ),
  );

const keepsPaths = (name: string) =>
  new Set(['base', 'upstream', 'local'].map((side) => [...read([name], side).keys()].sort().join())).size === 1;

/** Git would take one case's deleted file and another's new one for a rename, so those cases merge alone. */
const GROUPS: [string, string[]][] = [
  ['all that add and delete no file', NAMES.filter(keepsPaths)],
  ...NAMES.filter((name) => !keepsPaths(name)).map((name): [string, string[]] => [name, [name]]),
];

/** Git asks about a deleted file that the other side changed, even by marks alone, and calls no driver for it. */
const ASKED_BY_GIT: Record<string, string[]> = {
  'deleted-upstream-only-stamped-locally': ['deleted-upstream-only-stamped-locally/service.yaml'],
};

describe.skipIf(!hasCorpus())('`git merge` with the driver, on the merge cases', () => {
  it.each(GROUPS)('%s', (title, names) => {
    expect(names).not.toEqual([]);
    const [base, upstream, local, expected] = ['base', 'upstream', 'local', 'expected'].map((side) =>
      read(names, side),
    ) as [Files, Files, Files, Files];
    const disputed = names.flatMap((name) => {
      const { conflicts } = JSON.parse(readFileSync(join(ROOT, name, 'case.json'), 'utf8'));
      return conflicts.map(({ file }: Subject) => `${name}/${file}`);
    });
    const unmerged = [...new Set([...disputed, ...(ASKED_BY_GIT[title] ?? [])])].sort();
    const clone = new Clone().diverge(base, local, upstream).install('*.yaml', '*.json', 'Kptfile');

    const { status, stderr } = clone.merge();
    expect(stderr).not.toContain('did not run');
    expect(clone.unmerged()).toEqual(unmerged);
    expect(status).toBe(unmerged.length > 0 ? 1 : 0);
    const result = new Map([...readFolder(clone.folder)].filter(([path]) => !path.startsWith('.git/')));
    for (const path of new Set([...result.keys(), ...expected.keys()])) {
      const text = textOf(result.get(path));
      if (!unmerged.includes(path)) expect(result.get(path), path).toEqual(expected.get(path));
      else if (text !== undefined && local.has(path) && upstream.has(path)) {
        const alone = (files: Files): Files => new Map([...files].filter(([other]) => other === path));
        const theirs = mergePackages(
          { base: alone(base), upstream: alone(upstream), local: alone(local) },
          { prefer: 'upstream' },
        );
        expect(takeSide(text, 'local'), path).toBe(textOf(expected.get(path)));
        expect(takeSide(text, 'upstream'), path).toBe(textOf(theirs.files.get(path)));
      } else expect(sameFile(result.get(path), local.get(path) ?? upstream.get(path)), path).toBe(true);
    }
  });
});
