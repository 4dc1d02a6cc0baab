import { type Files, filesFromTexts, textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import {
  bareRepository,
  corpusPath,
  git,
  hasCorpus,
  hasProgram,
  pushFolder,
  startChartRepository,
} from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  configMap,
  filesOf,
  openRepository,
  outputOf,
  resourcesOf,
  SPELLINGS,
} from '../declared/repository.test.support';
import type { TargetIndex } from '../target-index';

function corpus(name: string, change: (text: string) => string): Files {
  const texts = Object.entries(textsOf(readFolder(corpusPath('gitops', name))));
  return filesFromTexts(Object.fromEntries(texts.map(([path, text]) => [path, change(text)])));
}

/** What Flux deploys to staging, by its name there. */
async function statusesIn(index: TargetIndex) {
  const { deployments } = await index.declared();
  const staged = [...deployments].flatMap(([target, all]) =>
    all.filter(({ cluster }) => cluster === 'staging').map(({ name }) => ({ name, target })),
  );
  return Object.fromEntries(
    await Promise.all(
      staged.map(async ({ name, target }) => [name, `${target}: ${(await outputOf(index, target)).status}`]),
    ),
  );
}

describe.skipIf(!hasProgram('helm', 'kustomize', 'tar') || !hasCorpus()).each(SPELLINGS)(
  "Flux's examples with %s",
  (_name, respell) => {
    it('deploy two environments through generated artifacts', async () => {
      const repository = await startChartRepository();
      onTestFinished(repository.stop);
      const podinfo = textsOf(readFolder(corpusPath('gitops', 'podinfo', 'charts', 'podinfo')));
      for (const version of ['6.0.0', '7.0.0-rc.1'])
        repository.publish(filesOf({ ...podinfo, 'Chart.yaml': { apiVersion: 'v2', name: 'podinfo', version } }));
      const index = await openRepository(
        corpus('flux-environments', (text) =>
          respell(text.replace('https://stefanprodan.github.io/podinfo', repository.url)),
        ),
      );

      expect(await statusesIn(index)).toEqual({
        apps: 'apps/staging: built',
        'infra-controllers': 'infrastructure/controllers: built',
        'infra-configs': 'clusters/staging#Kustomization/flux-system/infra-configs: built',
        podinfo: 'clusters/staging#HelmRelease/podinfo/podinfo: built',
        'cert-manager': 'clusters/staging#HelmRelease/cert-manager/cert-manager: incomplete',
        'envoy-gateway': 'clusters/staging#HelmRelease/envoy-gateway-system/envoy-gateway: incomplete',
      });
      expect((await outputOf(index, 'clusters/staging#HelmRelease/cert-manager/cert-manager')).reason).toMatch(
        /quay.io is not allowed/,
      );
      expect(await resourcesOf(index, 'clusters/staging#Kustomization/flux-system/infra-configs')).toMatchObject({
        'ClusterIssuer/letsencrypt': { spec: { acme: { server: expect.stringContaining('acme-staging') } } },
      });
      for (const [site, version] of Object.entries({ staging: '7.0.0-rc.1', production: '6.0.0' })) {
        expect(await resourcesOf(index, `clusters/${site}#HelmRelease/podinfo/podinfo`)).toMatchObject({
          'HTTPRoute/podinfo': {
            metadata: { labels: { 'helm.sh/chart': `podinfo-${version}` } },
            spec: { hostnames: [`podinfo.${site}`] },
          },
          'Deployment/podinfo-redis': {},
        });
      }
    });

    it('deploy a tenant from another registered repository', async () => {
      const tenant = bareRepository();
      const inner = {
        apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
        kind: 'Kustomization',
        metadata: { name: 'inner', namespace: 'apps' },
        spec: { path: 'inner', namePrefix: 'inner-', sourceRef: { kind: 'GitRepository', name: 'dev-team' } },
      };
      const files = {
        'staging/all.yaml': [configMap('staged'), inner],
        'production/all.yaml': configMap('live'),
        'inner/map.yaml': configMap('map'),
      };
      git(tenant, 'branch', 'dev-team', pushFolder(tenant, '', filesOf(files)));
      const index = await openRepository(
        corpus('flux-tenants', (text) =>
          respell(text.replace('url: https://github.com/fluxcd/flux2-multi-tenancy', `url: file://${tenant}`)),
        ),
        { fetching: { registeredAs: (remote) => (remote.includes(tenant) ? tenant : undefined) } },
      );
      expect(await statusesIn(index)).toEqual({
        kyverno: 'infrastructure/kyverno: built',
        'kyverno-controller': 'clusters/staging#Kustomization/flux-system/kyverno-controller: incomplete',
        'kyverno-policies': 'infrastructure/kyverno-policies: built',
        tenants: 'tenants/staging: built',
        'dev-team': 'clusters/staging#Kustomization/apps/dev-team: built',
        inner: 'clusters/staging#Kustomization/apps/inner: built',
      });
      const labelsIn = async (name: string) => Object.keys(await resourcesOf(index, name));
      expect(await labelsIn('clusters/staging#Kustomization/apps/inner')).toEqual(['ConfigMap/inner-map']);
      expect(await labelsIn('clusters/production#Kustomization/apps/dev-team')).toEqual(['ConfigMap/live']);
    });
  },
);
