import { expect, it } from 'vitest';
import { githubClient } from './client';

const ask = (answer: object): Promise<unknown> =>
  githubClient({
    hostName: 'GitHub',
    api: 'https://git.example.com/api/v3',
    path: 'team/config',
    send: async () => Response.json(answer),
    sleep: async () => {},
  }).graphql<{ pull: unknown }>('query Standing { pull }', {}, (data) => data.pull);

const errors = [{ type: 'FORBIDDEN', message: 'Not accessible' }];

it('does without the members that the token may not see', async () => {
  expect(await ask({ data: { pull: { rule: null } }, errors })).toEqual({ pull: { rule: null } });
});

it('fails if the token may not see what was asked for', async () => {
  await expect(ask({ data: { pull: null }, errors })).rejects.toMatchObject({
    kind: 'forbidden',
    code: 'host-refused',
  });
});
