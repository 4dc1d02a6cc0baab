import { execFileSync } from 'node:child_process';
import { bareRepository } from '@veranda/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Tree } from './tree';

const LINES = {
  folder: '040000 tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  regular: `100644 blob ${'00'.repeat(19)}20`,
  executable: `100755 blob ${'00'.repeat(19)}20`,
  symlink: `120000 blob ${'61'.repeat(20)}`,
};
// A dash and a dot sort before the slash that git gives a folder, and a digit after it.
const name = fc.string({
  unit: fc.constantFrom('a', 'b', '-', '.', '0', ' ', 'é', '𝒳', 'ｚ'),
  minLength: 1,
  maxLength: 3,
});
const folder = fc.dictionary(name, fc.constantFrom(...Object.keys(LINES)), { maxKeys: 30, size: 'max' });

test('a tree that git wrote gives each entry by its name, and the names that differ from another', () => {
  const cwd = bareRepository();
  const treeOf = (modes) => {
    const input = Object.entries(modes)
      .map(([name, mode]) => `${LINES[mode]}\t${name}\0`)
      .join('');
    const id = execFileSync('git', ['mktree', '-z', '--missing'], { cwd, input }).toString().trim();
    return new Tree({ id, content: execFileSync('git', ['cat-file', 'tree', id], { cwd }) });
  };
  fc.assert(
    fc.property(
      folder,
      fc.dictionary(name, fc.constantFrom(...Object.keys(LINES), ''), { maxKeys: 3 }),
      (before, edits) => {
        const after = Object.fromEntries(Object.entries({ ...before, ...edits }).filter(([, mode]) => mode));
        const [old, tree] = [treeOf(before), treeOf(after)];
        const names = Object.keys({ ...before, ...edits });

        expect(Object.fromEntries(tree.entries.map(({ name, mode }) => [name, mode]))).toEqual(after);
        expect(names.map((name) => tree.find(name)?.mode)).toEqual(names.map((name) => after[name]));
        expect(tree.namesDifferingFrom(old).sort()).toEqual(
          names.filter((name) => before[name] !== after[name]).sort(),
        );
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});
