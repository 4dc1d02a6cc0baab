import type { HostAccount } from './host-under-test';
import type { Pull, RepositoryModel } from './model';

/** One request to a double's API. */
export interface Call {
  readonly server: string;
  readonly url: URL;
  readonly account: HostAccount;
  readonly params: Readonly<Record<string, string>>;
  readonly body: Readonly<Record<string, unknown>>;
  /** Both refuse with 404 if there is none. */
  repository(path: string): RepositoryModel;
  pull(repository: RepositoryModel, number: unknown): Pull;
  /** Whether the host is still working out if pull requests can be merged. Each question uses up one delay. */
  isChecking(): boolean;
}

export interface Reply {
  readonly status: number;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Keyed as in the host's API description, such as `GET /repos/{owner}/{repo}`. */
export type Routes = Readonly<Record<string, (call: Call) => Reply>>;

export class Refused extends Error {
  constructor(readonly reply: Reply) {
    super(`Refused with ${reply.status}`);
  }
}

export function refuse(status: number, message: unknown, more: object = {}): never {
  throw new Refused({ status, body: { message, ...more } });
}

export function ok(body: unknown, status = 200): Reply {
  return { status, body };
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function findRoute(
  routes: Routes,
  method: string,
  path: string,
): { route: string; params: Record<string, string> } | undefined {
  const parts = `${method} ${path}`.split('/');
  for (const route of Object.keys(routes)) {
    const wanted = route.split('/');
    if (wanted.length !== parts.length || wanted.some((part, at) => part[0] !== '{' && part !== parts[at])) continue;
    const named = wanted.flatMap((part, at) => (part[0] === '{' ? [[part.slice(1, -1), parts[at] ?? '']] : []));
    return { route, params: Object.fromEntries(named.map(([name, value = '']) => [name, decodeURIComponent(value)])) };
  }
  return undefined;
}

/** Both hosts take `page` and `per_page`, give at most 100, and link to the next page. */
export function pageOf<T>({ url }: Call, items: readonly T[], usualSize: number, shape: (item: T) => unknown): Reply {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? usualSize), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  return {
    status: 200,
    body: items.slice((page - 1) * size, page * size).map(shape),
    headers: page * size < items.length ? { link: `<${next}>; rel="next"` } : {},
  };
}
