import { execFileSync } from 'node:child_process';
import { type Files, filesFromTexts } from '@veranda/krm';
import { Checkout, git } from '@veranda/testing';
import { expect, it } from 'vitest';
import { intentOf, startHarness } from '../../testing/harness';
import { propose } from '../review/lifecycle';
import { replaceFiles } from './replace-files';
import { saveEdits } from './save-edits';

const LONG = 'a'.repeat(256);
const link = (path: string, content: string): Files => new Map([[path, { mode: 'symlink', content }]]);
const badPath = (words: string) => ({ code: 'bad-path', message: expect.stringContaining(words) });

/** Adds a file without a checkout, which could not hold it. */
function pushName(remote: string, branch: string, path: string): void {
  const input = `commit refs/heads/${branch}\ncommitter Tester <t@example.com> 1700000000 +0000\ndata 0\nfrom refs/heads/${branch}^0\nM 100644 inline ${path}\ndata 0\n\n`;
  execFileSync('git', ['fast-import', '--quiet'], { cwd: remote, input });
}

async function setUp() {
  const veranda = await startHarness();
  const remote = await veranda.register('sites');
  return { veranda, remote, draft: await veranda.create('sites/web/first') };
}

it('refuses to save a name that some checkout cannot hold, and publishes the longest that all can', async () => {
  const { veranda, remote, draft } = await setUp();
  for (const [path, words] of [
    [LONG, '255 bytes'],
    [`${'é'.repeat(128)}/a`, '255 bytes'],
    [Array(5).fill('é'.repeat(120)).join('/'), '1,024 bytes'],
    ['a\ud800', 'surrogate'],
    ['.gitmodules/a', 'plain file'],
    ['docs/AUX.txt', 'Windows'],
    ['what?', 'Windows'],
    ['notes./a', 'Windows'],
    ['readme.md', '"README.md"'],
    ['kptfile/a', '"Kptfile"'],
  ] as const) {
    await expect(veranda.save(draft, { [path]: '' }), path).rejects.toMatchObject(badPath(words));
  }
  await expect(veranda.save(draft, { 'caf\u00e9': '', 'cafe\u0301': '' })).rejects.toMatchObject(badPath('macOS'));
  for (const name of ['sites/aux/first', 'sites/other/nul'])
    await expect(veranda.create(name)).rejects.toMatchObject({ code: 'bad-name' });

  const fit = ['a'.repeat(255), 'auxiliary.txt', 'system:viewer.txt', '-rf', '__proto__', 'constructor/toString'];
  await veranda.publish(draft, Object.fromEntries(fit.map((path) => [path, path])));
  const checkout = new Checkout(remote);
  expect(fit.map((path) => checkout.read(`web/${path}`))).toEqual(fit);
});

it('neither clones, imports nor proposes such a name from git, but lets it be renamed', async () => {
  const { veranda, remote, draft } = await setUp();
  pushName(remote, 'drafts/web/first', `web/${LONG}`);
  await veranda.refresh();
  const pushed = await veranda.revision(draft.id);
  await expect(propose(veranda.deps, intentOf(pushed))).rejects.toThrow('A checkout cannot hold 1 file');
  await veranda.publish(await veranda.save(pushed, { [LONG]: null }));

  pushName(remote, 'main', `web/${LONG}`);
  pushName(remote, 'main', 'web/aux.txt');
  await veranda.refresh();
  const from = 'sites.web.main';
  for (const source of [{ type: 'clone', from } as const, { type: 'import', address: `${remote}//web` } as const])
    await expect(veranda.create('sites/other/first', source)).rejects.toMatchObject(badPath('255 bytes'));

  const copy = await veranda.create('sites/web/rename', { type: 'copy', from });
  const moves = [{ from: LONG, to: 'short' }];
  await veranda.publish(await saveEdits(veranda.deps, { ...intentOf(copy), files: {}, moves }));
  expect(new Checkout(remote).read('web/short')).toBe('');

  const clone = await veranda.create('sites/other/first', { type: 'clone', from });
  await expect(propose(veranda.deps, intentOf(clone))).rejects.toThrow('"aux.txt" is named aux');
});

it('fails a function that writes to such a name', async () => {
  const { veranda, remote, draft } = await setUp();
  const source = `ctx.resource_list["items"].append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "${'a'.repeat(250)}"}})`;
  const pipeline = { mutators: [{ image: 'starlark:v0.5', configMap: { source } }] };
  const saved = await veranda.save(draft, {
    Kptfile: `${(await veranda.texts(draft)).Kptfile}pipeline: ${JSON.stringify(pipeline)}\n`,
  });
  await expect(propose(veranda.deps, intentOf(saved))).rejects.toThrow('255 bytes');
  expect(git(remote, 'ls-tree', '-r', 'drafts/web/first')).not.toContain('configmap_');
});

it('takes from an upload only the symlinks that stay inside the package, and keeps them there', async () => {
  const { veranda, draft } = await setUp();
  const upload = (files: Files) => replaceFiles(veranda.deps, intentOf(draft), files);
  for (const target of ['/outside', '../../outside', 'up/../../outside', '..\\..\\outside'])
    await expect(upload(link('a/link', target)), target).rejects.toMatchObject(badPath('out of the package'));
  await expect(upload(link('a/link', ''))).rejects.toMatchObject(badPath('empty'));
  await expect(upload(link('.GitModules', 'README.md'))).rejects.toMatchObject(badPath('plain file'));
  await expect(upload(filesFromTexts({ [LONG]: '' }))).rejects.toMatchObject(badPath('255 bytes'));

  const { revision } = await upload(link('a/link', '../Kptfile'));
  const move = (to: string) =>
    saveEdits(veranda.deps, { ...intentOf(revision), files: {}, moves: [{ from: 'a/link', to }] });
  await expect(move('link')).rejects.toMatchObject(badPath('out of the package'));
  expect((await (await move('b/link')).files()).get('b/link')).toEqual({ mode: 'symlink', content: '../Kptfile' });
});
