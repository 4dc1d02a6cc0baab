import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Files } from '@veranda/krm';
import { hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { driverCommand } from '../../apps/server/src/merge-driver/driver-command';
import { takeSide } from '../../packages/merge/src/fixtures/markers';
import { Clone } from '../support/clone';
import { VERANDA } from '../support/server';

const web = (a: number | string, b: number | string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  a: "${a}"\n  b: "${b}"\n`;
const one = (a: number | string, b: number | string) => ({ 'web.yaml': web(a, b) });
/** Git alone has a conflict here, since the edits touch. */
const neighbours = () => new Clone().diverge(one(1, 1), one(2, 1), one(1, 3));
/** Git has given drivers its labels only since 2.44. */
const unlabelled = (text: string) => text.replace(/^([<|>]{7,}) [^\r\n]*/gm, '$1');

describe('`veranda merge-driver install`', () => {
  it('changes no tracked file, does the same twice, and is undone by `uninstall`', () => {
    const clone = neighbours();
    clone.write({ '.git/info/attributes': '*.png -diff' });
    const settings = () => ['.git/config', '.git/info/attributes'].map((path) => clone.read(path));
    const before = settings();
    expect(clone.driver('install').stdout).toContain("merges 1 of this clone's files");
    const installed = settings();
    expect(clone.install().git('status', '--porcelain')).toBe('');
    expect(settings()).toEqual(installed);
    expect(readdirSync(clone.home)).toEqual([]);
    expect(clone.driver('uninstall').status).toBe(0);
    expect(settings()).toEqual(before);
    expect(clone.merge().status).toBe(1);
  });

  it('with --global, serves every repository', () => {
    const clone = neighbours();
    new Clone(clone.home).install('--global');
    expect(clone.merge().status).toBe(0);
    clone.driver('uninstall', '--global');
    expect(clone.git('check-attr', 'merge', 'web.yaml')).toContain('unspecified');
    expect(clone.git('config', '--list')).not.toContain('veranda');
  });

  it("with --shared, writes patterns that give way to the repository's, and that a plain install keeps", () => {
    const clone = neighbours().install();
    clone.write({ '.gitattributes': 'gen.yaml -merge\r\n' });
    clone.install('--shared', '*.yaml', 'für uns/*.json').install();
    expect(clone.read('.gitattributes')).toBe(
      '*.yaml merge=veranda\r\n"für uns/*.json" merge=veranda\r\ngen.yaml -merge\r\n',
    );
    const answers = clone.git('check-attr', 'merge', 'gen.yaml', 'für uns/a.json', 'a.yml').match(/\w+$/gm);
    expect(answers).toEqual(['unset', 'veranda', 'unspecified']);
    clone.driver('uninstall', '--shared');
    expect(clone.read('.gitattributes')).toBe('gen.yaml -merge\r\n');
  });

  it('refuses to overrule another driver, and a pattern that git would ignore', () => {
    const clone = neighbours();
    clone.write({ '.gitattributes': 'web.yaml merge=sops\n' });
    expect(clone.driver('install')).toMatchObject({ status: 1, stderr: expect.stringContaining('merge=sops') });
    expect(clone.driver('install', '!a.yaml').stderr).toContain('is no pattern');
    expect(existsSync(join(clone.folder, '.git/info/attributes'))).toBe(false);
    expect(clone.git('config', '--list')).not.toContain('veranda');
  });

  it('gives way to attributes that come later', () => {
    const all = (a: number, b: number) => ({ 'a/text.yaml': web(a, b), 'own.yaml': web(a, b), ...one(a, b) });
    const clone = new Clone().diverge(all(1, 1), all(2, 1), all(1, 3)).install();
    clone.write({ 'a/.gitattributes': '*.yaml merge=text\n', '.gitattributes': 'own.yaml merge=sops\n' });
    expect(clone.merge().stderr).toContain('merge=sops');
    expect(clone.unmerged()).toEqual(['a/text.yaml', 'own.yaml']);
    expect(takeSide(clone.read('own.yaml'), 'upstream')).toBe(web(1, 3));
  });
});

describe('with the driver', () => {
  it.each(['merge', 'rebase', 'cherry-pick'])('`git %s` merges neighbouring fields', (command) => {
    const clone = neighbours().install();
    clone.git(command, 'theirs');
    expect(clone.read()).toBe(web(2, 3));
    expect(clone.git('status', '--porcelain')).toBe('');
  });

  it('`git stash pop` does, from a subfolder of a second work tree', () => {
    const clone = new Clone().diverge(one(1, 1), one(2, 1), one(1, 1)).install();
    clone.git('worktree', 'add', '--quiet', 'second', 'theirs');
    clone.write({ 'second/web.yaml': web(1, 3), 'second/sub/note': '' });
    for (const args of [['stash'], ['merge', 'main'], ['stash', 'pop']]) clone.git('-C', 'second/sub', ...args);
    expect(clone.read('second/web.yaml')).toBe(web(2, 3));
  });

  it("a conflict has markers around its field, in the repository's style, whatever the file is called", () => {
    const path = `-it's $(a) "ü" %A.yaml`;
    const clone = new Clone().diverge({ [path]: web(1, 1) }, { [path]: web(2, 1) }, { [path]: web(3, 4) }).install();
    clone.write({ '.gitattributes': '*.yaml conflict-marker-size=9\n' });
    const { status, stderr } = clone.run('git', '-c', 'merge.conflictStyle=zdiff3', 'merge', 'theirs');
    expect(status).toBe(1);
    expect(stderr).toContain(`conflict  ${path}  ConfigMap/web  data.a\n`);
    expect(unlabelled(clone.read(path)).split('\ndata:\n')[1]).toBe(
      '<<<<<<<<<\n  a: "2"\n|||||||||\n  a: "1"\n=========\n  a: "3"\n>>>>>>>>>\n  b: "4"\n',
    );
  });

  it('`git rerere` repeats a resolution', () => {
    const clone = new Clone().diverge(one(1, 1), one(2, 1), one(3, 4)).install();
    clone.git('config', 'rerere.enabled', 'true');
    clone.merge();
    clone.write(one(5, 4));
    clone.git('commit', '--all', '--message=Merge');
    clone.git('reset', '--hard', 'HEAD^');
    clone.merge();
    expect(clone.read()).toBe(web(5, 4));
  });

  it('branches that merged each other have their ancestors merged by field too', () => {
    const clone = neighbours().install();
    const ours = clone.git('rev-parse', 'main');
    clone.merge();
    clone.commit(one(4, 3));
    clone.git('switch', 'theirs');
    clone.git('merge', ours);
    clone.commit(one(2, 5));
    clone.git('merge', 'main');
    expect(clone.read()).toBe(web(4, 5));
  });

  it('files that are not UTF-8 end as they do without it', () => {
    const files = (a: string, z: string): Files =>
      new Map([
        ['latin.yaml', { mode: 'regular', content: Buffer.from(`a: ${a}\nb: é\nc: 1\nz: ${z}\n`, 'latin1') }],
        ['wide.yaml', { mode: 'regular', content: Buffer.from(web(a, z), 'utf16le') }],
      ]);
    const clone = new Clone().diverge(files('1', '1'), files('2', '1'), files('1', '3')).install();
    expect(clone.merge().status).toBe(1);
    expect(clone.unmerged()).toEqual(['wide.yaml']);
    expect(readFileSync(join(clone.folder, 'latin.yaml'))).toEqual(files('2', '3').get('latin.yaml')!.content);
    expect(readFileSync(join(clone.folder, 'wide.yaml'))).toEqual(files('2', '1').get('wide.yaml')!.content);
  });

  it.skipIf(!hasProgram('sops', 'age-keygen'))('either side of an encrypted file still decrypts', () => {
    const clone = new Clone();
    clone.env.SOPS_AGE_KEY_FILE = join(clone.home, 'key');
    const [recipient] = /age1\w+/.exec(clone.run('age-keygen', '-o', clone.env.SOPS_AGE_KEY_FILE).stderr)!;
    clone.write({ 'web.yaml': 'a: 1\nm: 1\nz: 1\n' });
    const base = clone.run('sops', '--encrypt', '--age', recipient, 'web.yaml').stdout;
    const edited = (key: string) => {
      clone.write({ 'web.yaml': base });
      clone.run('sops', '--set', `["${key}"] 2`, 'web.yaml');
      return { 'web.yaml': clone.read() };
    };
    clone.diverge({ 'web.yaml': base }, edited('a'), edited('z')).install().merge();
    const marked = clone.read();
    const decrypted = (['local', 'upstream'] as const).map((side) => {
      clone.write({ 'web.yaml': takeSide(marked, side) });
      return clone.run('sops', '--decrypt', 'web.yaml').stdout;
    });
    expect(decrypted).toEqual(['a: 2\nm: 1\nz: 1\n', 'a: 1\nm: 1\nz: 2\n']);
  });
});

