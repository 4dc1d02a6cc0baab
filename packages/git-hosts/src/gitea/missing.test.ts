import { expect, it } from 'vitest';
import { giteaClient } from './client';
import { missingStatuses } from './missing';

const STATUSES = [
  { id: 4, context: 'CI / test (push)', status: 'success' },
  { id: 3, context: 'CI / lint (push)', status: 'pending' },
  { id: 2, context: 'CI / test (push)', status: 'failure' },
  { id: 1, context: 'scan.v2', status: 'error' },
];

/** Its pages are smaller than the client asks for. */
const client = giteaClient({
  hostName: 'Gitea',
  api: 'https://git.example.com/api/v1',
  path: 'team/config',
  async send(url): Promise<Response> {
    const page = Number(new URL(String(url)).searchParams.get('page'));
    return Response.json(STATUSES.slice(page * 3 - 3, page * 3), { headers: { 'x-total-count': '4' } });
  },
  sleep: async () => {},
});

it.each([
  [['CI / test (push)'], []],
  [['CI / test (*)'], []],
  [['CI*'], ['the status CI / lint (push)']],
  [['{scan,audit}.v?'], ['the status scan.v2, which failed']],
  [['deploy/*'], ['the status deploy/*']],
  [[], ['the status scan.v2, which failed', 'the status CI / lint (push)']],
])('finds what the patterns %j still lack', async (patterns, phrases) => {
  const branch = { enable_status_check: true, status_check_contexts: patterns };
  expect(await missingStatuses(client, 'abc', { branch, protection: undefined })).toEqual(phrases);
});
