import { parseLocation } from '../address/location';

/** These take SSH on port 443, and serve no web pages. */
const WEB_HOSTS: Partial<Record<string, string>> = {
  'ssh.github.com': 'github.com',
  'altssh.gitlab.com': 'gitlab.com',
};

/** A remote's own address if that is on the web, and otherwise the same host and path over HTTPS. */
export function webAddressOf(url: string): URL {
  const { transport, origin, host, path } = parseLocation(url);
  const isWeb = transport.startsWith('http');
  return new URL(isWeb ? origin + path : `https://${WEB_HOSTS[host] ?? host}/${path.replace(/^\/+/, '')}`);
}
