import { readdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Author } from '../../support/faults/author';
import { DAMAGE, damage, filesBelow } from '../../support/faults/damage';
import { Ledger } from '../../support/faults/ledger';
import { Server } from '../../support/server';

let server: Server;
let ledger: Ledger;

beforeAll(async () => {
  server = await Server.start({ config: { polling: { activeSeconds: 3 } } });
  ledger = new Ledger(await server.api.register('team'));
});
afterAll(() => server.stop());

const cache = () => join(server.dataDir, 'cache');

function leaveLocks(repository: string) {
  for (const name of ['config', 'HEAD', 'packed-refs', 'refs/heads/main']) {
    const lock = join(repository, `${name}.lock`);
    writeFileSync(lock, '');
    utimesSync(lock, 0, 0);
  }
}

/** Leaves a proposal, stops the server for `hurt`, and then expects it to work as if nothing had happened. */
async function survives(name: string, hurt: () => void) {
  const author = new Author(`team/web/${name}`, ledger, () => server.api);
  const proposal = await author.reach('proposed');
  const files = await server.api.files(proposal);
  await server.stop();
  hurt();
  await server.restart();
  await ledger.audit(server.api);
  expect(await server.api.files(proposal)).toEqual(files);
  await author.reach('published');
  await server.api.register(name);
  await ledger.audit(server.api);
}

it('starts and writes with stale locks in every clone, and in its own control repository', () =>
  survives('locked', () => {
    for (const name of readdirSync(cache()).filter((it) => it.endsWith('.git'))) leaveLocks(join(cache(), name));
    leaveLocks(join(server.dataDir, 'control.git'));
  }));

it('starts and writes with files of its cache damaged at random', () =>
  survives('damaged', () => {
    const files = filesBelow(cache());
    const kinds = fc.constantFrom(...(Object.keys(DAMAGE) as (keyof typeof DAMAGE)[]));
    for (const [pick, kind, at] of fc.sample(fc.noBias(fc.tuple(fc.nat(), kinds, fc.nat())), 10))
      damage(files.splice(pick % files.length, 1)[0]!, kind, at);
  }));

it('goes on writing while its cache is deleted under it', async () => {
  const author = (name: string) => new Author(`team/${name}/first`, ledger, () => server.api);
  const [ahead, ...others] = ['db', 'queue', 'proxy'].map(author);
  const writing = Promise.all(others.map((it) => it.reach('published')));
  await ahead!.reach('saved');
  // In one step, since the server would make the folder anew while it is being emptied.
  renameSync(cache(), `${cache()}.gone`);
  await Promise.all([ahead!.reach('published'), writing]);
  await ledger.audit(server.api);
});
