import { pathToFileURL } from 'node:url';
import { computeHere, filesFromTexts, textsOf, withTexts } from '@veranda/krm';
import { renderPackage } from '@veranda/render';
import { bareRepository, pushFolder, scratchFolder } from '@veranda/testing';
import { approve, propose, READS_ALL, type Revision } from '@veranda/workflow';
import { expect, it, onTestFinished } from 'vitest';
import { openBackend } from '../../apps/server/src/backend';
import { readConfig } from '../../apps/server/src/config';
import { WEB } from '../support/samples';
import { VERANDA } from '../support/server';
import { repositoryYaml, variantYaml } from '../support/variants';

// In process, since no request can hold open the moment between a store's fetch and the catalog's hearing of it.
it('takes in a publication that the store has fetched and the catalog does not list yet', async () => {
  const [blueprints, sites] = [bareRepository(), bareRepository()];
  for (const revision of [1, 2, 3])
    pushFolder(blueprints, 'web', filesFromTexts({ ...WEB, VERSION: `${revision}\n` }), `web/v${revision}`);
  const config = readConfig(undefined, { VERANDA_POLLING_ACTIVE_SECONDS: '600' });
  const launcherScript = new URL('git-launcher.js', pathToFileURL(VERANDA));
  const backend = await openBackend(scratchFolder(), config, {
    render: renderPackage,
    compute: computeHere,
    launcherScript,
    build: 'test',
    log: console,
  });
  onTestFinished(() => backend.close());
  const { variants, catalog, user: actor } = backend;
  const intentFor = ({ id, stored }: Revision) => ({ id, version: stored.version, actor });
  const moveTo = async (revision: number) => {
    const upstream = { repo: 'blueprints', package: 'web', revision };
    const yaml = variantYaml('shop', { upstream, downstream: { repo: 'sites', package: 'web' } });
    await variants.apply({ yaml }, actor);
    return (await variants.reconcile(['shop']))[0]!.status!.target!;
  };
  const repositories = [repositoryYaml('blueprints', blueprints), repositoryYaml('sites', sites)];
  await variants.apply({ yaml: repositories.join('---\n') }, actor);
  const deps = { ...backend, reader: READS_ALL };
  const first = await approve(deps, intentFor(await propose(deps, intentFor(await moveTo(1)))));
  await moveTo(2);

  const home = await catalog.repository('sites');
  Reflect.get(home, 'stopWatching')();
  pushFolder(sites, 'web', withTexts(await first.files(), [['FIX.md', 'Fix\n']]), 'web/v2');
  await home.store.refresh();

  expect(textsOf(await (await moveTo(3)).files())).toMatchObject({ 'FIX.md': 'Fix\n', VERSION: '3\n' });
});
