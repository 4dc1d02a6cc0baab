import { setTimeout as sleep } from 'node:timers/promises';
import type { Revision } from '@veranda/api';
import type { Client } from '../support/client';
import { Server } from '../support/server';
import type { Figure } from './figure';

const REQUESTS = Number(process.env.VERANDA_REQUESTS ?? 32_000);
const READINGS = 8;
const AUTHORS = 8;
const REQUESTS_PER_ROUND = 8;
/** How much the heap may grow over the last quarter of the requests. */
const MOST_LATE_GROWTH = 0.05;

/** Collects garbage on a signal, and then logs what is left. */
const TELL_HEAP = `process.on('SIGUSR2', () => { gc(); gc(); console.error('heap ' + process.memoryUsage().heapUsed); })`;

/** Whether the main thread's heap levels off while people keep sending content that it has never seen. */
export async function benchmarkHeap(): Promise<Figure[]> {
  const preload = `--import=data:text/javascript,${encodeURIComponent(TELL_HEAP)}`;
  const server = await Server.start({ env: { NODE_OPTIONS: `--expose-gc ${preload}` } });
  try {
    const { api } = server;
    await api.register('sites', { deployment: true });
    let drafts = await Promise.all(Array.from({ length: AUTHORS }, (_, n) => api.create(`sites/site-${n}/work`)));
    const heaps = [await heapOf(server)];
    let round = 0;
    for (let reading = 1; reading <= READINGS; reading++) {
      while (round * REQUESTS_PER_ROUND < (REQUESTS * reading) / READINGS)
        drafts = await Promise.all(drafts.map((draft) => work(api, draft, round++)));
      heaps.push(await heapOf(server));
    }
    const growth = (heaps.at(-1) ?? 0) / (heaps.at(-1 - READINGS / 4) ?? 0) - 1;
    return [
      {
        work: `Heap at the start, and after each ${REQUESTS / READINGS} requests with new content`,
        result: `${heaps.map(Math.round).join(', ')} MB`,
        target: 'it levels off',
        isMet: growth <= MOST_LATE_GROWTH,
      },
    ];
  } finally {
    await server.stop();
  }
}

/** `REQUESTS_PER_ROUND` requests: an author types, saves, and looks at the result. */
async function work(api: Client, draft: Revision, round: number): Promise<Revision> {
  const params = { id: draft.id };
  for (const pause of ['a', 'b'])
    await api.call('POST /revisions/:id/preview', {
      params,
      body: { version: draft.version, files: content(pause + round) },
    });
  const saved = await api.save(draft, content(`c${round}`));
  await api.call('GET /revisions/:id/diff', { params });
  await api.call('GET /revisions/:id/checks', { params });
  await api.call('GET /revisions/:id/manifests', { params });
  await api.call('GET /inbox');
  await api.call('GET /search', { query: { q: `c${round}` } });
  return saved;
}

/** About 40 kB, which fills the caches of files and of builds within the first half of the requests. */
function content(mark: string): Record<string, string> {
  const data = Array.from({ length: 100 }, (_, n) => `  key-${n}: https://${mark}.example.com/path/${n}\n`).join('');
  const resource = (n: number): string =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: part-${n}\ndata:\n${data}`;
  return { 'settings.yaml': [0, 1, 2, 3, 4, 5, 6, 7].map(resource).join('---\n') };
}

async function heapOf(server: Server): Promise<number> {
  server.log = '';
  process.kill(server.pid as number, 'SIGUSR2');
  for (;;) {
    const bytes = /^heap (\d+)\n/m.exec(server.log)?.[1];
    if (bytes) return Number(bytes) / 1e6;
    await sleep(50);
  }
}
