import type { Deployer } from '@veranda/targets';
import { describe, expect, it } from 'vitest';
import { deployer, resource, risksIn, side, target, workload } from './outputs.test.support';

const FLUX = 'Kustomization kustomize.toolkit.fluxcd.io/v1';
const HELM = 'HelmRelease helm.toolkit.fluxcd.io/v2';
const ARGO = 'Application argoproj.io/v1alpha1';
const PRUNES = 'syncPolicy: {automated: {prune: true}}';

const claim = (annotations = '', size = '2Gi') =>
  resource(
    'PersistentVolumeClaim',
    'data',
    `spec: {resources: {requests: {storage: ${size}}}}`,
    `annotations: {${annotations}}`,
  );

describe('what a tool will do', () => {
  it.each([
    [FLUX, 'prune: true', '', 'Flux will prune it.'],
    [FLUX, 'prune: false', '', 'Flux will orphan it, since pruning is off.'],
    [FLUX, 'prune: true', 'kustomize.toolkit.fluxcd.io/prune: disabled', 'Flux will orphan it, since it is marked'],
    [
      FLUX,
      'prune: true, suspend: true',
      '',
      'nothing while the Kustomization is suspended. Once resumed, it will prune it.',
    ],
    [HELM, '', '', 'Flux will delete it'],
    [HELM, '', 'helm.sh/resource-policy: keep', 'Flux will orphan it'],
    [ARGO, PRUNES, '', 'Argo CD will prune it.'],
    [ARGO, PRUNES, 'argocd.argoproj.io/sync-options: "Validate=false, Prune=false"', 'Argo CD will orphan it'],
    [ARGO, PRUNES, 'argocd.argoproj.io/sync-options: Prune=confirm', 'once someone confirms'],
    [ARGO, 'syncPolicy: {automated: {}}', '', 'orphan it, until someone syncs with pruning'],
    [ARGO, 'syncPolicy: {automated: {prune: true, enabled: false}}', '', 'does nothing until someone syncs'],
  ])('with a removal: %s {%s} %s', async (type, spec, annotations, words) => {
    const by = deployer(type, spec);
    expect(await risksIn(target(side([claim(annotations)], by), side([], by)))).toMatchObject([
      { effect: expect.stringContaining(words) },
    ]);
  });

  it.each([
    [FLUX, '', '', 'Flux will fail'],
    [FLUX, 'force: true', '', 'delete it and create it again'],
    [FLUX, '', 'kustomize.toolkit.fluxcd.io/force: Enabled', 'delete it and create it again'],
    [HELM, '', '', 'fail to upgrade'],
    [ARGO, PRUNES, 'argocd.argoproj.io/sync-options: Replace=true', 'Argo CD will fail to sync.'],
    [ARGO, PRUNES, 'argocd.argoproj.io/sync-options: "Force=true,Replace=true"', 'delete it and create it again'],
  ])('with an immutable field: %s {%s} %s', async (type, spec, annotations, words) => {
    const by = deployer(type, spec);
    const risks = await risksIn(target(side([claim(annotations)], by), side([claim(annotations, '1Gi')], by)));
    expect(risks).toMatchObject([{ effect: expect.stringContaining(words) }]);
  });

  it.each([
    [deployer(FLUX, 'prune: true'), 'delete'],
    [deployer(FLUX, 'prune: true, deletionPolicy: Orphan'), 'orphan'],
    [deployer(FLUX, 'prune: true, suspend: true'), 'orphan'],
    [deployer(ARGO, PRUNES), 'orphan'],
    [deployer(ARGO, '', 'prod', 'finalizers: [resources-finalizer.argocd.argoproj.io]'), 'delete'],
  ])('when the object that deployed it goes too: %#', async (by, verb) => {
    expect(await risksIn(target(side([claim()], by), side([])))).toMatchObject([
      { effect: expect.stringContaining(`will ${verb} it`) },
    ]);
  });

  it('with a hook depends on whether the tool knows hooks', async () => {
    const shrunk = (by: Deployer) =>
      risksIn(target(side([claim('helm.sh/hook: test')], by), side([claim('helm.sh/hook: test', '1Gi')], by)));
    expect(await shrunk(deployer(HELM, ''))).toEqual([]);
    expect(await shrunk(deployer(FLUX, ''))).toMatchObject([{ code: 'immutable-field' }]);
  });

  it('is told for each target where it differs', async () => {
    const at = (name: string, spec: string) => target(side([claim()]), side([], deployer(FLUX, spec)), { name });
    expect(await risksIn(at('a', 'prune: true'), at('b', ''), at('c', 'prune: true'))).toMatchObject([
      {
        targets: ['a', 'b', 'c'],
        effect: 'In a and c: Flux will prune it. In b: Flux will orphan it, since pruning is off.',
      },
    ]);
  });
});

