import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { sharedRun } from './shared-run';

it('answers all who call while it gathers with one run, and a caller during that run with the next', async () => {
  const steps: (() => void)[] = [];
  const answered: string[] = [];
  const wait = () => new Promise<void>((resolve) => steps.push(resolve));
  const run = sharedRun(wait, wait);
  const call = (name: string) => run().then(() => answered.push(name));
  const endStep = async () => {
    await setImmediate();
    steps.shift()!();
    await setImmediate();
  };

  call('first');
  await setImmediate();
  call('while gathering');
  await endStep();
  call('while running');
  await endStep();
  expect(answered).toEqual(['first', 'while gathering']);

  await endStep();
  await endStep();
  expect([answered.at(-1), steps]).toEqual(['while running', []]);
});
