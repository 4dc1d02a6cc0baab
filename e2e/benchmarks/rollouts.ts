import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { Backlog, Rollout } from '@veranda/api';
import { git, hasCorpus, hasProgram } from '@veranda/testing';
import { openShops, reconciledSites, requireDone, rolloutOf, runJob, stepFor } from '../support/fleet';
import { monorepoAt } from '../support/gitops';
import { Server } from '../support/server';
import { type Figure, median, secondsOf } from './figure';

const SITES = Number(process.env.VERANDA_SITES ?? 1000);

export async function benchmarkRollouts(): Promise<Figure[]> {
  return [...(await inStages()), await waitingInMonorepo()];
}

/** No cluster runs, so a script opens each gate at once. */
async function inStages(): Promise<Figure[]> {
  let messages = 0;
  const chat = createServer((_request, response) => response.end(String(++messages)));
  await once(chat.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(chat.address() as AddressInfo).port}`;
  const notifications = [{ name: 'chat', format: 'slack', url, events: ['proposal'] }];
  const server = await Server.start({ config: { polling: {}, notifications } });
  try {
    const { api } = server;
    const remote = await api.register('sites', { deployment: true });
    const packageNames = Array.from({ length: SITES }, (_, at) => `site-${at}`);
    const update = await openShops(api, [{ repositories: [{ name: 'sites', packageNames }] }], () => []);
    requireDone(await runJob(api, rolloutOf(update, await reconciledSites(api))));
    messages = 0;
    requireDone(await runJob(api, stepFor('propose', await reconciledSites(api))));
    await setTimeout(15_000);
    const told = messages;

    const revisions = (await reconciledSites(api)).flatMap(({ open }) =>
      open ? { id: open.id, version: open.version } : [],
    );
    const ends = [0, SITES / 100, SITES / 10, SITES];
    const stages = ends
      .slice(1)
      .map((end, at) => ({ name: `${end}`, gate: 'manual' as const, revisions: revisions.slice(ends[at], end) }));
    const params = { id: '' };
    const until = async (isReached: (rollout: Rollout) => boolean): Promise<void> => {
      for (; ; await setTimeout(250)) {
        const rollout = await api.call('GET /rollouts/:id', { params });
        if (rollout.state === 'stopped') throw new Error(rollout.summary);
        if (isReached(rollout)) return;
      }
    };
    const approving = await secondsOf(async () => {
      params.id = (await api.call('POST /rollouts', { body: { title: 'Shop 2', stages, acknowledge: 'all' } })).id;
    });
    const publishing = await secondsOf(async () => {
      for (const _stage of stages)
        await until(({ needsPerson }) => needsPerson).then(() => api.call('POST /rollouts/:id/continue', { params }));
    });
    const reads = [];
    for (let round = 0; round < 11; round++)
      reads.push(await secondsOf(() => api.call('GET /rollouts/:id', { params })));
    const undoing = await secondsOf(() =>
      api.call('POST /rollouts/:id/roll-back', { params }).then(() => until(({ state }) => state === 'rolled-back')),
    );
    if (git(remote, 'tag', '--list', '*/v3').split('\n').length !== SITES) throw new Error('Not all were rolled back.');
    return [
      {
        work: `${SITES.toLocaleString('en')} sites in three stages`,
        result: `approved in ${approving.toFixed(1)} s, published in ${publishing.toFixed(1)} s, rolled back in ${undoing.toFixed(1)} s; read in ${(1000 * median(reads)).toFixed(0)} ms`,
        target: '',
      },
      { work: 'Messages about their proposals', result: `${told}`, target: 'one', isMet: told === 1 },
    ];
  } finally {
    chat.close();
    await server.stop();
  }
}

async function waitingInMonorepo(): Promise<Figure> {
  const work = 'What waits to be promoted in a monorepo';
  if (!hasCorpus() || !hasProgram('kustomize'))
    return { work, result: 'not measured: it needs kustomize and VERANDA_CORPUS', target: '' };
  const server = await Server.start({ config: { kustomize: { allowedHosts: [] }, polling: {} } });
  try {
    await server.api.register('infra', { url: monorepoAt(40) });
    let items: Backlog[] = [];
    const seconds = await secondsOf(async () => {
      do items = (await setTimeout(250).then(() => server.api.call('GET /promotions'))).items;
      while (items.some(({ changes }) => changes === null));
    });
    const result = `${items.length} pairs in ${seconds.toFixed(1)} s, of which ${items.filter(({ changes }) => changes).length} have something waiting`;
    return { work, result, target: '' };
  } finally {
    await server.stop();
  }
}
