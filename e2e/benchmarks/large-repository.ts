import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, scratchFolder } from '@veranda/testing';
import { Server } from '../support/server';
import { besideBareGit, type Cost, type Figure, growth, median, secondsOf, TEN_TIMES_THE_DATA } from './figure';
import { generatedRepository } from './generated';
import { peakMegabytes } from './usage';

const PACKAGES = 2400;
const VERSIONS = 5;
const APPROVALS = 5;

const nameOf = (position: number): string => `shop-${position}`;

/** One repository with all its packages at the top, which is the layout that costs git the most. */
export async function benchmarkLargeRepository(): Promise<Figure[]> {
  const small = await withServer((server) => timeIndex(server, repositoryOf(PACKAGES / 10), PACKAGES / 10));
  const remote = repositoryOf(PACKAGES);
  const bare = await secondsOf(() => indexWithGit(remote));
  return withServer(async (server) => {
    const large = await timeIndex(server, remote, PACKAGES);
    const restart = await secondsOf(() => server.restart().then(() => requireListed(server, PACKAGES)));
    return [
      {
        work: `First index of 12,000 revisions in one repository, in ${large.megabytes} MB`,
        ...besideBareGit(large.seconds, bare, 2),
      },
      { work: 'Restart, and list them', result: `${restart.toFixed(2)} s`, target: 'within 3 s', isMet: restart <= 3 },
      { work: 'First index of 12,000 against 1,200', result: growth(small, large), target: TEN_TIMES_THE_DATA },
      await approving(server, remote),
    ];
  });
}

function repositoryOf(packages: number): string {
  const remote = generatedRepository(
    Array.from({ length: packages }, (_, at) => ({ name: nameOf(at), versions: VERSIONS, isProposed: at < APPROVALS })),
  );
  // As a host keeps it: an import leaves every tree whole.
  git(remote, 'repack', '-adfq');
  return remote;
}

async function withServer<T>(use: (server: Server) => Promise<T>): Promise<T> {
  const server = await Server.start({ config: { polling: {} } });
  return use(server).finally(() => server.stop());
}

async function timeIndex(server: Server, url: string, packages: number): Promise<Cost> {
  const seconds = await secondsOf(() =>
    server.api.register('large', { url }).then(() => requireListed(server, packages)),
  );
  return { seconds, megabytes: peakMegabytes(server) };
}

async function requireListed({ api }: Server, packages: number): Promise<void> {
  const { total } = await api.call('GET /revisions', { query: { repository: 'large', lifecycle: 'Published' } });
  // Each package is also listed as it stands on the branch.
  if (total !== packages * (VERSIONS + 1)) throw new Error(`${total} revisions of ${packages} packages are listed.`);
}

function indexWithGit(remote: string): void {
  const cwd = scratchFolder();
  const run = (args: string[], input?: string): string =>
    execFileSync('git', args, { cwd, input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  run(['clone', '--quiet', '--bare', '--no-local', remote, '.']);
  const format = '%(objectname):%(refname:lstrip=2) %(authorname) %(authordate:unix) %(subject)';
  const tags = run(['for-each-ref', `--format=${format}`, 'refs/tags']);
  run(['cat-file', '--batch'], tags.replace(/\/v\d+ .*/g, '/Kptfile'));
}

async function approving({ api }: Server, remote: string): Promise<Figure> {
  const checkout = scratchFolder();
  git(checkout, 'clone', '--quiet', '--no-local', remote, '.');
  const { items } = await api.call('GET /revisions', { query: { repository: 'large', lifecycle: 'Proposed' } });
  const [ours, theirs] = [[] as number[], [] as number[]];
  for (const [round, proposal] of items.entries()) {
    // As the approver's screen does first.
    await api.call('POST /repositories/:name/refresh', { params: { name: 'large' } });
    await api.call('GET /revisions/:id/checks', { params: { id: proposal.id } });
    ours.push(await secondsOf(() => api.step('approve', proposal)));
    git(checkout, 'pull', '--quiet');
    const file = `${nameOf(PACKAGES - 1 - round)}/quota.yaml`;
    appendFileSync(join(checkout, file), '# Reviewed.\n');
    theirs.push(
      await secondsOf(() => {
        git(checkout, 'commit', '--quiet', '--message=Review', file);
        git(checkout, 'push', '--quiet');
      }),
    );
  }
  return { work: 'Approve, with 12,000 revisions present', ...besideBareGit(median(ours), median(theirs), 2) };
}
