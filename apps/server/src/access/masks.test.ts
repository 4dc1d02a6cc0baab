import { expect, it } from 'vitest';
import { Masker } from './masks';
import { Access } from './roles';

it('builds on hidden secrets only where the person cannot have written either side of a comparison', () => {
  const held = [
    { role: 'viewer' as const, secrets: false },
    { role: 'author' as const, secrets: false, repositories: ['own'] },
  ];
  const masker = new Masker(new Access({} as never, true, held), {} as never);
  const masksAll = (against: string) =>
    masker.masksAll('GET /revisions/:id/targets/diff', { params: { id: 'theirs.main' }, query: { against } });
  expect([masksAll('other.main'), masksAll('own.draft')]).toEqual([true, false]);
});
