import { credentialsSchema } from '@veranda/store';
import { APPROVER } from '@veranda/store/testing/actions';
import { git, type HostDouble, startGitHubDouble } from '@veranda/testing';
import { type RepositorySettings, settingsFor, withRepository } from '@veranda/workflow';
import PQueue from 'p-queue';
import { Harness } from '../../packages/workflow/src/testing/harness';
import { openShops, reconciledSites, requireDone, rolloutOf, runJob, stepFor } from '../support/fleet';
import { configFor } from '../support/hosted';
import { Server } from '../support/server';
import { type Figure, secondsOf } from './figure';

const COUNT = Number(process.env.VERANDA_SITES ?? 1000);
const IDLE_POLL_SECONDS = 600;

/** Counts the requests that reach the API of a double of GitHub. */
export async function benchmarkPullRequests(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const measure of [rollout, idleHour]) {
    const host = await startGitHubDouble();
    figures.push(await measure(host).finally(() => host.stop()));
  }
  return figures;
}

async function rollout(host: HostDouble): Promise<Figure> {
  const server = await Server.start({ config: { ...configFor(host), polling: {} } });
  try {
    const { api } = server;
    const remote = await host.createRepository();
    await api.register('sites', { url: remote.url, credentials: { secret: 'host' }, deployment: true });
    const packageNames = Array.from({ length: COUNT }, (_, at) => `region-${at % 40}/site-${at}`);
    const update = await openShops(api, [{ repositories: [{ name: 'sites', packageNames }] }]);
    await remote.protect('main', { statuses: ['veranda/checks'] });

    host.requests.total = 0;
    const seconds = await secondsOf(async () => {
      requireDone(await runJob(api, rolloutOf(update, await reconciledSites(api))));
      for (const step of ['propose', 'approve'] as const)
        requireDone(await runJob(api, stepFor(step, await reconciledSites(api))));
    });
    const requests = host.requests.total;
    const [opened, tags] = [
      (await remote.pullRequests()).length,
      git(remote.folder, 'tag', '--list', '*/v2').split('\n').length,
    ];
    if (opened !== 1 || tags !== COUNT) throw new Error(`There are ${opened} pull requests and ${tags} tags.`);
    return {
      work: `Roll out to ${COUNT.toLocaleString('en')} sites on a protected branch: draft, propose, approve, merge and tag`,
      result: `${requests} requests, in ${seconds.toFixed(0)} s`,
      target: 'under 50 requests',
      isMet: requests < 50,
    };
  } finally {
    await server.stop();
  }
}

/** In process, so that the hour can pass on a clock that is moved. */
async function idleHour(host: HostDouble): Promise<Figure> {
  const veranda = await Harness.start({ credentials: credentialsSchema.parse(configFor(host).credentials) });
  const { catalog, publisher } = veranda.deps;
  try {
    const registered: RepositorySettings[] = [];
    for (let at = 0; at < COUNT; at++) {
      const remote = await host.createRepository();
      await remote.commit('main', { 'README.md': 'A site\n' });
      registered.push(settingsFor({ name: `site-${at}`, url: remote.url, branch: 'main', credential: 'host' }));
    }
    await catalog.control.update(APPROVER, 'Register the sites', (files) => registered.reduce(withRepository, files));
    await catalog.refresh();
    for (let seconds = 0; seconds <= 3600; seconds += IDLE_POLL_SECONDS) {
      await new PQueue({ concurrency: 8 }).addAll(
        catalog.repositories.map((it) => () => it.refresh().then(() => publisher.poll(it))),
      );
      veranda.clock.advance(IDLE_POLL_SECONDS);
    }
    const failing = catalog.repositories.find(({ state }) => state !== 'ready');
    const { total, counted } = host.requests;
    if (failing || total < COUNT) throw new Error(`Not all were asked about. ${failing?.error ?? ''}`);
    return {
      work: `The first hour of ${COUNT.toLocaleString('en')} idle repositories`,
      result: `${total.toLocaleString('en')} requests, of which ${counted.toLocaleString('en')} count against the limit`,
      target: 'at most 5,000',
      isMet: counted <= 5000,
    };
  } finally {
    await veranda.deps.close();
  }
}
