import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, hasProgram, scratchFolder } from '@veranda/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { CacheFault } from '../git/failures';
import { APPROVER, AUTHOR, draft, move, outcome, propose, publish } from '../testing/actions';
import { allRefs, fileWith, newCache, storeOn, writeScript } from '../testing/caches.test.support';
import type { SigningKeySettings } from './settings';

const OWNER = { name: 'Veranda', email: 'veranda@example.com' };

interface TestKey {
  readonly signing: SigningKeySettings;
  /** The settings with which git signs with it and verifies it. */
  readonly settings: Record<string, string>;
}

function sshKey(passphrase = ''): TestKey {
  const file = join(scratchFolder(), 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', file]);
  const signers = fileWith(`${OWNER.email} ${readFileSync(`${file}.pub`, 'utf8')}`);
  // Readable by all, and with the line ends of Windows.
  const keyFile = fileWith(readFileSync(file, 'utf8').replaceAll('\n', '\r\n'));
  return {
    signing: { ...OWNER, format: 'ssh', keyFile },
    settings: { 'gpg.format': 'ssh', 'user.signingKey': file, 'gpg.ssh.allowedSignersFile': signers },
  };
}

function gpgKey(passphrase = ''): TestKey {
  const home = scratchFolder();
  // Otherwise the agent takes seconds to protect a key.
  writeFileSync(join(home, 'gpg-agent.conf'), 's2k-count 65536\n');
  const options = ['--homedir', home, '--batch', '--pinentry-mode=loopback', `--passphrase=${passphrase}`];
  const gpg = (...args: string[]) => execFileSync('gpg', [...options, ...args], { encoding: 'utf8', stdio: 'pipe' });
  onTestFinished(() => void execFileSync('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']));
  gpg('--quick-generate-key', `${OWNER.name} <${OWNER.email}>`, 'ed25519');
  return {
    signing: { ...OWNER, format: 'gpg', keyFile: fileWith(gpg('--armor', '--export-secret-keys')) },
    settings: { 'gpg.program': writeScript(join(home, 'gpg'), `exec gpg --homedir ${home} "$@"`) },
  };
}

function userWith(settings: Record<string, string>, env = {}, ownFolder = scratchFolder()) {
  const config = fileWith('');
  const all = { 'user.name': OWNER.name, 'user.email': OWNER.email, 'commit.gpgSign': 'yes', ...settings };
  for (const setting of Object.entries(all)) git(ownFolder, 'config', `--file=${config}`, ...setting);
  return newCache({ signing: 'own', ownFolder, env: { GIT_CONFIG_GLOBAL: config, GIT_CONFIG_NOSYSTEM: '1', ...env } });
}

/** The committers of all commits on branches and tags. Throws unless git verifies each. */
function verifiedCommitters(remote: string, { settings }: TestKey): string[] {
  const options = Object.entries(settings).flatMap((setting) => ['-c', setting.join('=')]);
  git(remote, ...options, 'verify-commit', ...git(remote, 'rev-list', '--branches', '--tags').split('\n'));
  git(remote, 'fsck', '--strict');
  return [...new Set(git(remote, 'log', '--branches', '--format=%cn <%ce>').split('\n'))];
}
const ONLY_OWNER = ['Veranda <veranda@example.com>'];

