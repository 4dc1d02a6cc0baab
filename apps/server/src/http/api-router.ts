import {
  type AnswerOf,
  needsBody,
  type ParamsOf,
  type ParsedBodyOf,
  type ParsedQueryOf,
  type Route,
  type Routes,
  statusOf,
  topics,
} from '@veranda/api';
import { formatPath, VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import express, { type Response, Router } from 'express';
import type { Logger } from 'pino';
import type { z } from 'zod';
import { Guard } from '../access/guard';
import { Masker } from '../access/masks';
import { permissions } from '../access/permissions';
import type { Access } from '../access/roles';
import { recordWrite } from '../activity/record-write';
import type { Backend } from '../backend';
import type { RequestsInFlight } from '../operations/shutdown';
import { jsonBody } from './json-body';
import { sendJson } from './send-json';

export interface Request<Key extends keyof Routes> {
  readonly params: ParamsOf<Key>;
  readonly query: ParsedQueryOf<Key>;
  readonly body: ParsedBodyOf<Key>;
}

export interface Call<Key extends keyof Routes> extends Request<Key> {
  readonly actor: Actor;
  /** The route's own permission is already checked. Lists use this to leave out what the person does not see. */
  readonly access: Access;
  /** For the few handlers that answer with something other than JSON. */
  readonly response: Response;
}

type Answer<Key extends keyof Routes> = Routes[Key]['answer'] extends string ? unknown : AnswerOf<Key>;

/** The compiler holds the server to the contract: every route has a handler, and each answers in its shape. */
export type Handlers = { readonly [Key in keyof Routes]: (call: Call<Key>) => Answer<Key> | Promise<Answer<Key>> };
export type HandlersFor<Topic extends keyof typeof topics> = Pick<
  Handlers,
  keyof (typeof topics)[Topic] & keyof Routes
>;

interface RouterOptions {
  readonly backend: Backend;
  readonly handlersFor: (access: Access, isMasked: boolean) => Handlers;
  readonly accessOf: (request: express.Request) => Promise<Access>;
  readonly limitRate: express.RequestHandler;
  readonly awaitWrite: RequestsInFlight['awaitWrite'];
  readonly log: Logger;
}

type Unchecked<Shape> = Record<keyof Shape, unknown>;

/** Every route takes the same steps: who is asking, is it well formed, may they, do it, mask it, and note it. */
export function apiRouter({ backend, handlersFor, accessOf, limitRate, awaitWrite, log }: RouterOptions): Router {
  const router = Router();
  // Before the body is read, so that a stranger cannot make the server parse one.
  router.use(async (request, response, next) => {
    response.locals.access = await accessOf(request);
    next();
  });
  router.use(limitRate, jsonBody);
  for (const [name, route] of Object.values(topics).flatMap((routes) => Object.entries<Route>(routes))) {
    const key = name as keyof Routes;
    const [method = '', path = ''] = key.split(' ');
    const permit = permissions[key] as (asked: Unchecked<Request<keyof Routes>>, guard: Guard) => unknown;
    const serve = async (request: express.Request, response: Response): Promise<void> => {
      const access: Access = response.locals.access;
      if (request.body === undefined && needsBody(route)) {
        throw new VerandaError('invalid', 'bad-request', 'Send a JSON body, with Content-Type: application/json.');
      }
      const [query, body] = [validate(route.query, request.query, 'query'), validate(route.body, request.body, 'body')];
      const asked = { params: request.params, query, body };
      await permit(asked, new Guard(access, backend));

      const actor = { name: access.person.name, email: access.person.email };
      const masker = new Masker(access, backend);
      const handler = handlersFor(access, masker.masksAll(key, asked))[key] as (
        call: Unchecked<Call<keyof Routes>>,
      ) => unknown;
      const handle = (): unknown => handler({ ...asked, actor, access, response });
      const answer = await masker.answer(key, asked, () =>
        recordWrite(backend, log, { ...asked, route: key, actor }, handle),
      );
      if (route.answer === 'nothing') response.status(statusOf(route)).end();
      else if (typeof route.answer !== 'string') await sendJson(response.status(statusOf(route)), answer);
    };
    router[method.toLowerCase() as 'get'](path, (request, response) =>
      method === 'GET' ? serve(request, response) : awaitWrite(response, serve(request, response)),
    );
  }
  router.use((request) => {
    const message = `There is no ${request.method} ${request.path}. /api/v1/openapi.json lists the routes.`;
    throw new VerandaError('not-found', 'no-such-route', message);
  });
  return router;
}

function validate(schema: z.ZodType | undefined, input: unknown, part: string): unknown {
  const parsed = schema?.safeParse(input);
  if (!parsed?.error) return parsed?.data;
  const faults = parsed.error.issues.slice(0, 10).map(({ path, message }) => {
    return `${formatPath([part, ...path.filter((step) => typeof step !== 'symbol')])}: ${message}.`;
  });
  throw new VerandaError('invalid', 'bad-request', faults.join(' '));
}
