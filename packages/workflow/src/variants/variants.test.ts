import { filesFromTexts } from '@veranda/krm';
import { bareRepository, pushFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { APPROVER, startHarness } from '../testing/harness';

const object = (kind: string, name: string, spec: object) =>
  JSON.stringify({ apiVersion: 'config.porch.kpt.dev/v1alpha1', kind, metadata: { name }, spec });
const variantAt = (revision: number) => ({
  yaml: object('PackageVariant', 'shop', {
    upstream: { repo: 'blueprints', package: 'web', revision },
    downstream: { repo: 'sites', package: 'web' },
  }),
});

describe('right after its repositories were applied as YAML', () => {
  async function applied() {
    const { variants } = (await startHarness()).deps;
    const remotes = { blueprints: bareRepository(), sites: bareRepository() };
    const Kptfile = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n';
    pushFolder(remotes.blueprints, 'web', filesFromTexts({ Kptfile }), 'web/v1');
    const objects = Object.entries(remotes).map(([name, repo]) =>
      object('Repository', name, { type: 'git', git: { repo, branch: 'main', directory: '/' } }),
    );
    await variants.apply({ yaml: objects.join('\n---\n') }, APPROVER);
    return variants;
  }

  it('a preview has the diff', async () => {
    const preview = await (await applied()).preview(variantAt(1), 'shop', undefined);
    expect(preview).toMatchObject({ against: 'blueprints/web v1', warnings: [] });
  });

  it('a plan knows which revisions there are', async () => {
    expect((await (await applied()).plan(variantAt(2))).problems).toMatchObject([{ code: 'stalled' }]);
  });
});
