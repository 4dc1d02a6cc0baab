import { bareRepository, Checkout } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { listing, SETTINGS, setYaml, variantAt } from '../../rollouts/sites.test.support';
import { AUTHOR, startHarness } from '../../testing/harness';

const KPTFILE = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n';
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'ab'.repeat(32)}\nsize 12345\n`;

/** `web v1` is plain, and `web v2` has what `add` stages. */
async function blueprints(add: (checkout: Checkout) => void) {
  const checkout = new Checkout(bareRepository());
  checkout.commit({ 'web/Kptfile': KPTFILE, 'web/settings.yaml': SETTINGS, 'web/README.md': `A pointer:\n${POINTER}` });
  checkout.git('tag', 'web/v1');
  add(checkout);
  checkout.git('tag', 'web/v2');
  checkout.git('push', '--quiet', '--tags', 'origin', 'HEAD:refs/heads/main');
  const veranda = await startHarness();
  await veranda.register('blueprints', { url: checkout.remote });
  const sites = new Checkout(await veranda.register('sites'));
  const { revisions } = await veranda.deps.catalog.repository('blueprints');
  const [v1, v2] = [1, 2].map((number) => revisions.find(({ stored }) => stored.revision === number)!.id);
  return { veranda, url: checkout.remote, sites, v1: v1!, v2: v2! };
}

describe.each([
  ['logo.png is a Git LFS pointer', (checkout: Checkout) => checkout.commit({ 'web/logo.png': POINTER })],
  [
    'vendor is a git submodule',
    (checkout: Checkout) => {
      checkout.git('update-index', '--add', '--cacheinfo', `160000,${'a'.repeat(40)},web/vendor`);
      checkout.git('commit', '--quiet', '--message=Add a submodule');
    },
  ],
])('where %s', (reason, add) => {
  const refusal = { code: 'not-portable', message: expect.stringContaining(reason) };

  it('no clone, import, upgrade or variant takes it to another repository', async () => {
    const { veranda, url, sites, v1, v2 } = await blueprints(add);
    await expect(veranda.create('sites/a/one', { type: 'clone', from: v2 })).rejects.toMatchObject(refusal);
    const address = `file://${url}//web?ref=main`;
    await expect(veranda.create('sites/a/one', { type: 'import', address })).rejects.toMatchObject(refusal);

    const site = await veranda.publish(await veranda.create('sites/b/one', { type: 'clone', from: v1 }));
    for (const strategy of ['resource-merge', 'force-delete-replace'] as const) {
      const upgrade = veranda.create('sites/b/two', { type: 'upgrade', from: site.id, to: v2, strategy });
      await expect(upgrade).rejects.toMatchObject(refusal);
    }

    const { variants } = veranda.deps;
    const yaml = setYaml(listing('c')).replace('revision: 1, workspaceName: first', 'revision: 2');
    await variants.apply({ yaml }, AUTHOR);
    await variants.refresh();
    expect((await variants.get(variantAt('c'))).ready.message).toContain(reason);
    expect(sites.git('ls-remote', 'origin', 'refs/heads/drafts/*')).toBe('');
  });

  it('a clone in the same repository has it', async () => {
    const { veranda, v2 } = await blueprints(add);
    const clone = await veranda.create('blueprints/copy/one', { type: 'clone', from: v2 });
    expect([...(await clone.files()).keys()]).toContain(reason.split(' ')[0]);
  });
});
