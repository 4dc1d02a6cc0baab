import { readFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { LRUCache } from 'lru-cache';
import { parseLocation } from '../address/location';
import type { GitRunner } from '../git/runner';
import { userSetting } from '../git/user-setting';
import { memo } from '../memo';
import type { ApiAccess } from './api-access';
import { isScope } from './scope';
import { webAddressOf } from './web-address';

type Answer = Promise<ApiAccess | undefined>;

const HOST_KEPT_MS = 60_000;
/** Longer than an idle poll, since each repository then needs a process of its own. */
const PATH_KEPT_MS = 15 * 60_000;

/** The token that the user's own git has for a host. Git is asked once for all repositories there, where it can be. */
export class OwnAccess {
  readonly #answers = new LRUCache<string, Answer>({ max: 10_000 });
  readonly #settings = memo<string[]>({ bytes: 2 ** 20, sizeOf: () => 0, ttl: HOST_KEPT_MS });

  constructor(private readonly runner: GitRunner) {}

  async to(url: string): Answer {
    // This leaves out local folders, and addresses whose host could be read in two ways.
    if (!isScope(url)) return undefined;
    const address = webAddressOf(url);
    const isByPath = await this.#goesByPath(address);
    const key = isByPath ? address.href : `${address.username}@${address.origin}`;
    let answer = this.#answers.get(key);
    if (!answer) {
      answer = this.#ask(address);
      this.#answers.set(key, answer, { ttl: isByPath ? PATH_KEPT_MS : HOST_KEPT_MS });
    }
    const access = await answer;
    return access && parseLocation(url).transport === 'ssh' ? { ...access, server: address.origin } : access;
  }

  /** Whether git's settings may give two repositories of this host different answers. */
  async #goesByPath({ hostname }: URL): Promise<boolean> {
    const names = await this.#settings('', async () =>
      (
        await userSetting(this.runner, '--name-only', '--get-regexp', String.raw`^credential\.|^http\..*sslcainfo$`)
      ).split('\n'),
    );
    return names.some((name) => {
      const [, scope = '', key] = /^\w+\.(?:(.*)\.)?(\w+)$/.exec(name.toLowerCase()) ?? [];
      const mayApply = scope === '' || scope.includes(hostname) || scope.includes('*');
      return mayApply && (key === 'usehttppath' || /[^/:]\/./.test(scope));
    });
  }

  async #ask(address: URL): Answer {
    const { status, stdout } = await this.runner.remote(
      [`--git-dir=${devNull}`, '-c', 'credential.interactive=false', 'credential', 'fill'],
      undefined,
      `url=${address.href}\n\n`,
    );
    const field = (name: string): string | undefined => new RegExp(`^${name}=(.+)$`, 'm').exec(stdout)?.[1];
    const [username, password] = [field('username'), field('password')];
    if (status !== 0) return undefined;
    // GitHub and Gitea also take a token as the user's name, so the name is no part of the account's.
    const login = password && password !== 'x-oauth-basic' ? { token: password, username } : { token: username };
    if (!login.token) return undefined;
    return { ...login, token: login.token, account: `git at ${address.host}`, ca: await this.#authority(address) };
  }

  async #authority({ href }: URL): Promise<string | undefined> {
    const file =
      this.runner.env.GIT_SSL_CAINFO ||
      (await userSetting(this.runner, '--type=path', '--get-urlmatch', 'http.sslCAInfo', href));
    // Git reports a file that cannot be read when it fetches.
    return file ? readFile(file, 'utf8').catch(() => undefined) : undefined;
  }
}
