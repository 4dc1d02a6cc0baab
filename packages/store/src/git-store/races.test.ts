import { join } from 'node:path';
import { bareRepository, git } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { draft, move, outcome, packageWith, propose, publish, summary, writeTo } from '../testing/actions';
import { storeOn, writeScript } from '../testing/caches.test.support';

async function replicas() {
  const remote = bareRepository();
  const [a, b] = [storeOn(remote), storeOn(remote)];
  await publish(a, 'web', 'first');
  await b.list();

  /** Holds each push in the remote until the other has arrived, so that both were planned on the same refs. */
  async function race(left: () => Promise<unknown>, right: () => Promise<unknown>) {
    const wait =
      'touch arrived.$$; for i in $(seq 600); do [ $(ls arrived.* | wc -l) -ge 2 ] && exit 0; sleep 0.05; done';
    writeScript(join(remote, 'hooks/pre-receive'), `${wait}; exit 1`);
    return Promise.all([outcome(left()), outcome(right())]);
  }
  return { remote, a, b, race };
}

describe('two replicas at once', () => {
  it("saving one draft: the winner's files stay, and the other is told", async () => {
    const { remote, a, b, race } = await replicas();
    const write = writeTo(await draft(a, 'web', 'next'));
    const outcomes = await race(
      () => a.save({ ...write, files: packageWith('0') }),
      () => b.save({ ...write, files: packageWith('1') }),
    );
    expect(outcomes.toSorted()).toEqual(['done', 'stale-version']);
    expect(git(remote, 'show', 'drafts/web/next:web/notes.txt')).toBe(String(outcomes.indexOf('done')));
  });

  it('approving one proposal: one number is given', async () => {
    const { remote, a, b, race } = await replicas();
    const proposed = await propose(a, 'web', 'next');
    const outcomes = await race(
      () => move(a, proposed, 'Published'),
      () => move(b, proposed, 'Published'),
    );
    expect(outcomes.sort()).toEqual(['done', 'stale-version']);
    expect(git(remote, 'tag')).toBe('web/v1\nweb/v2');
  });

  it('approving two proposals of one package: the second would undo the first', async () => {
    const { a, b, race } = await replicas();
    const [one, two] = [await propose(a, 'web', 'one'), await propose(b, 'web', 'two')];
    const outcomes = await race(
      () => move(a, one, 'Published'),
      () => move(b, two, 'Published'),
    );
    expect(outcomes.sort()).toEqual(['done', 'stale-draft']);
  });

  it('approving equal proposals: each gets its own number', async () => {
    const { remote, a, b, race } = await replicas();
    const [one, two] = [
      await propose(a, 'web', 'one', packageWith('')),
      await propose(b, 'web', 'two', packageWith('')),
    ];
    expect(
      await race(
        () => move(a, one, 'Published'),
        () => move(b, two, 'Published'),
      ),
    ).toEqual(['done', 'done']);
    expect(git(remote, 'tag')).toBe('web/v1\nweb/v2\nweb/v3');
  });

  it('approving different packages: the branch gets both', async () => {
    const { remote, a, b, race } = await replicas();
    const [one, two] = [await propose(a, 'one', 'first'), await propose(b, 'two', 'first')];
    expect(
      await race(
        () => move(a, one, 'Published'),
        () => move(b, two, 'Published'),
      ),
    ).toEqual(['done', 'done']);
    expect(git(remote, 'ls-tree', '--name-only', 'main')).toBe('one\ntwo\nweb');
  });

  it.each([
    ['web', 'one', 'web', 'two', 'done'],
    ['web', 'same', 'web', 'same', 'workspace-taken'],
    ['db', 'one', 'db', 'two', 'package-exists'],
    ['apps', 'one', 'apps/eu/db', 'one', 'nested-package'],
    ['apps/db', 'one', 'apps/cache', 'one', 'done'],
  ])('creating %s in %s and %s in %s: %s', async (left, leftSpace, right, rightSpace, second) => {
    const { a, b, race } = await replicas();
    const outcomes = await race(
      () => draft(a, left, leftSpace),
      () => draft(b, right, rightSpace),
    );
    expect(outcomes.sort()).toEqual(['done', second]);
  });

  it('publishing many packages into an empty remote: none is lost', async () => {
    const remote = bareRepository();
    const stores = [storeOn(remote), storeOn(remote)];
    const names = Array.from({ length: 8 }, (_, at) => `site-${at}`);
    await Promise.all(names.map((name, at) => publish(stores[at % 2]!, name, 'first')));
    expect(await summary(storeOn(remote))).toEqual(
      names.flatMap((name) => [`${name} first 1 Published`, `${name} main -1 Published`]),
    );
  });

  it('reads what the other has just written, without a refresh', async () => {
    const { a, b } = await replicas();
    const created = await draft(a, 'web', 'next');
    expect(await b.readFiles(created)).toEqual(packageWith('next'));
    const saved = await a.save({ ...writeTo(created), files: packageWith('saved') });
    expect(await b.readFiles(saved, saved.version)).toEqual(packageWith('saved'));
  });
});

describe("a replica that has not seen another's save", () => {
  it.each([
    ['a change', 'mine'],
    ['the files that it last saw', 'seen'],
  ])('is told so when it saves %s', async (_name, text) => {
    const { remote, a, b } = await replicas();
    const write = writeTo(await draft(a, 'web', 'next', packageWith('seen')));
    await b.save({ ...write, files: packageWith('theirs') });
    expect(await outcome(a.save({ ...write, files: packageWith(text) }))).toBe('stale-version');
    expect(git(remote, 'show', 'drafts/web/next:web/notes.txt')).toBe('theirs');
  });

  it('saves on top of it, if that is the version that it is given', async () => {
    const { remote, a, b } = await replicas();
    const theirs = await b.save({ ...writeTo(await draft(a, 'web', 'next')), files: packageWith('theirs') });
    await a.save({ ...writeTo(theirs), files: packageWith('mine') });
    expect(git(remote, 'show', 'drafts/web/next:web/notes.txt')).toBe('mine');
  });
});
