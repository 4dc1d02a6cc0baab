import { filesFromTexts, textsOf } from '@veranda/krm';
import {
  bareRepository,
  Checkout,
  type DoubleRepository,
  git,
  type HostDouble,
  pushEdit,
  pushFolder,
  startGitHubDouble,
  startGitLabDouble,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Revision } from '../catalog/revision';
import { catchUp } from '../revisions/merges/catch-up';
import { approve, discard, propose, proposeDeletion, reject } from '../revisions/review/lifecycle';
import { undoRevision } from '../rollouts/roll-back/roll-back';
import { APPROVER, AUTHOR, intentOf, startHarness } from '../testing/harness';
import { approveDeletion } from '../variants/approve-deletion';
import { Hosted, optionsFor, settings } from './hosted.test.support';

let host: HostDouble;
beforeAll(async () => {
  host = await startGitHubDouble();
});
afterAll(() => host.stop());

const folderOf = (name: string) => (name === '.' ? 'app' : name);
const stepsOf = async (revision: Revision) => (await revision.history()).map(({ action }) => action);

describe.each(['web', '.'] as const)('a proposal of %s for a protected branch', (name) => {
  const folder = folderOf(name);

  it('waits for the review that the host wants, and is then merged', async () => {
    const hosted = await Hosted.open(host, { reviews: 1, statuses: ['veranda/checks'] });
    const proposal = await hosted.propose(hosted.draft(name), 'Use the new image');
    const { number, branch } = await hosted.requestOf(proposal);
    expect(await hosted.remote.pullRequests()).toMatchObject([
      { title: 'Use the new image', head: branch, body: expect.stringMatching(/1 target changed.*\+ +new/s) },
    ]);

    const waiting = await hosted.approve(proposal);
    expect(waiting.stored.lifecycle).toBe('Proposed');
    expect(await hosted.requestOf(waiting)).toMatchObject({
      approvedBy: APPROVER,
      waitsFor: [expect.stringContaining('review')],
    });
    expect(hosted.valuesAt('main', folder)).toBe('old small');

    await hosted.remote.approve(number);
    const published = await hosted.now(proposal);
    expect(published.stored).toMatchObject({ lifecycle: 'Published', updatedBy: APPROVER });
    expect(await hosted.requestOf(published)).toMatchObject({ number, state: 'merged' });
    expect(hosted.valuesAt('main', folder)).toBe('new small');
    expect(hosted.refs('refs/heads')).toEqual(['main']);
  });

  it.each(['merge', 'squash', 'rebase'] as const)(
    'is published by a %s on the host, as it reached the branch',
    async (method) => {
      const hosted = await Hosted.open(host);
      const { veranda, remote } = hosted;
      const proposal = await hosted.propose(hosted.draft(name));
      await veranda.deps.comments.post(proposal, {
        text: 'Why?',
        on: null,
        version: proposal.stored.version,
        by: APPROVER,
      });
      const { number, branch } = await hosted.requestOf(proposal);
      const path = `${folder}/map.yaml`;
      await remote.commit(branch, { [path]: settings(folder).replace('image: old', 'image: suggested') });
      const checkout = new Checkout(remote.folder);
      checkout.commit({ [path]: settings(folder).replace('small', 'large') });
      checkout.push();
      await remote.mergeAsPerson(number, method, { deleteHead: true });
      const merged = remote.tip('main');
      checkout.switchTo('main').commit({ [path]: settings(folder) });
      checkout.push();

      const published = await hosted.now(proposal);
      expect(published.stored).toMatchObject({ lifecycle: 'Published', lock: { commit: merged } });
      expect(await stepsOf(published)).toEqual(['approved', 'proposed', 'saved', 'created']);
      expect(await veranda.deps.comments.on(published)).toHaveLength(1);
      const before = textsOf((await published.heldBefore()) ?? new Map());
      expect(Object.values(before).join()).toMatch(/image: old.*limit: large/s);
      await veranda.refresh();
      expect(hosted.refs('refs/tags')).toEqual(name === '.' ? [] : ['web/v1']);
      expect(hosted.valuesAt(merged as string, folder)).toBe('suggested large');
      expect(hosted.refs('refs/heads')).toEqual(['main']);
    },
  );

  it('keeps its branch and its pull request through reject, edit and propose', async () => {
    const hosted = await Hosted.open(host);
    const first = await hosted.propose(hosted.draft(name));
    const { number, branch } = await hosted.requestOf(first);
    const draft = await reject(hosted.veranda.deps, intentOf(first, APPROVER));
    expect(await hosted.remote.pullRequests()).toMatchObject([{ state: 'closed' }]);

    const second = await hosted.propose(hosted.edit(draft, 'small', 'large'));
    expect(await hosted.remote.pullRequests()).toMatchObject([
      { number, head: branch, state: 'open', body: expect.stringContaining('large') },
    ]);
    expect((await hosted.approve(second)).stored.lifecycle).toBe('Published');
    expect(hosted.valuesAt('main', folder)).toBe('new large');
  });

  it('takes in what is pushed to its pull request, which voids an approval', async () => {
    const hosted = await Hosted.open(host, { reviews: 1 });
    const proposal = await hosted.approve(await hosted.propose(hosted.draft(name)));
    const { number, branch } = await hosted.requestOf(proposal);
    const pushed = await hosted.remote.commit(branch, {
      [`${folder}/map.yaml`]: settings(folder).replace('old', 'pushed'),
    });
    await hosted.remote.approve(number);

    const changed = await hosted.now(proposal);
    expect(changed.stored.lifecycle).toBe('Proposed');
    expect(Object.values(await hosted.veranda.texts(changed)).join()).toContain('image: pushed');
    const again = await hosted.propose(
      hosted.edit(await reject(hosted.veranda.deps, intentOf(changed)), 'small', 'large'),
    );
    await hosted.approve(again);
    expect(hosted.valuesAt('main', folder)).toBe('pushed large');
    expect(hosted.git('branch', '--contains', pushed)).toContain('main');
  });

  it('fails its status while it is stale, and undoes nothing once it is up to date', async () => {
    const hosted = await Hosted.open(host);
    const draft = await hosted.draft(name);
    pushEdit(hosted.remote.folder, `${folder}/map.yaml`, 'small', 'hotfix');
    const stale = await hosted.propose(hosted.now(draft));
    const { number, branch } = await hosted.requestOf(stale);
    expect(await hosted.remote.statuses(hosted.remote.tip(branch) as string)).toMatchObject([{ state: 'failure' }]);
    expect(hosted.git('diff', `main...${branch}`)).not.toContain('hotfix');

    await hosted.propose((await catchUp(hosted.veranda.deps, intentOf(stale))).revision);
    expect(await hosted.remote.statuses(hosted.remote.tip(branch) as string)).toMatchObject([{ state: 'success' }]);
    await hosted.remote.mergeAsPerson(number, 'rebase');
    expect((await hosted.now(draft)).stored.lifecycle).toBe('Published');
    expect(hosted.valuesAt('main', folder)).toBe('new hotfix');
  });
});

