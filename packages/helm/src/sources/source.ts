import { VerandaError } from '@veranda/krm';
import type { download, Secrets } from '@veranda/store';

/** Asks a host, under the operator's rules and with the credential for that address. */
export type Get = (url: string, headers?: Readonly<Record<string, string>>) => ReturnType<typeof download>;

/** One version of a chart, before it is downloaded. */
export interface Offer {
  /** The SHA-256 of its archive, if the host tells it. */
  readonly digest: string | undefined;
  archive(): Promise<Buffer>;
}

export function authorizationOf({ username = 'git', password, bearerToken }: Secrets): string | undefined {
  if (bearerToken) return `Bearer ${bearerToken}`;
  return password && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

export function badAnswer(address: string, what: string): VerandaError {
  return new VerandaError(
    'unreachable',
    'bad-chart-host',
    `${address} did not answer with ${what}. Check the address.`,
  );
}
