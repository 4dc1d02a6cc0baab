import { Boxed, type Functions, type Meter } from '@veranda/cel';
import { groupBy } from '@veranda/krm';
import { parsers } from './parsers';

type Parts = Readonly<Partial<Record<'scheme' | 'authority' | 'path' | 'query' | 'hostname' | 'port', string>>>;

class Url extends Boxed<string> {
  readonly type = 'URL';

  constructor(
    text: string,
    readonly parts: Parts,
  ) {
    super(text);
  }
}

const FORM = /^(?:(?<scheme>[a-z][a-z\d+.-]*):)?(?:\/\/(?<authority>[^/?#]*))?(?<path>[^?#]*)(?:\?(?<query>[^#]*))?/i;
const HOST = /^(?<hostname>\[[^\]]*\]|[^[\s\\^`{|}]*?)(?::(?<port>\d*))?$/;

/** As Go reads it: an absolute URL or an absolute path. JavaScript's `URL` would tidy it. */
export function readUrl(text: string): Url | undefined {
  const parts: Parts = FORM.exec(text)?.groups ?? {};
  const { scheme, authority = '', path = '' } = parts;
  const host: Parts | undefined = HOST.exec(authority.slice(authority.lastIndexOf('@') + 1))?.groups;
  if (!host || /\p{Cc}/u.test(text) || /%(?![\da-f]{2})/i.test(path) || /^[^[]*:/.test(host.hostname ?? ''))
    return undefined;
  // Go checks the URL as a request's, where a fragment straight after the host would be part of it.
  if (/^[^/?]*\/\/[^/?]*#/.test(text)) return undefined;
  return scheme || text.startsWith('/') || text === '*' ? new Url(text, { ...parts, ...host }) : undefined;
}

function escapedPath({ parts: { path = '' } }: Url): string {
  if (!path.startsWith('/')) return '';
  return path.replace(/[^\w\-.~!$&'()*+,;=:@/%[\]]/gu, (it) =>
    Buffer.from(it).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

export const URLS: Functions = {
  ...parsers(
    'url(string): URL',
    'isURL',
    readUrl,
    (text) => `URL parse error during conversion from string: parse ${JSON.stringify(text)}: invalid URI for request`,
  ),
  'URL.getScheme(): string': ({ parts }: Url) => parts.scheme?.toLowerCase() ?? '',
  'URL.getHost(): string': ({ parts: { hostname = '', port } }: Url) =>
    port === undefined ? hostname : `${hostname}:${port}`,
  'URL.getHostname(): string': ({ parts }: Url) => parts.hostname?.replace(/^\[(.*)\]$/, '$1') ?? '',
  'URL.getPort(): string': ({ parts }: Url) => parts.port ?? '',
  'URL.getEscapedPath(): string': (url: Url, meter: Meter) => {
    meter.exert(5 * url.value.length);
    return escapedPath(url);
  },
  'URL.getQuery(): map(string, list(string))': ({ parts: { query = '' } }: Url, meter: Meter) => {
    meter.exert(5 * query.length);
    const groups = groupBy(new URLSearchParams(query), ([key]) => key);
    return Object.fromEntries(Array.from(groups, ([key, pairs]) => [key, pairs.map(([, value]) => value)]));
  },
};
