import { describe, expect, it } from 'vitest';
import { renderStep, resource } from '../step.test-support';

const RBAC = 'rbac.authorization.k8s.io/v1';
const rename = (app, configMap = { append: '-x' }) => renderStep({ image: 'ensure-name-substring', configMap }, app);

describe('ensure-name-substring', () => {
  it('follows references to the resources that it renames, and no others', async () => {
    const metadata = { namespace: 'a' };
    const site = (x: string) => [
      ...['Secret', 'Service', 'ServiceAccount', 'PersistentVolumeClaim'].map((kind) =>
        resource('v1', kind, `web${x}`, { metadata }),
      ),
      resource('storage.k8s.io/v1', 'StorageClass', `fast${x}`),
      resource('apps/v1', 'StatefulSet', `db${x}`, {
        metadata,
        spec: {
          serviceName: `web${x}`,
          volumeClaimTemplates: [{ spec: { storageClassName: `fast${x}` } }],
          template: {
            spec: {
              serviceAccountName: `web${x}`,
              imagePullSecrets: [{ name: `web${x}` }, { name: 'outside' }],
              initContainers: [{ envFrom: [{ secretRef: { name: `web${x}` } }, { configMapRef: { name: 'web' } }] }],
              volumes: [{ name: 'web', persistentVolumeClaim: { claimName: `web${x}` } }],
            },
          },
        },
      }),
      resource('autoscaling/v2', 'HorizontalPodAutoscaler', `db${x}`, {
        metadata,
        spec: { scaleTargetRef: { kind: 'StatefulSet', name: `db${x}` } },
      }),
      resource('v1', 'Pod', `other${x}`, { metadata: { namespace: 'b' }, spec: { serviceAccountName: 'web' } }),
      resource(RBAC, 'ClusterRole', `read${x}`, {
        rules: [
          { resources: ['secrets'], resourceNames: [`web${x}`] },
          { resources: ['pods'], resourceNames: ['web'] },
        ],
      }),
      resource(RBAC, 'RoleBinding', `read${x}`, {
        metadata: {
          namespace: 'b',
          annotations: { 'config.kubernetes.io/depends-on': `/namespaces/a/Secret/web${x}, /Namespace/a` },
        },
        roleRef: { kind: 'ClusterRole', name: `read${x}` },
        subjects: [
          { kind: 'ServiceAccount', name: `web${x}`, namespace: 'a' },
          { kind: 'User', name: 'web' },
        ],
      }),
      resource('apiregistration.k8s.io/v1', 'APIService', 'v1.example.com', {
        spec: { service: { name: `web${x}`, namespace: 'a' } },
      }),
      resource('v1', 'Namespace', 'a'),
      resource('v1', 'ConfigMap', 'has-x-inside'),
    ];
    expect((await rename(site(''))).app).toEqual(site('-x'));
  });

  it('does not take a Service of another group for the one that an Ingress names', async () => {
    const spec = { defaultBackend: { service: { name: 'web' } } };
    const { app } = await rename([
      resource('networking.k8s.io/v1', 'Ingress', 'web', { spec }),
      resource('serviceusage.cnrm.cloud.google.com/v1beta1', 'Service', 'web'),
    ]);
    expect(app[0].spec).toEqual(spec);
  });

  it('refuses both a prefix and a suffix', async () => {
    expect((await rename([], { append: 'a', prepend: 'b' })).report).toContain('exactly one of');
  });
});
