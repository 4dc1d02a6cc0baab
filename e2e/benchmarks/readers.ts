import { Agent, get } from 'node:http';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from '../support/server';
import { type Figure, percentile } from './figure';

const USERS = 20;

/** What each user asks for in turn. The number makes searches and filters differ from one request to the next. */
const READS: Record<string, (turn: number) => string> = {
  list: () => 'revisions',
  filter: (turn) => `revisions?lifecycle=${['Proposed', 'Published', 'Draft'][turn % 3]}`,
  search: (turn) => `revisions?q=site-${turn % 1000}`,
  inbox: () => 'inbox',
};

/** Twenty users read until `meanwhile` ends, each waiting up to twice `pauseMs` between requests. */
export async function readDuring(
  meanwhile: Promise<unknown>,
  { url }: Server,
  pauseMs: number,
  mostMs: number,
): Promise<Omit<Figure, 'work'>> {
  // Plain requests with unread answers, since the users share the processors with the server.
  const agent = new Agent({ keepAlive: true });
  const reads = Object.entries(READS).map(([name, pathOf]) => ({ name, pathOf, times: [] as number[] }));
  let [isOver, turn] = [false, 0];
  const browse = async (user: number): Promise<void> => {
    for (let step = user; !isOver; step++) {
      const { pathOf, times } = reads[step % reads.length] as (typeof reads)[number];
      if (pauseMs > 0) await sleep(Math.random() * 2 * pauseMs);
      const start = performance.now();
      await read(`${url}/api/v1/${pathOf(turn++)}`, agent);
      times.push(performance.now() - start);
    }
  };
  const end = (): void => {
    isOver = true;
  };
  await Promise.all([meanwhile.finally(end), ...Array.from({ length: USERS }, (_, user) => browse(user))]);
  agent.destroy();
  const each = reads.map(({ name, times }) => `${name} ${percentile(times, 95).toFixed(0)} ms`);
  return {
    result: `p95: ${each.join(', ')}; ${turn.toLocaleString('en')} requests`,
    target: `p95 under ${mostMs} ms`,
    isMet: reads.every(({ times }) => percentile(times, 95) < mostMs),
  };
}

function read(url: string, agent: Agent): Promise<void> {
  return new Promise((resolve, reject) => {
    get(url, { agent, headers: { 'Accept-Encoding': 'gzip' } }, (response) => {
      if (response.statusCode === 200) resolve(finished(response.resume()));
      else reject(new Error(`${url} answered ${response.statusCode}.`));
    }).on('error', reject);
  });
}
