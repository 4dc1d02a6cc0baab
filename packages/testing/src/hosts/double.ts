import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Clock } from '@veranda/store';
import { scratchFolder } from '../scratch';
import { Allowance } from './allowance';
import { type DoubleRepository, doubleRepository } from './double-repository';
import type { HostAccount, HostUnderTest } from './host-under-test';
import { ACCOUNTS, type Manners, RepositoryModel } from './model';
import { type Call, findRoute, Refused, type Reply, type Routes, refuse } from './routes';
import { installHook, serveGit } from './serve-git';

/** What makes a double one host or the other. */
export interface Dialect extends Manners {
  readonly kind: 'github' | 'gitlab';
  /** What comes before each of the routes. */
  readonly prefix: string;
  readonly routes: Routes;
  readonly headers: Readonly<Record<string, string>>;
  readonly unauthorized: string;
  readonly pushRefusal: string;
  readonly limit: { readonly requests: number; readonly periodMs: number; readonly countsUnchanged: boolean };
  limitHeaders(allowance: Allowance): Record<string, string>;
  /** With `seconds`, the limit is the one on bursts. */
  limited(allowance: Allowance, now: number, seconds: number | undefined): Reply;
}

export interface DoubleOptions {
  /** For times and rate limits. */
  readonly clock?: Clock;
  /** Serves everything below this path, such as `/gitlab`. */
  readonly subPath?: string;
}

export interface Exchange {
  /** Such as `GET /repos/{owner}/{repo}`. Undefined if the double has no such route. */
  readonly route: string | undefined;
  readonly url: URL;
  readonly body: Readonly<Record<string, unknown>>;
  readonly status: number;
  readonly answer: unknown;
}

export interface HostDouble extends HostUnderTest {
  /** Requests to the API, and those of them that count against the limit. A test may set them to 0. */
  readonly requests: { total: number; counted: number };
  readonly routes: readonly string[];
  createRepository(name?: string): Promise<DoubleRepository>;
  /** Leaves `veranda` so many requests for so long. */
  limitRequests(left: number, seconds: number): void;
  /** Refuses all requests for so long, as after a burst. */
  throttle(seconds: number): void;
  /** For so many looks at a pull request, the host has not worked out whether it can be merged. */
  delayChecks(looks: number): void;
  /** For so many requests, pull requests stay at the commit that they have. */
  delayPushes(requests: number): void;
  /** Called after each request took effect. Its answer waits for the listener. Gives a function that stops this. */
  watch(listener: (exchange: Exchange) => unknown): () => void;
}

export async function startDouble(dialect: Dialect, options: DoubleOptions): Promise<HostDouble> {
  const double = new Double(dialect, options);
  await double.listen();
  return double;
}

