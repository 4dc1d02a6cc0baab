import { describe, expect, it } from 'vitest';
import type { Value } from '../values';
import { childSchema } from './schema';
import { schemaFinder } from './schema-finder';
import { isClusterScoped } from './scope';
import { findViolations } from './violations';

const find = schemaFinder([]);
const at = (schema, ...path) => path.reduce(childSchema, schema);
const faults = (resource: Value, finder = find) =>
  findViolations(resource, finder(resource)!).map(({ code, path }) => `${code} ${path.join('.')}`);
const crd = (spec, version = 'v1') => ({
  apiVersion: `apiextensions.k8s.io/${version}`,
  kind: 'CustomResourceDefinition',
  spec: { group: 'example.com', names: { kind: 'Site', plural: 'sites' }, scope: 'Namespaced', ...spec },
});
const sites = (openAPIV3Schema) =>
  crd({ versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }] });
const site = { apiVersion: 'example.com/v1', kind: 'Site' };

describe('built-in kinds', () => {
  it('knows list keys and their defaults', () => {
    const pod = at(find({ apiVersion: 'apps/v1', kind: 'Deployment' }), 'spec', 'template', 'spec');
    const ports = at(pod, 'containers', 0, 'ports');
    expect(ports['x-kubernetes-list-map-keys']).toEqual(['containerPort', 'protocol']);
    expect(ports['x-kubernetes-patch-merge-key']).toBe('containerPort');
    expect(at(ports, 0, 'protocol').default).toBe('TCP');
  });

  it('takes numbers and strings for quantities and ports', () => {
    const container = {
      name: 'web',
      resources: { limits: { cpu: 0.5, memory: '1Gi', gpu: true } },
      livenessProbe: { httpGet: { port: 'http' } },
      readinessProbe: { httpGet: { port: 80 } },
    };
    expect(faults({ apiVersion: 'v1', kind: 'Pod', spec: { containers: [container] } })).toEqual([
      'wrong-type spec.containers.0.resources.limits.gpu',
    ]);
  });

  it('leaves raw extensions open and follows schemas that contain themselves', () => {
    expect(faults({ apiVersion: 'apps/v1', kind: 'ControllerRevision', revision: 1, data: { any: [1] } })).toEqual([]);
    expect(faults(sites({ properties: { a: { properties: { b: { typ: 'string' } } } } }))).toEqual([
      'unknown-key spec.versions.0.schema.openAPIV3Schema.properties.a.properties.b.typ',
    ]);
  });

  it.each(['apps/v1beta1', 'extensions/v1beta1'])('falls back from %s only when asked', (apiVersion) => {
    const old = { apiVersion, kind: 'Deployment' };
    expect(find(old)).toBeUndefined();
    expect(schemaFinder([], { nearestVersion: true })(old)).toBe(find({ ...old, apiVersion: 'apps/v1' }));
  });

  it('knows Kptfiles and kustomizations', () => {
    expect(faults({ apiVersion: 'kpt.dev/v1', kind: 'Kptfile' })).toEqual(['missing-key ']);
    const kustomization = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' };
    expect(faults({ ...kustomization, images: [{ name: 'web', newTag: 2 }] })).toEqual(['wrong-type images.0.newTag']);
  });

  it.each([
    ['v1', 'Namespace', true],
    ['v1', 'Pod', false],
    ['rbac.authorization.k8s.io/v1beta1', 'ClusterRole', true],
    ['extensions/v1beta1', 'Ingress', false],
    ['extensions/v1beta1', 'PodSecurityPolicy', true],
    ['example.com/v1', 'Namespace', undefined],
  ])('%s %s is cluster-scoped: %s', (apiVersion, kind, expected) => {
    expect(isClusterScoped(apiVersion, kind)).toBe(expected);
  });
});

describe('custom kinds', () => {
  const schema = {
    type: 'object',
    properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
  };

  it.each([
    ['v1', sites(schema)],
    ['v1beta1', crd({ version: 'v1', validation: { openAPIV3Schema: schema } }, 'v1beta1')],
  ])('reads a %s CRD and fills in the metadata', (_version, definition) => {
    const resource = { ...site, metadata: { name: 'a', labels: { n: 1 } }, spec: { size: 'big' } };
    expect(faults(resource, schemaFinder([definition]))).toEqual([
      'wrong-type metadata.labels.n',
      'wrong-type spec.size',
    ]);
    expect(find(resource)).toBeUndefined();
  });

  it('allows anything where a CRD is silent or malformed', () => {
    const malformed = { properties: { spec: { type: 'map', required: true, enum: 'x', items: [1], properties: 3 } } };
    for (const source of [null, malformed]) {
      expect(faults({ ...site, spec: { a: [1] } }, schemaFinder([sites(source)]))).toEqual([]);
    }
  });

  it('allows the fields of an embedded resource', () => {
    const embedded = { properties: { spec: { 'x-kubernetes-embedded-resource': true, properties: { data: {} } } } };
    const resource = { ...site, spec: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, other: 1 } };
    expect(faults(resource, schemaFinder([sites(embedded)]))).toEqual(['unknown-key spec.other']);
  });
});
