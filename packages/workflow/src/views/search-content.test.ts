import { filesFromTexts } from '@veranda/krm';
import { bareRepository, hasProgram, pushFolder } from '@veranda/testing';
import { expect, it } from 'vitest';
import { startHarness } from '../testing/harness';
import { searchContent } from './search-content';

const pod = (name: string, image: string) =>
  `apiVersion: v1\nkind: Pod\nmetadata: {name: ${name}}\nspec:\n  containers: [{name: main, image: "${image}"}]\n`;

it.skipIf(!hasProgram('kustomize'))('finds an image that a kpt package has only from a remote base', async () => {
  const [veranda, base] = [await startHarness(), bareRepository()];
  pushFolder(
    base,
    'base',
    filesFromTexts({ 'kustomization.yaml': 'resources: [pod.yaml]\n', 'pod.yaml': pod('far', 'web:1') }),
  );
  await veranda.register('sites');
  await veranda.publish(await veranda.create('sites/shop/first'), {
    'kustomization.yaml': `resources: [pod.yaml, "file://${base}//base?ref=main"]\n`,
    'pod.yaml': pod('near', 'web:2'),
  });
  const search = () =>
    searchContent(
      veranda.deps,
      { q: 'web:', by: 'image', match: 'part' },
      { sees: () => true, seesSecrets: () => true },
    );
  await search();
  await veranda.deps.survey.idle();
  expect((await search()).found).toMatchObject([
    {
      hits: [
        { value: 'web:2', file: 'pod.yaml' },
        { value: 'web:1', file: 'kustomization.yaml' },
      ],
    },
  ]);
});