describe.skipIf(!hasProgram('gpg', 'ssh-keygen', 'ssh-agent'))('signing', () => {
  describe.each([
    ['SSH', sshKey],
    ['GPG', gpgKey],
  ])('with %s', (_format, newKey) => {
    it('signs approvals that share a push with the configured key, and leaves no copy of it', async () => {
      const [remote, key, temporary] = [bareRepository(), newKey(), scratchFolder()];
      const cache = newCache({ signing: key.signing });
      vi.stubEnv('TMPDIR', temporary);
      onTestFinished(() => void vi.unstubAllEnvs());
      const store = storeOn(remote, cache);
      const proposals = await Promise.all(['a', 'b', 'c'].map((name) => propose(store, name, 'first')));
      await Promise.all(proposals.map((proposal) => move(store, proposal, 'Published')));
      expect(readdirSync(temporary)).toEqual([]);
      expect(verifiedCommitters(remote, key)).toEqual(ONLY_OWNER);
      expect(git(remote, 'tag', '--merged=main')).toBe('a/v1\nb/v1\nc/v1');
      expect(git(remote, 'log', '--glob=refs/veranda', '--format=raw')).not.toContain('gpgsig');
      expect(await cache.signs()).toBe(true);
      const history = await store.history({ package: 'b', workspace: 'first' });
      expect(history.map(({ actor, rewrittenBy }) => rewrittenBy ?? actor)).toEqual([APPROVER, AUTHOR, AUTHOR]);
    });

    it("signs as the user's git does", async () => {
      const [remote, key] = [bareRepository(), newKey()];
      await publish(storeOn(remote, userWith(key.settings)), 'web', 'first');
      expect(verifiedCommitters(remote, key)).toEqual(ONLY_OWNER);
    });

    it('says that a key must have no passphrase', async () => {
      const remote = bareRepository();
      const store = storeOn(remote, newCache({ signing: newKey('locked').signing }));
      const error = await draft(store, 'web', 'first').catch((it: unknown) => it);
      expect(error).toMatchObject({
        code: 'signing-failed',
        message: expect.stringMatching(/signing.keyFile.*passphrase/),
      });
      expect(error).not.toBeInstanceOf(CacheFault);
      expect(allRefs(remote)).toBe('');
    });
  });

  it("uses the user's SSH agent", async () => {
    const [key, socket] = [sshKey(), join(scratchFolder(), 'agent')];
    const agent = spawn('ssh-agent', ['-D', '-a', socket], { stdio: 'ignore' });
    onTestFinished(() => void agent.kill());
    await expect.poll(() => existsSync(socket), { timeout: 30_000 }).toBe(true);
    const { 'user.signingKey': file = '', ...settings } = key.settings;
    const env = { SSH_AUTH_SOCK: socket };
    execFileSync('ssh-add', [file], { env: { ...process.env, ...env }, stdio: 'pipe' });
    const literal = { 'user.signingKey': `key::${readFileSync(`${file}.pub`, 'utf8').trim()}` };
    for (const naming of [literal, { 'gpg.ssh.defaultKeyCommand': 'ssh-add -L' }]) {
      const remote = bareRepository();
      await draft(storeOn(remote, userWith({ ...settings, ...naming }, env)), 'web', 'first');
      expect(verifiedCommitters(remote, key)).toEqual(ONLY_OWNER);
    }
  });

  it('keeps who approved a change to `.`, and who changed the control repository', async () => {
    const [remote, key] = [bareRepository(), sshKey()];
    const cache = newCache({ signing: key.signing });
    const control = cache.openControl({ url: remote, branch: 'main' });
    const forged = `Begin\n\nVeranda-Committer: Other <other@example.com> 000000000000`;
    await control.update(AUTHOR, forged, () => filesFromTexts({ 'kustomization.yaml': '' }));
    expect((await control.commit(git(remote, 'rev-parse', 'main'))).by).toEqual([AUTHOR, AUTHOR]);

    const store = storeOn(remote, cache);
    const begun = await draft(store, '.', 'first', filesFromTexts({ 'kustomization.yaml': 'resources: []' }));
    const published = await move(store, await move(store, begun, 'Proposed'), 'Published');
    expect(await store.history(published)).toMatchObject([
      { action: 'approved', actor: APPROVER },
      { action: 'proposed', actor: AUTHOR },
    ]);
    expect(verifiedCommitters(remote, key)).toEqual(ONLY_OWNER);
  });

  it.each([
    ['someone else', 'tester@example.com', (tree: string) => tree.slice(0, 12)],
    ["the key's owner", OWNER.email, undefined],
  ])('sees that %s amended a commit, whatever its message says', async (_who, email, forge) => {
    const [remote, clone] = [bareRepository(), scratchFolder()];
    const store = storeOn(remote, newCache({ signing: sshKey().signing }));
    const begun = await draft(store, 'web', 'first');
    git(clone, 'clone', '--branch=drafts/web/first', remote, '.');
    writeFileSync(join(clone, 'web/notes.txt'), 'By hand');
    git(clone, 'add', '.');
    const message = git(clone, 'log', '-1', '--format=%B');
    const typed = forge ? message.replace(/\w+$/, forge(git(clone, 'write-tree'))) : message;
    git(clone, '-c', `user.email=${email}`, 'commit', '--amend', `--message=${typed}`);
    git(clone, 'push', '--force');
    await store.refresh();
    expect(await store.history(begun)).toMatchObject([{ actor: AUTHOR, rewrittenBy: { email } }]);
  });
});

describe("the user's git", () => {
  it('that does not sign leaves commits as they were', async () => {
    const [remote, cache] = [bareRepository(), userWith({ 'commit.gpgSign': 'off' })];
    await draft(storeOn(remote, cache), 'web', 'first');
    expect(await cache.signs()).toBe(false);
    expect(git(remote, 'log', '--all', '--format=raw')).not.toMatch(/gpgsig|veranda@/);
  });

  it.each([
    ['no-such-gpg', 'no-such-gpg cannot be started'],
    ['true', 'gave no signature'],
    ['false', 'false failed'],
  ])('whose program is %s stops a write, except to the data folder', async (program, words) => {
    const remote = bareRepository();
    const settings = { 'gpg.program': program };
    await expect(draft(storeOn(remote, userWith(settings)), 'web', 'first')).rejects.toThrow(
      new RegExp(`signWithOwnKey: false.*\n.*${words}`),
    );
    expect(await outcome(draft(storeOn(remote, userWith(settings, {}, join(remote, '..'))), 'web', 'first'))).toBe(
      'done',
    );
  });
});
