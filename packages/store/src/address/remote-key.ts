import { unescape as percentDecode } from 'node:querystring';
import { joinPaths, VerandaError } from '@veranda/krm';
import { isForge, type Location, parseLocation } from './location';

/** A text that is equal for all spellings of one repository. What is not an address equals only itself. */
export function remoteKey(url: string): string {
  try {
    return keyOf(parseLocation(url));
  } catch (error) {
    if (error instanceof VerandaError) return url;
    throw error;
  }
}

export function sameRemote(a: string, b: string): boolean {
  return remoteKey(a) === remoteKey(b);
}

function keyOf({ transport, origin, host, port, path }: Location): string {
  const decoded = origin.includes('://') ? percentDecode(path) : path;
  // Every suffix goes, since a fetch that fails is tried again with one fewer.
  const name = joinPaths(decoded.replaceAll('\\', '/')).replace(/(\/?\.git)+$/, '');
  if (transport === 'file') return `/${name.replace(/^[a-z]:/i, (drive) => drive.toUpperCase())}`;
  if (host === 'ssh.dev.azure.com') return `dev.azure.com/${name.replace(/^v3\/(.*)\//, '$1/_git/')}`;
  // A server's SSH port says nothing of its web port, so only the latter tells two servers apart.
  const webPort = transport.startsWith('http') && !['', '80', '443'].includes(port) ? `:${port}` : '';
  return `${host}${webPort}/${isForge(host) ? name.toLowerCase() : name}`;
}
