import type { Compute } from '@veranda/krm';

/** For failures in the background, which have no request to fail. */
export interface Logger {
  error(details: { readonly err: unknown }, message: string): void;
}

/** For the `catch` of background work. */
export function logAs(log: Logger, message: string): (err: unknown) => undefined {
  return (err) => void log.error({ err }, message);
}

export interface ComputeDeps {
  /** Whatever parses users' files goes through this, and is listed in `tasks.ts`. */
  readonly compute: Compute;
}