describe('a pull request', () => {
  it('returns its revision to draft when it is closed, and goes when that is discarded', async () => {
    const hosted = await Hosted.open(host);
    const proposal = await hosted.propose(hosted.draft('web'));
    await hosted.remote.close(1);
    const draft = await hosted.now(proposal);
    expect((await draft.history())[0]).toMatchObject({
      action: 'rejected',
      message: expect.stringContaining('was closed'),
    });
    await discard(hosted.veranda.deps, intentOf(draft));
    expect(hosted.refs('refs/heads')).toEqual(['main']);
  });

  it('masks secrets, and leaves what users wrote as text', async () => {
    const gitLab = await startGitLabDouble();
    onTestFinished(() => gitLab.stop());
    const hosted = await Hosted.open(gitLab);
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n  password: open-sesame\n';
    await hosted.propose(
      hosted.veranda.save(await hosted.draft('web'), { 'secret.yaml': secret }),
      'Draft: log in\n```\n/close\n@all <img src=x>',
    );
    const [request] = await hosted.remote.pullRequests();
    expect(request).toMatchObject({ state: 'open', isDraft: false });
    expect(request?.body).toContain('Secret');
    expect(request?.body).not.toContain('open-sesame');
    expect(request?.body).toMatch(/^<!--[^\n]*-->\n\n````text\n.*@all <img src=x>\n````\n/s);
  });

  it('is not merged by Veranda with files that nobody reviewed there', async () => {
    const hosted = await Hosted.open(host);
    const proposal = await hosted.propose(hosted.draft('web'));
    await hosted.remote.commit((await hosted.requestOf(proposal)).branch, { 'app/more.yaml': settings('more') });
    expect((await hosted.requestOf(await hosted.approve(proposal))).waitsFor).toEqual([
      expect.stringContaining('not reviewed here'),
    ]);
  });

  it('overwrites nothing when its branch and its draft have both changed', async () => {
    const hosted = await Hosted.open(host);
    const proposal = await hosted.propose(hosted.draft('web'));
    const { branch } = await hosted.requestOf(proposal);
    const edited = await hosted.edit(await reject(hosted.veranda.deps, intentOf(proposal)), 'small', 'large');
    const pushed = await hosted.remote.commit(branch, { 'web/more.yaml': settings('more') });
    const again = await hosted.propose(edited);
    const state = await hosted.veranda.deps.publisher.stateOf(await hosted.approve(again));
    expect(state?.problem).toContain('has changed here too');
    expect(hosted.remote.tip(branch)).toBe(pushed);
  });

  it('is brought up to date where the host demands that, and waits in a merge queue', async () => {
    const hosted = await Hosted.open(host, { upToDate: true, statuses: ['veranda/checks'] });
    const [first, second] = [await hosted.propose(hosted.draft('web')), await hosted.propose(hosted.draft('.'))];
    await hosted.approve(first);
    expect((await hosted.approve(second)).stored.lifecycle).toBe('Published');

    await hosted.remote.protect('main', { queue: true });
    const queued = await hosted.approve(await hosted.propose(hosted.draft('web', 'third', 'small', 'large')));
    expect((await hosted.requestOf(queued)).waitsFor).toEqual([expect.stringContaining('queue')]);
    (hosted.remote as DoubleRepository).runQueue();
    expect((await hosted.now(queued)).stored.revision).toBe(2);
  });

  it('is not merged for an approval that was written into its record with git', async () => {
    const hosted = await Hosted.open(host);
    const proposal = await hosted.propose(hosted.draft('web'));
    const records = new Checkout(hosted.veranda.controlUrl).switchTo('veranda-records');
    const path = records.git('ls-files', 'pull-requests');
    const stored = JSON.parse(records.read(path) as string);
    stored.requests[0].members[0].approval = { by: APPROVER, proof: 'trust me' };
    records.commit({ [path]: JSON.stringify(stored) });
    records.push();
    expect((await hosted.now(proposal)).stored.lifecycle).toBe('Proposed');
  });

  it('is opened once, and tagged once, by two replicas', async () => {
    const hosted = await Hosted.open(host);
    const other = await startHarness({ ...optionsFor(host), controlUrl: hosted.veranda.controlUrl });
    host.throttle(60);
    const proposal = await hosted.propose(hosted.draft('web'));
    host.throttle(0);
    for (const { clock } of [hosted.veranda, other]) clock.advance(120);
    await Promise.all([hosted.veranda.refresh(), other.refresh()]);
    expect(await hosted.remote.pullRequests()).toHaveLength(1);
    await hosted.remote.mergeAsPerson(1, 'squash');
    await Promise.all([hosted.veranda.refresh(), other.refresh()]);
    expect(hosted.refs('refs/tags')).toEqual(['web/v1']);
    expect((await other.revision(proposal.id)).stored.revision).toBe(1);
  });

  it('undoes a revision, deletes one, and tags a branch as it is without any', async () => {
    const hosted = await Hosted.open(host);
    const { deps } = hosted.veranda;
    const same = await hosted.veranda.publish(
      await hosted.veranda.create('r/web/same', { type: 'copy', from: 'r.web.main' }),
    );
    expect([same.stored.revision, await hosted.remote.pullRequests()]).toEqual([1, []]);

    const second = await hosted.approve(await hosted.propose(hosted.draft('web')));
    const undone = await hosted.approve(await undoRevision(deps, { id: second.id, actor: AUTHOR }));
    expect([undone.stored.revision, hosted.valuesAt('main', 'web')]).toEqual([3, 'old small']);

    const deletion = await proposeDeletion(deps, intentOf(undone));
    await hosted.remote.close((await hosted.requestOf(deletion)).number);
    await approveDeletion(deps, intentOf(await proposeDeletion(deps, intentOf(await hosted.now(undone))), APPROVER));
    expect(hosted.valuesAt('main', 'web')).toBe('new small');
    expect([...hosted.refs('refs/heads'), ...hosted.refs('refs/tags')]).toEqual(['main', 'web/v1', 'web/v2']);
    expect(hosted.refs('refs/veranda/receipts')).toHaveLength(2);
  });
});

