import { type ErrorKind, VerandaError } from '@veranda/krm';
import { z } from 'zod';

const KINDS: Readonly<Record<number, ErrorKind>> = {
  400: 'invalid',
  401: 'forbidden',
  403: 'forbidden',
  404: 'not-found',
  409: 'conflict',
  410: 'conflict',
  413: 'too-large',
  422: 'invalid',
};

const statusObject = z.object({ message: z.string() });

/** An answer of the API server that is no success. */
export class KubeError extends VerandaError {
  /** The server's own words. */
  readonly said: string;

  constructor(
    readonly status: number,
    body: string,
  ) {
    const said = messageIn(body);
    const message =
      status === 401
        ? 'The cluster does not accept these credentials. Sign in to it again.'
        : `The cluster answered ${status}: ${said}`;
    super(KINDS[status] ?? 'unreachable', status === 403 ? 'cluster-forbids' : 'cluster-refused', message);
    this.said = said;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}

/** Gateways, and the API server for a path that it does not know, answer in plain text. */
function messageIn(body: string): string {
  try {
    return statusObject.parse(JSON.parse(body)).message;
  } catch {
    return body.trim().slice(0, 500);
  }
}
