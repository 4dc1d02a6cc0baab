import { hasCode, VerandaError } from '@veranda/krm';
import type { download, Secrets } from '@veranda/store';
import type { ChartAddress } from '../chart';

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

export function badDigest({ name, repo }: ChartAddress): VerandaError {
  const message = `The chart ${name} from ${repo} does not have the digest that is given for it. Publish it again.`;
  return new VerandaError('unreachable', 'bad-chart-digest', message);
}

/** A failed download names only the host. A registry answers 404 for a version that was never pushed. */
export function aboutChart({ name, repo, version, digest }: ChartAddress, error: unknown): unknown {
  if (!hasCode(error, 'download-failed')) return error;
  const chart = ['The chart', name, digest ?? version, 'from', repo.replace(/\/\/[^/]*@/, '//')]
    .filter(Boolean)
    .join(' ');
  const { answered } = error.details;
  if (answered === 404 && repo.startsWith('oci://'))
    return new VerandaError('not-found', 'no-such-chart', `${chart} does not exist. Check its name and version.`);
  const cause = [401, 403].includes(Number(answered))
    ? `Its host answered with status ${answered}. Check the address, or set up a credential for it with \`charts\`.`
    : error.message;
  return new VerandaError(error.kind, error.code, `${chart} was not fetched. ${cause}`);
}
