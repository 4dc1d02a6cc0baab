import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { scratchFolder } from '@veranda/testing';
import type { Notification } from '@veranda/workflow';
import { expect, it, onTestFinished } from 'vitest';
import { openChannel } from './channel';
import { notificationsSchema } from './settings';

const NOTIFICATION: Notification = {
  id: 'one',
  event: 'rollout-stopped',
  at: '2026-01-01T00:00:00.000Z',
  title: 'The rollout "<!channel> [a](b)" has stopped',
  text: 'a & b\nc',
  path: 'rollouts/1',
  total: 1,
  items: [],
};
const LINK = 'https://veranda.example.com/rollouts/1';

function fileWith(content: string) {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, content);
  return file;
}

const open = async (settings: object) =>
  openChannel(notificationsSchema.parse([{ name: 'a', ...settings }])[0]!, new URL(LINK.slice(0, -10)));

async function receiver(status = 200) {
  const requests: { headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(status, { Location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { requests, server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks/token` };
}

it('signs a webhook with its time, whatever line end its secret was saved with', async () => {
  const { requests, url } = await receiver();
  await (await open({ url, secretFile: fileWith('\uFEFFsecret\r\n') })).send(NOTIFICATION);
  const [{ headers, body }] = requests as [(typeof requests)[number]];
  const expected = createHmac('sha256', 'secret').update(`${headers['veranda-timestamp']}.${body}`).digest('hex');
  expect(headers['veranda-signature']).toBe(`sha256=${expected}`);
  expect(JSON.parse(body)).toMatchObject({ id: 'one', event: 'rollout-stopped', url: LINK });
});

it("keeps people's text from being markup in Slack and Teams", async () => {
  const { requests, url } = await receiver();
  for (const format of ['slack', 'teams'])
    await (await open({ format, urlFile: fileWith(`${url}\n`) })).send(NOTIFICATION);
  const [slack, teams] = requests.map(({ body }) => JSON.parse(body));
  expect(requests[0]?.body).not.toContain('<!');
  expect(slack.blocks.map((it: { text: object }) => it.text)).toMatchObject([
    { type: 'plain_text' },
    { type: 'plain_text', text: 'a &amp; b\nc' },
    { type: 'mrkdwn', text: `<${LINK}|Open in Veranda>` },
  ]);
  expect(teams.attachments[0].content).toMatchObject({
    body: [NOTIFICATION.title, 'a & b', 'c'].map((line) => ({ inlines: [{ type: 'TextRun', text: line }] })),
    actions: [{ url: LINK }],
  });
});

it('follows no redirect, and names no address when it fails', async () => {
  const { requests, server, url } = await receiver(307);
  const channel = await open({ format: 'slack', url });
  await expect(channel.send(NOTIFICATION)).rejects.toThrow(/^It answered 307\.$/);
  expect(requests).toHaveLength(1);
  server.close().closeAllConnections();
  await expect(channel.send(NOTIFICATION)).rejects.toThrow(/^It could not be reached \(\w+\)\.$/);
});

it('filters by repository and label', async () => {
  const { takes } = await open({
    format: 'slack',
    url: LINK,
    repositories: ['sites-*'],
    labels: { region: ['eu', 'us'] },
  });
  const asked = [takes('sites-a', { region: 'us' }), takes('sites-a', {}), takes('other', { region: 'eu' })];
  expect(asked).toEqual([true, false, false]);
});

it.each([
  [{ url: LINK }, /needs one to sign with/],
  [{ format: 'slack' }, /either `url` or `urlFile`/],
  [{ format: 'slack', url: 'http://chat.example.com' }, /https/],
  [{ format: 'slack', urlFile: fileWith('token') }, /must hold one https/],
  [{ url: LINK, secretFile: fileWith('\n') }, /is empty/],
])('refuses %j', (settings, words) => expect(open(settings)).rejects.toThrow(words));
