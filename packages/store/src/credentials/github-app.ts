import { messageOf, VerandaError } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { trusting } from '../web/trusting';
import type { GitHubApp } from './secrets';

export interface InstallationToken {
  readonly installationId: number;
  readonly token: string;
  readonly expiresAt: number;
}

export interface TokenRequest {
  /** The credential's name, for errors. */
  readonly credential: string;
  readonly app: GitHubApp;
  /** The host's web address. */
  readonly server: string;
  /** The organisation or user whose installation is meant, if the app names none. */
  readonly owner: string;
  readonly ca: string | undefined;
}

/** A token lasts an hour, and a clone that starts with one needs it until it ends. */
const RENEW_EARLY_MS = 10 * 60_000;
/** Without this pause, every repository's poll would ask a failing host again. */
const RETRY_MS = 10_000;
const TIMEOUT_MS = 30_000;
const JWT = /eyJ[\w-]*\.[\w-]*\.[\w-]*/g;

const installationAnswer = z.object({ id: z.int() });
const tokenAnswer = z.object({ token: z.string().regex(/^\S+$/), expires_at: z.iso.datetime({ offset: true }) });

/** The tokens of GitHub Apps' installations. Each is fetched once, and again shortly before it expires. */
export class InstallationTokens {
  readonly #kept = new LRUCache<string, { token: Promise<InstallationToken>; renewAt: number }>({ max: 1000 });

  get(request: TokenRequest): Promise<InstallationToken> {
    const key = JSON.stringify({ ...request, owner: request.app.installationId ?? request.owner.toLowerCase() });
    const kept = this.#kept.get(key);
    if (kept && Date.now() < kept.renewAt) return kept.token;
    const fresh = { token: fetchToken(request), renewAt: Number.POSITIVE_INFINITY };
    this.#kept.set(key, fresh);
    const renewAt = (time: number): void => {
      fresh.renewAt = Math.max(time, Date.now() + RETRY_MS);
    };
    fresh.token.then(
      ({ expiresAt }) => renewAt(expiresAt - RENEW_EARLY_MS),
      () => renewAt(0),
    );
    return fresh.token;
  }
}

/** GitHub's own clouds serve the API from a host of its own, and Enterprise Server from a path. */
export function githubApiOf(server: string): string {
  const { origin, hostname } = new URL(server);
  return hostname === 'github.com' || hostname.endsWith('.ghe.com') ? `https://api.${hostname}` : `${origin}/api/v3`;
}

async function fetchToken(request: TokenRequest): Promise<InstallationToken> {
  const { app, server, owner, ca } = request;
  const [{ createAppAuth }, octokit] = await Promise.all([import('@octokit/auth-app'), import('@octokit/request')]);
  const baseUrl = githubApiOf(server);
  const dispatcher = ca && (await trusting(new URL(baseUrl), ca));
  const send: typeof fetch = (url, init) =>
    fetch(url, { ...init, ...(dispatcher ? { dispatcher } : {}) } as RequestInit);
  // The library's own cache renews too late, and takes two hosts' installations with one id for the same.
  const { hook } = createAppAuth({ appId: app.appId, privateKey: app.privateKey, log: { warn: () => undefined } });
  const ask = octokit.request.defaults({
    baseUrl,
    request: { hook, fetch: send, redirect: 'error', signal: AbortSignal.timeout(TIMEOUT_MS) },
  });
  const findInstallation = async (): Promise<number> => {
    const { data } = await ask('GET /orgs/{org}/installation', { org: owner }).catch((error: unknown) =>
      statusOf(error) === 404 ? ask('GET /users/{username}/installation', { username: owner }) : Promise.reject(error),
    );
    return installationAnswer.parse(data).id;
  };
  try {
    const id = app.installationId ?? (await findInstallation());
    const { data } = await ask('POST /app/installations/{installation_id}/access_tokens', { installation_id: id });
    const { token, expires_at } = tokenAnswer.parse(data);
    return { installationId: id, token, expiresAt: Date.parse(expires_at) };
  } catch (error) {
    throw failure(request, error);
  }
}

function statusOf(error: unknown): number | undefined {
  return z.object({ status: z.number() }).safeParse(error).data?.status;
}

/** The library's error holds the request, so only its words are passed on. */
function failure({ credential, app, server, owner }: TokenRequest, error: unknown): VerandaError {
  const subject = `the GitHub App of the credential "${credential}"`;
  const words = error instanceof z.ZodError ? "the answer is not GitHub's" : messageOf(error).replace(JWT, '[hidden]');
  const status = statusOf(error);
  if (status === 404) {
    const remedy = app.installationId ? 'Check its `installationId`.' : `Install it for ${owner}.`;
    return new VerandaError(
      'forbidden',
      'bad-credentials',
      `${server} has no such installation of ${subject}. ${remedy}`,
    );
  }
  if (status === 401 || status === 403) {
    const message = `${server} refused ${subject} (${words.slice(0, 300)}). Check its id and its private key.`;
    return new VerandaError('forbidden', 'bad-credentials', message);
  }
  const message = `${server} gave no token to ${subject} (${words.slice(0, 300)}). Check the address, the network and its \`caFile\`.`;
  return new VerandaError('unreachable', 'host-unreachable', message);
}
