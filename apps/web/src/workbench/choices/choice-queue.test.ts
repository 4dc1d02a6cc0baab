import { expect, it } from 'vitest';
import { ChoiceQueue } from './choice-queue';

/** A draft that checks versions as the server does. Each version is the list of resolved conflicts. */
function setUp() {
  const versions: string[][] = [[]];
  const write = async (version: string, content: () => string[]) => {
    await Promise.resolve();
    if (version !== String(versions.length - 1)) throw new Error('stale');
    return String(versions.push(content()) - 1);
  };
  const queue = new ChoiceQueue(
    {
      resolve: (version, [{ id }]) =>
        id === 'bad' ? Promise.reject(new Error('refused')) : write(version, () => [...versions.at(-1), id]),
      restore: (version, to) => write(version, () => versions[Number(to)]),
      refresh: async () => undefined,
    },
    null,
  );
  return { versions, queue, take: (seen: string, id: string) => queue.choose(seen, [{ id, take: 'local' }]) };
}

it('saves choices made faster than the server answers, in order', async () => {
  const { versions, queue, take } = setUp();
  const all = Promise.all([take('0', 'a'), take('0', 'b'), take('0', 'c')]);
  expect(queue.state.get().pending).toHaveLength(3);
  await all;
  expect(versions.at(-1)).toEqual(['a', 'b', 'c']);
  expect(queue.state.get()).toMatchObject({ pending: [], busy: false });
});

it('goes on after a choice is refused', async () => {
  const { versions, take } = setUp();
  const outcomes = await Promise.allSettled([take('0', 'bad'), take('0', 'b')]);
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  expect(versions.at(-1)).toEqual(['b']);
});

it('undoes step by step, even choices still in the queue', async () => {
  const { versions, queue, take } = setUp();
  const undone = await Promise.all([take('0', 'a'), take('0', 'b'), queue.undo(), queue.undo(), queue.undo()]);
  expect(undone.slice(2)).toEqual(['b', 'a', undefined]);
  expect(versions.at(-1)).toEqual([]);
});

it("never undoes someone else's write", async () => {
  const { versions, queue, take } = setUp();
  await take('0', 'a');
  versions.push(['a', 'theirs']);
  await expect(queue.undo()).rejects.toThrow('stale');
  await take('2', 'b');
  await Promise.all([queue.undo(), queue.undo()]);
  expect(versions.at(-1)).toEqual(['a', 'theirs']);
});
