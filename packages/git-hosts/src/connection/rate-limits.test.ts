import { expect, it } from 'vitest';
import { RateLimit } from './rate-limits';

const NOW = Date.parse('2027-01-01T00:00:00Z');

function waitAfter(
  limit: RateLimit,
  now: number,
  status: number,
  headers: Record<string, string>,
  text = '',
): Promise<unknown> {
  return limit
    .send(async () => ({ status, headers: new Headers(headers), text }))
    .then(
      () => undefined,
      (error) => (error.details.retryAt - now) / 1000,
    );
}

it.each<[string, number, Record<string, string>, string, number | undefined]>([
  ['a date to retry after', 429, { 'retry-after': 'Fri, 01 Jan 2027 00:02:00 GMT' }, '', 120],
  ["GitLab's time of reset", 429, { 'ratelimit-remaining': '0', 'ratelimit-reset': `${NOW / 1000 + 45}` }, '', 45],
  ['a reset in seconds', 429, { 'ratelimit-remaining': '0', 'ratelimit-reset': '30' }, '', 30],
  [
    'a secondary limit without a time',
    403,
    { 'x-ratelimit-remaining': '9', 'x-ratelimit-reset': `${NOW / 1000 + 3000}` },
    '{"message":"Over a secondary rate limit"}',
    60,
  ],
  [
    "GraphQL's limit",
    200,
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${NOW / 1000 + 900}` },
    '{"errors":[{"type":"RATE_LIMITED"}]}',
    900,
  ],
  ['a title that looks like a limit', 200, {}, JSON.stringify({ title: '"type":"RATE_LIMITED"' }), undefined],
  ['a plain refusal', 403, { 'x-ratelimit-remaining': '9' }, '{"message":"Forbidden"}', undefined],
  ['an absurd time', 429, { 'retry-after': '99999999999999999' }, '', 7200],
])('reads %s', async (_name, status, headers, text, seconds) => {
  expect(await waitAfter(new RateLimit('host', { now: () => NOW }), NOW, status, headers, text)).toBe(seconds);
});

it('waits twice as long each time that a limit names no time', async () => {
  let now = NOW;
  const limit = new RateLimit('host', { now: () => now });
  const waits = [];
  for (const status of [429, 429, 429, 200, 429]) {
    waits.push(await waitAfter(limit, now, status, {}));
    now += 3_600_000;
  }
  expect(waits).toEqual([60, 120, 240, undefined, 60]);
});
