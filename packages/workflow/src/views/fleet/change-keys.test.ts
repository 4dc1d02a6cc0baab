import { filesFromTexts } from '@veranda/krm';
import { expect, it } from 'vitest';
import { keyedChanges } from './change-keys';

const config = (data: string, namespace = 'shop', name = 'web') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\ndata:\n  ${data}\n`;

type Texts = Record<string, string>;
type Upgrade = readonly [before: string | Texts, after: string | Texts];

function changesAt(site: string, upgrade: Upgrade) {
  const [before, after] = upgrade.map((it) => filesFromTexts(typeof it === 'string' ? { 'a.yaml': it } : it));
  return keyedChanges(before!, after!, [site]);
}

const keysAt = (site: string, upgrade: Upgrade) => changesAt(site, upgrade).map(({ key }) => key);
const change = (before: string, after: string): Upgrade => [config(before), config(after)];
const addition = (own: string, added: string): Upgrade => [
  config('a: b', own),
  `${config('a: b', own)}---\n${config('c: d', added, 'new')}`,
];

it.each<[string, Upgrade, Upgrade]>([
  ['values elsewhere', change('a: x\n  b: one', 'a: y\n  b: one'), change('a: x\n  b: two', 'a: y\n  b: two')],
  ['their names in a value', change('a: eu.old', 'a: eu.new'), change('a: us.old', 'a: us.new')],
  ['the namespace that a new resource joins', addition('north', 'north'), addition('south', 'south')],
  [
    'other lines of a text',
    change('a: "one\\nx\\nold"', 'a: "one\\nx\\nnew"'),
    change('a: "two\\nx\\nold"', 'a: "two\\nx\\nnew"'),
  ],
])('sees one change in two sites that differ by %s', (_what, eu, us) => {
  expect(keysAt('eu', eu)).toHaveLength(1);
  expect(keysAt('eu', eu)).toEqual(keysAt('us', us));
});

it.each<[string, Upgrade, Upgrade]>([
  ['the new value', change('a: x', 'a: y'), change('a: x', 'a: z')],
  ['the old value', change('a: x', 'a: z'), change('a: y', 'a: z')],
  ['the type of a value', change('a: x', 'a: 1'), change('a: x', 'a: "1"')],
  ['words that merely hold their names', change('a: x', 'a: queue'), change('a: x', 'a: quuse')],
  ['a namespace that one did not use', addition('north', 'north'), addition('south', 'kube-system')],
  ['a script', [{ 'run.sh': 'a' }, { 'run.sh': 'b' }], [{ 'run.sh': 'a' }, { 'run.sh': 'c' }]],
  ['a repeated line', change('a: "x\\ny"', 'a: "x\\ny\\nz"'), change('a: "x\\ny"', 'a: "x\\ny\\nz\\nx"')],
])('keeps sites apart that differ by %s', (_what, eu, us) => {
  expect(keysAt('eu', eu)).not.toEqual(keysAt('us', us));
});

it('marks the changes of a file that holds a secret', () => {
  const files = (word: string) => ({
    'a.yaml': config(`a: ${word}`),
    'kustomization.yaml': `secretGenerator:\n  - name: db\n    literals:\n      - password=${word}\n`,
  });
  const marks = changesAt('eu', [files('old'), files('new')]).map(({ change }) => [change.file, change.secret]);
  expect(Object.fromEntries(marks)).toEqual({ 'a.yaml': false, 'kustomization.yaml': true });
});
