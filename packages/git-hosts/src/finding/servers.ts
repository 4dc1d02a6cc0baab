import { type Answer, exchange, jsonOf, reasonIn } from '../connection/exchange';
import { unreachable } from '../connection/failures';
import type { HostKind } from '../git-host';

export interface Server {
  readonly kind: HostKind;
  readonly name: string;
  readonly api: string;
}

const WELL_KNOWN: Readonly<Record<string, Server>> = {
  'https://github.com': { kind: 'github', name: 'GitHub', api: 'https://api.github.com' },
  'https://gitlab.com': { kind: 'gitlab', name: 'GitLab', api: 'https://gitlab.com/api/v4' },
  'https://codeberg.org': { kind: 'gitea', name: 'Forgejo', api: 'https://codeberg.org/api/v1' },
  'https://gitea.com': { kind: 'gitea', name: 'Gitea', api: 'https://gitea.com/api/v1' },
};

export function wellKnownServer(root: string): Server | undefined {
  const tenant = /^https?:\/\/([\w-]+\.ghe\.com)$/.exec(root)?.[1];
  if (tenant) return { kind: 'github', name: 'GitHub', api: `https://api.${tenant}` };
  return WELL_KNOWN[root.replace(/^http:/, 'https:')];
}

export function isOtherHost(host: string): boolean {
  return /(?:^|\.)(?:dev\.azure\.com|visualstudio\.com|bitbucket\.org)$/.test(host);
}

interface Probe {
  readonly kind: HostKind;
  readonly api: string;
  readonly route: string;
  nameIn(answer: Answer): string | undefined;
}

/** Each host can be told by its answer to a stranger, so no token is sent before the host is known. */
const PROBES: readonly Probe[] = [
  {
    kind: 'github',
    api: '/api/v3',
    route: '/meta',
    nameIn: ({ headers }) => (headers.has('x-github-enterprise-version') ? 'GitHub Enterprise Server' : undefined),
  },
  {
    kind: 'gitlab',
    api: '/api/v4',
    route: '/version',
    nameIn: ({ status, headers, text }) =>
      status === 401 && (headers.has('x-gitlab-meta') || reasonIn(text) === '401 Unauthorized') ? 'GitLab' : undefined,
  },
  {
    kind: 'gitea',
    api: '/api/v1',
    route: '/version',
    nameIn({ status, text }): string | undefined {
      if (status === 403 && /^only signed in user/i.test(reasonIn(text))) return 'Gitea';
      const { version } = (jsonOf(text) ?? {}) as { version?: unknown };
      if (status !== 200 || typeof version !== 'string') return undefined;
      // Forgejo appends the version of Gitea that it is compatible with.
      return version.includes('+gitea-') ? 'Forgejo' : 'Gitea';
    },
  },
];

/** Undefined if what answers at `root` is no host that Veranda knows. */
export async function probeServer(root: string, ca: string | undefined): Promise<Server | undefined> {
  for (const { kind, api, route, nameIn } of PROBES) {
    const url = new URL(root + api + route);
    const headers = { accept: 'application/json', 'user-agent': 'Veranda' };
    const answer = await exchange(url, { method: 'GET', headers, ca });
    const name = nameIn(answer);
    if (name) return { kind, name, api: root + api };
    // These say nothing of what the server is.
    if ([429, 502, 503, 504].includes(answer.status)) throw unreachable(url.host, `status ${answer.status}`);
  }
  return undefined;
}