describe('a removal', () => {
  const loser = target(side([claim()], deployer(FLUX, '')), side([]));
  const gainer = (cluster: string, size?: string) =>
    target(side([]), side([claim('', size)], deployer(FLUX, '', cluster)), { name: 'next' });

  it('is none if the resource moves within its cluster, where it is compared with what it was', async () => {
    expect(await risksIn(loser, gainer('prod'))).toEqual([]);
    expect(await risksIn(loser, gainer('prod', '1Gi'))).toMatchObject([{ code: 'immutable-field', targets: ['next'] }]);
    expect(await risksIn(loser, gainer('dev'))).toMatchObject([{ code: 'removal', targets: ['app'] }]);
  });

  it.each([
    ['prod', 'prod', 'production', 'production', 0],
    ['staging', 'eu-1', 'ring-1', 'eu-1', 0],
    ['', '', 'dev', 'dev', 0],
    ['prod', 'eu-1', 'dev', 'eu-1', 1],
    ['prod', 'prod-eu', 'prod', 'prod-us', 1],
    ['prod', 'prod', '', '', 1],
  ])(
    'goes by the names of folders where nothing deploys them: %s/%s to %s/%s',
    async (environment, cluster, other, its, count) => {
      const from = target(side([claim()]), side([]), { placement: { application: '', environment, cluster } });
      const to = target(side([]), side([claim()]), {
        placement: { application: '', environment: other, cluster: its },
      });
      expect(await risksIn(from, to)).toHaveLength(count);
    },
  );

  it('is none if it only names the namespace that Argo CD gave it anyway', async () => {
    const by = deployer(ARGO, 'destination: {namespace: shop}');
    const movedTo = (name: string) =>
      risksIn(
        target(side([claim()], by), side([claim().replace('metadata: {', `metadata: {namespace: ${name}, `)], by)),
      );
    expect(await movedTo('shop')).toEqual([]);
    expect(await movedTo('other')).toMatchObject([{ code: 'removal' }]);
  });

  it('is not made up for a target that does not build, or no longer in full', async () => {
    expect(await risksIn(target(side([claim()]), { ...side([]), text: undefined }))).toEqual([]);
    expect(await risksIn(target(side([claim()]), { ...side([]), isPartial: true }))).toEqual([]);
  });
});

describe('an id', () => {
  const at = (site: string, team: string) => {
    const selecting = (more: string) =>
      workload({ name: `${site}-web`, spec: `selector: {matchLabels: {site: ${site}, ${more}}}` }).replace(
        'metadata: {',
        `metadata: {namespace: n${site}, `,
      );
    return target(side([selecting('')]), side([selecting(`team: ${team}`)]), { name: site, siteWords: [site] });
  };

  it('is the same at every site, and another for other content', async () => {
    const risks = await risksIn(at('dev', 'a'), at('edge-1', 'a'), at('prod', 'b'));
    expect(risks.map(({ targets }) => targets)).toEqual([['dev', 'edge-1'], ['prod']]);
    expect(risks[0]?.message).toBe(
      'Deployment/dev-web changes spec.selector.matchLabels.team (none → a), which is immutable. The same goes for Deployment/edge-1-web.',
    );
    expect((await risksIn(at('qa', 'a')))[0]?.id).toBe(risks[0]?.id);
  });

  it('and all else tell nothing of a secret value', async () => {
    const secret = (value: string) =>
      side([resource('Secret', 'db', `immutable: true, stringData: {password: ${value}}`)]);
    const risks = await risksIn(target(secret('one'), secret('two')));
    expect(risks).toMatchObject([{ message: 'Secret/db changes data.password, which is immutable.' }]);
    expect(await risksIn(target(secret('three'), secret('four')))).toEqual(risks);
  });
});
