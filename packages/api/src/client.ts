import type { ErrorDocument } from './common';
import type { ParamsOf } from './route';
import type { AnswerOf, BodyOf, QueryOf, Routes } from './routes';

type Optional<Name extends string, T> = undefined extends T
  ? { readonly [Key in Name]?: T }
  : Record<never, never> extends T
    ? { readonly [Key in Name]?: T }
    : { readonly [Key in Name]: T };

export type RequestOf<Key extends keyof Routes> = Optional<'params', ParamsOf<Key>> &
  Optional<'query', QueryOf<Key>> &
  Optional<'body', BodyOf<Key>>;

interface AnyRequest {
  readonly params?: Readonly<Record<string, string>>;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  readonly body?: unknown;
}

export interface Connection {
  /** Left out in a page, which calls the server that it came from. */
  readonly server?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal | undefined;
}

/** Every failed call, with the server's own words as its message. A status of 0 means that no answer came. */
export class ApiError extends Error {
  constructor(
    readonly document: ErrorDocument,
    options?: ErrorOptions,
  ) {
    super(document.detail, options);
  }
}

/** The path and query of a request, from the server's root. */
export function urlOf<Key extends keyof Routes>(key: Key, request: RequestOf<Key>): string {
  const { params = {}, query = {} } = request as AnyRequest;
  const path = key
    .slice(key.indexOf(' ') + 1)
    .replace(/:(\w+)/g, (_match, name) => encodeURIComponent(params[name] ?? ''));
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `/api/v1${path}${search && `?${search}`}`;
}

/** The response as it came, also for a refusal, a file or a stream. */
export function send<Key extends keyof Routes>(
  key: Key,
  request: RequestOf<Key>,
  { server = '', headers, signal }: Connection,
): Promise<Response> {
  const { body } = request as AnyRequest;
  return fetch(server + urlOf(key, request), {
    method: key.slice(0, key.indexOf(' ')),
    signal,
    headers: { ...headers, ...(body !== undefined && { 'Content-Type': 'application/json' }) },
    body: JSON.stringify(body),
  }).catch(lostAnswer(signal));
}

export async function call<Key extends keyof Routes>(
  key: Key,
  request: RequestOf<Key>,
  connection: Connection,
): Promise<AnswerOf<Key>> {
  const response = await send(key, request, connection);
  const read = <Answer>(): Promise<Answer> => response.json().catch(lostAnswer(connection.signal));
  // A change that waits in a pull request is accepted, but has no result yet.
  if (response.headers.get('Content-Type')?.includes('problem+json')) throw new ApiError(await read());
  // Any other failure comes from a proxy on the way.
  if (!response.ok) throw unanswered(response.status);
  return response.status === 204 ? (undefined as AnswerOf<Key>) : read();
}

function lostAnswer(signal: AbortSignal | undefined): (cause: unknown) => never {
  return (cause) => {
    throw signal?.aborted ? cause : unanswered(0, { cause });
  };
}

function unanswered(status: number, options?: ErrorOptions): ApiError {
  const detail = 'The Veranda server did not answer. Check that it is running, then try again.';
  return new ApiError({ type: 'about:blank', title: 'No answer', status, code: 'no-answer', detail }, options);
}
