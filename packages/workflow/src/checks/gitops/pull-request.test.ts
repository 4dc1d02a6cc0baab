import { git, startGitHubDouble } from '@veranda/testing';
import { expect, it, onTestFinished } from 'vitest';
import { optionsFor } from '../../pull-requests/hosted.test.support';
import { approve, propose } from '../../revisions/review/lifecycle';
import { APPROVER, intentOf, startHarness } from '../../testing/harness';

it("restates Flux's default exclusions in the pull request that brings the first mark", async () => {
  const host = await startGitHubDouble();
  onTestFinished(() => host.stop());
  const remote = await host.createRepository();
  await remote.commit('main', { '.sops.yaml': 'creation_rules: []\n' });
  await remote.protect('main', {});
  const veranda = await startHarness(optionsFor(host));
  await veranda.register('sites', { url: remote.url, credential: 'host', deployment: true });

  const proposal = await propose(veranda.deps, intentOf(await veranda.create('sites/web/first')));
  await approve(veranda.deps, intentOf(proposal, APPROVER));
  await veranda.refresh();
  expect((await veranda.revision(proposal.id)).isPublished).toBe(true);
  const show = (path: string) => git(remote.folder, '-c', 'safe.directory=*', '--git-dir=.', 'show', `main:${path}`);
  expect(show('web/.sourceignore')).toContain('/package-context.yaml');
  expect(show('.sourceignore').split('\n')).toContain('.sops.yaml');
});
