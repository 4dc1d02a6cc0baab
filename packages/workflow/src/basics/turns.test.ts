import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Turns } from './turns';

it('shares a key among a few at a time, and holds up neither other keys nor those behind a failure', async () => {
  const turns = new Turns();
  const begun = new Map<string, { resolve(value: string): void; reject(error: Error): void }>();
  const ask = (key: string, name: string) =>
    turns.share(key, 2, () => new Promise<string>((resolve, reject) => begun.set(name, { resolve, reject })));
  const outcomes = Promise.allSettled([ask('a', 'a1'), ask('a', 'a2'), ask('a', 'a3'), ask('b', 'b1')]);
  let isOver = false;
  void turns.untilShared().then(() => (isOver = true));
  await setImmediate();
  expect([...begun.keys()]).toEqual(['a1', 'a2', 'b1']);

  begun.get('a1')!.reject(new Error('failed'));
  await setImmediate();
  for (const name of ['a2', 'a3']) begun.get(name)!.resolve(name);
  await setImmediate();
  expect(isOver).toBe(false);
  begun.get('b1')!.resolve('b1');
  await setImmediate();
  expect(isOver).toBe(true);
  expect((await outcomes).map((it) => (it.status === 'fulfilled' ? it.value : 'failed'))).toEqual([
    'failed',
    'a2',
    'a3',
    'b1',
  ]);
});
