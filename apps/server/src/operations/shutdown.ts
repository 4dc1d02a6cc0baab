import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { isEventStream } from '../http/stream-events';

const LOOK_EVERY_MS = 20;

/** Resolves at the first SIGINT or SIGTERM. A second one then ends the process at once, as it does by default. */
export async function stopSignal(): Promise<void> {
  const listening = new AbortController();
  await Promise.race(['SIGINT', 'SIGTERM'].map((name) => once(process, name, { signal: listening.signal })));
  listening.abort();
}

export class RequestsInFlight {
  private readonly open = new Set<ServerResponse>();
  private readonly writing = new Set<ServerResponse>();

  constructor(private readonly server: Server) {
    server.on('request', (_request, response) => {
      this.open.add(response);
      response.on('close', () => this.open.delete(response));
    });
  }

  /** A write goes on when its sender leaves, so it is in flight until its work has ended. */
  readonly awaitWrite = (response: ServerResponse, work: Promise<void>): Promise<void> => {
    this.writing.add(response);
    return work.finally(() => this.writing.delete(response));
  };

  /** Takes no more connections, and waits for the requests under way. Resolves with how many it had to cut off. */
  async drain(seconds: number): Promise<number> {
    const deadline = performance.now() + seconds * 1000;
    this.server.close();
    while (this.count > 0 && performance.now() < deadline) {
      for (const response of this.open) {
        // A stream never ends by itself, and its page reconnects to another replica.
        if (isEventStream(response)) response.destroy();
        else if (!response.headersSent) response.setHeader('Connection', 'close');
      }
      await sleep(LOOK_EVERY_MS);
    }
    const unfinished = this.count;
    this.server.closeAllConnections();
    return unfinished;
  }

  private get count(): number {
    return new Set([...this.open, ...this.writing]).size;
  }
}
