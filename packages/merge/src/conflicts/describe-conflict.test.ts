import { expect, it } from 'vitest';
import { describeConflict } from '..';
import { config, kptfile, merge, resource, type Source } from '../fixtures/merging';

const each = (make: (value: string) => Source, ...values: string[]) => values.map(make);
const long = (tag: string) => `image: registry.example.com/platform/team/services/storefront:${tag}`;

it.each<[string, Source[]]>([
  [
    'upstream raised the memory limit to 512Mi; this site set 1Gi',
    each((v) => `limits: {memory: ${v}}`, '256Mi', '512Mi', '1Gi'),
  ],
  ['upstream lowered the CPU request to 500m; this site set 2', each((v) => `requests: {cpu: ${v}}`, '1', '500m', '2')],
  ['upstream raised timeout to 2m; this site set 45s', each((v) => `timeout: ${v}`, '30s', '2m', '45s')],
  ['upstream changed targetPort to 81; this site set 82', each((v) => `targetPort: ${v}`, '80', '81', '82')],
  [
    'upstream changed the variable LOG to warn; this site set ""',
    each((v) => `env: [{name: LOG, value: ${v}}]`, 'info', 'warn', '""'),
  ],
  ['upstream set a to "1"; this site set 1', ['{}', 'a: "1"', 'a: 1']],
  [
    'upstream changed the image to registry.example…form/team/services/storefront:2; this site set registry.example…form/team/services/storefront:3',
    each(long, '1', '2', '3'),
  ],
  ['upstream deleted the replica count; this site raised it to 5', ['replicas: 1', '{}', 'replicas: 5']],
  ['upstream deleted a; this site commented on it', ['a: 1', '{}', 'a: 1 # mine']],
  ['upstream edited ConfigMap/a; this site deleted it', [config('a', 'x: a'), config('a', 'x: b'), {}]],
  [
    'upstream and this site changed password in different ways',
    each((v) => resource('Secret', 's', `stringData: {password: ${v}}`), 'a', 'b', 'c'),
  ],
  ['upstream and this site changed the comment on a in different ways', each((v) => `a: 1 # ${v}`, 'a', 'b', 'c')],
  ['upstream and this site changed the same lines of README.md', each((v) => ({ 'README.md': v }), 'a', 'b', 'c')],
  [
    'upstream and this site put finalizers in different orders',
    each((v) => `finalizers: [${v}]`, 'a, b, c', 'b, a, c', 'a, c, b'),
  ],
  [
    'upstream moved ConfigMap/a to b.yaml; this site moved it to c.yaml',
    each((v) => ({ [`${v}.yaml`]: config('a', 'x: a') }), 'a', 'b', 'c'),
  ],
  [
    'upstream deleted the subpackage db; this site edited it',
    [{ 'db/Kptfile': kptfile('db') }, {}, { 'db/Kptfile': kptfile('db', 'info: {}') }],
  ],
  ['upstream put a folder at f; this site put a file there', [{}, { 'f/g': '' }, { f: '' }]],
])('%s', (sentence, [base, upstream, local]) => {
  const sentences = merge(base, upstream, local).conflicts.map((conflict) =>
    describeConflict(conflict, { upstream: 'upstream', local: 'this site' }),
  );
  expect(sentences).toEqual([sentence]);
});
