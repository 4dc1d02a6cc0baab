import { createServer } from 'node:http';
import { basename, dirname } from 'node:path';
import { gitBackend, listen, runBackend } from '@veranda/store/testing/git-http-server';
import { bareRepository } from '@veranda/testing';

/** What befalls a push once it has been carried out. */
export interface Mishap {
  readonly losesAnswer?: boolean;
  readonly goesDown?: boolean;
}

/** A new repository, served over HTTP until the test ends. While it is down, it cuts every connection. */
export class FlakyHost {
  readonly remote = bareRepository();
  url = '';
  isUp = true;
  /** One for each coming push. */
  readonly mishaps: Mishap[] = [];

  static async start(): Promise<FlakyHost> {
    const host = new FlakyHost();
    const root = dirname(host.remote);
    const backend = gitBackend(root);
    const server = createServer(async (request, response) => {
      if (!host.isUp) return void request.socket.destroy();
      const mishap = request.url?.endsWith('/git-receive-pack') ? host.mishaps.shift() : undefined;
      if (mishap?.goesDown) host.isUp = false;
      if (!mishap?.losesAnswer) return backend(request, response);
      await runBackend(root, request);
      request.socket.destroy();
    });
    // Git sends a push again only on a connection that it has used before, however long ago.
    server.keepAliveTimeout = 0;
    host.url = `http://127.0.0.1:${await listen(server)}/${basename(host.remote)}`;
    return host;
  }
}
