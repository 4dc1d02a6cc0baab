import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { expect, it, onTestFinished } from 'vitest';
import { sendShortJson } from './send-short-json';

it('gives each reader its own answer, compressed only if it asks for that', async () => {
  const answerFor = (name: string) => ({ items: Array(500).fill(name) });
  const server = express()
    .get('/:name', ({ params }, response) => sendShortJson(response, answerFor(params.name)))
    .listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const get = (name: string, headers: Record<string, string>) =>
    fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${name}`, { headers });

  for (const name of ['é', 'è', 'é']) {
    for (const [accepted, used] of [
      ['gzip, br', 'gzip'],
      ['identity', null],
      ['gzip;q=0', null],
    ] as const) {
      const response = await get(name, { 'Accept-Encoding': accepted });
      expect(response.headers.get('Content-Encoding')).toBe(used);
      expect(response.headers.get('Content-Type')).toBe('application/json; charset=utf-8');
      expect(await response.json()).toEqual(answerFor(name));
    }
  }
  const again = { 'If-None-Match': (await get('a', {})).headers.get('ETag')!, 'Cache-Control': 'max-age=0' };
  expect([(await get('a', again)).status, (await get('b', again)).status]).toEqual([304, 200]);
});
