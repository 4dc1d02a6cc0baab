import { VerandaError } from '@veranda/krm';

/** An address cut where its path begins. `origin + path` is a spelling that git accepts. */
export interface Location {
  readonly transport: 'https' | 'http' | 'ssh' | 'git' | 'file';
  readonly origin: string;
  /** In lower case, without user or port. Empty for a local folder. */
  readonly host: string;
  readonly port: string;
  readonly path: string;
  readonly query: URLSearchParams;
}

const MAX_LENGTH = 4096;
const HOST = String.raw`(?<host>\w[\w.-]*|\[[0-9a-f:.]+\])`;
const USER = String.raw`(?:(?<user>\w[^@/:]*)@)?`;
const URL_FORM = new RegExp(`^(?<scheme>https?|ssh|git)://${USER}${HOST}(?::(?<port>\\d+))?(?:/+(?<path>.*))?$`, 'i');
const SCP_FORM = new RegExp(`^(?:ssh://)?${USER}${HOST}:(?!//)(?<path>.*)$`, 'i');
const BARE_FORM = new RegExp(`^${USER}${HOST}(?::(?<port>\\d+))?/+(?<path>.*)$`, 'i');
const LOCAL_FORM = /^(?<origin>file:\/\/(?=\/)|(?=\/|[a-z]:[\\/]|\\\\))(?<path>.*)$/i;
const TOKEN = /^(gh[pousr]_|github_pat_|glpat-)|^[a-z0-9]{32,}$/i;

/** Hosts where a path means the same over every transport, whatever its case. */
export function isForge(host: string): boolean {
  return host === 'gitlab.com' || hasFlatNames(host);
}

/** Hosts where a repository is always `owner/name`. */
export function hasFlatNames(host: string): boolean {
  return ['github.com', 'bitbucket.org', 'codeberg.org'].includes(host);
}

/** The address is never repeated, since a mistyped one may hold a secret. */
export function badAddress(fault: string, remedy: string): VerandaError {
  return new VerandaError('invalid', 'bad-address', `This git address cannot be used: ${fault}. ${remedy}`);
}

export function parseLocation(typed: string): Location {
  const text = typed.trim().replace(/^git::/, '');
  if (text.length > MAX_LENGTH || /\p{Cc}/u.test(text)) throw notAnAddress();
  // A folder's name may hold `?` and `#`, so they count only before a parameter and on the web.
  const withoutFragment = /^https?:/i.test(text) ? text.replace(/#[^@]*$/, '') : text;
  const [, address = '', search = ''] = /^(.*?)(?:\?([\w-]+=.*))?$/s.exec(withoutFragment) ?? [];
  // A plus is common in version tags and never stands for a space there.
  const query = new URLSearchParams(search.replaceAll('+', '%2B'));
  refuseSecrets(address, query);

  const local = LOCAL_FORM.exec(address)?.groups;
  if (local) {
    return { transport: 'file', origin: local.origin ?? '', host: '', port: '', path: local.path ?? '', query };
  }
  if (/^[\w+.-]+::|^(?!(https?|ssh|git|file):)[\w+.-]+:\/\//i.test(address)) {
    throw badAddress('the transport is not allowed', 'Use https, http, ssh, git or file.');
  }
  return { ...networkLocation(address), query };
}

function networkLocation(address: string): Omit<Location, 'query'> {
  const url = URL_FORM.exec(address)?.groups;
  const bare = BARE_FORM.exec(address)?.groups;
  // Without a user or a dot, `apps/web` is a relative folder; with a user, `host:22/x` is git's own short form.
  const short = (bare?.user ? !bare.port : bare?.host?.includes('.') || bare?.port) ? bare : undefined;
  const scp = url || short ? undefined : SCP_FORM.exec(address)?.groups;
  const parts = url ?? short ?? scp;
  if (!parts || parts.path?.startsWith('-')) throw notAnAddress();

  const { user, port = '', path = '' } = parts;
  const host = (parts.host ?? '').toLowerCase();
  const transport = (url?.scheme?.toLowerCase() ?? (scp || user ? 'ssh' : 'https')) as Location['transport'];
  const authority = `${user ? `${user}@` : ''}${host}`;
  // Elsewhere `host:x` starts at the home folder and `ssh://host/x` at the root, so neither may become the other.
  const isShortSsh = transport === 'ssh' && (!url || (isForge(host) && port === ''));
  // To git, `host::x` names a program to run.
  if (isShortSsh && path.startsWith(':')) throw notAnAddress();
  const origin = isShortSsh ? `${authority}:` : `${transport}://${authority}${port && `:${port}`}/`;
  return { transport, origin, host, port, path };
}

function refuseSecrets(address: string, query: URLSearchParams): void {
  const login = /^(?:[\w+.-]+:\/\/)?([^/\\]*)@/.exec(address)?.[1] ?? '';
  const isShortSshWithRef = !address.includes('://') && /^[^:]*@|\.git$/.test(login);
  const hasSlashInPassword = /^https?:\/\/[^/:[]*:(?!\d+\/).*@/i.test(address);
  const inLogin = (login.includes(':') && !isShortSshWithRef) || hasSlashInPassword || TOKEN.test(login);
  if (!inLogin && ![...query.keys()].some((name) => /token|password|secret|key/i.test(name))) return;
  throw new VerandaError(
    'invalid',
    'secret-in-address',
    'This git address holds a password or token, which would be stored in git. Remove it, and choose a credential or let a git credential helper sign in.',
  );
}

function notAnAddress(): VerandaError {
  return badAddress(
    'it is not an address',
    'Write it as https://host/owner/name, git@host:owner/name or an absolute path.',
  );
}
