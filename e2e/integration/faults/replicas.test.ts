import { bareRepository, git } from '@veranda/testing';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Author } from '../../support/faults/author';
import { Ledger } from '../../support/faults/ledger';
import { Server } from '../../support/server';

const WRITERS = Array.from({ length: 20 }, (_, at) => at);
const config = { control: { url: bareRepository() }, polling: { activeSeconds: 2 } };
const remote = bareRepository();
const ledger = new Ledger(remote);
let replicas: Server[];

beforeAll(async () => {
  replicas = await Promise.all([Server.start({ config }), Server.start({ config })]);
  await replicas[0]!.api.register('team', { url: remote });
  await replicas[1]!.api.call('GET /repositories/:name', { params: { name: 'team' } });
});
afterAll(() => Promise.all(replicas.map((replica) => replica.stop())));

/** As behind a load balancer, a writer's next request may go to either replica. */
const routes = fc.sample(fc.noBias(fc.array(fc.nat(1), { minLength: 16 })), WRITERS.length);
const balancer = (writer: number) => {
  let sent = 0;
  return () => replicas[routes[writer]![sent++ % 16]!]!.api;
};

it('publishes the work of twenty writers, and of two on one package neither undoes the other', async () => {
  const packageOf = (writer: number) => `app-${writer < 8 ? writer & ~1 : writer}`;
  const founders = [0, 2, 4, 6];
  await Promise.all(
    founders.map((at) => new Author(`team/${packageOf(at)}/first`, ledger, balancer(at)).reach('published')),
  );
  await ledger.audit(...replicas.map(({ api }) => api));

  const authors = WRITERS.map((at) => new Author(`team/${packageOf(at)}/by-${at}`, ledger, balancer(at)));
  await Promise.all(authors.map((author) => author.reach('created')));
  await Promise.all(authors.map((author) => author.reach('published')));

  await ledger.audit(...replicas.map(({ api }) => api));
  const deployed = git(remote, 'ls-tree', '-r', '--name-only', 'main').split('\n');
  expect(deployed).toEqual(
    expect.arrayContaining(WRITERS.map((at) => `${packageOf(at)}/team.${packageOf(at)}.by-${at}.txt`)),
  );
  expect(git(remote, 'tag', '--list', 'app-*').split('\n')).toHaveLength(24);
});

it('merges twenty saves of one version of a draft, and gives one number to twenty approvals of it', async () => {
  const opened = await replicas[0]!.api.create('team/shared/together');
  const apiOf = (writer: number) => replicas[writer % 2]!.api;
  const save = async (at: number) => ledger.enter(await apiOf(at).save(opened, { [`${at}.txt`]: 'mine' }), `${at}.txt`);
  await Promise.all(WRITERS.map(save));
  await ledger.audit(...replicas.map(({ api }) => api));

  const proposal = await apiOf(0).step('propose', await apiOf(1).revision(opened.id));
  const approve = async (at: number) => ledger.enter(await apiOf(at).step('approve', proposal));
  const refusals = await Promise.all(WRITERS.map((at) => approve(at).catch((refusal) => refusal.document.status)));
  expect(refusals.filter(Boolean)).toEqual(Array(19).fill(409));
  await ledger.audit(...replicas.map(({ api }) => api));

  // The audit would catch a revision that was lost, half published or numbered twice.
  const breachesWith = (ref: string, commit?: string) => {
    const before = git(remote, 'rev-parse', ref);
    git(remote, 'update-ref', ...(commit ? [ref, commit] : ['-d', ref]));
    const breaches = ledger.breaches().join('\n');
    git(remote, 'update-ref', ref, before);
    return breaches;
  };
  const again = git(remote, 'commit-tree', 'main^{tree}', '-p', 'main', '-m', git(remote, 'log', '-1', '--format=%B'));
  expect(breachesWith('refs/tags/shared/v1')).toMatch(/is lost.*has no tag/s);
  expect(breachesWith('refs/heads/main', 'main^')).toMatch('is not on the branch');
  expect(breachesWith('refs/heads/main', again)).toMatch('should have been v2');
});
