import { setTimeout as sleep } from 'node:timers/promises';
import { git } from '@veranda/testing';
import { Server } from '../support/server';
import { apply, repositoryYaml } from '../support/variants';
import { browsing } from './browsing';
import { type Figure, secondsOf } from './figure';
import { generatedRepository } from './generated';
import { readDuring } from './readers';
import { peakMegabytes, processorSeconds } from './usage';

const REPOSITORIES = 1000;
const PACKAGES = ['cart', 'catalog', 'checkout', 'search'];
const VERSIONS = 4;
/** Each package is also listed as it stands on the branch. */
const REVISIONS = REPOSITORIES * PACKAGES.length * (VERSIONS + 1);
const READING_MS = 15_000;
const IDLE_SECONDS = 60;

/** A server that starts on 20,000 revisions in 1,000 repositories: its answers, its memory, and its idle cost. */
export async function benchmarkManyRepositories(): Promise<Figure[]> {
  const server = await Server.start({ config: { polling: {} } });
  try {
    await apply(server.api, ...repositoryObjects());
    await allListed(server);
    const restart = await secondsOf(() => server.restart().then(() => allListed(server)));
    const { items } = await server.api.call('GET /inbox');
    const work = `20 users read 20,000 revisions in 1,000 repositories, with ${items.length} items in the inbox`;
    return [
      {
        work: 'Restart, and list 1,000 repositories',
        result: `${restart.toFixed(1)} s`,
        target: 'within 3 s',
        isMet: restart <= 3,
      },
      { work: `${work}, twice a second each`, ...(await readDuring(sleep(READING_MS), server, 500, 50)) },
      { work: 'The same, with no pause', ...(await readDuring(sleep(READING_MS), server, 0, 50)) },
      ...(await browsing(server, REVISIONS)),
      { work: 'That server when idle, with its git', result: await idleShare(server), target: 'under 10% of a core' },
      { work: "That server's peak memory", result: `${peakMegabytes(server)} MB`, target: 'under 600 MB' },
    ];
  } finally {
    await server.stop();
  }
}

/** Every package is a clone. One site in twenty has a proposal, and another a package that is out of date. */
function repositoryObjects(): string[] {
  const repo = generatedRepository([{ name: 'shop', versions: 2 }]);
  const [old, current] = ['shop/v1', 'shop/v2'].map((ref) => ({
    repo,
    directory: '/shop',
    ref,
    commit: git(repo, 'rev-parse', ref),
  }));
  const sites = Array.from({ length: REPOSITORIES }, (_, site) => {
    const packages = PACKAGES.map((name, at) => ({
      name: `${name}-${site}`,
      versions: VERSIONS,
      lock: at === 0 && site % 20 === 1 ? old : current,
      isProposed: at === 0 && site % 20 === 0,
    }));
    return repositoryYaml(`site-${site}`, generatedRepository(packages));
  });
  return [repositoryYaml('blueprints', repo), ...sites];
}

async function allListed({ api }: Server): Promise<void> {
  for (;;) {
    const { items } = await api.call('GET /repositories');
    const failing = items.find(({ error }) => error !== null);
    if (failing) throw new Error(`${failing.name}: ${failing.error}`);
    if (items.length > REPOSITORIES && items.every(({ state }) => state === 'ready')) break;
    await sleep(500);
  }
  const { total } = await api.call('GET /revisions');
  if (total < REVISIONS) throw new Error(`Only ${total} revisions are listed.`);
}

/** Just after a start, which is when polling has backed off least. */
async function idleShare(server: Server): Promise<string> {
  const before = processorSeconds(server);
  await sleep(IDLE_SECONDS * 1000);
  return `${((100 * (processorSeconds(server) - before)) / IDLE_SECONDS).toFixed(1)}% of a core`;
}
