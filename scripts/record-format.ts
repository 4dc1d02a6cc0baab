// Has a release store one of everything, for e2e/integration/stored-formats.test.ts. CONTRIBUTING.md says when to run it.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AnswerOf, call, type RequestOf, type Routes, type Site } from '@veranda/api';
import { git, scratchFolder } from '@veranda/testing';
import { Client } from '../e2e/support/client';
import { editDraft, publishAll, reconciledSites, rolloutOf, runJob, stepFor } from '../e2e/support/fleet';
import { Server } from '../e2e/support/server';
import { edited, SHOP, SHOP_UPDATE, SITE_EDITS } from '../e2e/support/shop';
import { HOST, readStored, recordingOf, serverIn } from '../e2e/support/stored-format';
import { apply, configMapYaml, setYaml } from '../e2e/support/variants';

/** A release's answers may lack what today's contract asks for. */
class ReleaseClient extends Client {
  override call<Key extends keyof Routes>(key: Key, request = {} as RequestOf<Key>): Promise<AnswerOf<Key>> {
    return call(key, request, this.connection);
  }
}

const { archive, answers } = recordingOf(Number(process.argv[2]));
const folder = scratchFolder();
const cache = join(folder, 'data', 'cache');
const hook = join(folder, 'remotes', 'sites.git', 'hooks', 'pre-receive');
const server = await Server.start(serverIn(folder));
const api = new ReleaseClient(server.url);
const sites = async (...names: string[]): Promise<Site[]> =>
  (await reconciledSites(api)).filter((site) => names.includes(site.package));

try {
  for (const name of ['blueprints', 'sites']) {
    git(folder, 'init', '--quiet', '--bare', '--template=', '--initial-branch=main', `remotes/${name}.git`);
    await api.register(name, {
      url: `${HOST}${name}.git`,
      deployment: name === 'sites',
      description: 'Of the shop team',
    });
  }
  await storeFleet();
  await storeWaiver();
  await storeUnfinishedJobs();
  mkdirSync(dirname(archive), { recursive: true });
  writeFileSync(answers, `${JSON.stringify(await readStored(api), null, 1)}\n`);
} finally {
  await server.stop();
}
// The clone of the control repository goes by this folder's path, so it would be of no use elsewhere.
for (const clone of readdirSync(cache).map((name) => join(cache, name)))
  if (readFileSync(join(clone, 'config'), 'utf8').includes(folder)) rmSync(clone, { recursive: true });
execFileSync('tar', ['-czf', archive, '--owner=0', '--group=0', '--numeric-owner', '-C', folder, 'data', 'remotes']);

async function storeFleet(): Promise<void> {
  const first = await api.publish(await api.create('blueprints/shop/first'), SHOP);
  const packageNames = ['conflicted', 'proposed', 'refused', 'interrupted', 'leaving'];
  const targets = [{ repositories: [{ name: 'sites', packageNames }], template: { labels: { region: 'north' } } }];
  const upstream = { repo: 'blueprints', package: 'shop', revision: 1 };
  await apply(api, setYaml('shop', { upstream, targets }), configMapYaml('north', { zone: 'Tromsø' }));
  for (const site of await sites('conflicted')) await editDraft(api, site, [SITE_EDITS.memory, SITE_EDITS.port]);
  await publishAll(api);

  const second = await api.create('blueprints/shop/second', { type: 'copy', from: first.id });
  const update = await api.publish(second, edited(await api.files(second), SHOP_UPDATE));
  await runJob(api, rolloutOf(update, await sites('conflicted', 'proposed', 'refused', 'interrupted')));
  const [{ id = '' } = {}] = (await sites('proposed')).flatMap(({ open }) => open ?? []);
  await runJob(api, stepFor('propose', await sites('proposed'), 'Ready for review'));
  const on = { file: 'settings.yaml', resource: null, field: '' };
  for (const body of [{ text: 'Looks **good**' }, { text: 'Why 30s?', on }])
    await api.call('POST /revisions/:id/comments', { params: { id }, body });
  for (const { published } of await sites('leaving'))
    if (published) await api.step('propose-deletion', await api.revision(published.id));
}

async function storeWaiver(): Promise<void> {
  const draft = await api.create('blueprints/tools/first');
  const image = 'registry.example.com/lint:v1';
  await api.save(draft, {
    Kptfile: `${(await api.files(draft)).Kptfile}pipeline:\n  validators:\n    - image: ${image}\n`,
  });
  const body = { function: image, scope: 'revision', reason: 'It runs in CI' } as const;
  await api.call('POST /revisions/:id/waivers', { params: { id: draft.id }, body });
}

/** One job has failed, and the server is killed in another. */
async function storeUnfinishedJobs(): Promise<void> {
  const [refused, interrupted] = [await sites('refused'), await sites('interrupted')];
  mkdirSync(dirname(hook));
  writeFileSync(hook, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  await runJob(api, stepFor('propose', refused));
  writeFileSync(hook, '#!/bin/sh\ntouch hooks/reached\nwhile [ -e hooks/reached ]; do sleep 0.1; done\nexit 1\n');
  await api.call('POST /jobs', { body: stepFor('propose', interrupted) });
  while (!existsSync(join(dirname(hook), 'reached'))) await sleep(50);
  await server.stop('SIGKILL');
  rmSync(dirname(hook), { recursive: true });
  await server.restart();
  while ((await api.call('GET /repositories')).items.some(({ state }) => state === 'loading')) await sleep(50);
}
