/** What kind of refusal an error is. The server maps each kind to an HTTP status in one place. */
export type ErrorKind =
  | 'invalid'
  | 'not-found'
  | 'conflict'
  | 'unauthenticated'
  | 'forbidden'
  | 'too-large'
  | 'busy'
  | 'unreachable'
  | 'pending';

/** An error whose message is written for the user: it names the cause and, where there is one, the remedy. */
export class VerandaError extends Error {
  constructor(
    readonly kind: ErrorKind,
    /** A stable name that scripts can match, such as `stale-version`. */
    readonly code: string,
    message: string,
    /** Extra members of the HTTP problem document. */
    readonly details: Readonly<Record<string, unknown>> = {},
  ) {
    super(message);
    this.name = 'VerandaError';
  }
}

export function hasCode(error: unknown, code: string): error is VerandaError {
  return error instanceof VerandaError && error.code === code;
}

/** Whether something passed a limit of size, time or memory. */
export function isTooLarge(error: unknown): error is VerandaError {
  return error instanceof VerandaError && error.kind === 'too-large';
}

/** For work that a package past a limit must do without, since it could otherwise not be fixed. */
export function unlessTooLarge<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => (isTooLarge(error) ? undefined : Promise.reject(error)));
}

/** Whether a change was accepted, but waits in a pull request. */
export function isPending(error: unknown): error is VerandaError {
  return error instanceof VerandaError && error.kind === 'pending';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
