import { filesFromTexts } from '@veranda/krm';
import { expect, it } from 'vitest';
import { factsOf } from './facts/package-facts';

const resource = (kind, rest) => `apiVersion: example.com/v1\nkind: ${kind}\nmetadata:\n  name: web\n${rest}`;

it.each([
  ['a.yaml', resource('Pod', 'spec:\n  initContainers:\n    - image: busybox:1\n'), 'image', 'busybox:1', 7],
  ['a.yaml', resource('Mesh', 'spec:\n  proxyImage: envoy:2\n'), 'image', 'envoy:2', 6],
  ['a.yaml', resource('Release', 'image: {registry: r.io, repository: db, tag: 1.10}\n'), 'image', 'r.io/db:1.10', 5],
  ['kustomization.yaml', 'images:\n  - name: web\n    newTag: "3"\n', 'image', 'web:3', 2],
  ['Kptfile', resource('Kptfile', 'pipeline:\n  mutators:\n    - exec: ./fix\n'), 'function', './fix', 7],
])('finds in %s %j the %s %s', (file, text, by, value, line) => {
  const facts = factsOf(filesFromTexts({ [file]: text })).facts.filter((fact) => fact.by === by);
  expect(facts).toMatchObject([{ value, file, line }]);
});

it("takes nothing from a Secret's values, nor a schema for an image", () => {
  const files = filesFromTexts({
    'a.yaml': resource('Secret', 'stringData:\n  image: private\n'),
    'b.yaml': resource('Definition', 'image:\n  type: string\n'),
  });
  expect(factsOf(files).facts.map(({ by }) => by)).toEqual(['name', 'kind', 'name', 'kind']);
});
