import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Server } from '../basics/server';
import { ask, tell } from '../basics/terminal';

const PATIENCE_MINUTES = 10;
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Has the person sign in with a browser, and gives the token. With `isElsewhere`, they carry a code over. */
export async function tokenFromBrowser(server: Server, isElsewhere: boolean): Promise<string> {
  const verifier = randomBytes(32).toString('base64url');
  const challenge = createHash('sha256').update(verifier).digest('base64url');
  // It goes by the provider even if the browser has a session, which may be about to end.
  const addressWith = (more: Record<string, string>): string =>
    `${server.url}/auth/sign-in?${new URLSearchParams({ next: `/auth/terminal?${new URLSearchParams({ challenge, ...more })}` })}`;
  if (isElsewhere) tell(`Open this address in any browser:\n\n  ${addressWith({})}\n`);
  const code = await (isElsewhere ? ask('Paste the code:') : codeOverLoopback(challenge, addressWith));
  const { token } = (await (await server.post('/auth/token', { code, verifier })).json()) as { token: string };
  return token;
}

async function codeOverLoopback(challenge: string, addressWith: (more: { port: string }) => string): Promise<string> {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const address = addressWith({ port: String((listener.address() as AddressInfo).port) });
  tell(`Sign in with your browser. If none opens, go to:\n\n  ${address}\n`);
  tell('For a browser on another machine, start again with --no-browser.');
  openBrowser(address);
  return new Promise<string>((resolve, reject) => {
    const late = new Error(`Nobody signed in within ${PATIENCE_MINUTES} minutes.`);
    setTimeout(reject, PATIENCE_MINUTES * 60_000, late).unref();
    listener.on('request', (request, response) => {
      const query = URL.parse(request.url ?? '', 'http://127.0.0.1')?.searchParams;
      // Any web page can send a request here, but none knows the challenge.
      if (query?.get('challenge') !== challenge) return void response.writeHead(404).end();
      response.setHeader('Content-Type', 'text/plain');
      response.end('You can close this tab, and go back to your terminal.', () => resolve(query.get('code') ?? ''));
    });
  }).finally(() => listener.close().closeAllConnections());
}

function openBrowser(address: string): void {
  const { BROWSER } = process.env;
  const [program = 'xdg-open', ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  // The address is on the screen, for when this fails.
  spawn(program, [...args, address], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}