describe('a host without an API, atomic pushes or custom refs', () => {
  async function open() {
    const veranda = await startHarness();
    const url = bareRepository();
    pushFolder(url, '', filesFromTexts({ 'app/map.yaml': settings('app') }));
    git(url, 'config', 'receive.advertiseAtomic', 'false');
    git(url, 'config', 'receive.hideRefs', 'refs/veranda');
    await veranda.register('r', { url, publish: 'pull-request' });
    const draft = await veranda.create('r/./change', { type: 'copy', from: 'r.main' });
    const saved = await veranda.save(draft, { 'app/map.yaml': settings('app').replace('old', 'new') });
    const proposal = await approve(veranda.deps, intentOf(await propose(veranda.deps, intentOf(saved)), APPROVER));
    const { branch = '', number } = (await veranda.deps.publisher.stateOf(proposal)) ?? {};
    expect([proposal.stored.lifecycle, number]).toEqual(['Proposed', null]);
    pushEdit(url, 'app/map.yaml', 'small', 'large');
    const now = () => veranda.refresh().then(() => veranda.revision(proposal.id));
    return { url, branch, now, checkout: new Checkout(url) };
  }

  it.each([
    ['merge', '--no-ff'],
    ['merge', '--squash'],
    ['cherry-pick', '-x'],
  ])('has its merge seen in git after %s %s', async (command, flag) => {
    const { url, branch, now, checkout } = await open();
    checkout.git(command, flag, `origin/${branch}`);
    if (flag === '--squash') checkout.commit({}, 'Merged PR 7');
    checkout.git('push', 'origin', 'HEAD', `:${branch}`);
    const published = await now();
    expect(published.stored).toMatchObject({ lifecycle: 'Published', version: checkout.git('rev-parse', 'HEAD') });
    expect(git(url, 'branch', '--format=%(refname:short)')).toBe('main');
  });

  it('returns to draft when the branch is deleted unmerged', async () => {
    const { branch, now, checkout } = await open();
    expect((await now()).stored.lifecycle).toBe('Proposed');
    checkout.git('push', 'origin', `:${branch}`);
    expect((await now()).stored.lifecycle).toBe('Draft');
  });
});

