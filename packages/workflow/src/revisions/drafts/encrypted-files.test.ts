import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, hasProgram, scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { listing, SETTINGS, setYaml, variantAt } from '../../rollouts/sites.test.support';
import { AUTHOR, startHarness } from '../../testing/harness';

const KPTFILE = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
  annotations:
    config.kubernetes.io/local-config: "true"
pipeline:
  mutators:
    - {image: set-namespace, configMap: {namespace: edge}}
    - {image: set-labels, configMap: {team: pay}}
`;
const secret = (name: string, password = 'first') => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: 'shop' },
  stringData: { password },
});
const yaml = (...values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('---\n');
const DATA_ONLY = '--encrypted-regex=^(data|stringData)$';

function startSops() {
  const folder = scratchFolder();
  const key = execFileSync('age-keygen', { encoding: 'utf8', stdio: 'pipe' });
  const env = { PATH: process.env.PATH, HOME: folder, SOPS_AGE_KEY: key };
  const run = (name: string, text: string, ...args: string[]) => {
    writeFileSync(join(folder, name), text);
    return execFileSync('sops', [...args, name], { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' });
  };
  return {
    encrypt: (name: string, text: string, ...flags: string[]) =>
      run(name, text, 'encrypt', `--age=${/age1\w+/.exec(key)![0]}`, ...flags),
    decrypt: (name: string, text: string) => run(name, text, 'decrypt'),
  };
}

describe.skipIf(!hasProgram('sops', 'age-keygen'))('what the real sops encrypted', () => {
  it('still decrypts after it is published, cloned, rendered and upgraded', async () => {
    const sops = startSops();
    const encrypted = (password: string) => ({
      'one.yaml': sops.encrypt('a.yaml', yaml(secret('one', password)), DATA_ONLY),
      'two.yaml': sops.encrypt('a.yaml', yaml(secret('two-a', password), secret('two-b')), DATA_ONLY),
      'list.yaml': sops.encrypt(
        'a.yaml',
        yaml({ apiVersion: 'v1', kind: 'List', items: [secret('listed', password)] }),
        DATA_ONLY,
      ),
      'one.json': sops.encrypt('a.json', yaml(secret('json', password)), DATA_ONLY),
      'whole.yaml': sops.encrypt('a.yaml', yaml(secret('whole', password))),
      'db.env': sops.encrypt('a.env', `PASSWORD=${password}\n`),
    });
    const veranda = await startHarness();
    await veranda.register('blueprints');
    const remote = await veranda.register('sites');
    const expectOnBranch = (texts: Record<string, string>, password: string) => {
      for (const [name, text] of Object.entries(texts)) {
        const published = git(remote, 'show', `main:north/${name}`);
        expect(published).toBe(text.trimEnd());
        expect(sops.decrypt(name, published)).toContain(password);
      }
      expect(git(remote, 'show', 'main:north/settings.yaml')).toMatch(/kpt-merge.*namespace: edge/s);
    };

    const [first, second] = [encrypted('first'), encrypted('second')];
    const files = { ...first, Kptfile: KPTFILE, 'settings.yaml': SETTINGS };
    const v1 = await veranda.publish(await veranda.create('blueprints/web/first'), files);
    const site = await veranda.publish(await veranda.create('sites/north/first', { type: 'clone', from: v1.id }));
    expectOnBranch(first, 'first');

    const v2 = await veranda.publish(
      await veranda.create('blueprints/web/next', { type: 'copy', from: v1.id }),
      second,
    );
    await veranda.publish(await veranda.create('sites/north/next', { type: 'upgrade', from: site.id, to: v2.id }));
    expectOnBranch(second, 'second');
  });

  it('is not filled by an injection, whose variant says so', async () => {
    const annotations = { 'kpt.dev/config-injection': 'optional' };
    const point = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'site', annotations }, data: { a: 'b' } };
    const veranda = await startHarness();
    await veranda.register('blueprints');
    await veranda.register('sites');
    const files = { 'site.yaml': startSops().encrypt('a.yaml', yaml(point), DATA_ONLY) };
    await veranda.publish(await veranda.create('blueprints/web/first'), files);

    const { variants } = veranda.deps;
    const set = setYaml(`{ ${listing('north')}, template: { injectors: [{ name: region }] } }`);
    await variants.apply({ yaml: `${set}---\n${yaml({ ...point, metadata: { name: 'region' } })}` }, AUTHOR);
    await variants.refresh();
    expect((await variants.get(variantAt('north'))).ready.message).toContain(
      'site.yaml:1: ConfigMap/site is encrypted with SOPS, so an injection would break its MAC',
    );
  });
});
