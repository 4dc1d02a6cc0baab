import type { ApiAccess, Clock } from '@veranda/store';
import { cut } from '../shared/text';
import { AnswerCache } from './answer-cache';
import { type Answer, exchange, jsonOf, reasonIn } from './exchange';
import { refused, unreachable } from './failures';
import { RateLimit } from './rate-limits';

/** A `fetch` for the hosts' clients, which never see the token. Any status but success is a `VerandaError`. */
export type Send = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

export interface SignIn {
  /** The only place where the token may go. */
  readonly api: string;
  readonly access: () => Promise<ApiAccess | undefined>;
  /** Whether the API takes a user name and a password. */
  readonly takesPasswords: boolean;
}

/** Holds what the repositories of all hosts share: kept answers and rate limits. */
export class Connections {
  readonly #answers = new AnswerCache();
  readonly #limits = new Map<string, RateLimit>();

  constructor(private readonly clock: Clock) {}

  open({ api, access, takesPasswords }: SignIn): Send {
    const { origin, host } = new URL(api);
    return async (address, { method = 'GET', headers: given, body } = {}) => {
      const url = new URL(String(address));
      // The host names the address of each further page.
      if (url.origin !== origin) throw unreachable(host, `it points to ${url.host}, which gets no token`);
      const current = await access();
      if (!current) throw refused(host, { status: 401, said: 'the credential no longer has a token' });
      const secret = takesPasswords && current.username ? passwordOf(current) : undefined;
      const headers = {
        accept: 'application/json',
        ...Object.fromEntries(new Headers(given)),
        'user-agent': 'Veranda',
        authorization: secret ? `Basic ${secret}` : `Bearer ${current.token}`,
      };
      const send = (conditions: Record<string, string>): Promise<Answer> =>
        this.#limitOf(api, current.account).send(() =>
          exchange(url, {
            method,
            headers: { ...headers, ...conditions },
            body: typeof body === 'string' ? body : undefined,
            ca: current.ca,
          }),
        );
      const answer = await (method === 'GET' ? this.#answers.ask(current.account, url, send) : send({}));
      return responseOf(host, answer, [current.token, secret ?? current.token]);
    };
  }

  #limitOf(api: string, account: string): RateLimit {
    const key = `${api} ${account}`;
    const limit = this.#limits.get(key) ?? new RateLimit(new URL(api).host, this.clock);
    this.#limits.set(key, limit);
    return limit;
  }
}

function passwordOf({ username, token }: ApiAccess): string {
  return Buffer.from(`${username}:${token}`).toString('base64');
}

function responseOf(host: string, { status, headers, text }: Answer, secrets: readonly string[]): Response {
  const json = jsonOf(text);
  const mask = (words: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), words);
  if (status >= 300) {
    const said = cut(mask(reasonIn(text)).replace(/\s+/g, ' ').trim(), 500);
    if (status >= 500) throw unreachable(host, `status ${status}${said && `: ${said}`}`, status);
    throw refused(host, { status, said });
  }
  // A proxy may answer with its sign-in page.
  if (text !== '' && json === undefined) throw unreachable(host, 'its answer is not JSON');
  // GraphQL reports errors with status 200.
  const body = (json as { errors?: unknown } | null | undefined)?.errors ? mask(text) : text;
  const response = new Response(body || null, { status, headers });
  response.headers.set('content-type', 'application/json');
  return response;
}
