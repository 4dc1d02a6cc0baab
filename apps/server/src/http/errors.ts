import { STATUS_CODES } from 'node:http';
import type { ErrorDocument } from '@veranda/api';
import { type ErrorKind, VerandaError } from '@veranda/krm';
import type { ErrorRequestHandler } from 'express';
import type { Logger } from 'pino';
import type { Access } from '../access/roles';

export const MAX_BODY_MIB = 64;

const STATUSES: Record<ErrorKind, number> = {
  pending: 202,
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  busy: 429,
  unreachable: 502,
};

/** The one place where errors become RFC 9457 problem details. */
export function answerErrors(log: Logger): ErrorRequestHandler {
  return (error: unknown, request, response, _next) => {
    const document = documentFor(error);
    if (document.status === 500)
      log.error({ err: error, method: request.method, path: request.path }, 'A request failed');
    if (document.status === 403) {
      const user = (response.locals.access as Access | undefined)?.person.email;
      log.warn({ user, method: request.method, path: request.path, code: document.code }, 'A request was refused');
    }
    if (response.headersSent) return void response.destroy();
    if (document.status === 401) response.set('WWW-Authenticate', 'Bearer');
    response.status(document.status).type('application/problem+json').json(document);
  };
}

function documentFor(error: unknown): ErrorDocument {
  const problem = (status: number, code: string, detail: string): ErrorDocument => ({
    type: 'about:blank',
    title: STATUS_CODES[status] ?? '',
    status,
    code,
    detail,
  });
  if (error instanceof VerandaError)
    return { ...error.details, ...problem(STATUSES[error.kind], error.code, error.message) };
  // Express and its body parser mark the client's faults with a status.
  const { status = 500, message = '' } = (error ?? {}) as { status?: number; message?: string };
  if (status === 413)
    return problem(status, 'request-too-large', `A request may hold ${MAX_BODY_MIB} MiB. Send fewer files at once.`);
  if (status < 500) return problem(status, 'bad-request', `The request cannot be read: ${message}`);
  return problem(500, 'internal-error', "Veranda failed unexpectedly. The server's log has the details.");
}
