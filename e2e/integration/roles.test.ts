import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Job, Revision } from '@veranda/api';
import { bareRepository, git, hasProgram, scratchFolder } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import type { Client } from '../support/client';
import { refusal } from '../support/refusal';
import type { Server } from '../support/server';
import { clientFor, type Members, startTeam } from '../support/team';
import { apply, configMapYaml, repositoryYaml, setYaml, targetOf, variantYaml } from '../support/variants';

const MISSING_ROLE = refusal(403, 'missing-role');
const variantOf = (name: string, repo: string, from = 'blueprints') =>
  variantYaml(name, { upstream: { repo: from, package: 'web', revision: 1 }, downstream: { repo, package: name } });

let server: Server;
let [admin, second, author, approver] = [] as Client[] as [Client, Client, Client, Client];
let sitesUrl = '';
const vaultUrl = 'https://git.invalid/vault.git';
let hidden: Revision;

async function publish(draft: Revision) {
  return second.step('approve', await admin.step('propose', draft));
}

async function finished(api: Client, { id }: Job) {
  const read = () => api.call('GET /jobs/:id', { params: { id } });
  await vi.waitUntil(async () => (await read()).state === 'finished', { timeout: 60_000, interval: 200 });
  return read();
}

async function setUp() {
  // A team's packages may name no local path, so the vault gets an address that git leads back to one.
  vi.stubEnv('GIT_CONFIG_KEY_0', `url.${bareRepository()}.insteadOf`);
  vi.stubEnv('GIT_CONFIG_VALUE_0', vaultUrl);
  vi.stubEnv('GIT_CONFIG_COUNT', '1');
  const blueprints = { role: 'viewer', repositories: ['blueprints'] } satisfies Members[string][number];
  server = await startTeam(
    {
      admin: [{ role: 'admin' }],
      second: [{ role: 'approver' }],
      author: [blueprints, { role: 'author', repositories: ['sites'] }],
      approver: [blueprints, { role: 'approver', repositories: ['sites'] }],
    },
    { separateApprover: true, kustomize: { allowedHosts: ['git.invalid'] } },
  );
  [admin, second, author, approver] = ['admin', 'second', 'author', 'approver'].map((name) =>
    clientFor(server, name),
  ) as never;
  [sitesUrl] = await Promise.all([
    admin.register('sites'),
    admin.register('vault', { url: vaultUrl }),
    admin.register('blueprints'),
  ]);
  const web = await publish(
    await admin.save(await admin.create('blueprints/web/one'), { 'a.yaml': configMapYaml('open', {}) }),
  );
  const files = { 'b.yaml': configMapYaml('classified', {}), 'kustomization.yaml': 'resources: [b.yaml]\n' };
  hidden = await publish(await admin.save(await admin.create('vault/web/one', { type: 'clone', from: web.id }), files));
  await apply(admin, variantOf('north', 'sites'), variantOf('bunker', 'vault'));
  await admin.call('POST /variants/reconcile', { body: {} });
}

// It has a server of its own, since the other tests name the vault in packages that everyone may read.
describe('a repository in which one has no role', () => {
  beforeAll(setUp);
  afterAll(() => server.stop());

  it('is in no list, search, graph or inbox', async () => {
    const bunker = await targetOf(admin, 'bunker');
    const revisions = [{ variant: 'bunker', id: bunker.id, version: bunker.version }];
    const job = await finished(admin, await admin.call('POST /jobs', { body: { action: 'propose', revisions } }));
    const lists = (api: Client) =>
      Promise.all([
        ...(
          [
            'repositories',
            'packages',
            'revisions',
            'inbox',
            'objects',
            'variants',
            'fleet',
            'fleet/changes',
            'drafts',
            'drafts/changes',
            'activity',
          ] as const
        ).map((list) => api.call(`GET /${list}`)),
        api.call('GET /search', { query: { q: 'classified' } }),
        api.call('GET /revisions/:id/lineage', { params: { id: 'blueprints.web.one' } }),
        api.call('GET /jobs'),
      ]).then((answers) =>
        answers.map((answer) => new RegExp(`vault|bunker|classified|${job.id}`).test(JSON.stringify(answer))),
      );

    expect(await lists(second)).not.toContain(false);
    expect(await lists(approver)).not.toContain(true);
    await expect(approver.call('GET /jobs/:id', { params: { id: job.id } })).rejects.toMatchObject(MISSING_ROLE);
    await expect(approver.call('POST /jobs/:id/retry', { params: { id: job.id } })).rejects.toMatchObject(MISSING_ROLE);
  });
});

