import { describe, expect, it } from 'vitest';
import { renderStep, resource } from '../step.test-support';

const label = (tag: string, app, others?) =>
  renderStep({ image: `set-labels:${tag}`, configMap: { app: 'new', live: 'true' } }, app, others);
const all = { app: 'new', live: 'true' };
const selector = { matchLabels: { app: 'old' } };

describe('set-labels', () => {
  it.each(['v0.1.5', 'v0.2.0'])('%s gives no selector to a Service of another group', async (tag) => {
    const { app } = await label(tag, [resource('serving.knative.dev/v1', 'Service', 'web')]);
    expect(app).toEqual([resource('serving.knative.dev/v1', 'Service', 'web', { metadata: { labels: all } })]);
  });

  it.each([
    ['v0.1', all, all],
    ['v0.2', { app: 'new' }, { app: 'old' }],
  ])('%s decides what optional selectors and affinity terms get', async (tag, optional, affine) => {
    const pod = (spread, term) => ({
      topologySpreadConstraints: [{ labelSelector: { matchLabels: spread } }],
      affinity: {
        podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: { matchLabels: term } }] },
      },
    });
    const { app } = await label(tag, [
      resource('apps/v1', 'Deployment', 'web', { spec: { template: { spec: pod({ app: 'old' }, { app: 'old' }) } } }),
      resource('networking.k8s.io/v1', 'NetworkPolicy', 'web', {
        spec: { podSelector: {}, ingress: [{ from: [{ podSelector: selector }] }] },
      }),
    ]);
    expect(app[0].spec.template).toEqual({ metadata: { labels: all }, spec: pod(optional, affine) });
    expect(app[1].spec).toEqual({ podSelector: {}, ingress: [{ from: [{ podSelector: { matchLabels: optional } }] }] });
  });

  it('cites the config value, also for a label that is right already', async () => {
    const { origins } = await label('latest', [
      resource('v1', 'Secret', 'a', { metadata: { labels: { app: 'new' } } }),
    ]);
    expect(origins).toMatchObject([
      { path: ['metadata', 'labels', 'app'], changed: false, sources: [{ name: 'app', place: { file: 'Kptfile' } }] },
      { path: ['metadata', 'labels', 'live'], changed: true, sources: [{ name: 'live', value: 'true' }] },
    ]);
  });

  it('warns of a kustomization without a kind, and gives one with a kind no spec', async () => {
    const kindless = await label('latest', [], { 'kustomization.yaml': 'resources: []\n' });
    expect(kindless.report).toMatch(/^kustomization.yaml:1: .*Add `kind: Kustomization`/);
    const { texts, report } = await label('latest', [], { 'kustomization.yaml': 'kind: Kustomization\n' });
    expect([report, texts['kustomization.yaml']]).toEqual(['', expect.not.stringContaining('spec')]);
  });
});
