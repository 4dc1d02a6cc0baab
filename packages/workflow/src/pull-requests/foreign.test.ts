import { textsOf } from '@veranda/krm';
import { type HostDouble, type Protection, pushEdit, startGitHubDouble } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readContent } from '../catalog/content';
import { setPublishing } from '../catalog/registration';
import { checksOf } from '../checks/run-checks';
import { openConflictsOf } from '../merging/conflicts';
import { catchUp } from '../revisions/merges/catch-up';
import { resolveConflicts } from '../revisions/merges/resolve';
import { beginEdits, discard, reject } from '../revisions/review/lifecycle';
import { APPROVER, intentOf, startHarness } from '../testing/harness';
import { inbox } from '../views/inbox/inbox';
import { Hosted, KPTFILE_TEXT, optionsFor, settings } from './hosted.test.support';

let host: HostDouble;
beforeAll(async () => {
  host = await startGitHubDouble();
});
afterAll(() => host.stop());

const withImage = (name: string, image: string) => ({ [`${name}/map.yaml`]: settings(name).replace('old', image) });

async function open(files = withImage('app', 'theirs'), protection: Protection = {}) {
  const hosted = await Hosted.open(host, protection);
  const commit = await hosted.remote.commit('bump', files);
  await hosted.remote.openPullRequest('bump', 'main', 'Update the image');
  return { hosted, commit, deps: hosted.veranda.deps, remote: hosted.remote, now: () => hosted.now({ id: 'r.PR-1' }) };
}

