import { VerandaError } from '@veranda/krm';
import type { RequestHandler } from 'express';
import { rateLimit } from 'express-rate-limit';
import type { Access } from '../access/roles';
import type { Config } from '../config';

const REQUESTS_PER_MINUTE = 30_000;

/** Keeps one person's runaway script from starving the others. Without sign-in there are no others to tell apart. */
export function rateLimitFor({ limits, signIn }: Config): RequestHandler {
  const limit = limits.requestsPerMinute ?? (signIn && REQUESTS_PER_MINUTE);
  if (limit === undefined) return (_request, _response, next) => next();
  return rateLimit({
    limit,
    windowMs: 60_000,
    keyGenerator: (_request, response) => (response.locals.access as Access).person.email.toLowerCase(),
    handler(_request, response, next): void {
      const message = `One person may send ${limit} requests a minute. Try again in ${response.get('Retry-After')} s, or raise \`limits.requestsPerMinute\`.`;
      next(new VerandaError('busy', 'too-many-requests', message));
    },
  });
}
