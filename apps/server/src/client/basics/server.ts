import { type AnswerOf, ApiError, call, type RequestOf, type Routes, send } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { isLoopback } from '../../http/loopback';
import { readLogins } from './logins';

type PagedKey =
  'GET /packages' | 'GET /variants' | 'GET /revisions' | 'GET /targets' | 'GET /repositories/:name/targets';

/** A running Veranda, as one person or script reaches it. */
export class Server {
  /** Its origin. */
  readonly url: string;
  private readonly headers: Record<string, string>;

  constructor(address: string, token?: string) {
    this.url = originOf(address);
    if (token) this.requireSecure();
    // An error of `fetch` would quote it.
    if (token && !/^[!-~]+$/.test(token))
      throw new VerandaError('invalid', 'bad-token', 'The token holds a space or another character that no token has.');
    this.headers = token ? { Authorization: `Bearer ${token}` } : {};
  }

  requireSecure(): void {
    const { protocol, hostname } = new URL(this.url);
    if (protocol === 'https:' || isLoopback(hostname)) return;
    throw new VerandaError(
      'invalid',
      'insecure-server',
      `A token would cross to ${this.url} in the clear. Use its https:// address.`,
    );
  }

  /** A stored token goes only to the server that gave it. */
  static named(address: string | undefined): Server {
    const token = process.env.VERANDA_TOKEN?.trim();
    if (address && token) return new Server(address, token);
    const logins = readLogins();
    const url = address ? originOf(address) : logins[0]?.server;
    if (url) return new Server(url, token || logins.find(({ server }) => server === url)?.token);
    throw new VerandaError('invalid', 'no-server', 'Name a server: run `veranda login URL`, or give --server.');
  }

  call<Key extends keyof Routes>(
    key: Key,
    request = {} as RequestOf<Key>,
    signal?: AbortSignal,
  ): Promise<AnswerOf<Key>> {
    // As from an unset variable in a script. The address would then be that of a list.
    if (Object.values((request as { params?: object }).params ?? {}).includes(''))
      throw new VerandaError('invalid', 'bad-request', 'An id or a name is empty.');
    return call(key, request, { server: this.url, headers: this.headers, signal });
  }

  /** Every page of a list. */
  async all<Key extends PagedKey>(key: Key, request: RequestOf<Key>): Promise<AnswerOf<Key>> {
    const { query } = request as { query?: object };
    const items: unknown[] = [];
    for (let cursor: string | undefined; ; ) {
      const asked = { ...request, query: { ...query, limit: 1000, cursor } };
      const page = (await this.call(key, asked)) as { items: unknown[]; nextCursor: string | null };
      items.push(...page.items);
      if (!page.nextCursor) return { ...page, items } as AnswerOf<Key>;
      cursor = page.nextCursor;
    }
  }

  async bytes(request: RequestOf<'GET /revisions/:id/raw'>): Promise<Uint8Array> {
    const response = await send('GET /revisions/:id/raw', request, { server: this.url, headers: this.headers });
    return new Uint8Array(await (await accepted(response)).arrayBuffer());
  }

  /** For the routes of signing in and out, which lie outside the API. */
  async post(path: `/auth/${string}`, body: object = {}): Promise<Response> {
    const headers = { ...this.headers, 'Content-Type': 'application/json' };
    return accepted(await fetch(this.url + path, { method: 'POST', headers, body: JSON.stringify(body) }));
  }
}

async function accepted(response: Response): Promise<Response> {
  if (response.ok) return response;
  if (response.headers.get('Content-Type')?.includes('problem+json'))
    throw new ApiError((await response.json()) as never);
  throw new Error(`${response.url} answered ${response.status}.`);
}

/** People paste the address of any page, or type only the host. */
function originOf(address: string): string {
  const bare = URL.parse(`http://${address}`);
  const url = URL.parse(
    address.includes('://') ? address : `${isLoopback(bare?.hostname ?? '') ? 'http' : 'https'}://${address}`,
  );
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new VerandaError(
    'invalid',
    'bad-server',
    `"${address}" is not an address such as https://veranda.example.com.`,
  );
}
