import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { pushFolder, scratchFolder } from '@veranda/testing';
import { expect, it, onTestFinished } from 'vitest';
import { clientFor, startTeam } from '../support/team';

const SECRET = 'shared with the host';
const sign = (body: string, secret = SECRET) => createHmac('sha256', secret).update(body).digest('hex');

it('refreshes a repository for each host that proves the secret, without a sign-in, and for nobody else', async () => {
  const secretFile = join(scratchFolder(), 'secret');
  writeFileSync(secretFile, `${SECRET}\n`);
  const server = await startTeam(
    { ada: [{ role: 'admin' }] },
    { polling: { activeSeconds: 3600 }, webhook: { secretFile } },
  );
  const api = clientFor(server, 'ada');
  onTestFinished(() => server.stop());
  const remote = await api.register('sites');
  await api.register('untouched');
  const post = async (body: string, headers: Record<string, string>) => {
    const response = await fetch(`${server.url}/webhooks/git`, { method: 'POST', body, headers });
    return { ...(await response.json()), status: response.status };
  };
  const count = async () => (await api.call('GET /repositories/:name', { params: { name: 'sites' } })).packageCount;

  const github = JSON.stringify({ ref: 'refs/heads/main', repository: { clone_url: remote, ssh_url: null } });
  const gitlab = JSON.stringify({ object_kind: 'push', repository: { git_http_url: remote } });
  const form = new URLSearchParams({ payload: github }).toString();
  const asForm = { 'Content-Type': 'application/x-www-form-urlencoded' };
  const accepted = { status: 202, repositories: ['sites'], control: false };

  for (const headers of [
    {},
    { 'X-Hub-Signature-256': `sha256=${sign(github, 'another')}` },
    { 'X-Hub-Signature-256': `sha256=${sign(gitlab)}` },
    { 'X-Gitea-Signature': '' },
    { 'X-Gitlab-Token': SECRET.slice(0, -1) },
  ] as Record<string, string>[]) {
    expect(await post(github, headers)).toMatchObject({ status: 403, code: 'bad-signature' });
  }
  const token = { 'X-Gitlab-Token': SECRET };
  const events: Parameters<typeof post>[] = [
    [github, { 'X-Hub-Signature-256': `sha256=${sign(github)}` }],
    [form, { ...asForm, 'X-Hub-Signature-256': `sha256=${sign(form)}` }],
    [github, { 'X-Gitea-Signature': sign(github) }],
    [gitlab, token],
    [
      JSON.stringify({ object_kind: 'merge_request', project: { git_http_url: remote }, repository: { url: '' } }),
      token,
    ],
  ];
  const files = filesFromTexts({ Kptfile: 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: web}' });
  for (const [at, event] of events.entries()) {
    pushFolder(remote, `web-${at}`, files);
    expect(await post(...event)).toEqual(accepted);
    await expect.poll(count, { timeout: 30_000 }).toBe(at + 1);
  }
  expect(await post('{"zen":"A ping."}', token)).toEqual({ ...accepted, repositories: [] });
  expect(await post('<push/>', token)).toMatchObject({ status: 400 });
  expect(await post(' '.repeat(6 * 2 ** 20), token)).toMatchObject({
    status: 413,
    detail: expect.stringContaining('5 MiB'),
  });

  // An empty secret would let anyone sign.
  writeFileSync(secretFile, '');
  expect(await post(gitlab, { 'X-Gitlab-Token': '' })).toMatchObject({ status: 500 });
  await expect.poll(() => server.log).toContain('is empty');
});
