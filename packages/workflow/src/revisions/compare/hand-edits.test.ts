import { readFolder } from '@veranda/store/folder';
import { bareRepository, corpusPath, hasCorpus, pushFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { startHarness } from '../../testing/harness';
import { measureDrift } from '../../views/fleet/drift';
import { compareRevision } from './compare';

async function siteOf(path: string) {
  const veranda = await startHarness();
  const url = bareRepository();
  pushFolder(url, 'blueprint', readFolder(corpusPath('packages', path)));
  await veranda.register('catalog', { url });
  await veranda.register('sites', { deployment: true });
  const site = await veranda.create('sites/north/first', { type: 'clone', from: 'catalog.blueprint.main' });
  return { veranda, site };
}

describe.skipIf(!hasCorpus())('a site of a real package', () => {
  it.each([
    ['annotates its local config', 'nephio-catalog/workloads/free5gc/pkg-example-smf-bp', false],
    ['writes its setters', 'nephio-catalog/infra/gcp/cc-repo-csr', true],
    ['generates resources', 'gcp-blueprints/catalog/hierarchy/simple', true],
  ])('has no edits when its pipeline %s', async (_work, path, isExact) => {
    const { veranda, site } = await siteOf(path);
    expect(await measureDrift(veranda.deps, site)).toEqual({ count: 0, examples: [], isExact });
    const { changes } = await compareRevision(veranda.deps, site, 'upstream');
    const byHand = changes.filter(({ setBy, file }) => !setBy && !['Kptfile', 'package-context.yaml'].includes(file));
    expect(byHand).toEqual([]);
  });

  it('has one edit for a setter that was changed by hand, wherever the pipeline takes it', async () => {
    const { veranda, site } = await siteOf('gcp-blueprints/catalog/sql/auth-proxy');
    const edited = await veranda.replace(site, 'setters.yaml', 'namespace: ', 'namespace: north-');
    expect((await measureDrift(veranda.deps, edited)).examples).toEqual(['ConfigMap/setters data.namespace']);
  });
});