describe('a proposal that someone merges by hand', () => {
  it.each(['--no-ff', '--ff-only', '--squash'])(
    'is published after a merge %s, and an equal one is not',
    async (flag) => {
      const veranda = await startHarness();
      const url = await veranda.register('r');
      const first = await veranda.publish(await veranda.create('r/web/first'), { 'map.yaml': settings('web') });
      const proposed = async (name: string) => {
        const draft = await veranda.create(`r/web/${name}`, { type: 'copy', from: first.id });
        return propose(veranda.deps, intentOf(await veranda.replace(draft, 'map.yaml', 'old', 'new')));
      };
      const proposal = await proposed('second');
      const checkout = new Checkout(url);
      const twin = await proposed('twin');
      checkout.git('merge', flag, 'origin/proposed/web/second');
      if (flag === '--squash') checkout.commit({});
      checkout.push();
      await veranda.refresh();
      await veranda.refresh();

      const both = await Promise.all([proposal, twin].map(({ id }) => veranda.revision(id)));
      expect(both.map(({ stored }) => stored.revision).sort()).toEqual([0, 2]);
      if (flag !== '--squash') expect(both[0]?.stored.revision).toBe(2);
      const published = both.find(({ isPublished }) => isPublished) as Revision;
      expect(textsOf((await published.heldBefore()) ?? new Map())['map.yaml']).toBe(settings('web'));
    },
  );
});