describe("someone else's pull request", () => {
  it('is in the inbox with its effect, gets no word until that is enabled, and then one comment', async () => {
    const { hosted, deps, remote, commit, now } = await open({
      ...withImage('app', 'theirs'),
      ...withImage('web', 'theirs'),
    });
    await now();
    expect(await inbox(deps, () => true)).toMatchObject([
      { kind: 'pull-request', summary: 'It changes 2 targets, and no build fails' },
    ]);
    expect([await remote.comments(1), await remote.statuses(commit)]).toEqual([[], []]);

    await setPublishing(deps, 'r', { postsOnPullRequests: true }, APPROVER);
    await now();
    const newer = await remote.commit('bump', withImage('app', 'newer'));
    await now();
    expect(await remote.comments(1)).toEqual([{ author: 'veranda', body: expect.stringContaining('newer') }]);
    expect(await remote.statuses(newer)).toMatchObject([{ context: 'veranda/checks', state: 'success' }]);

    await remote.close(1);
    await hosted.veranda.refresh();
    expect(await inbox(deps, () => true)).toEqual([]);
  });

  it.each(['app', 'web'])('has its conflict in %s resolved by one merge commit on top of its own', async (name) => {
    const { hosted, deps, remote, commit, now } = await open(withImage(name, 'theirs'));
    pushEdit(remote.folder, `${name}/map.yaml`, 'image: old\n  a: x', 'image: ours\n  a: y');
    const { revision: draft } = await catchUp(deps, intentOf(await now()));
    const conflicts = await openConflictsOf(deps, ...(await readContent(draft)).merges);
    expect([conflicts.length, remote.tip('bump')]).toEqual([1, commit]);
    await expect(hosted.propose(draft)).rejects.toMatchObject({ code: 'blocked' });

    const resolved = await resolveConflicts(deps, intentOf(draft), [{ id: conflicts[0]?.id as string, take: 'local' }]);
    const later = await remote.commit('bump', { 'app/more.yaml': settings('more') });
    const pushed = await hosted.propose(resolved);
    expect(hosted.git('rev-parse', 'bump^1', 'bump^2').split('\n')).toEqual([later, remote.tip('main')]);
    expect(hosted.git('diff', '--name-only', 'main', 'bump').split('\n').sort()).toEqual(
      [`${name}/map.yaml`, 'app/more.yaml'].sort(),
    );

    expect((await hosted.approve(pushed)).stored.lifecycle).toBe('Published');
    expect(hosted.git('show', `main:${name}/map.yaml`)).toContain('image: theirs\n  a: y');
    expect(hosted.refs('refs/heads')).toEqual(['bump', 'main']);

    const restarted = await startHarness({ ...optionsFor(host), controlUrl: hosted.veranda.controlUrl });
    const merged = await restarted.revision('r.PR-1');
    expect(textsOf((await merged.heldBefore()) ?? new Map())).toEqual({
      [`${name}/map.yaml`]: expect.stringContaining('image: ours'),
    });
  });

  it('is never pushed over what its author did meanwhile, nor merged against the rules', async () => {
    const { hosted, deps, remote, now } = await open(undefined, { reviews: 1 });
    await expect(hosted.approve(await now())).rejects.toThrow(/waits for .*review/);
    await expect(reject(deps, intentOf(await now()))).rejects.toMatchObject({ code: 'wrong-lifecycle' });
    const edited = await hosted.edit(await beginEdits(deps, intentOf(await now())), 'theirs', 'fixed');
    const theirs = await remote.commit('bump', withImage('app', 'again'));
    await expect(hosted.propose(edited)).rejects.toMatchObject({ code: 'branch-moved' });
    await remote.mergeAsPerson(1);
    await discard(deps, intentOf(await now()));
    expect((await now()).stored).toMatchObject({ lifecycle: 'Published', version: theirs });
  });

  it('says in its comment when the branch has changed under it', async () => {
    const { deps, remote, now } = await open();
    await setPublishing(deps, 'r', { postsOnPullRequests: true }, APPROVER);
    await now();
    pushEdit(remote.folder, 'app/map.yaml', 'limit: small', 'limit: large');
    await now();
    expect(await remote.comments(1)).toMatchObject([{ body: expect.stringContaining('base branch has changed') }]);
  });

  it('stays listed with its edits once it is closed, also after a restart, until they are discarded', async () => {
    const { hosted, deps, remote, commit, now } = await open();
    await hosted.edit(await beginEdits(deps, intentOf(await now())), 'theirs', 'fixed');
    await remote.close(1);
    await expect(hosted.propose(await now())).rejects.toThrow(/it has been closed/);
    expect(remote.tip('bump')).toBe(commit);

    const restarted = await startHarness({ ...optionsFor(host), controlUrl: hosted.veranda.controlUrl });
    await restarted.refresh();
    expect(await inbox(restarted.deps, () => true)).toMatchObject([{ revision: { id: 'r.PR-1' } }]);
    await discard(deps, intentOf(await now()));
    expect([await inbox(deps, () => true), hosted.refs('refs/heads')]).toEqual([[], ['bump', 'main']]);
  });

  describe('that changes a kpt package', () => {
    const validated = `${KPTFILE_TEXT}pipeline:\n  validators:\n    - image: gcr.io/kpt-fn/starlark:v0.4\n      configMap:\n        source: |\n          for r in ctx.resource_list["items"]:\n            if r.get("data", {}).get("image") == "latest":\n              fail("Pin the image")\n`;
    const gated = (status: string) =>
      `${KPTFILE_TEXT}info:\n  readinessGates:\n    - conditionType: Tested\nstatus:\n  conditions:\n    - type: Tested\n      status: "${status}"\n`;

    async function over(kptfile: string, files: Record<string, string>, isFork = false) {
      const hosted = await Hosted.open(host, {}, optionsFor(host), kptfile);
      const from = isFork ? await hosted.remote.fork() : undefined;
      await (from ?? hosted.remote).commit(from ? 'main' : 'bump', files);
      await (from ? from.openPullRequest('main') : hosted.remote.openPullRequest('bump', 'main', 'Update'));
      const now = () => hosted.now({ id: 'r.PR-1' });
      const check = async () => (await checksOf(hosted.veranda.deps, await now())).find((it) => it.name === 'packages');
      return { hosted, now, check };
    }

    it('is held to its validators', async () => {
      const { hosted, now, check } = await over(validated, withImage('web', 'latest'));
      await expect(hosted.approve(await now())).rejects.toThrow(/web\/Kptfile.*Pin the image/s);
      await hosted.remote.commit('bump', withImage('web', 'v2'));
      expect(await check()).toMatchObject({ passed: true, findings: [] });
    });

    it('needs a waiver for a failure that the branch has too', async () => {
      const { check } = await over(validated.replace('"latest"', '"old"'), { 'web/more.yaml': settings('more') });
      expect(await check()).toMatchObject({ passed: false, findings: [{ waiverName: expect.any(String) }] });
    });

    it('is warned of where its pipeline would change it', async () => {
      const pipeline = `pipeline:\n  mutators:\n    - image: gcr.io/kpt-fn/search-replace:v0.2\n      configMap:\n        by-value: theirs\n        put-value: ours\n`;
      const { check } = await over(KPTFILE_TEXT + pipeline, withImage('web', 'theirs'));
      expect(await check()).toMatchObject({ passed: true, findings: [{ code: 'unrendered', file: 'web/Kptfile' }] });
    });

    it('does not inherit a condition, and a waiver covers one content', async () => {
      const { hosted, now, check } = await over(gated('True'), withImage('web', 'theirs'));
      const failed = await check();
      expect(failed).toMatchObject({ passed: false, findings: [{ code: 'unmet-gate', file: 'web/Kptfile' }] });
      const { waiverName } = failed.findings[0];
      await hosted.veranda.deps.waivers.grant({
        function: waiverName,
        revision: 'r.PR-1',
        reason: 'Ran',
        by: APPROVER,
      });
      expect(await check()).toMatchObject({ passed: true });
      await hosted.remote.commit('bump', withImage('web', 'untested'));
      await expect(hosted.approve(await now())).rejects.toThrow(/Tested/);
    });

    it('meets a gate by setting its condition', async () => {
      const { check } = await over(gated('False'), { ...withImage('web', 'theirs'), 'web/Kptfile': gated('True') });
      expect(await check()).toMatchObject({ passed: true, findings: [] });
    });

    it.each([
      [validated, false],
      [KPTFILE_TEXT, true],
    ])('from a fork passes only if there is no pipeline to run (%#)', async (kptfile, passed) => {
      expect(await (await over(kptfile, withImage('web', 'v2'), true)).check()).toMatchObject({ passed });
    });
  });

  it('is untrusted, read-only and waived for one commit if it is from a fork, whatever its branch is called', async () => {
    const hosted = await Hosted.open(host);
    const fork = await hosted.remote.fork();
    await fork.commit('main', withImage('app', 'forked'));
    await fork.openPullRequest('main');
    const revision = await hosted.now({ id: 'r.PR-1' });
    expect(revision.stored.isUntrusted).toBe(true);
    expect(await hosted.veranda.texts(revision)).toEqual(withImage('app', 'forked'));
    await expect(beginEdits(hosted.veranda.deps, intentOf(revision))).rejects.toMatchObject({ code: 'read-only' });

    const { waivers } = hosted.veranda.deps;
    await waivers.grant({ function: 'flux', revision: revision.id, reason: 'Read by hand', by: APPROVER });
    expect(await waivers.applyingTo(revision.id)).toHaveLength(1);
    await fork.commit('main', withImage('app', 'unread'));
    await hosted.now(revision);
    expect(await waivers.applyingTo(revision.id)).toEqual([]);
  });

  it('is shown only where it changes the registered directory', async () => {
    const { hosted, deps, remote } = await open();
    for (const directory of ['app', 'web'])
      await hosted.veranda.register(directory, { url: remote.url, credential: 'host', directory });
    await hosted.veranda.refresh();
    expect(deps.catalog.repositories.flatMap(({ foreign }) => foreign.map(({ id }) => id))).toEqual([
      'app.PR-1',
      'r.PR-1',
    ]);
  });
});
