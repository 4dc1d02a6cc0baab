import { unescape as percentDecode } from 'node:querystring';
import { VerandaError } from '@veranda/krm';
import { isForge, type Location, parseLocation } from '../address/location';

const DEFAULT_PORTS: Partial<Record<Location['transport'], string>> = { https: '443', http: '80', ssh: '22' };
/** With `#`, `?`, `\` or `%` in a login, curl and ssh may take another part of the address for the host. */
const PLAIN_ORIGIN = /^(\w+:\/\/)?([\w.-]+@)?[^@]+$/;
/** Servers resolve these in different ways, some only after decoding a second time. */
const ODD_STEP = /^\.*$|[%;\\]/;

/** Whether `url` has the transport, host and port of `scope`, and a path at or below its path. */
export function covers(scope: string, url: string): boolean {
  const [outer, inner] = [stepsOf(scope), stepsOf(url)];
  return outer !== undefined && inner !== undefined && outer.every((step, at) => step === inner[at]);
}

export function isScope(text: string): boolean {
  return stepsOf(text) !== undefined;
}

export function isSsh(scope: string): boolean {
  return parseLocation(scope).transport === 'ssh';
}

/** The server, then each folder. Undefined for an address that could be read in two ways. */
function stepsOf(address: string): string[] | undefined {
  const location = locationOf(address);
  const defaultPort = location && DEFAULT_PORTS[location.transport];
  if (!location || !defaultPort || !PLAIN_ORIGIN.test(location.origin)) return undefined;
  const { transport, host, port } = location;
  const path = percentDecode(location.path).replace(/(\.git)?\/?$/, '');
  const folders = path === '' ? [] : (isForge(host) ? path.toLowerCase() : path).split('/');
  // In `host:/srv/git`, the empty first step is the root.
  if (folders.slice(transport === 'ssh' && folders[0] === '' ? 1 : 0).some((step) => ODD_STEP.test(step))) {
    return undefined;
  }
  return [`${transport}://${host}:${port || defaultPort}`, ...folders];
}

function locationOf(address: string): Location | undefined {
  try {
    return parseLocation(address);
  } catch (error) {
    if (error instanceof VerandaError) return undefined;
    throw error;
  }
}
