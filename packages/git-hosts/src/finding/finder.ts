import { createHash } from 'node:crypto';
import { setTimeout as wait } from 'node:timers/promises';
import { messageOf, VerandaError } from '@veranda/krm';
import type { ApiAccess } from '@veranda/store';
import { Connections } from '../connection/connection';
import { unlessRefused } from '../connection/failures';
import type { GitHost, HostKind } from '../git-host';
import type { HostFinder, HostFinderOptions } from '../hosts';
import type { Repository } from '../shared/repository';
import { Remembered } from './remembered';
import { isOtherHost, probeServer, type Server, wellKnownServer } from './servers';
import { addressOf, type WebAddress, webAddressOf } from './web-address';

const HOUR = 3_600_000;
const DEEPEST_ROOT = 3;

/** Each asks for the repository once, to learn whether the token is good for it. */
const CONNECT: Record<HostKind, (repository: Repository) => Promise<GitHost>> = {
  github: async (repository) => (await import('../github/github-host')).connectToGitHub(repository),
  gitlab: async (repository) => (await import('../gitlab/gitlab-host')).connectToGitLab(repository),
  gitea: async (repository) => (await import('../gitea/gitea-host')).connectToGitea(repository),
};

type Access = () => Promise<ApiAccess | undefined>;

export class Finder implements HostFinder {
  readonly #connections: Connections;
  readonly #servers: Remembered<Server>;
  readonly #hosts: Remembered<{ host: GitHost; latest: { access: Access } }>;

  constructor(private readonly options: HostFinderOptions) {
    this.#connections = new Connections(options.clock);
    this.#servers = new Remembered(options.clock, 24 * HOUR);
    this.#hosts = new Remembered(options.clock, HOUR);
  }

  async find(url: string, access: Access): Promise<GitHost | undefined> {
    const first = await access();
    const address = webAddressOf(url);
    if (!first || !address || isOtherHost(address.host)) return undefined;
    const place = await this.#locate(address, first);
    if (!place) return undefined;
    const { server, path } = place;
    const key = JSON.stringify([server.api, path, first.account, first.server]);
    const found = await this.#hosts.get(key, digest(first.token), async () => {
      const latest = { access };
      const send = this.#connections.open({
        api: server.api,
        takesPasswords: server.kind === 'gitea',
        async access(): Promise<ApiAccess | undefined> {
          const current = await latest.access();
          // A credential that now names another server holds that server's token.
          return current?.server === first.server ? current : undefined;
        },
      });
      const repository = { hostName: server.name, api: server.api, path, send, sleep: this.options.sleep ?? wait };
      const host = await unlessRefused(CONNECT[server.kind](repository));
      return host && { host, latest };
    });
    if (found) found.latest.access = access;
    return found?.host;
  }

  async #locate(address: WebAddress, access: ApiAccess): Promise<{ server: Server; path: string } | undefined> {
    for (const { root, parts } of placesOf(address, access.server)) {
      const server =
        wellKnownServer(root) ??
        (await this.#servers.get(root, access.ca ?? '', () => probeServer(root, access.ca).catch(asUnknown)));
      // Only GitLab has groups within groups.
      if (server && (parts.length === 2 || server.kind === 'gitlab')) return { server, path: parts.join('/') };
      if (wellKnownServer(root)) break;
    }
    return undefined;
  }
}

/** Where the server's own pages may begin, each with what is then left for the repository. */
function placesOf(
  { origin, isWeb, parts }: WebAddress,
  server: string | undefined,
): { root: string; parts: readonly string[] }[] {
  if (parts.length < 2) return [];
  const named = server && URL.canParse(server) ? new URL(server).href.replace(/\/$/, '') : undefined;
  if (!isWeb) return [{ root: named ?? origin, parts }];
  const places = parts
    .slice(1)
    .map((_, depth) => ({ root: addressOf(origin, parts.slice(0, depth)), parts: parts.slice(depth) }));
  const told = places.filter(({ root }) => root === named);
  return told.length > 0 ? told : places.slice(0, DEEPEST_ROOT + 1);
}

function digest(token: string): string {
  return createHash('sha256').update(token).digest('base64');
}

/** Git may well reach a remote whose web address this process cannot, as over SSH. */
function asUnknown(error: unknown): never {
  throw new VerandaError(
    'unreachable',
    'host-unknown',
    `Veranda cannot tell whether the git host needs pull requests. ${messageOf(error)}`,
  );
}
