import { expect, it } from 'vitest';
import { treeRows } from '../revision/files/tree/tree-rows';
import { noEdits, workingFiles } from '../unsaved/edits';
import { firstFile, linkedFile, newPathFault } from './file-paths';

const service = 'apiVersion: v1\nkind: Service\nmetadata: {name: postgres}\n';
const texts = { 'db/README.md': '', 'db/all.yaml': service, Kptfile: '', 'README.md': '', 'my notes 100%.txt': '' };
const paths = Object.keys(texts);
const files = workingFiles({ files: texts, binaries: [] }, noEdits('v1'));

it('opens on the README for a reader, and on the Kptfile for a writer', () => {
  expect([firstFile(paths, '', 'read'), firstFile(paths, '', 'edit')]).toEqual(['README.md', 'Kptfile']);
});

it.each([
  ['README.md', './db/all.yaml#L3', 'db/all.yaml'],
  ['README.md', 'db/', 'db/README.md'],
  ['db/README.md', '../my%20notes%20100%.txt', 'my notes 100%.txt'],
  ['db/README.md', '/Kptfile', 'Kptfile'],
  ['README.md', '../other/README.md', undefined],
])('follows a link in %s to %s', (from, href, file) => {
  expect(linkedFile(paths, from, href)).toBe(file);
});

it.each([
  ['../x', /leaves the package/],
  ['Kptfile', /A file has this path/],
  ['db', /A folder has this path/],
  ['Kptfile/x', /is a file/],
])('refuses the new path %s', (path, words) => {
  expect(newPathFault(files, path)).toMatch(words);
});

it.each([
  [{}, ['Kptfile', 'README.md', 'my notes 100%.txt', 'db', 'README.md', 'all.yaml']],
  [{ isOpen: (folder) => folder !== 'db' }, ['Kptfile', 'README.md', 'my notes 100%.txt', 'db']],
  [{ isOpen: (folder) => folder !== 'db', query: 'service POST' }, ['db', 'all.yaml', 'postgres']],
])('lists the tree for %j', (state, names) => {
  expect(treeRows([...files.values()], { query: '', isOpen: () => true, ...state }).map(({ name }) => name)).toEqual(
    names,
  );
});
