import type { z } from 'zod';

type RouteKey = `${'GET' | 'POST' | 'PATCH' | 'DELETE'} /${string}`;

export interface Route {
  readonly summary: string;
  readonly query?: z.ZodObject;
  readonly body?: z.ZodType;
  /** JSON by its schema, the bytes of a file, a stream of server-sent events, or nothing. */
  readonly answer: z.ZodType | 'bytes' | 'events' | 'nothing';
  readonly status?: 201;
}

/** Routes by method and path, such as `GET /revisions/:id`. The key is all that a client needs at run time. */
export type RouteTable = Readonly<Record<RouteKey, Route>>;

export function needsBody({ body }: Route): boolean {
  return body?.safeParse(undefined).success === false;
}

type ParamNames<Key> = Key extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never;

export type ParamsOf<Key> = Readonly<Record<ParamNames<Key>, string>>;
