import { ApiError } from '@veranda/api';
import { Command, Option } from 'commander';
import { TERMINAL_TOKEN_PREFIX } from '../../sign-in/token-prefix';
import { acting, EXIT, type Exit, type OutputFlags, outputOption, reporting, serverCommand } from '../basics/command';
import { type Logins, readLogins, writeLogins } from '../basics/logins';
import { readText } from '../basics/read-text';
import { Server } from '../basics/server';
import { print, printData, tell } from '../basics/terminal';
import { tokenFromBrowser } from './browser-login';

interface LoginFlags {
  readonly browser: boolean;
  readonly withToken?: boolean;
}

export const loginCommands = (): Command[] => [
  new Command('login')
    .description('sign in to a server, which later commands then use')
    .argument('<url>', 'its address')
    .option('--no-browser', 'sign in with a browser on another machine, and paste a code')
    .addOption(new Option('--with-token', 'read a token from stdin instead'))
    .action((url: string, flags: LoginFlags) =>
      reporting(
        () => new Server(url),
        (server) => logIn(server, flags),
      ),
    ),
  serverCommand('logout', 'end the login on the server, and forget it').action(acting(logOut)),
  serverCommand('whoami', 'show who the server takes you for').addOption(outputOption()).action(acting(whoAmI)),
];

async function logIn(server: Server, { browser, withToken }: LoginFlags): Promise<undefined> {
  const needsToken = await server.call('GET /session').then(
    () => false,
    (error: unknown) => (error instanceof ApiError && error.document.status === 401) || Promise.reject(error),
  );
  if (needsToken) server.requireSecure();
  const obtain = async (): Promise<string> =>
    withToken ? (await readText('-')).trim() : tokenFromBrowser(server, !browser);
  const token = needsToken ? await obtain() : undefined;
  const { user, notices } = await new Server(server.url, token).call('GET /session');
  const logins = readLogins();
  writeLogins([{ server: server.url, token }, ...logins.filter((it) => it.server !== server.url)]);
  const replaced = logins.find((it) => it.server === server.url && it.token !== token);
  if (replaced) await end(replaced);
  tell(
    `${needsToken ? `Logged in to ${server.url}` : `${server.url} has no sign-in. You act`} as ${user.name} <${user.email}>.`,
  );
  for (const notice of notices) tell(notice);
  if (process.env.VERANDA_TOKEN) tell('VERANDA_TOKEN is set, and is used in place of this login.');
}

async function logOut({ url }: Server): Promise<Exit> {
  const logins = readLogins();
  const login = logins.find(({ server }) => server === url);
  const others = logins.filter((it) => it !== login);
  if (login) writeLogins(others);
  const hasEnded = !login || (await end(login));
  tell(
    login
      ? `Forgot the login to ${url}.${others[0] ? ` Commands now go to ${others[0].server}.` : ''}`
      : `There is no login to ${url}.`,
  );
  return hasEnded ? EXIT.done : EXIT.failed;
}

/** False if the server could not be told. */
async function end({ server, token }: Logins[number]): Promise<boolean> {
  if (!token) return true;
  if (!token.startsWith(TERMINAL_TOKEN_PREFIX)) tell('That token is not from a login, so it stays valid.');
  else if (!(await new Server(server, token).post('/auth/sign-out').catch(() => undefined))) {
    tell(`${server} could not be told, so a copy of the token stays valid until it expires.`);
    return false;
  }
  return true;
}

async function whoAmI(server: Server, { output }: OutputFlags): Promise<undefined> {
  const session = await server.call('GET /session');
  if (output) return void printData(session, output);
  print(
    `${session.user.name} <${session.user.email}> at ${server.url}, with ${session.role ? `the role ${session.role}` : 'no role'}`,
  );
}
