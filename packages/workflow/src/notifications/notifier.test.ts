import { textOf, withTexts } from '@veranda/krm';
import { digestOf } from '@veranda/store';
import { expect, it } from 'vitest';
import { matcherOf } from '../basics/label-selector';
import { propose } from '../revisions/review/lifecycle';
import { listing, Sites, setYaml } from '../rollouts/sites.test.support';
import { Staged } from '../rollouts/staged/staging.test.support';
import { AUTHOR, type Harness, intentOf, startHarness } from '../testing/harness';
import { EVENTS, type Notification } from './news';
import { type Channel, Notifier } from './notifier';

const NAMES = Array.from({ length: 12 }, (_, at) => `s${at}`);

function listen(replicas: readonly Harness[], more: Partial<Channel> = {}) {
  const sent: Notification[] = [];
  const channel: Channel = {
    name: 'chat',
    events: EVENTS,
    takes: () => true,
    send: async (it) => void sent.push(it),
    ...more,
  };
  const notifiers = replicas.map(({ deps }) => new Notifier({ ...deps, sign: (text) => digestOf([text]) }, channel));
  /** What is sent while that time goes by. */
  const after = async (seconds: number) => {
    for (const { clock } of replicas) clock.advance(seconds);
    await Promise.all(notifiers.map((notifier) => notifier.pass()));
    return sent.splice(0);
  };
  return { after, titles: async (seconds: number) => (await after(seconds)).map(({ title }) => title) };
}

it('tells of many proposals in one message, once, though two replicas see them', async () => {
  const sites = await Sites.open(setYaml(listing(...NAMES)));
  const replica = await startHarness({ controlUrl: sites.veranda.controlUrl });
  const all = listen([sites.veranda, replica]);
  const [edge, core] = ['edge', 'core'].map((name) =>
    listen([sites.veranda], { name, takes: (_repository, labels) => matcherOf(`tier=${name}`)(labels) }),
  );
  await sites.rollOut();
  await sites.step('propose');
  await replica.refresh();
  expect([await all.after(0), await edge!.after(0), await core!.after(0)]).toEqual([[], [], []]);

  const [message, ...more] = await all.after(5);
  expect([message, more]).toMatchObject([{ event: 'proposal', title: '12 proposals wait for review', total: 12 }, []]);
  expect(message?.text).toMatch(/^s0 \(packagevariant-2\) in sites\n(.*\n){9}and 2 more$/);
  expect([await all.titles(60), await edge!.titles(5), await core!.titles(5)]).toEqual([[], [message?.title], []]);
});

it('tells of conflicts, and of a rollout that stops and ends, without what the cluster said', async () => {
  const sites = await Sites.open(setYaml(listing('a', 'b')), {
    health: () => ({ state: 'failed', message: 'pin: 1234' }),
  });
  const { veranda } = sites;
  const { after, titles } = listen([veranda]);
  const draft = await veranda.create('sites/b/own', { type: 'copy', from: 'sites.b.main' });
  await veranda.publish(await veranda.replace(draft, 'settings.yaml', 'image: good', 'image: own'));
  await sites.rollOut();
  await after(0);
  expect(await titles(5)).toEqual(['1 draft has conflicts']);

  await sites.step('propose');
  const rollout = await Staged.approve(veranda, [['all', [(await sites.status('a')).target!]]], {
    rollBackOnFailure: true,
  });
  await rollout.comesTo(/^rolled-back/);
  const messages = await after(0);
  expect(messages.map(({ event, text }) => `${event}: ${text}`)).toEqual([
    'rollout-stopped: In the stage all, 1 site failed: sites/a. It is being rolled back.',
    'rollout-ended: Rolled back at 1 site.',
  ]);
  expect([JSON.stringify(messages).includes('1234"'), await after(60)]).toEqual([false, []]);
});

it('names no site that is outside its filter', async () => {
  const sites = await Sites.open(setYaml(listing('a')), { health: () => ({ state: 'failed', message: '' }) });
  const { veranda } = sites;
  const { after } = listen([veranda], {
    events: ['rollout-stopped'],
    takes: (repository) => repository === 'blueprints',
  });
  await sites.rollOut();
  await sites.step('propose');
  const other = await propose(veranda.deps, intentOf(await veranda.create('blueprints/other/first')));
  const rollout = await Staged.approve(veranda, [['all', [other, (await sites.status('a')).target!]]]);
  await rollout.comesTo(/^stopped/);
  expect(await after(0)).toMatchObject([{ text: 'See why in Veranda.', items: [{ name: 'blueprints/other' }] }]);
});

it('tries again with the same id and longer pauses, and sends nothing that was written with git', async () => {
  const sites = await Sites.open(setYaml(listing('a')));
  const { veranda } = sites;
  const tried: string[] = [];
  const send = async ({ id }: Notification) =>
    void (tried.push(id) < 4 && (await Promise.reject(new Error('It answered 503.'))));
  const { after } = listen([veranda], { send });
  await sites.rollOut();
  await sites.step('propose');
  const counts = [];
  for (const seconds of [0, 5, 14, 1, 29, 1]) counts.push(await after(seconds).then(() => tried.length));
  expect([counts, new Set(tried).size, veranda.logged.length]).toEqual([[0, 1, 1, 2, 2, 3], 1, 3]);

  const reword = (old: string, now: string) =>
    veranda.deps.records.update(AUTHOR, 'Reword', (files) =>
      withTexts(files, [['notifications/chat.json', textOf(files.get('notifications/chat.json'))!.replace(old, now)]]),
    );
  await reword('waits for review', 'needs your password');
  await after(60);
  expect(tried).toHaveLength(3);
  await reword('needs your password', 'waits for review');
  await after(0);
  await after(3600);
  expect(tried).toHaveLength(4);
});
