import type { Site } from '@veranda/api';
import type { ValueMap } from '@veranda/krm';
import { bareRepository, findProgram, git } from '@veranda/testing';
import type { Client } from '../support/client';
import { openShops, reconciledSites, requireDone, rolloutOf, runJob } from '../support/fleet';
import { Server } from '../support/server';
import { type Edit, SITE_EDITS } from '../support/shop';
import { apply, repositoryYaml } from '../support/variants';
import { type Cost, type Figure, growth, secondsOf, TEN_TIMES_THE_DATA } from './figure';
import { timeBarePushes, timeKptLoop } from './fleet-baselines';
import { readDuring } from './readers';
import { peakMegabytes, processorSeconds } from './usage';

const SITES = Number(process.env.VERANDA_SITES ?? 1000);
const FOLDERS = 40;
const SAMPLE = Math.min(20, SITES);

const WORK = `Upgrade, render and push ${SITES.toLocaleString('en')} variants of ten resources`;

interface Fleet {
  readonly sites: number;
  readonly remotes: readonly string[];
  /** Registers the remotes, and gives the set's target. */
  register(api: Client): Promise<ValueMap>;
}

/** Times rollouts through the built server, beside what a script would do on the same repository. */
export async function benchmarkFleet(): Promise<Figure[]> {
  const small = await timeRollout(inOneRepository(SITES / 10));
  const fleet = inOneRepository(SITES);
  const large = await timeRollout(fleet);
  const sample = packageNames(SAMPLE);
  const loop = findProgram('kpt') && timeKptLoop(fleet.remotes[0] as string, sample, 'shop/v2') * SITES;
  const comparison = loop
    ? `${(loop / large.seconds).toFixed(0)} times faster than kpt (${loop.toFixed(0)} s, from ${SAMPLE} sites)`
    : 'kpt is not on the PATH';
  let reads = { result: '', target: '' };
  await timeRollout(inOneRepository(SITES), async (job, server) => {
    reads = await readDuring(job, server, 500, 200);
  });
  return [
    {
      work: `${WORK}, in one repository`,
      result: `${large.seconds.toFixed(1)} s; ${comparison}`,
      target: 'within 12 s, and 20 times faster than kpt, commit and push',
      isMet: large.seconds <= 12 && (!loop || loop >= 20 * large.seconds),
    },
    peakOf(large, 500),
    {
      work: 'That rollout against one of a tenth of the sites',
      result: growth(small, large),
      target: TEN_TIMES_THE_DATA,
    },
    { work: '20 users read during such a rollout, twice a second each', ...reads },
  ];
}

/** Times an image bump and a rollout on the same sites, each in a server that has just started. */
export async function benchmarkBulkEdit(): Promise<Figure[]> {
  const fleet = inOneRepository(SITES);
  const server = await Server.start({ config: { polling: {} } });
  try {
    const { api } = server;
    const update = await openShops(api, [await fleet.register(api)], (_site, at) => editsOf(at));
    const packages = packageNames(SITES).map((name) => ({ repository: 'sites', package: name }));
    const edit = { packages, image: { name: 'example.com/web', newTag: '1.1' } };
    const timed = async (work: (sites: Site[]) => Promise<unknown>): Promise<{ seconds: number; words: string }> => {
      await server.restart();
      const sites = await reconciledSites(api);
      const before = processorSeconds(server);
      const seconds = await secondsOf(() => work(sites));
      return {
        seconds,
        words: `${seconds.toFixed(1)} s (${(processorSeconds(server) - before).toFixed(1)} s of processor time)`,
      };
    };

    const preview = await timed(async () => {
      const [group] = (await api.call('POST /edits/preview', { body: edit })).items;
      if (group?.status !== 'changed' || group.members.length !== SITES)
        throw new Error(`Not all sites change alike: ${group?.message}`);
    });
    const drafting = await timed(async () =>
      requireDone(await runJob(api, { ...edit, action: 'edit', workspace: 'bump' })),
    );
    const [remote = ''] = fleet.remotes;
    const drafts = git(remote, 'for-each-ref', '--format=%(refname)', 'refs/heads/drafts').match(/.+/g) ?? [];
    if (drafts.length !== SITES) throw new Error(`The remote has ${drafts.length} drafts, not ${SITES}.`);
    // The rollout is to find the repository as the edit did.
    const { items } = await api.call('GET /drafts', { query: { workspace: 'bump' } });
    const revisions = items.map(({ revision: { id, version } }) => ({ id, version }));
    requireDone(await runJob(api, { action: 'discard', revisions }));
    const rollout = await timed(async (sites) => requireDone(await runJob(api, rolloutOf(update, sites))));
    return [
      {
        work: `Preview an image bump in ${SITES.toLocaleString('en')} packages of ten resources, through a setter`,
        result: preview.words,
        target: 'within 10 s',
        isMet: preview.seconds <= 10,
      },
      {
        work: 'Draft that bump',
        result: `${drafting.words}; a rollout takes ${rollout.words}`,
        target: 'no slower than the rollout',
        isMet: drafting.seconds <= rollout.seconds,
      },
    ];
  } finally {
    await server.stop();
  }
}

