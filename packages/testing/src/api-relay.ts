import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Access, ApiServer } from './api-server';

export interface ApiRelay extends Access {
  stop(): void;
}

/** Passes each request on to an API server once `before` has ended, so that a test can act between two of them. */
export async function startApiRelay(
  { url, token, caFile, keyFile }: ApiServer,
  before: (method: string, path: string) => Promise<void>,
): Promise<ApiRelay> {
  const cert = readFileSync(caFile);
  const relay = createServer({ cert, key: readFileSync(keyFile) }, async (asked, answer) => {
    const { method = '', url: path = '', headers } = asked;
    await before(method, path);
    const onward = request(url + path, { method, headers, ca: cert }, (response) =>
      response.pipe(answer.writeHead(response.statusCode ?? 502, response.headers)),
    );
    asked.pipe(onward.on('error', () => answer.destroy()));
    answer.on('close', () => onward.destroy());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const { port } = relay.address() as AddressInfo;
  return { url: `https://127.0.0.1:${port}`, token, caFile, stop: () => relay.close().closeAllConnections() };
}