describe("git's command", () => {
  it('finds Veranda in a folder of any name', () => {
    const clone = neighbours().install();
    const script = join(clone.home, `it's 100%A $HOME.js`);
    symlinkSync(VERANDA, script);
    clone.git('config', 'merge.veranda.driver', driverCommand(process.execPath, script));
    expect(clone.merge().status).toBe(0);
  });

  it.each([
    ['Node is gone', undefined, '/no/node'],
    ['Veranda is gone', undefined],
    ['its file is empty', ''],
    ['it throws', 'throw new Error()'],
    ['it is killed', 'process.kill(process.pid, "SIGKILL")'],
  ])('merges by lines if %s', (_, code, node = process.execPath) => {
    const all = (a: number, b: number) => ({ ...one(a, b), 'far.yaml': `a: ${a}\nm: 1\nb: ${b}\n` });
    const clone = new Clone().diverge(all(1, 1), all(2, 1), all(1, 3));
    const script = join(clone.home, 'veranda.js');
    if (code !== undefined) writeFileSync(script, code);
    clone.write({ '.gitattributes': '*.yaml merge=veranda\n' });
    clone.git('config', 'merge.veranda.driver', driverCommand(node, script));
    expect(clone.merge().stderr).toContain('Veranda did not run, so git merges web.yaml by lines');
    expect(clone.unmerged()).toEqual(['web.yaml']);
    expect([takeSide(clone.read(), 'local'), takeSide(clone.read(), 'upstream')]).toEqual([web(2, 1), web(1, 3)]);
    expect(clone.read('far.yaml')).toBe(all(2, 3)['far.yaml']);
  });
});
