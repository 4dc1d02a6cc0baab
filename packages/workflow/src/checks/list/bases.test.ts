import { bareRepository, Checkout, git, hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { approve, propose, reject } from '../../revisions/review/lifecycle';
import { changeLifecycle } from '../../revisions/review/steps';
import { APPROVER, intentOf, startHarness } from '../../testing/harness';
import { configMap } from '../gitops/packages.test.support';
import { checksOf } from '../run-checks';

async function start(name: 'web' | '.', query: string) {
  const bases = new Checkout(bareRepository());
  const push = (files: Record<string, string>) => {
    bases.commit(files);
    bases.push();
  };
  push({ 'base/kustomization.yaml': 'resources: [map.yaml]\n', 'base/map.yaml': configMap('one') });
  git(bases.remote, 'tag', 'v1', 'main');
  const veranda = await startHarness({ refreshSeconds: 0 });
  const sites = new Checkout(await veranda.register('r', { deployment: true }));
  sites.commit({ 'other/map.yaml': configMap('other') });
  sites.push();
  await veranda.refresh();
  const address = `file://${bases.remote}//base${query}`;
  const file = name === '.' ? 'app/kustomization.yaml' : 'kustomization.yaml';
  const draft = await veranda.create(`r/${name}/first`, name === '.' ? { type: 'copy', from: 'r.main' } : undefined);
  const saved = await veranda.save(draft, { [file]: `resources:\n  - ${address}\n` });
  const review = async (revision: Revision) => {
    const checks = await checksOf(veranda.deps, revision);
    return { said: checks.find((it) => it.name === 'bases')?.details, risks: checks.flatMap((it) => it.risks ?? []) };
  };
  const approved = (revision: Revision, acknowledge: string[] = []) =>
    approve(veranda.deps, { ...intentOf(revision, APPROVER), acknowledge });
  return { veranda, proposal: await propose(veranda.deps, intentOf(saved)), address, file, push, review, approved };
}

describe.skipIf(!hasProgram('kustomize'))('a remote base', () => {
  it.each([
    ['web', '?ref=main'],
    ['.', ''],
  ] as const)('that moves under a proposal of %s is noticed', async (name, query) => {
    const { proposal, address, file, push, review, approved } = await start(name, query);
    push({ 'README.md': 'No build reads this.' });
    expect(await review(proposal)).toEqual({ said: [expect.stringContaining(`${address}, now at`)], risks: [] });

    push({ 'base/map.yaml': configMap('two') });
    await expect(approved(proposal)).rejects.toThrow(`The base ${address} has changed since this was proposed`);
    const seen = (await review(proposal)).risks;
    expect(seen).toMatchObject([{ code: 'moved-base', file, line: 2 }]);

    push({ 'base/map.yaml': configMap('three') });
    const idsOf = (risks: typeof seen) => risks.map(({ id }) => id);
    await expect(approved(proposal, idsOf(seen))).rejects.toMatchObject({ code: 'unacknowledged-risks' });
    expect((await approved(proposal, idsOf((await review(proposal)).risks))).isPublished).toBe(true);
  });

  it('is vouched for by the approver of a proposal that recorded nothing', async () => {
    const { veranda, proposal, review } = await start('web', '');
    const draft = await reject(veranda.deps, intentOf(proposal));
    const { risks } = await review(await changeLifecycle(draft, intentOf(draft), 'Proposed'));
    expect(risks).toMatchObject([{ message: expect.stringContaining('may have changed') }]);
  });

  it('that is pinned needs no word', async () => {
    const { proposal, push, review } = await start('web', '?ref=v1');
    push({ 'base/map.yaml': configMap('two') });
    expect(await review(proposal)).toEqual({ said: undefined, risks: [] });
  });
});
