import { VerandaError } from '@veranda/krm';
import type { RequestHandler } from 'express';
import { isLoopback } from './loopback';

/** Any web page can point its own name at loopback. Its requests would then act with the user's git credentials. */
export const loopbackHostOnly: RequestHandler = (request, _response, next) => {
  if (isLoopback(request.hostname ?? '')) return next();
  const message = 'Veranda has no sign-in, so it answers only as localhost, 127.0.0.1 or [::1].';
  throw new VerandaError('forbidden', 'foreign-host', message);
};

/** Refuses what a browser sends on behalf of another site's page. */
export function ownOriginOnly(publicUrl: URL | undefined): RequestHandler {
  return (request, _response, next) => {
    const { host, origin } = request.headers;
    const isForeignFetch = request.headers['sec-fetch-site'] === 'cross-site' && request.path.startsWith('/api/');
    if (isForeignFetch || (origin !== undefined && origin !== (publicUrl?.origin ?? `http://${host}`))) {
      const remedy = publicUrl ? ` Open it as ${publicUrl.origin}.` : '';
      throw new VerandaError('forbidden', 'foreign-origin', `Pages of other sites may not call Veranda.${remedy}`);
    }
    next();
  };
}
