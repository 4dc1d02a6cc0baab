import { filesFromTexts, textsOf } from '@veranda/krm';
import type { PullRequestStore } from '@veranda/store';
import {
  bareRepository,
  Checkout,
  git,
  type HostDouble,
  pushEdit,
  pushFolder,
  startGitHubDouble,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { setPublishing } from '../catalog/registration';
import type { Revision } from '../catalog/revision';
import type { PublishMode } from '../records/repository-objects';
import { beginEdits, discard, propose, proposeDeletion, reject, rejectDeletion } from '../revisions/review/lifecycle';
import { APPROVER, intentOf, startHarness } from '../testing/harness';
import { Hosted, KPTFILE_TEXT, optionsFor, settings } from './hosted.test.support';

let host: HostDouble;
beforeAll(async () => {
  host = await startGitHubDouble();
});
afterAll(() => host.stop());

const NEW = settings('web').replace('old', 'new');

/** As someone does on the host's page. */
async function editOnHost({ remote }: Hosted, fields: object): Promise<void> {
  const address = `${host.server}/api/v3/repos${new URL(remote.url).pathname.replace(/\.git$/, '')}/pulls/1`;
  const headers = { authorization: `Bearer ${host.tokens.colleague}`, 'content-type': 'application/json' };
  expect((await fetch(address, { method: 'PATCH', headers, body: JSON.stringify(fields) })).ok).toBe(true);
}

describe('a pull request that others act on', () => {
  it('is not merged into another branch, and keeps the title that they gave it', async () => {
    const hosted = await Hosted.open(host, { reviews: 1 });
    const proposal = await hosted.propose(hosted.draft('web'), 'Fixes #1 for @colleague');
    expect((await hosted.remote.pullRequests())[0]?.title).not.toMatch(/#1|@colleague/);
    await editOnHost(hosted, { title: 'OPS-1 Use the new image' });
    await hosted.remote.commit((await hosted.requestOf(proposal)).branch, { 'web/README.md': 'Web\n' });
    await hosted.approve(await hosted.now(proposal));
    await hosted.remote.commit('release', { 'README.md': 'Release\n' });
    await editOnHost(hosted, { base: 'release' });

    expect((await hosted.veranda.deps.publisher.stateOf(await hosted.now(proposal)))?.problem).toContain(
      'now goes to release',
    );
    expect(await hosted.remote.pullRequests()).toMatchObject([{ state: 'open', title: 'OPS-1 Use the new image' }]);
    await hosted.remote.mergeAsPerson(1);
    expect((await hosted.now(proposal)).stored.lifecycle).toBe('Draft');
  });

  it('keeps what they add to its description', async () => {
    const hosted = await Hosted.open(host, { reviews: 1 });
    const proposal = await hosted.propose(hosted.draft('web'));
    const bodyNow = async () => (await hosted.remote.pullRequests())[0]?.body ?? '';
    await editOnHost(hosted, { body: `For OPS-1.\r\n${await bodyNow()}\r\nTried on staging.` });
    await hosted.remote.commit((await hosted.requestOf(proposal)).branch, {
      'web/map.yaml': NEW.replace('new', 'later'),
    });
    await hosted.now(proposal);
    expect(await bodyNow()).toMatch(/^For OPS-1\.\r\n.*\+ +later.*\r\nTried on staging\.$/s);
    expect(await bodyNow()).not.toMatch(/\+ +new/);
  });

  it('says that it is merged while its tag is refused, and holds up no other', async () => {
    const hosted = await Hosted.open(host);
    // Git cannot hold both this and web/v1.
    hosted.git('tag', 'web/v1/old', 'main');
    const merged = await hosted.approve(await hosted.propose(hosted.draft('web')));
    expect(await hosted.veranda.deps.publisher.stateOf(merged)).toMatchObject({
      state: 'merged',
      problem: expect.stringContaining('its tag was refused'),
    });
    expect((await hosted.approve(await hosted.propose(hosted.draft('.')))).isPublished).toBe(true);
    hosted.git('tag', '--delete', 'web/v1/old');
    expect((await hosted.now(merged)).stored.revision).toBe(1);
  });

  it('is checked again if the branch moves between its checks and its merge', async () => {
    const hosted = await Hosted.open(host, { reviews: 1 });
    const proposal = await hosted.approve(await hosted.propose(hosted.draft('web')));
    const stop = host.watch(async () => {
      stop();
      pushEdit(hosted.remote.folder, 'web/map.yaml', 'small', 'hotfix');
      await hosted.remote.approve(1);
    });
    expect((await hosted.requestOf(await hosted.now(proposal))).waitsFor).toEqual([
      expect.stringContaining('its checks'),
    ]);
    expect(hosted.valuesAt('main', 'web')).toBe('old hotfix');
  });

  it('is up to date once the host has merged the branch into it', async () => {
    const hosted = await Hosted.open(host);
    const proposal = await hosted.propose(hosted.draft('.'));
    const { branch } = await hosted.requestOf(proposal);
    const checkout = new Checkout(hosted.remote.folder);
    checkout.commit({ 'app/more.yaml': settings('more') });
    checkout.push();
    checkout.switchTo(branch).git('merge', 'origin/main');
    checkout.push();
    expect((await hosted.approve(await hosted.now(proposal))).isPublished).toBe(true);
  });

  it.each(['web', '.'] as const)(
    'of %s loses what a force-push purged, and can be undone after a merge that Approve comes upon',
    async (name) => {
      const hosted = await Hosted.open(host);
      const clean = hosted.remote.tip('main') as string;
      const checkout = new Checkout(hosted.remote.folder);
      checkout.commit({ 'other/leak.yaml': settings('leak') });
      checkout.push();
      await hosted.veranda.refresh();
      const proposal = await hosted.propose(hosted.draft(name));
      hosted.git('update-ref', 'refs/heads/main', clean);
      await hosted.now(proposal);
      await hosted.remote.mergeAsPerson(1, 'squash');
      expect(hosted.git('ls-tree', '--name-only', 'main')).toBe('app\nweb');

      await proposal.repository.store.refresh();
      // The pass that the merge sets off may come first.
      await hosted.approve(proposal).catch((error) => expect(error.code).toBe('stale-version'));
      const published = await hosted.now(proposal);
      expect(published.stored.pullRequest?.number).toBe(1);
      expect(Object.values(textsOf((await published.heldBefore()) ?? new Map())).join()).toContain('image: old');
    },
  );

  it('counts all who pushed to it, or edited it, as its authors', async () => {
    const hosted = await Hosted.open(host, {}, { ...optionsFor(host), separateApprover: true });
    const proposal = await hosted.propose(hosted.draft('web'));
    const checkout = new Checkout(hosted.remote.folder).switchTo((await hosted.requestOf(proposal)).branch);
    checkout.commit({ 'web/map.yaml': NEW.replace('small', 'large') });
    checkout.git('commit', '--amend', '--no-edit', `--author=${APPROVER.name} <${APPROVER.email}>`);
    checkout.commit({ 'web/README.md': 'Web\n' });
    checkout.push();
    await expect(hosted.approve(await hosted.now(proposal))).rejects.toThrow('someone else must approve');

    await hosted.remote.commit('bump', { 'app/map.yaml': settings('theirs') });
    await hosted.remote.openPullRequest('bump');
    const draft = await beginEdits(hosted.veranda.deps, intentOf(await hosted.now({ id: 'r.PR-2' })));
    const pushed = await hosted.propose(hosted.veranda.save(draft, { 'app/map.yaml': settings('fixed') }, APPROVER));
    await expect(hosted.approve(pushed)).rejects.toThrow('someone else must approve');
  });

  it("does not take its own push for someone else's after a failure, and stores no approval that failed", async () => {
    const hosted = await Hosted.open(host);
    const { deps, clock } = hosted.veranda;
    await setPublishing(deps, 'r', { publish: 'pull-request' }, APPROVER);
    const first = await hosted.propose(hosted.draft('web'));
    const edited = await hosted.edit(await reject(deps, intentOf(first)), 'small', 'mistake');
    const store = first.repository.store.pullRequests as PullRequestStore;
    const assemble = store.assemble.bind(store);
    vi.spyOn(store, 'assemble').mockImplementationOnce((it) => assemble(it).finally(() => host.throttle(60)));
    const second = await hosted.propose(edited);
    const third = await hosted.propose(hosted.edit(await reject(deps, intentOf(second)), 'mistake', 'small'));
    await expect(hosted.approve(third)).rejects.toMatchObject({ code: 'rate-limited' });
    host.throttle(0);
    clock.advance(120);
    expect((await hosted.now(first)).stored).toMatchObject({ lifecycle: 'Proposed', version: third.stored.version });
  });

  it('is closed with its deletion or its draft, and leaves their work on its branch', async () => {
    const hosted = await Hosted.open(host);
    const { deps } = hosted.veranda;
    const all = [
      await proposeDeletion(deps, intentOf(await hosted.veranda.revision('r.web.main'))),
      await hosted.propose(hosted.draft('.')),
    ];
    const branches = await Promise.all(all.map(async (it) => (await hosted.requestOf(it)).branch));
    for (const branch of branches) await hosted.remote.commit(branch, { 'web/README.md': 'Moved\n' });
    await rejectDeletion(deps, intentOf(await hosted.now(all[0])));
    await discard(deps, intentOf(await hosted.now(all[1])));
    expect(await hosted.remote.pullRequests()).toMatchObject([{ state: 'closed' }, { state: 'closed' }]);
    expect(hosted.refs('refs/heads')).toEqual(expect.arrayContaining(branches));
  });

  it('is opened once where two registered directories show its proposal', async () => {
    const hosted = await Hosted.open(host);
    await hosted.veranda.register('inner', { url: hosted.remote.url, credential: 'host', directory: 'web' });
    await hosted.now(await hosted.propose(hosted.draft('web')));
    expect(await hosted.remote.pullRequests()).toHaveLength(1);
  });
});

describe('a merge that only git tells of', () => {
  /** Its kpt package is the whole repository. */
  async function open(publish: PublishMode) {
    const veranda = await startHarness();
    const url = bareRepository();
    pushFolder(url, '', filesFromTexts({ Kptfile: KPTFILE_TEXT, 'map.yaml': settings('web') }));
    await veranda.register('r', { url, publish });
    const { deps } = veranda;
    return {
      veranda,
      url,
      draft: (name: string) => veranda.create(`r/./${name}`, { type: 'copy', from: 'r.main' }),
      proposed: async (draft: Revision, text: string) =>
        propose(deps, intentOf(await veranda.save(draft, { 'map.yaml': text }))),
      headOf: async (revision: Revision) => `origin/${(await deps.publisher.stateOf(revision))?.branch}`,
      numbersOf: (...revisions: Revision[]) =>
        veranda
          .refresh()
          .then(() => Promise.all(revisions.map(async ({ id }) => (await veranda.revision(id)).stored.revision))),
    };
  }

  it('tags the last commit of a rebase, and not what was rejected before it', async () => {
    const { veranda, url, draft, proposed, headOf } = await open('pull-request');
    const first = await proposed(await draft('change'), NEW.replace('small', 'rejected'));
    const second = await proposed(await reject(veranda.deps, intentOf(first)), NEW);
    const checkout = new Checkout(url);
    checkout.commit({ 'README.md': 'Web\n' });
    checkout.git('cherry-pick', `HEAD..${await headOf(second)}`);
    checkout.push();
    await veranda.refresh();
    expect(git(url, 'rev-parse', 'v1')).toBe(checkout.git('rev-parse', 'HEAD'));
  });

  it('publishes the proposal that was merged, and not one whose change is part of it', async () => {
    const { url, draft, proposed, headOf, numbersOf } = await open('pull-request');
    const [small, large] = [
      await proposed(await draft('a'), NEW),
      await proposed(await draft('b'), NEW.replace('small', 'large')),
    ];
    const checkout = new Checkout(url);
    checkout.git('merge', '--squash', await headOf(large));
    checkout.commit({});
    checkout.push();
    expect(await numbersOf(small, large)).toEqual([0, 1]);
  });

  it('is not one that someone made by chance, and took back', async () => {
    const { url, draft, proposed, numbersOf } = await open('push');
    const begun = await draft('change');
    for (const [old, replacement] of [
      ['old', 'new'],
      ['new', 'old'],
      ['small', 'large'],
    ])
      pushEdit(url, 'map.yaml', old, replacement);
    expect(await numbersOf(await proposed(begun, NEW))).toEqual([0]);
  });
});
