import type { GitOptions } from './runner';

const WEB_PROTOCOLS = ['https', 'http'];

/** Options for a git that has no way to sign in. `home` is a folder that holds no settings. */
export function anonymously({ timeoutMs, launcherScript, env }: GitOptions, home: string): GitOptions {
  const allowed = { ...process.env, ...env }.GIT_ALLOW_PROTOCOL?.split(':') ?? WEB_PROTOCOLS;
  return {
    timeoutMs,
    launcherScript,
    env: {
      ...env,
      // SSH has no anonymous use, and would offer the machine's keys.
      GIT_ALLOW_PROTOCOL: WEB_PROTOCOLS.filter((protocol) => allowed.includes(protocol)).join(':'),
      // Helpers, headers and `insteadOf` rules come from git's settings, and logins from .netrc too.
      HOME: home,
      XDG_CONFIG_HOME: undefined,
      NETRC: undefined,
      GIT_CONFIG_GLOBAL: undefined,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_SSL_CERT: undefined,
      GIT_SSL_KEY: undefined,
      GIT_CONFIG_COUNT: '2',
      // A redirect may lead to a host that is not listed.
      GIT_CONFIG_KEY_0: 'http.followRedirects',
      GIT_CONFIG_VALUE_0: 'false',
      // Git would otherwise try the machine's Kerberos ticket.
      GIT_CONFIG_KEY_1: 'http.emptyAuth',
      GIT_CONFIG_VALUE_1: 'false',
    },
  };
}
