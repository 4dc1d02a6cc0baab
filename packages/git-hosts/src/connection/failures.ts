import { VerandaError } from '@veranda/krm';

/** What a host answered to a request that it did not carry out. */
export interface Refusal {
  readonly status: number;
  readonly said: string;
}

export function refused(host: string, { status, said }: Refusal): VerandaError {
  const kind = status === 404 ? 'not-found' : status < 404 && status !== 400 ? 'forbidden' : 'conflict';
  const message = `${host} refused with status ${status}${said && ` (${said})`}.${remedyFor(status)}`;
  return new VerandaError(kind, 'host-refused', message, { answered: status, said });
}

function remedyFor(status: number): string {
  if (status < 400) return ' The repository may have moved. Register it by its present address.';
  if (status === 401) return ' Renew the token.';
  return status === 403 || status === 404 ? ' Check what the token may do in this repository.' : '';
}

export function unreachable(host: string, reason: string, answered?: number): VerandaError {
  return new VerandaError('unreachable', 'host-unreachable', `${host} could not be reached (${reason}). Try again.`, {
    answered,
  });
}

/** `retryAt` is in milliseconds since 1970. */
export function rateLimited(host: string, retryAt: number): VerandaError {
  const message = `${host} limits this account's requests until ${new Date(retryAt).toISOString()}. Try again then.`;
  return new VerandaError('busy', 'rate-limited', message, { retryAt });
}

/** The refusal behind an error, if it has one of these statuses. Without any, every status counts. */
export function refusalOf(error: unknown, ...statuses: number[]): Refusal | undefined {
  if (!(error instanceof VerandaError) || error.code !== 'host-refused') return undefined;
  const refusal = { status: Number(error.details.answered), said: String(error.details.said) };
  return statuses.length === 0 || statuses.includes(refusal.status) ? refusal : undefined;
}

/** Undefined if the host refuses with one of these statuses. */
export async function unlessRefused<T>(request: Promise<T>, ...statuses: number[]): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (refusalOf(error, ...statuses)) return undefined;
    throw error;
  }
}
