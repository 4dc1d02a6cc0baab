import { type ErrorKind, VerandaError } from '@veranda/krm';
import type { GitResult } from './runner';

/** Git failed for a reason that a fresh clone may cure. Users see it only if that did not help. */
export class CacheFault extends VerandaError {
  constructor(words: string) {
    super('unreachable', 'git-failed', `Git failed, even with a fresh copy of the repository: ${words}`);
  }
}

interface Cause {
  readonly pattern: RegExp;
  readonly kind: ErrorKind;
  readonly code: string;
  readonly explain: (url: string, credential?: string) => string;
}

const ASKS_FOR_LOGIN = /could not read (Username|Password)|unable to get password/;

/** In order: git ends most SSH failures with the same advice, so the particular causes come first. */
const CAUSES: readonly Cause[] = [
  {
    pattern: /Host key verification failed|REMOTE HOST IDENTIFICATION HAS CHANGED/,
    kind: 'unreachable',
    code: 'unknown-host-key',
    explain: (url, credential) =>
      `The SSH host key of ${url} is unknown or has changed. Check it, and add it to ${credential ? `the known hosts of the credential "${credential}"` : 'known_hosts'}.`,
  },
  {
    pattern: /SSL certificate problem|certificate verif|certificate subject name|SEC_E_UNTRUSTED_ROOT/i,
    kind: 'unreachable',
    code: 'untrusted-certificate',
    explain: (url, credential) =>
      `The certificate of ${url} is not trusted. Point ${credential ? `the \`caFile\` of the credential "${credential}"` : "git's http.sslCAInfo, or a credential's `caFile`,"} at its authority.`,
  },
  {
    pattern: ASKS_FOR_LOGIN,
    kind: 'forbidden',
    code: 'missing-credentials',
    explain: (url) =>
      `${url} asks for credentials, and git has none. Check the address, then choose a credential, store them in a git credential helper or use SSH.`,
  },
  {
    pattern: /Authentication failed|Permission denied \(|Too many authentication failures|returned error: 40[13]/,
    kind: 'forbidden',
    code: 'bad-credentials',
    explain: (url, credential) =>
      `${url} refused ${credential ? `the credential "${credential}"` : 'the credentials'}. Check that the token or SSH key is valid and has access.`,
  },
  {
    pattern: /returned error: 30\d/,
    kind: 'invalid',
    code: 'redirected',
    explain: (url) => `${url} redirects, and Veranda does not follow. Give the final address, which may end in .git.`,
  },
  {
    pattern: /detected dubious ownership/,
    kind: 'forbidden',
    code: 'unsafe-repository',
    explain: (url) => `${url} belongs to another user. If you trust it, add it to git's safe.directory.`,
  },
  {
    pattern:
      /repository (.* )?(not found|does not exist)|not appear to be a git repo|not exported|could not be found|is this a git repository/i,
    kind: 'not-found',
    code: 'repository-not-found',
    explain: (url) => `There is no git repository at ${url}. Check the address, and that you have access to it.`,
  },
  {
    pattern:
      /(Could not|Couldn't|unable to|Failed to) (resolve|connect|look up)(?! reference)|Connection (refused|timed out)|No route to host|Network is unreachable|returned error: 5\d\d/i,
    kind: 'unreachable',
    code: 'host-unreachable',
    explain: (url) => `${url} cannot be reached. Check the host name, the port and the network.`,
  },
  {
    pattern:
      /Empty reply from server|(Recv|Send) failure|RPC failed; curl|Connection (reset|closed)|non-properly terminated/i,
    kind: 'unreachable',
    code: 'host-unreachable',
    explain: (url) => `The connection to ${url} was cut. Check the network, and that the host is running.`,
  },
  {
    pattern: /does not support --atomic/,
    kind: 'invalid',
    code: 'atomic-push-unsupported',
    explain: (url) => `${url} does not support atomic pushes, which kpt packages need. Keep those on another host.`,
  },
  {
    pattern: /transport '.*' not allowed/,
    kind: 'invalid',
    code: 'bad-address',
    explain: (url) =>
      `${url} leads to a transport that is not allowed. Use https, http, ssh, git or file, and one that the server's GIT_ALLOW_PROTOCOL lists, if that is set.`,
  },
];

const PROGRESS = /^(remote: )?([A-Z][a-z]+ (objects|deltas|connectivity):|Delta compression|Total \d|Cloning into)/;

/** What git and the remote said, without progress meters or logins, which an `insteadOf` rule may have added. */
export function wordsOf(output: string): string {
  const lines = output.split(/[\r\n]+/).map((line) => line.trim().replace(/:\/\/[^/\s]*@/g, '://'));
  return lines
    .filter((line) => line !== '' && line !== 'remote:' && !PROGRESS.test(line))
    .join('\n')
    .slice(0, 4000);
}

/** The failure, if it is known to lie with the remote or the way to it. */
export function remoteFailure(url: string, { status, stderr, credential }: GitResult): VerandaError | undefined {
  if (status === 'timeout') {
    const message = `${url} did not answer in time. Check the network, or raise the git timeout.`;
    return new VerandaError('unreachable', 'timeout', message);
  }
  // When a host refuses a credential's header, git goes on to ask for a login.
  const words = credential ? stderr.replace(ASKS_FOR_LOGIN, 'Authentication failed') : stderr;
  const cause = CAUSES.find(({ pattern }) => pattern.test(words));
  return cause && new VerandaError(cause.kind, cause.code, cause.explain(url, credential), { git: wordsOf(stderr) });
}

export function unexplainedFailure(url: string, { stderr }: GitResult): VerandaError {
  return new VerandaError('unreachable', 'git-failed', `Git could not read ${url}: ${wordsOf(stderr)}`);
}

/** The folder may be deleted at any time, and a killed server's git may still be writing to it. */
export function asCacheFault(error: Error): never {
  throw new CacheFault(error.message);
}