class Double implements HostDouble {
  readonly kind: Dialect['kind'];
  readonly routes: readonly string[];
  readonly caFile = undefined;
  readonly requests = { total: 0, counted: 0 };
  readonly tokens = {
    dev: 'token-of-dev',
    veranda: 'token-of-veranda',
    colleague: 'token-of-colleague',
    reader: 'token-of-reader',
  };
  server = '';
  readonly #root = scratchFolder();
  readonly #http = createServer((request, response) => {
    this.#serve(request, response).catch((error: Error) => {
      response.writeHead(500).end(JSON.stringify({ message: error.message }));
    });
  });
  readonly #repositories = new Map<string, RepositoryModel>();
  readonly #allowances = new Map<HostAccount, Allowance>();
  readonly #listeners = new Set<(exchange: Exchange) => unknown>();
  readonly #delays = { checks: 0, pushes: 0 };
  #throttledUntil = 0;
  #lastId = 100;

  constructor(
    private readonly dialect: Dialect,
    private readonly options: DoubleOptions,
  ) {
    this.kind = dialect.kind;
    this.routes = Object.keys(dialect.routes);
    installHook(this.#root);
  }

  async listen(): Promise<void> {
    // Tests block this process with calls of git, and a connection that timed out meanwhile would fail a request.
    this.#http.keepAliveTimeout = 0;
    await once(this.#http.listen(0, '127.0.0.1'), 'listening');
    this.server = `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}${this.options.subPath ?? ''}`;
  }

  async stop(): Promise<void> {
    this.#http.close();
    this.#http.closeAllConnections();
  }

  signingKey(): string {
    const file = join(this.#root, 'signing-key');
    if (!existsSync(file)) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
    return file;
  }

  async createRepository(name = `repository-${this.#repositories.size + 1}`): Promise<DoubleRepository> {
    const create = (path: string): RepositoryModel => {
      if (this.#repositories.has(path)) throw new Error(`The repository ${path} exists.`);
      const host = { manners: this.dialect, now: () => this.#now(), nextId: () => ++this.#lastId };
      const model = new RepositoryModel(path, join(this.#root, `${path}.git`), host);
      this.#repositories.set(path, model);
      return model;
    };
    return doubleRepository(create(`dev/${name}`), {
      server: this.server,
      signingKey: () => this.signingKey(),
      create,
    });
  }

  limitRequests(left: number, seconds: number): void {
    this.#allowanceOf('veranda').set(left, seconds * 1000);
  }

  throttle(seconds: number): void {
    this.#throttledUntil = this.#now() + seconds * 1000;
  }

  delayChecks(looks: number): void {
    this.#delays.checks = looks;
  }

  delayPushes(requests: number): void {
    this.#delays.pushes = requests;
  }

  watch(listener: (exchange: Exchange) => unknown): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #now(): number {
    return (this.options.clock ?? Date).now();
  }

  #allowanceOf(account: HostAccount): Allowance {
    const { requests, periodMs } = this.dialect.limit;
    const allowance = this.#allowances.get(account) ?? new Allowance(requests, periodMs, () => this.#now());
    this.#allowances.set(account, allowance);
    return allowance;
  }

  #accountOf({ headers }: IncomingMessage): HostAccount | undefined {
    const [scheme, value = ''] = headers.authorization?.split(' ') ?? [];
    const token = scheme === 'Basic' ? Buffer.from(value, 'base64').toString().split(':')[1] : value;
    return ACCOUNTS.find((account) => this.tokens[account] === token);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const url = new URL(request.url ?? '', this.server);
    const { subPath = '' } = this.options;
    if (!url.pathname.startsWith(`${subPath}/`)) return response.writeHead(404).end();
    const path = url.pathname.slice(subPath.length);
    const account = this.#accountOf(request);
    const name = /^\/(.+?)(?:\.git)?\/(?:info\/refs|git-upload-pack|git-receive-pack)$/.exec(path)?.[1];
    if (name) {
      request.url = path + url.search;
      const repository = this.#repositories.get(name);
      return serveGit({ root: this.#root, repository, account, refusal: this.dialect.pushRefusal }, request, response);
    }
    const { prefix, routes } = this.dialect;
    const route = path === '/api/graphql' ? '/graphql' : path.startsWith(prefix) && path.slice(prefix.length);
    if (!route) return response.writeHead(404).end();

    this.requests.total++;
    const body = JSON.parse((await text(request)) || '{}');
    const found = findRoute(routes, request.method ?? '', route);
    const reply = account
      ? this.#withinLimits(account, request, () => {
          const handle = routes[found?.route ?? ''] ?? refuse(404, 'Not Found');
          return handle(this.#call({ url, account, params: found?.params ?? {}, body }));
        })
      : { status: 401, body: { message: this.dialect.unauthorized } };
    const exchange = { route: found?.route, url, body, status: reply.status, answer: reply.body };
    for (const listener of this.#listeners) await listener(exchange);
    const date = new Date(this.#now()).toUTCString();
    const headers = { 'content-type': 'application/json', date, ...this.dialect.headers, ...reply.headers };
    return response.writeHead(reply.status, headers).end(JSON.stringify(reply.body));
  }

  #withinLimits(account: HostAccount, request: IncomingMessage, handle: () => Reply): Reply {
    const { dialect } = this;
    const allowance = this.#allowanceOf(account);
    const seconds = Math.ceil((this.#throttledUntil - this.#now()) / 1000);
    const isLimited = seconds > 0 || allowance.left <= 0;
    const reply = isLimited
      ? dialect.limited(allowance, this.#now(), seconds > 0 ? seconds : undefined)
      : unlessUnchanged(request, replyOf(handle));
    if (!isLimited && (reply.status !== 304 || dialect.limit.countsUnchanged)) {
      allowance.spend();
      this.requests.counted++;
    }
    return { ...reply, headers: { ...dialect.limitHeaders(allowance), ...reply.headers } };
  }

  #call(request: Pick<Call, 'url' | 'account' | 'params' | 'body'>): Call {
    const isLate = this.#delays.pushes-- > 0;
    return {
      ...request,
      server: this.server,
      repository: (path) => {
        const repository = this.#repositories.get(path) ?? refuse(404, 'Not Found');
        if (!isLate) repository.noticePushes();
        return repository;
      },
      pull: (repository, number) => repository.pulls[Number(number) - 1] ?? refuse(404, 'Not Found'),
      isChecking: () => this.#delays.checks-- > 0,
    };
  }
}

function replyOf(handle: () => Reply): Reply {
  try {
    return handle();
  } catch (error) {
    if (error instanceof Refused) return error.reply;
    throw error;
  }
}

function unlessUnchanged({ method, headers }: IncomingMessage, reply: Reply): Reply {
  if (method !== 'GET' || reply.status !== 200) return reply;
  const etag = `W/"${createHash('sha1').update(JSON.stringify(reply.body)).digest('hex')}"`;
  if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...reply.headers, etag } };
}
