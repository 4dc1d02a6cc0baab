import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { bareRepository, freePorts, hasProgram, scratchFolder } from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readConfig } from '../../apps/server/src/config';
import { documentsOf } from '../support/documents';
import { CHART, helm } from '../support/helm-chart';
import { IdentityProvider } from '../support/identity-provider';
import { Server } from '../support/server';

const SECRET = { VERANDA_SIGN_IN_SESSION_SECRET: 'x'.repeat(32) };
const TEMPLATE = ['template', 'veranda', CHART, '--namespace=veranda'];

function rendered(values = {}) {
  const { status, output } = helm(TEMPLATE, values);
  expect(status, output).toBe(0);
  return documentsOf(output);
}

const kptPackage = (name: string) =>
  Object.values(textsOf(readFolder(join('docker/kubernetes', name))))
    .flatMap(documentsOf)
    .filter(({ metadata }) => !metadata.annotations?.['config.kubernetes.io/local-config']);

const ofKind = (objects, wanted: string) => objects.find(({ kind }) => kind === wanted);

/** As Veranda reads them in the pod. */
function settingsOf(objects) {
  const file = join(scratchFolder(), 'config.yaml');
  writeFileSync(file, ofKind(objects, 'ConfigMap').data['config.yaml']);
  const [{ env }] = ofKind(objects, 'Deployment').spec.template.spec.containers;
  return readConfig(file, { ...Object.fromEntries(env.map(({ name, value }) => [name, value])), ...SECRET });
}

describe.skipIf(!hasProgram('helm'))("Veranda's chart", () => {
  it('passes helm lint, and has the version of the product', () => {
    expect(helm(['lint', '--strict', CHART], { clusterAccess: { enabled: true } })).toMatchObject({ status: 0 });
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect(documentsOf(readFileSync(join(CHART, 'Chart.yaml'), 'utf8'))).toMatchObject([
      { version, appVersion: version },
    ]);
  });

  it('makes what the kpt package makes', () => {
    const [chart, kpt] = [rendered({ ingress: { enabled: false } }), kptPackage('veranda')];
    expect(settingsOf(chart)).toEqual(settingsOf(kpt));
    // Settings were compared above. Only a chart has releases, a checksum and any number of Secrets.
    const ignored = ['data', 'env', 'app.kubernetes.io/instance', 'checksum/config'];
    const comparable = (objects) =>
      Object.fromEntries(
        objects
          .filter(({ kind }) => kind !== 'Namespace')
          .map(({ metadata: { name, namespace }, ...object }) => [
            `${object.kind} ${namespace}/${name}`,
            JSON.parse(JSON.stringify(object), (key, value) =>
              ignored.includes(key) ? undefined : value === 'secret-0' ? 'git' : value,
            ),
          ]),
      );
    expect(comparable(chart)).toEqual(comparable(kpt));
  });

  it('grants what the package cluster-access grants', () => {
    const people = { users: ['someone@example.com'], groups: ['veranda-admins', 'platform-engineers'] };
    const grants = (objects) =>
      objects
        .filter(({ roleRef }) => roleRef)
        .flatMap(({ metadata, roleRef, subjects }) =>
          objects
            .find((it) => it.kind === roleRef.kind && it.metadata.name === roleRef.name)
            .rules.map((rule) => JSON.stringify([metadata.namespace, subjects, rule])),
        )
        .sort();
    const chart = rendered({ clusterAccess: { enabled: true, ...people } });
    expect(grants(chart)).toEqual(grants(kptPackage('cluster-access')));
    expect(settingsOf(chart).clusters).toMatchObject([{ name: 'here', inCluster: true, namespace: 'default' }]);
  });

  it('hands on settings as they were written', () => {
    const groups = ['on', '007', '1e3', '{{ .Release.Name }}', 'a: b\n---\n', '平台'];
    const githubApp = { appId: 1234567, installationId: 98765432101, privateKeyFile: '/etc/veranda-git/key' };
    const config = {
      roles: [{ role: 'admin', groups }],
      credentials: [{ name: 'git', url: 'https://git.example.com/platform', githubApp }],
      clusters: [{ name: 'far', context: 'far' }],
      shutdownSeconds: 60,
    };
    const objects = rendered({ config, clusterAccess: { enabled: true } });
    expect(settingsOf(objects)).toMatchObject({ ...config, clusters: [{ name: 'here' }, { name: 'far' }] });
    expect(ofKind(objects, 'Deployment').spec.template.spec.terminationGracePeriodSeconds).toBeGreaterThan(65);
  });

  it.each([
    ['signIn', { config: { signIn: null } }],
    ['roles', { config: { roles: [] } }],
    ['publicUrl', { config: { publicUrl: 'http://veranda.example.com' } }],
    ['clientSecret', { config: { signIn: { clientSecret: 'hush' } } }],
    ['sessionSecret', { config: { signIn: { sessionSecret: 'hush' } } }],
    ['control', { config: { control: { url: 'https://me:hush@git.example.com/a.git' } } }],
    ['notifications', { config: { notifications: [{ name: 'a', format: 'slack', url: 'https://example.com/hush' }] } }],
    ['env', { env: [{ name: 'VERANDA_SIGN_IN_CLIENT_SECRET', value: 'hush' }] }],
    ['groups', { clusterAccess: { groups: ['system:masters'] } }],
    ['replicaCount', { replicaCount: 3 }],
  ])('refuses unsafe or misspelt values: %s', (name, values) => {
    expect(helm(TEMPLATE, values)).toEqual({ status: 1, output: expect.stringMatching(`schema[^]*${name}`) });
  });

  it('starts a Veranda that asks for sign-in, and keeps its metrics off the port of the Ingress', async () => {
    const objects = rendered({ config: { control: { url: bareRepository() } } });
    const [config] = documentsOf(ofKind(objects, 'ConfigMap').data['config.yaml']);
    const provider = await IdentityProvider.start(config.publicUrl, {
      ada: { email: 'ada@example.com', email_verified: true, groups: ['veranda-admins'] },
    });
    onTestFinished(() => provider.stop());
    const [metricsPort] = await freePorts(1);
    const env = { ...SECRET, VERANDA_SIGN_IN_ISSUER: provider.issuer, VERANDA_METRICS_PORT: `${metricsPort}` };
    // The documented credential is for another host.
    const server = await Server.start({ config: { ...config, control: { url: config.control.url } }, env });
    onTestFinished(() => server.stop());
    const statusOf = async (url: string) => (await fetch(url)).status;

    const [container] = ofKind(objects, 'Deployment').spec.template.spec.containers;
    for (const { httpGet } of [container.livenessProbe, container.readinessProbe])
      expect(await statusOf(server.url + httpGet.path)).toBe(200);
    expect(await statusOf(`${server.url}/api/v1/repositories`)).toBe(401);
    const headers = { authorization: `Bearer ${await provider.idToken('ada', { sub: 'ada' })}` };
    expect(await (await fetch(`${server.url}/api/v1/session`, { headers })).json()).toMatchObject({ role: 'admin' });

    expect(container.ports.map(({ containerPort }) => containerPort)).toEqual([7070, config.metricsPort]);
    expect(await statusOf(`${server.url}/metrics`)).toBe(404);
    expect(await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()).toContain('veranda_build_info');
    expect(await statusOf(`http://127.0.0.1:${metricsPort}/api/v1/session`)).toBe(404);
  });
});