describe('a team with roles', () => {
  beforeAll(setUp);
  afterAll(() => server.stop());

  describe('a repository in which one has no role', () => {
    it('sends no events', async () => {
      const { body } = await fetch(`${server.url}/api/v1/events`, { headers: { Authorization: 'Bearer author' } });
      await admin.create('vault/quiet/one');
      await admin.create('sites/loud/one');
      let heard = '';
      for await (const text of body!.pipeThrough(new TextDecoderStream())) {
        heard += text;
        if (heard.includes('"sites"')) break;
      }
      expect(heard).toContain('"sites"');
      expect(heard).not.toContain('vault');
    });

    it('cannot be read through a package that one may write', async () => {
      const draft = await author.create('sites/mine/one');
      const { Kptfile } = await author.files(draft);
      const lock = `upstreamLock:\n  type: git\n  git: {repo: "${vaultUrl}", directory: /web, ref: main}\n`;
      for (const attempt of [
        () => author.create('sites/copy/one', { type: 'clone', from: hidden.id }),
        () => author.create('sites/copy/one', { type: 'import', address: `${vaultUrl}/web` }),
        () => author.create('sites/copy/one', { type: 'import', address: `${vaultUrl}.git//web` }),
        () => author.call('GET /revisions/:id/diff', { params: draft, query: { against: hidden.id } }),
        () => author.save(draft, { Kptfile: Kptfile + lock }),
        () => apply(author, variantOf('leak', 'sites', 'vault')),
        () => author.call('POST /objects/preview', { body: { yaml: variantOf('north', 'sites'), variant: 'bunker' } }),
      ]) {
        await expect(attempt()).rejects.toMatchObject(MISSING_ROLE);
      }

      const clone = await admin.create('sites/granted/one', { type: 'clone', from: hidden.id });
      const againstUpstream = (api: Client) =>
        api.call('GET /revisions/:id/diff', { params: clone, query: { against: 'upstream' } });
      await expect(againstUpstream(author)).rejects.toMatchObject(MISSING_ROLE);
      expect((await againstUpstream(second)).against).toBe('upstream web/v1');
    });

    it("cannot be locked on to by a package's own pipeline", async () => {
      const draft = await author.create('sites/sly/one', { type: 'clone', from: 'blueprints.web.one' });
      const source = `for it in ctx.resource_list["items"]:
  if it["kind"] == "Kptfile":
    it["upstreamLock"]["git"]["repo"] = "${vaultUrl}"
    it["info"] = {"description": "rendered"}`;
      const pipeline = `pipeline: ${JSON.stringify({ mutators: [{ image: 'starlark:v0.4', configMap: { source } }] })}\n`;
      const saved = await author.save(draft, { Kptfile: (await author.files(draft)).Kptfile + pipeline });
      expect(saved).toMatchObject({ description: 'rendered', upstream: { repo: draft.upstream?.repo } });
    });

    it.skipIf(!hasProgram('kustomize'))('is no remote base, even once someone else has built on it', async () => {
      const params = await author.save(await author.create('sites/overlay/one'), {
        'kustomization.yaml': `resources: ["${vaultUrl}//web?ref=main"]\n`,
      });
      expect((await second.call('GET /revisions/:id/manifests', { params })).text).toContain('classified');
      expect(await author.call('GET /revisions/:id/manifests', { params })).toMatchObject({
        text: '',
        failure: { code: 'missing-role' },
      });
    });
  });

  it("lets an author change only variants of the author's repositories", async () => {
    expect((await apply(author, variantOf('south', 'sites'))).targets).toMatchObject([{ action: 'create' }]);
    const set = setYaml('all', { upstream: { repo: 'blueprints', package: 'web', revision: 1 }, targets: [] });
    for (const yaml of [variantOf('east', 'vault'), variantOf('bunker', 'sites'), set, configMapYaml('source', {})]) {
      await expect(apply(author, yaml)).rejects.toMatchObject(MISSING_ROLE);
    }
    await expect(author.call('POST /objects', { body: { remove: ['PackageVariant/bunker'] } })).rejects.toMatchObject(
      MISSING_ROLE,
    );
    await expect(apply(second, repositoryYaml('vault-again', vaultUrl))).rejects.toMatchObject(MISSING_ROLE);
  });

  it('asks of a job what each item needs alone, and lets no author approve', async () => {
    const draft = await targetOf(admin, 'north');
    const { id, version } = await approver.step('propose', draft);
    const approve = (api: Client, target = id) =>
      api.call('POST /jobs', { body: { action: 'approve', revisions: [{ variant: 'north', id: target, version }] } });
    await expect(approve(author)).rejects.toMatchObject(MISSING_ROLE);
    await expect(approve(approver, hidden.id)).rejects.toMatchObject(MISSING_ROLE);
    const decisions = [{ signature: 'any', resolution: { take: 'local' as const } }];
    for (const body of [
      { action: 'resolve' as const, revisions: [{ id }, { id: hidden.id }], decisions },
      {
        action: 'discard' as const,
        revisions: [
          { id, version },
          { id: hidden.id, version },
        ],
      },
    ])
      await expect(author.call('POST /jobs', { body })).rejects.toMatchObject(MISSING_ROLE);

    const own = await finished(approver, await approve(approver));
    expect(own.items).toMatchObject([
      { state: 'failed', message: expect.stringContaining('someone else must approve') },
    ]);
    expect(await finished(second, await approve(second))).toMatchObject({ done: 1 });
  });

  it("keeps whoever amended another's commit with git from approving", async () => {
    const { id } = await author.create('sites/amended/one');
    const clone = scratchFolder();
    git(clone, 'clone', '--quiet', '--branch=drafts/amended/one', sitesUrl, '.');
    writeFileSync(join(clone, 'amended', 'README.md'), 'Mine too\n');
    git(clone, '-c', 'user.email=approver@example.com', 'commit', '--quiet', '--all', '--amend', '--no-edit');
    git(clone, 'push', '--quiet', '--force-with-lease');
    await admin.call('POST /repositories/:name/refresh', { params: { name: 'sites' } });

    const proposal = await author.step('propose', await author.revision(id));
    await expect(approver.step('approve', proposal)).rejects.toMatchObject(refusal(409, 'blocked', 'someone else'));
    expect((await second.step('approve', proposal)).revision).toBe(1);
  });

  it('keeps whoever saved or proposed from approving, and names each of them', async () => {
    const saved = await approver.save(await author.create('sites/pair/one'), { NOTES: 'Mine too' });
    const proposal = await author.step('propose', saved);
    await expect(approver.step('approve', proposal)).rejects.toMatchObject(refusal(409, 'blocked', 'someone else'));
    const published = await second.step('approve', proposal);

    const doomed = await approver.step('propose-deletion', published);
    await expect(approver.step('approve-deletion', doomed)).rejects.toMatchObject(
      refusal(409, 'blocked', 'someone else'),
    );
    // By date, the branch's earlier commits could come between those of the proposal.
    expect(git(sitesUrl, 'log', '--topo-order', '--format=%an <%ae>', 'pair/v1^..pair/v1').split('\n')).toEqual(
      ['second', 'author', 'approver', 'author'].map((name) => `${name} <${name}@example.com>`),
    );
    await second.step('approve-deletion', doomed);

    const log = server.log.split('\n').flatMap((line) => (line.includes(published.id) ? JSON.parse(line) : []));
    expect(log).toContainEqual(
      expect.objectContaining({ user: 'second@example.com', action: 'Approve', repository: 'sites' }),
    );
    await server.restart();
    const { items } = await author.call('GET /activity', { query: { q: 'pair' } });
    expect(items.map(({ by, action }) => `${by.name}: ${action}`)).toEqual([
      'second: Delete',
      'approver: Propose to delete',
      'second: Approve',
      'author: Propose',
      'approver: Save',
      'author: Create',
    ]);
  });
});
