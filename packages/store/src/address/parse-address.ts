import { unescape as percentDecode } from 'node:querystring';
import { joinPaths } from '@veranda/krm';
import { badAddress, hasFlatNames, isForge, type Location, parseLocation } from './location';
import { isRefName } from './ref-name';

export interface GitAddress {
  readonly remote: string;
  /** From the git root, without outer slashes. */
  readonly directory: string;
  readonly ref: string | null;
}

/** Ways to mark where the repository ends, strongest first. Each captures the repository and the rest. */
const BOUNDARIES = [
  /^(.+?)\/\/(.*)$/,
  /^(.+?)\/(-\/tree\/.*)$/,
  /^((?:.*?\/)?_git\/[^/@]+)(.*)$/,
  /^(.*?\.git)((?:[/\\@].*)?)$/,
];
const OWNER_AND_NAME = /^([^/@]+\/[^/@]+)(.*)$/;
const ARCHIVE = /\.(zip|tgz|tar(\.(gz|bz2|xz))?)$/i;

/** Reads the address of a folder at a ref, as kpt, kustomize or a browser's address bar spells it. */
export function parseGitAddress(text: string): GitAddress {
  const location = parseLocation(text);
  const [repository, rest] = splitPath(location);
  if (ARCHIVE.test(location.path.split('//')[0] ?? '')) {
    throw badAddress('archives are not supported; name the repository and a ref', 'Add the ref as ?ref=v1.');
  }
  const { folder, ref } = splitRef(rest, location);
  if (ref !== null && !isRefName(ref)) throw badAddress('it is not a valid ref', 'Name a tag, a branch or a commit.');
  // Whatever is stored will be read as a remote, so its faults should show now.
  return { remote: parseRemote(remoteOf(location, repository)), directory: parseDirectory(folder), ref };
}

/** Reads a text that names a repository and nothing else. */
export function parseRemote(text: string): string {
  const location = parseLocation(text);
  const path = withoutFinalSlashes(location.path);
  const namesFolder = /.\/\/|\/-\/tree\//.test(path) || (hasFlatNames(location.host) && path.split('/').length > 2);
  if (namesFolder || location.query.size > 0) {
    throw badAddress('it names more than a repository', 'Give the branch and the directory separately.');
  }
  return remoteOf(location, path);
}

export function parseDirectory(text: string): string {
  const directory = joinPaths(text);
  if (directory.split('/')[0] === '..') {
    throw badAddress('the directory leaves the repository', 'Name a folder inside it.');
  }
  if (/\p{Cc}/u.test(directory)) throw badAddress('the directory holds a control character', 'Remove it.');
  return directory;
}

function splitPath({ path, transport, host, origin }: Location): [repository: string, rest: string] {
  // On a plain server a path from the root says nothing of where the repository ends.
  const isFolder = transport === 'file' || (origin.endsWith(':') && path.startsWith('/'));
  const fallbacks = isFolder ? [] : [OWNER_AND_NAME, /^([^@]*)(.*)$/];
  const patterns = hasFlatNames(host) ? [OWNER_AND_NAME, /^([^/]*)(.*)$/] : [...BOUNDARIES, ...fallbacks];
  const match = patterns.map((pattern) => pattern.exec(path)).find((found) => found !== null);
  return [match?.[1] ?? path, match?.[2] ?? ''];
}

function splitRef(rest: string, { query, transport, host, path }: Location): { folder: string; ref: string | null } {
  const isWeb = transport === 'https' || transport === 'http';
  const text = isWeb ? percentDecode(rest) : rest.replaceAll('\\', '/');
  const asked = query.get('ref') || query.get('version');
  if (asked) return { folder: text, ref: asked };
  const pagePattern =
    host === 'github.com' ? /^\/tree\/([^/]+)(.*)$/ : /^(?:-\/tree|\/src\/(?:branch|tag))\/([^/]+)(.*)$/;
  const page = isWeb && !path.includes('//') ? pagePattern.exec(text) : null;
  if (page) return { folder: page[2] ?? '', ref: page[1] ?? null };
  const at = text.indexOf('@');
  return at < 0 ? { folder: text, ref: null } : { folder: text.slice(0, at), ref: text.slice(at + 1) };
}

function remoteOf({ origin, host }: Location, repository: string): string {
  const path = withoutFinalSlashes(repository);
  if (/^([a-z]:)?$/i.test(path) || (isForge(host) && !path.includes('/'))) {
    throw badAddress('no repository is named', 'Add its name, as in https://host/owner/name.');
  }
  const oddEnd = origin.startsWith('http') ? /\s$|[#?]/ : /\s$/;
  if (oddEnd.test(path)) throw badAddress("the repository's name has a stray space, # or ?", 'Remove it.');
  return origin + path;
}

export function withoutFinalSlashes(path: string): string {
  return path.replace(/(?<![\\/])[\\/]+$/, '');
}
