import { expect, it } from 'vitest';
import { placementOf } from './placement';

it.each([
  ['apps/web/overlays/prod', undefined, 'web', 'prod', 'prod'],
  ['apps/staging/web', undefined, 'web', 'staging', 'staging'],
  ['components/web/production/eu-1', undefined, 'web', 'production', 'eu-1'],
  ['charts/web', 'values-qa.yaml', 'web', 'qa', 'qa'],
  ['monitoring', undefined, 'monitoring', '', ''],
])('reads a place in the grid from %s %s', (path, valuesFile, application, environment, cluster) => {
  expect(placementOf({ kind: 'kustomize', path, valuesFile, inputs: [] })).toEqual({
    application,
    environment,
    cluster,
  });
});

it("takes a shared release's environment from the cluster that deploys it", () => {
  const declaration = { object: { metadata: { name: 'cert-manager' } }, by: { path: 'infrastructure/controllers' } };
  const target = { kind: 'flux-helm-release', path: '', inputs: [], declaration };
  expect(placementOf(target, [{ cluster: 'staging-eu' }])).toEqual({
    application: 'cert-manager',
    environment: 'staging',
    cluster: 'staging-eu',
  });
});