export async function benchmarkScatteredFleet(): Promise<Figure[]> {
  const labels = { fleet: 'shop' };
  const remotes = Array.from({ length: SITES }, bareRepository);
  const rollout = await timeRollout({
    sites: SITES,
    remotes,
    async register(api): Promise<ValueMap> {
      await apply(api, ...remotes.map((remote, at) => repositoryYaml(`site-${at}`, remote, labels)));
      return { repositorySelector: { matchLabels: labels } };
    },
  });
  const pushes = timeBarePushes(remotes);
  const comparison = `${(rollout.seconds / pushes).toFixed(1)} times the bare pushes (${pushes.toFixed(1)} s)`;
  return [
    {
      work: `${WORK}, a repository each`,
      result: `${rollout.seconds.toFixed(1)} s; ${comparison}`,
      target: 'at most twice the bare pushes',
    },
    peakOf(rollout, 1000),
  ];
}

function packageNames(sites: number): string[] {
  return Array.from({ length: sites }, (_, at) => `region-${at % FOLDERS}/site-${at}`);
}

function inOneRepository(sites: number): Fleet {
  const url = bareRepository();
  return {
    sites,
    remotes: [url],
    async register(api): Promise<ValueMap> {
      await api.register('sites', { url, deployment: true });
      return { repositories: [{ name: 'sites', packageNames: packageNames(sites) }] };
    },
  };
}

async function timeRollout(
  fleet: Fleet,
  beside?: (job: Promise<void>, server: Server) => Promise<void>,
): Promise<Cost> {
  const server = await Server.start({ config: { polling: {} } });
  try {
    const { api } = server;
    const update = await openShops(api, [await fleet.register(api)], (_site, at) => editsOf(at));
    // The peak is then that of a server which starts on this fleet, not of the one that built it.
    await server.restart();
    const sites = await reconciledSites(api);
    const seconds = await secondsOf(() => {
      const job = runJob(api, rolloutOf(update, sites)).then(requireDone);
      return Promise.all([job, beside?.(job, server)]);
    });
    const drafts = fleet.remotes.flatMap((url) => git(url, 'for-each-ref', 'refs/heads/drafts').match(/.+/g) ?? []);
    if (drafts.length !== fleet.sites) throw new Error(`The remotes have ${drafts.length} drafts, not ${fleet.sites}.`);
    return { seconds, megabytes: peakMegabytes(server) };
  } finally {
    await server.stop();
  }
}

/** One site in ten has an edit that conflicts, and another one that does not. */
function editsOf(at: number): Edit[] {
  return [[SITE_EDITS.memory], [SITE_EDITS.port]][at % 10] ?? [];
}

function peakOf({ megabytes }: Cost, most: number): Figure {
  return {
    work: "The server's peak memory for that",
    result: `${megabytes} MB`,
    target: `under ${most.toLocaleString('en')} MB`,
    isMet: megabytes < most,
  };
}
