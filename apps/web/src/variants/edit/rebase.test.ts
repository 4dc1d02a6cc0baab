import { expect, it } from 'vitest';
import { rebased, unapplied } from './rebase';

const source = (users: number, zone: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: large\ndata:\n  users: "${users}" # measured\n  zone: ${zone}\n`;

it('keeps both changes, and names each of theirs that mine overrides', () => {
  const edit = { base: source(1, 'a'), text: source(2, 'a') };
  expect(rebased(edit, source(1, 'b'))).toEqual({ base: source(1, 'b'), text: source(2, 'b'), overrides: [] });
  expect(rebased(edit, source(3, 'b'))).toMatchObject({
    text: source(2, 'b'),
    overrides: [expect.stringMatching(/they .*3.*you .*2/)],
  });
});

it('keeps an edit that is not valid YAML yet', () => {
  const text = `${source(2, 'a')}  half: [\n`;
  expect(rebased({ base: source(1, 'a'), text }, source(1, 'b')).text).toContain('half: [');
});

it('drops an edit that was applied, even if the object has changed again since', () => {
  const object = (a: number, b: number) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: x\ndata:\n  a: ${a}\n  b: ${b}\n`;
  const edit = { base: object(1, 1), text: object(2, 1) };
  expect([object(2, 1), object(2, 5)].map((current) => unapplied(edit, current))).toEqual([undefined, undefined]);
  for (const current of [object(1, 1), object(1, 5), object(3, 1)]) expect(unapplied(edit, current)).toBe(edit);
});
