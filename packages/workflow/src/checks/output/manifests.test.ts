import { identityLabel, identityOf, parseYaml } from '@veranda/krm';
import { hasProgram, pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { compareBuilds } from '../../revisions/compare/compare-builds';
import { startHarness } from '../../testing/harness';
import { manifestsOf, onlyManifestsOf } from './manifests';

const config = (name: string, value = 'old') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  a: ${value}\n`;
const built = (folder: string, name = folder) => ({
  [`${folder}/kustomization.yaml`]: 'resources: [config.yaml]\nnameSuffix: -built\n',
  [`${folder}/config.yaml`]: config(name),
  [`${folder}/unlisted.yaml`]: config('unlisted'),
});

async function start() {
  const veranda = await startHarness();
  const remote = await veranda.register('sites');
  const names = async (revision: Revision, overlay?: string) =>
    parseYaml((await onlyManifestsOf(veranda.deps, revision, overlay)).text).parts.map(({ document }) =>
      identityLabel(identityOf(document.value)).replace('ConfigMap/', ''),
    );
  return { veranda, deps: veranda.deps, remote, names, draft: await veranda.create('sites/web/first') };
}

describe('manifests', () => {
  it('are what git holds, with a note where a render would differ or fails', async () => {
    const { veranda, deps, remote, draft } = await start();
    const pipeline = 'pipeline:\n  mutators:\n    - image: apply-setters:v0.2\n      configMap: {a: set}\n';
    const v1 = await veranda.publish(draft, {
      Kptfile: (await veranda.texts(draft)).Kptfile + pipeline,
      'config.yaml': config('root', `old # kpt-set: \${a}`),
    });
    expect(await onlyManifestsOf(deps, v1)).toMatchObject({ text: expect.stringContaining('a: set'), notes: [] });

    const branchAfter = async (path: string, old: string, replacement: string) => {
      pushEdit(remote, `web/${path}`, old, replacement);
      await veranda.refresh();
      return onlyManifestsOf(deps, await veranda.revision('sites.web.main'));
    };
    expect(await branchAfter('config.yaml', 'a: set', 'a: hotfix')).toMatchObject({
      text: expect.stringContaining('a: hotfix'),
      notes: [expect.stringContaining('A render would change config.yaml')],
    });
    expect(await branchAfter('Kptfile', 'apply-setters', 'example.com/absent')).toMatchObject({
      text: expect.stringContaining('a: hotfix'),
      notes: [expect.stringContaining('The render is incomplete')],
    });
    await expect(branchAfter('config.yaml', 'data:', 'data: [')).rejects.toThrow(/^config.yaml:\d/);
  });

  describe.skipIf(!hasProgram('kustomize'))('of a root without a kustomization', () => {
    it("have its own resources and its folders' builds, and so does the built diff", async () => {
      const { veranda, deps, names, draft } = await start();
      const v1 = await veranda.publish(draft, { 'root.yaml': config('root'), ...built('logs'), ...built('metrics') });
      expect(await names(v1)).toEqual(['root', 'logs-built', 'metrics-built']);
      expect(await names(v1, 'logs')).toEqual(['logs-built']);

      const copy = await veranda.create('sites/web/second', { type: 'copy', from: v1.id });
      const { overlays } = await compareBuilds(deps, await veranda.save(copy, { 'root.yaml': null }), undefined);
      expect(
        overlays.map(({ folder, changes }) => [folder, changes.map((it) => `${it.change} ${it.resource}`)]),
      ).toEqual([
        ['', ['removed ConfigMap/root']],
        ['logs', []],
        ['metrics', []],
      ]);
    });

    const onBase = (name: string) => ({ [`${name}/kustomization.yaml`]: `resources: [../base]\nnamespace: ${name}\n` });
    it.each([
      ['share a base', { ...built('base'), ...onBase('dev'), ...onBase('prod') }],
      ['build the same resource', { ...built('dev', 'same'), ...built('prod', 'same') }],
    ])('leave out overlays that %s, and say so', async (_why, overlays) => {
      const { veranda, deps, names, draft } = await start();
      const saved = await veranda.save(draft, { 'root.yaml': config('root'), ...built('logs'), ...overlays });
      expect((await manifestsOf(deps, saved)).outcome).toMatchObject({
        notes: [expect.stringContaining('left out here: dev, prod.')],
      });
      expect(await names(saved, '')).toEqual(['root', 'logs-built']);
      await expect(names(saved)).rejects.toMatchObject({ code: 'several-overlays' });
    });
  });
});
