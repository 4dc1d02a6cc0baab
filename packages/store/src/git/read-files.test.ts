import type { PackageFile } from '@veranda/krm';
import { bareRepository } from '@veranda/testing';
import { expect, it } from 'vitest';
import { draft, packageWith } from '../testing/actions';
import { storeOn } from '../testing/caches.test.support';

it('reads equal files of two packages as one object, unless their modes differ', async () => {
  const store = storeOn(bareRepository());
  const script: PackageFile = { content: 'one', mode: 'executable' };
  const written = [packageWith('one'), new Map(packageWith('one')).set('notes.txt', script)];
  const drafts = await Promise.all(written.map((files, at) => draft(store, `site-${at}`, 'first', files)));
  const read = [await store.readFiles(drafts[0]!), await store.readFiles(drafts[1]!)];
  expect(read).toEqual(written);
  expect(read[0]!.get('Kptfile')).toBe(read[1]!.get('Kptfile'));
});
