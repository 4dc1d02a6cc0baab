import { ApiError } from '@veranda/api';
import { Command, Option } from 'commander';
import { acting, type OutputFlags, outputOption, reporting, serverCommand } from '../basics/command';
import { readLogins, writeLogins } from '../basics/logins';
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
  const obtain = async (): Promise<string> =>
    withToken ? (await readText('-')).trim() : tokenFromBrowser(server, !browser);
  const token = needsToken ? await obtain() : undefined;
  const { user, notices } = await new Server(server.url, token).call('GET /session');
  writeLogins([{ server: server.url, token }, ...readLogins().filter((it) => it.server !== server.url)]);
  tell(
    `${needsToken ? `Logged in to ${server.url}` : `${server.url} has no sign-in. You act`} as ${user.name} <${user.email}>.`,
  );
  for (const notice of notices) tell(notice);
  if (process.env.VERANDA_TOKEN) tell('VERANDA_TOKEN is set, and is used in place of this login.');
}

async function logOut({ url }: Server): Promise<undefined> {
  const logins = readLogins();
  const login = logins.find(({ server }) => server === url);
  if (!login) return void tell(`There is no login to ${url}.`);
  // If this fails the token is kept, so that it can still be ended.
  if (login.token) await new Server(url, login.token).post('/auth/sign-out');
  const others = logins.filter((it) => it !== login);
  writeLogins(others);
  tell(`Logged out of ${url}.${others[0] ? ` Commands now go to ${others[0].server}.` : ''}`);
}

async function whoAmI(server: Server, { output }: OutputFlags): Promise<undefined> {
  const session = await server.call('GET /session');
  if (output) return void printData(session, output);
  print(
    `${session.user.name} <${session.user.email}> at ${server.url}, with ${session.role ? `the role ${session.role}` : 'no role'}`,
  );
}
