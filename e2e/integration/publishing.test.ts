import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { bareRepository, git, hasProgram, pushFolder, scratchFolder } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Client } from '../support/client';
import { refusal } from '../support/refusal';
import { WEB } from '../support/samples';
import { Server } from '../support/server';

let server: Server;
let api: Client;
let remote: string;

beforeAll(async () => {
  server = await Server.start();
  api = server.api;
  remote = await api.register('work');
});
afterAll(() => server.stop());

const published = async (name: string) => api.publish(await api.create(`work/${name}/first`), WEB);

describe('the lifecycle', () => {
  it('goes from draft to published, through a rejection', async () => {
    const draft = await api.save(await api.create('work/apps/web/first'), WEB);
    const rejected = await api.step('reject', await api.step('propose', draft), 'Too few replicas');
    expect(rejected.lifecycle).toBe('Draft');
    const revision = await api.publish(await api.replace(rejected, 'deployment.yaml', 'replicas: 2', 'replicas: 3'));

    expect(revision).toMatchObject({ id: draft.id, revision: 1, lifecycle: 'Published', latest: true });
    expect(git(remote, 'rev-parse', 'apps/web/v1')).toBe(git(remote, 'rev-parse', 'main'));
    const history = await api.call('GET /revisions/:id/history', { params: { id: draft.id } });
    expect(history.items.find(({ action }) => action === 'rejected')).toMatchObject({
      message: 'Too few replicas',
      actor: { name: 'Tester' },
    });
  });

  it('approves only the version that was reviewed', async () => {
    const reviewed = await api.step('propose', await api.create('work/reviewed/first'));
    await api.step('propose', await api.save(await api.step('reject', reviewed), { 'README.md': 'Changed\n' }));
    await expect(api.step('approve', reviewed)).rejects.toMatchObject(refusal(409, 'stale-version'));
  });

  it('lets one of two simultaneous approvals win, and tells the other', async () => {
    const first = await published('rivals');
    const proposals = await Promise.all(
      ['a', 'b'].map(async (name) =>
        api.step(
          'propose',
          await api.save(await api.create(`work/rivals/${name}`, { type: 'copy', from: first.id }), { [name]: name }),
        ),
      ),
    );
    const outcomes = await Promise.allSettled(proposals.map((proposal) => api.step('approve', proposal)));
    expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect(git(remote, 'tag', '--list', 'rivals/*')).toBe('rivals/v1\nrivals/v2');
  });

  it('shows the reason of a remote that rejects the push, and changes nothing', async () => {
    const guarded = await api.register('guarded');
    const proposal = await api.step('propose', await api.create('guarded/web/first'));
    const before = git(guarded, 'for-each-ref');
    writeFileSync(join(guarded, 'hooks/pre-receive'), '#!/bin/sh\necho "main is frozen until Monday"\nexit 1\n', {
      mode: 0o755,
    });
    await expect(api.step('approve', proposal)).rejects.toThrow('main is frozen until Monday');
    expect(git(guarded, 'for-each-ref')).toBe(before);
  });

  it('deletes a revision only once that is approved, and puts the one before it back', async () => {
    const first = await published('doomed');
    const second = await api.publish(await api.create('work/doomed/second', { type: 'copy', from: first.id }), {
      extra: 'x',
    });
    await expect(api.step('approve-deletion', second)).rejects.toMatchObject(refusal(409, 'wrong-lifecycle'));
    const kept = await api.step('reject-deletion', await api.step('propose-deletion', second));
    await api.step('approve-deletion', await api.step('propose-deletion', kept));
    await expect(api.revision(second.id)).rejects.toMatchObject(refusal(404, 'no-such-revision'));
    expect(git(remote, 'rev-parse', 'main:doomed')).toBe(git(remote, 'rev-parse', 'doomed/v1:doomed'));
  });

  it('keeps the later revisions in a copy of an older one', async () => {
    const first = await published('older');
    await api.publish(await api.create('work/older/second', { type: 'copy', from: first.id }), { 'added.txt': 'x' });
    const { id } = await api.create('work/older/back', { type: 'copy', from: first.id });
    expect(await api.call('GET /revisions/:id/diff', { params: { id } })).toMatchObject({
      against: 'older v2',
      files: [],
    });
    expect(await api.files({ id })).toHaveProperty(['added.txt'], 'x');
  });
});

