import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Gitea,
  git,
  hasProgram,
  scratchFolder,
  sendToApiServer,
  startApiServer,
  startGitea,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { refusal } from '../support/refusal';
import { Server } from '../support/server';
import { apply } from '../support/variants';

const HOOK_SECRET = 'shared with the host';
const PROGRAMS = ['gitea', 'gpg', 'kustomize', 'openssl', 'ssh', 'ssh-keygen'];
const NEVER = { activeSeconds: 3600, idleSeconds: 3600 };

describe.skipIf(!hasProgram(...PROGRAMS))('credentials, with Gitea', () => {
  const folder = scratchFolder();
  const file = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const newKey = (name: string) => {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(folder, name)]);
    return { secret: readFileSync(join(folder, name), 'utf8'), key: readFileSync(join(folder, `${name}.pub`), 'utf8') };
  };
  let gitea: Gitea;
  let server: Server;
  let sshKey: string;

  beforeAll(async () => {
    gitea = await startGitea();
    for (const name of ['control', 'blueprints', 'sites'])
      await gitea.call('POST', '/user/repos', { name, private: true, default_branch: 'main' });
    const [own, stranger] = [newKey('own'), newKey('stranger')];
    sshKey = own.secret;
    await gitea.call('POST', '/user/keys', { title: 'veranda', key: own.key });
    // As an editor on Windows saves them, and readable by all, as Kubernetes mounts them.
    const https = { url: gitea.https, tokenFile: file('token', `\uFEFF${gitea.token}\r\n`), caFile: gitea.caFile };
    const ssh = {
      url: gitea.ssh,
      sshKeyFile: file('key', sshKey.trim().replaceAll('\n', '\r\n')),
      knownHostsFile: file('hosts', gitea.knownHosts),
    };
    server = await Server.start({
      config: {
        polling: NEVER,
        control: { url: `${gitea.https}/control.git`, credential: 'control' },
        webhook: { secretFile: file('hook', `${HOOK_SECRET}\n`) },
        credentials: [
          { ...https, name: 'control', repositories: [] },
          { ...https, name: 'token', repositories: ['blue*'] },
          { ...https, name: 'expired', tokenFile: file('expired', '0'.repeat(40)) },
          { ...https, name: 'no-ca', caFile: undefined },
          { ...https, name: 'lost', tokenFile: join(folder, 'nothing') },
          { ...ssh, name: 'key' },
          { ...ssh, name: 'other-key', sshKeyFile: join(folder, 'stranger') },
          {
            ...ssh,
            name: 'other-host',
            knownHostsFile: file('others', gitea.knownHosts.replace(/ .*/s, ` ${stranger.key}`)),
          },
        ],
      },
    });
  });
  afterAll(async () => {
    await server?.stop();
    await gitea?.stop();
  });

  const register = (name: string, url: string, secret: string) =>
    server.api.register(name, { url, credentials: { secret } });
  const inGitea = (repository: string, ...args: string[]) =>
    git(folder, `--git-dir=${gitea.folderOf(repository)}`, ...args);
  const commit = (repository: string, path: string, text: string) =>
    gitea.call('POST', `/repos/dev/${repository}/contents/${path}`, { content: btoa(text) });
  const repository = (name: string) => server.api.call('GET /repositories/:name', { params: { name } });

  it('signs commits that a branch which requires signatures accepts', async () => {
    // Gitea takes an SSH key for signing only once its owner has proved it on a web page.
    const home = scratchFolder();
    const gpg = (...args: string[]) =>
      execFileSync('gpg', ['--homedir', home, '--batch', '--armor', '--passphrase=', ...args], {
        encoding: 'utf8',
        stdio: 'pipe',
      });
    onTestFinished(() => void execFileSync('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']));
    gpg('--quick-generate-key', 'Veranda <dev@example.com>', 'ed25519');
    await gitea.call('POST', '/user/repos', { name: 'signed', auto_init: true, default_branch: 'main' });
    const rule = { rule_name: 'main', enable_push: true, require_signed_commits: true };
    await gitea.call('POST', '/repos/dev/signed/branch_protections', rule);
    await gitea.call('POST', '/user/gpg_keys', { armored_public_key: gpg('--export') });
    const credentials = [
      { name: 'token', url: gitea.https, tokenFile: file('signer', gitea.token), caFile: gitea.caFile },
    ];
    const publishWith = async (name: string, signing?: object) => {
      const own = await Server.start({ config: { polling: NEVER, credentials, signing } });
      onTestFinished(() => own.stop());
      await own.api.register('signed', { url: `${gitea.https}/signed.git`, credentials: { secret: 'token' } });
      await own.api.publish(await own.api.create(`signed/${name}/one`), { 'notes.txt': 'Text' });
    };
    await expect(publishWith('db')).rejects.toMatchObject(refusal(409, 'push-rejected', 'unverified commit'));
    await publishWith('web', {
      format: 'gpg',
      keyFile: file('signing', gpg('--export-secret-keys')),
      name: 'Veranda',
      email: 'dev@example.com',
    });
    expect(inGitea('signed', 'tag')).toBe('web/v1');
  });

  it('works with a private host by token and by key, and leaks neither', async () => {
    // It says what is wrong with a credential, and registers nothing.
    const [https, ssh] = [`${gitea.https}/sites.git`, `${gitea.ssh}/sites.git`];
    for (const [credential, url, status, code] of [
      ['expired', https, 403, 'bad-credentials'],
      ['no-ca', https, 502, 'untrusted-certificate'],
      ['lost', https, 502, 'unreadable-credential'],
      ['other-key', ssh, 403, 'bad-credentials'],
      ['other-host', ssh, 502, 'unknown-host-key'],
      ['misspelt', https, 400, 'no-such-credential'],
      ['key', https, 403, 'credential-not-allowed'],
      ['token', https, 403, 'credential-not-allowed'],
      ['control', https, 403, 'credential-not-allowed'],
    ] as const) {
      await expect(register('sites', url, credential)).rejects.toMatchObject(refusal(status, code, `"${credential}"`));
    }
    expect((await server.api.call('GET /repositories')).items).toEqual([]);

    // It publishes by token, and clones from there into a repository that takes an SSH key.
    const { api } = server;
    await register('blueprints', `${gitea.https}/blueprints.git`, 'token');
    await register('sites', `${gitea.ssh}/sites.git`, 'key');
    const blueprint = await api.publish(await api.create('blueprints/web/one'), {
      'kustomization.yaml': 'configMapGenerator:\n  - name: private-base\n',
    });
    const site = await api.create('sites/web/one', { type: 'clone', from: blueprint.id });
    expect(inGitea('blueprints', 'tag')).toBe('web/v1');
    expect(inGitea('sites', 'show', 'drafts/web/one:web/Kptfile')).toContain('ref: web/v1');
    expect(inGitea('control', 'show', 'main:repositories/sites.yaml')).toMatch(/secretRef:\s+name: key/);

    // A remote base is read by the token of the repository that is registered there.
    await api.save(site, { 'kustomization.yaml': `resources:\n  - ${gitea.https}/blueprints//web?ref=web/v1\n` });
    const manifests = await fetch(`${server.url}/api/v1/revisions/${site.id}/manifests.yaml`);
    expect(await manifests.text()).toContain('name: private-base');
    // Not even its authority is lent to an address that no repository is registered at.
    const address = `${gitea.https}/control.git//repositories`;
    await expect(api.call('POST /addresses/preview', { body: { address } })).rejects.toMatchObject(
      refusal(502, 'untrusted-certificate'),
    );

    // It refreshes on Gitea's signed webhook, and shows a Repository nothing by another's credential.
    for (const [name, content_type] of [
      ['blueprints', 'json'],
      ['control', 'form'],
    ]) {
      const config = { url: `${server.url}/webhooks/git`, content_type, secret: HOOK_SECRET };
      await gitea.call('POST', `/repos/dev/${name}/hooks`, { type: 'gitea', active: true, events: ['push'], config });
    }
    await commit('blueprints', 'db/Kptfile', 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: db\n');
    await expect.poll(() => repository('blueprints'), { timeout: 60_000 }).toMatchObject({ packageCount: 2 });

    const borrower = (name: string, secretRef?: object) =>
      JSON.stringify({
        apiVersion: 'config.porch.kpt.dev/v1alpha1',
        kind: 'Repository',
        metadata: { name },
        spec: { git: { repo: `${gitea.https}/blueprints.git`, secretRef } },
      });
    await commit('control', 'more.yaml', `${borrower('named', { name: 'token' })}\n---\n${borrower('unnamed')}\n`);
    const states = async () =>
      (await server.api.call('GET /repositories')).items.map((it) => `${it.name} ${it.state} ${it.packageCount}`);
    await expect
      .poll(states, { timeout: 60_000 })
      .toEqual(['blueprints ready 2', 'named failing 0', 'sites ready 1', 'unnamed failing 0']);
    expect((await repository('named')).error).toContain('is not for a repository named "named"');

    // It leaves no secret in an answer, the log, the data folder or git.
    const answers = await Promise.all(
      ['credentials', 'repositories', 'objects', 'session'].map(async (path) =>
        (await fetch(`${server.url}/api/v1/${path}`)).text(),
      ),
    );
    expect(JSON.parse(answers[0] ?? '').items[0]).toEqual({ name: 'token', url: gitea.https });
    const stored = readdirSync(server.dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
    const pushed = ['control', 'blueprints', 'sites'].map((name) =>
      inGitea(name, 'cat-file', '--batch-all-objects', '--batch'),
    );
    const everything = [...answers, server.log, ...stored, ...pushed].join('\n');
    expect(everything).toContain('secretRef');
    for (const secret of [gitea.token, btoa(`x-access-token:${gitea.token}`), sshKey.split('\n')[3], HOOK_SECRET])
      expect(everything.includes(secret ?? '')).toBe(false);
  });

  it('starts an empty repository so that Gitea takes its branch for the default, not a draft', async () => {
    const { api } = server;
    for (const [name, branch, expected] of [
      ['asked', 'prod', 'prod'],
      ['unasked', undefined, 'master'],
    ] as const) {
      await gitea.call('POST', '/user/repos', { name, default_branch: 'master' });
      await api.register(`blue-${name}`, {
        url: `${gitea.https}/${name}.git`,
        branch,
        credentials: { secret: 'token' },
      });
      await api.publish(await api.create(`blue-${name}/web/one`));
      expect(JSON.parse(await gitea.call('GET', `/repos/dev/${name}`)).default_branch).toBe(expected);
      expect(inGitea(name, 'show', 'HEAD:web/Kptfile')).toContain('name: web');
      await api.call('DELETE /repositories/:name', { params: { name: `blue-${name}` } });
    }
  });

  it.skipIf(!hasProgram('etcd', 'kube-apiserver'))('reads Kubernetes Secrets, and notices a renewed one', async () => {
    for (const name of ['hub-control', 'hub-blueprints', 'hub-sites'])
      await gitea.call('POST', '/user/repos', { name, private: true, default_branch: 'main', auto_init: true });
    const cluster = await startApiServer();
    onTestFinished(() => cluster.stop());
    const secrets = '/api/v1/namespaces/default/secrets';
    const ca = { 'ca.crt': readFileSync(gitea.caFile, 'utf8') };
    const kept = {
      basic: ['kubernetes.io/basic-auth', { username: 'dev', password: gitea.token, ...ca }],
      bearer: ['Opaque', { bearerToken: 'expired', ...ca }],
      ssh: ['kubernetes.io/ssh-auth', { 'ssh-privatekey': sshKey, known_hosts: gitea.knownHosts }],
    };
    for (const [name, [type, stringData]] of Object.entries(kept))
      await sendToApiServer(cluster, 'POST', secrets, { metadata: { name }, type, stringData });
    const from = (name: string, secret: string, url: string) => ({
      name,
      url,
      secret: { name: secret, cluster: 'hub' },
    });
    const hub = await Server.start({
      config: {
        polling: NEVER,
        clusters: [{ name: 'hub', context: 'test', kubeconfig: cluster.kubeconfig }],
        control: { url: `${gitea.https}/hub-control.git`, credential: 'control' },
        credentials: [
          from('control', 'basic', gitea.https),
          from('token', 'bearer', gitea.https),
          from('key', 'ssh', gitea.ssh),
          from('lost', 'nothing', gitea.https),
        ],
      },
    });
    onTestFinished(() => hub.stop());
    const { api } = hub;
    await api.register('sites', { url: `${gitea.ssh}/hub-sites.git`, credentials: { secret: 'key' } });
    const url = `${gitea.https}/hub-blueprints.git`;
    await expect(api.register('more', { url, credentials: { secret: 'lost' } })).rejects.toMatchObject(
      refusal(502, 'unreadable-credential', '"nothing" not found'),
    );
    const spec = { git: { repo: url, secretRef: { name: 'token' } } };
    await apply(
      api,
      JSON.stringify({
        apiVersion: 'config.porch.kpt.dev/v1alpha1',
        kind: 'Repository',
        metadata: { name: 'blueprints' },
        spec,
      }),
    );
    const refresh = () => api.call('POST /repositories/:name/refresh', { params: { name: 'blueprints' } });
    expect((await refresh()).error).toContain('refused the credential "token"');

    await sendToApiServer(cluster, 'PATCH', `${secrets}/bearer`, { stringData: { bearerToken: gitea.token } });
    await expect.poll(refresh, { timeout: 30_000, interval: 1000 }).toMatchObject({ state: 'ready' });
  });
});
