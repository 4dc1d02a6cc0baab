import type { ErrorDocument } from '@veranda/api';
import type { Refusal } from './client';

/** What a request that must be refused is answered with. */
export function problemOf(request: Promise<unknown>): Promise<ErrorDocument> {
  return request.then(
    (answer) => Promise.reject(new Error(`It was not refused: ${JSON.stringify(answer)}`)),
    (error: Refusal) => error.problem ?? Promise.reject(error),
  );
}