describe('what blocks a proposal', () => {
  it('saves a draft whose Kptfile is wrong, and says where and how to fix it', async () => {
    const broken = WEB.Kptfile.replace(/^pipeline:[\s\S]*/m, (block) => block.replace(/^(?=.)/gm, '  '));
    const draft = await api.save(await api.create('work/misplaced/first'), { ...WEB, Kptfile: broken });
    expect((await api.files(draft)).Kptfile).toBe(broken);
    await expect(api.step('propose', draft)).rejects.toMatchObject(
      refusal(409, 'blocked', 'Kptfile:9: `pipeline` belongs at the top level, not under `info`'),
    );
    const { fix } = (await api.call('GET /revisions/:id/render', { params: { id: draft.id } })).problems[0]!;
    expect(broken.slice(0, fix!.start) + fix!.text + broken.slice(fix!.end)).toBe(WEB.Kptfile);
  });

  it('holds a draft until its readiness gates are met', async () => {
    const gated = WEB.Kptfile.replace('pipeline:', '  readinessGates:\n    - conditionType: Tested\npipeline:');
    const draft = await api.save(await api.create('work/gated/first'), { ...WEB, Kptfile: gated });
    await expect(api.step('propose', draft)).rejects.toMatchObject(refusal(409, 'blocked', 'Tested has no condition'));
    const met = await api.save(draft, {
      Kptfile: `${gated}status:\n  conditions:\n    - {type: Tested, status: "True"}\n`,
    });
    expect((await api.step('propose', met)).lifecycle).toBe('Proposed');
  });

  it('holds an incomplete render until it is waived, for that draft alone', async () => {
    const files = { ...WEB, Kptfile: `${WEB.Kptfile}  validators:\n    - image: example.com/policy:v1\n` };
    const draft = await api.save(await api.create('work/waived/first'), files);
    await expect(api.step('propose', draft)).rejects.toMatchObject(refusal(409, 'blocked', 'example.com/policy:v1'));
    const params = { id: draft.id };
    await api.call('POST /revisions/:id/waivers', {
      params,
      body: { function: 'example.com/policy:v1', scope: 'revision', reason: 'Checked in CI' },
    });
    const { version } = await api.step('propose', draft);
    expect(JSON.stringify(await api.call('GET /revisions/:id/checks', { params }))).toContain(
      'Waived by Tester: Checked in CI',
    );

    await api.call('DELETE /revisions/:id', { params, query: { version } });
    await expect(api.publish(await api.create('work/waived/first'), files)).rejects.toMatchObject(
      refusal(409, 'blocked'),
    );
  });
});

describe('files', () => {
  it('refuses paths that a package cannot hold', async () => {
    const draft = await api.create('work/paths/first');
    for (const path of ['../up.yaml', '/etc/x', 'a/.git/config', '.veranda-merge', 'README.md/below']) {
      await expect(api.save(draft, { [path]: 'x' }), path).rejects.toMatchObject(refusal(400, 'bad-path'));
    }
  });

  it('keeps binaries, modes and every byte of text through clone, rename, save and publish', async () => {
    const odd = new Map(filesFromTexts({ ...WEB, 'notes é.txt': '\uFEFFone\r\ntwo' }))
      .set('logo.png', { content: Buffer.from([0x89, 0, 0xff]), mode: 'regular' })
      .set('run.sh', { content: '#!/bin/sh\n', mode: 'executable' })
      .set('link', { content: 'run.sh', mode: 'symlink' });
    const source = bareRepository();
    pushFolder(source, 'odd', odd);
    await api.register('odd', { url: source });
    const clone = await api.create('work/odd/first', { type: 'clone', from: 'odd.odd.main' });
    await api.publish(
      await api.save(clone, { 'run.sh': '#!/bin/sh\ntrue\n' }, { moves: [{ from: 'logo.png', to: 'img/logo.png' }] }),
    );

    const checkout = scratchFolder();
    git(checkout, 'clone', '--quiet', remote, '.');
    const files = readFolder(join(checkout, 'odd'));
    expect(files.get('img/logo.png')).toEqual(odd.get('logo.png'));
    expect(files.get('run.sh')).toEqual({ content: '#!/bin/sh\ntrue\n', mode: 'executable' });
    for (const path of ['link', 'notes é.txt']) expect(files.get(path)).toEqual(odd.get(path));
  });
});

describe('a clone', () => {
  it('gets a lock, identity marks and its context, and keeps the rest', async () => {
    const upstream = await published('blueprint');
    await api.register('sites', { deployment: true });
    const clone = await api.create('sites/eu/shop/first', { type: 'clone', from: upstream.id });
    const files = await api.files(clone);
    expect(clone.upstream).toMatchObject({
      repo: remote,
      directory: '/blueprint',
      ref: 'blueprint/v1',
      commit: git(remote, 'rev-parse', 'blueprint/v1'),
    });
    expect(files.Kptfile).toContain('  name: shop\n');
    expect(files.Kptfile).toContain('# shown in lists');
    expect(files['package-context.yaml']).toContain('  name: shop\n  region: north\n  package-path: eu/shop\n');
    expect(files['service.yaml']).toContain(
      "metadata: # kpt-merge: example/web\n  name: web\n  namespace: shop\n  annotations:\n    internal.kpt.dev/upstream-identifier: '|Service|example|web'\n",
    );
  });

  it.skipIf(!hasProgram('kpt'))('is fetched and updated by the real kpt once published', async () => {
    const upstream = await published('shared');
    await api.publish(await api.create('work/copy/first', { type: 'clone', from: upstream.id }));
    await api.publish(
      await api.replace(
        await api.create('work/shared/second', { type: 'copy', from: upstream.id }),
        'service.yaml',
        '80',
        '81',
      ),
    );

    const folder = scratchFolder();
    const kpt = (...args: string[]) =>
      execFileSync('kpt', args, {
        cwd: folder,
        stdio: 'pipe',
        env: { ...process.env, KPT_CACHE_DIR: scratchFolder() },
      });
    kpt('pkg', 'get', `file://${remote}/shared@v1`, 'fetched');
    expect(readFolder(join(folder, 'fetched')).get('service.yaml')?.content).toContain('port: 80');
    git(folder, 'clone', '--quiet', remote, 'checkout');
    kpt('pkg', 'update', 'checkout/copy@v2');
    expect(readFolder(join(folder, 'checkout/copy')).get('service.yaml')?.content).toContain('port: 81');
  });
});
