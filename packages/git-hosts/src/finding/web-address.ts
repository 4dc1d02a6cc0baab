import { unescape as percentDecode } from 'node:querystring';
import { VerandaError } from '@veranda/krm';
import { parseLocation } from '@veranda/store/location';

/** Names that serve only SSH, or only redirect. */
const WEB_NAMES: Readonly<Record<string, string>> = {
  'ssh.github.com': 'github.com',
  'www.github.com': 'github.com',
  'altssh.gitlab.com': 'gitlab.com',
  'altssh.bitbucket.org': 'bitbucket.org',
};

export interface WebAddress {
  /** In lower case, without a port. */
  readonly host: string;
  /** The address's own if it is on the web, and otherwise a guess. */
  readonly origin: string;
  readonly isWeb: boolean;
  /** The parts of its path, decoded and without `.git`. */
  readonly parts: readonly string[];
}

/** Undefined for a local folder, and for what is no address. */
export function webAddressOf(url: string): WebAddress | undefined {
  try {
    const { transport, host: given, port, path } = parseLocation(url);
    if (transport === 'file') return undefined;
    const host = WEB_NAMES[given] ?? given;
    const isWeb = transport === 'https' || transport === 'http';
    const origin = isWeb ? `${transport}://${host}${port && `:${port}`}` : `https://${host}`;
    const parts = path
      .replace(/(?:\/?\.git)?\/?$/, '')
      .split('/')
      .filter(Boolean)
      .map((part) => percentDecode(part));
    // In a request's path, these would lead to another route.
    if (parts.some((part) => /^\.\.?$|[/\\]/.test(part)) || !URL.canParse(origin)) return undefined;
    return { host, origin: new URL(origin).origin, isWeb, parts };
  } catch (error) {
    if (error instanceof VerandaError) return undefined;
    throw error;
  }
}

export function addressOf(origin: string, parts: readonly string[]): string {
  return [origin, ...parts.map(encodeURIComponent)].join('/');
}
