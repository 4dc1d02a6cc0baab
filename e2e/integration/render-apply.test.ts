import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { unappliable } from '@veranda/api';
import { type Files, textsOf, withTexts } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import {
  type ApiServer,
  askApiServer,
  hasProgram,
  scratchFolder,
  scratchFolderWith,
  sendToApiServer,
  startApiServer,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { type RenderCommandOptions, runRender } from '../../apps/server/src/commands/render';
import { readConfig } from '../../apps/server/src/config';
import { runnerSettingsSchema } from '../../apps/server/src/rendering';
import { bundleWorker } from '../../apps/server/src/rendering/rendering.test.support';
import { CHART, helm } from '../support/helm-chart';

const FIXTURE = fileURLToPath(new URL('../../packages/render/src/fixtures/deployable-output/input', import.meta.url));
const SHIPPED = fileURLToPath(new URL('../../docker/kubernetes', import.meta.url));
const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.example.com
  annotations:
    internal.kpt.dev/upstream-identifier: 'apiextensions.k8s.io|CustomResourceDefinition|default|queues.example.com'
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
`;

describe.skipIf(!hasProgram('etcd', 'kube-apiserver', 'kubectl'))('render -o unwrap, piped to kubectl apply', () => {
  let server: ApiServer;
  let workerScript: URL;

  beforeAll(async () => {
    workerScript = await bundleWorker();
    server = await startApiServer();
  });
  afterAll(() => server?.stop());

  function kubectl(args: string, input?: string) {
    const access = [`--kubeconfig=${server.kubeconfig}`, `--cache-dir=${scratchFolder()}`];
    return execFileSync('kubectl', [...access, ...args.split(' ')], { input, encoding: 'utf8', stdio: 'pipe' });
  }

  async function unwrap(files: Files, options: Partial<RenderCommandOptions> = {}) {
    const folder = scratchFolderWith(files);
    const stdout = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
    vi.spyOn(console, 'error').mockReturnValue();
    const functions = runnerSettingsSchema.parse({});
    const code = await runRender(folder, { output: 'unwrap', functions, workerScript, ...options });
    const text = stdout.mock.calls.map(([chunk]) => chunk).join('');
    vi.restoreAllMocks();
    expect(code).toBe(0);
    return text;
  }

  it("applies no Secret of a viewer's masked manifests, and all else in them", () => {
    const resource = (kind: string, data: string) =>
      `apiVersion: v1\nkind: ${kind}\nmetadata: {name: masked}\n${data}\n`;
    const masked = `${resource('ConfigMap', 'data: {a: b}')}---\n${resource('Secret', 'stringData: {a: ‹secret 1›}')}`;
    kubectl('apply -f -', resource('Secret', 'stringData: {a: real}'));
    for (const flags of ['', ' --server-side --force-conflicts']) {
      expect(() => kubectl(`apply${flags} -f -`, unappliable(masked))).toThrow('masked');
    }
    expect(kubectl('get secret/masked configmap/masked -o jsonpath={..data.a}')).toBe(`${btoa('real')} b`);
  });

  it('creates the namespace, then what goes in it', async () => {
    expect(
      kubectl('apply -f -', await unwrap(readFolder(FIXTURE)))
        .trim()
        .split('\n'),
    ).toEqual(['namespace/jobs created', 'deployment.apps/scheduler created', 'configmap/settings created']);
    expect(JSON.parse(kubectl('get deployment scheduler -n jobs -o json')).metadata.labels).toEqual({ team: 'batch' });
  });

  it('works with JSON, CRLF, a CRD, a kustomization and its patch', async () => {
    const texts = Object.entries(textsOf(readFolder(FIXTURE)));
    const files = withTexts(new Map(), [
      ...texts.map(
        ([path, text]) => [path, `\uFEFF${text.replaceAll('jobs', 'odd').trimEnd().replaceAll('\n', '\r\n')}`] as const,
      ),
      ['a.json', '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "from-json"}}'],
      ['zz-crd.yaml', CRD],
      ['kustomization.yaml', 'resources: [deployment.yaml]\npatches:\n- path: patch.yaml\n'],
      ['patch.yaml', 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: scheduler}\nspec: {replicas: 3}\n'],
    ]);
    expect(
      kubectl('apply -f - -o name', await unwrap(files))
        .trim()
        .split('\n'),
    ).toEqual([
      'namespace/from-json',
      'namespace/odd',
      'customresourcedefinition.apiextensions.k8s.io/queues.example.com',
      'deployment.apps/scheduler',
      'configmap/settings',
    ]);
    expect(kubectl('get crd queues.example.com -o json')).not.toContain('internal.kpt.dev');
  });

  it('is refused by the cluster with local config included', async () => {
    const text = await unwrap(readFolder(FIXTURE), { includeLocalConfig: true });
    expect(() => kubectl('apply --dry-run=server -f -', text)).toThrow('no matches for kind "Kptfile"');
  });

  describe("Veranda's own manifests", () => {
    async function apply(name: string, setters: Record<string, string>) {
      const files = readFolder(join(SHIPPED, name));
      const edited = Object.entries(setters).reduce(
        (text, [key, value]) => text.replace(new RegExp(`^  ${key}: .*`, 'm'), `  ${key}: ${value}`),
        textsOf(files)['setters.yaml']!,
      );
      kubectl('apply --validate=strict -f -', await unwrap(withTexts(files, [['setters.yaml', edited]])));
    }
    const read = (kind: string, home = 'console') => JSON.parse(kubectl(`get ${kind} veranda -n ${home} -o json`));
    const tryPod = (pod: object, home = 'console') =>
      askApiServer(server, 'POST', `/api/v1/namespaces/${home}/pods?dryRun=All`, pod);

    async function may(verb: string, group: string, resource: string, where: object = {}, home = 'console') {
      const spec = {
        user: `system:serviceaccount:${home}:veranda`,
        resourceAttributes: { verb, group, resource, ...where },
      };
      const answer = await sendToApiServer(server, 'POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
        spec,
      });
      return JSON.parse(answer).status.allowed;
    }

    it('run two restricted pods, with settings that Veranda accepts', async () => {
      await apply('veranda', {
        namespace: 'console',
        'public-url': 'https://console.example.org',
        'mount-token': '"true"',
      });
      const { replicas, template } = read('deployment').spec;
      expect([replicas, template.spec.automountServiceAccountToken]).toEqual([2, true]);
      const pod = { metadata: { name: 'trial' }, spec: template.spec };
      expect(await tryPod(pod)).toMatchObject({ status: 201 });
      const lax = { ...pod, spec: { ...pod.spec, securityContext: {} } };
      expect(await tryPod(lax)).toMatchObject({ status: 403 });
      expect(read('service').spec.selector).toEqual(template.metadata.labels);

      const [{ env, ports }] = template.spec.containers;
      const file = join(scratchFolder(), 'config.yaml');
      writeFileSync(file, read('configmap').data['config.yaml']);
      const config = readConfig(file, {
        ...Object.fromEntries(env.map(({ name, value }: Record<string, string>) => [name, value])),
        VERANDA_SIGN_IN_SESSION_SECRET: 'x'.repeat(32),
      });
      expect(config).toMatchObject({
        port: ports[0].containerPort,
        publicUrl: new URL('https://console.example.org'),
        signIn: { clientId: 'veranda' },
        control: { credential: 'git' },
      });
      expect(config.shutdownSeconds).toBeLessThan(template.spec.terminationGracePeriodSeconds);
    });

    it('let it read Porch and act as the people listed, and no more', async () => {
      const porch = { namespace: 'default' };
      expect(await may('list', 'porch.kpt.dev', 'packagerevisions', porch)).toBe(false);
      await apply('cluster-access', { namespace: 'console' });
      await expect.poll(() => may('watch', 'porch.kpt.dev', 'packagerevisions', porch), { timeout: 30_000 }).toBe(true);
      expect(await may('list', 'argoproj.io', 'applications')).toBe(true);
      expect(await may('impersonate', '', 'users', { name: 'someone@example.com' })).toBe(true);
      expect(await may('impersonate', '', 'groups', { name: 'platform-engineers' })).toBe(true);

      expect(await may('impersonate', '', 'users', { name: 'kubernetes-admin' })).toBe(false);
      expect(await may('impersonate', '', 'groups', { name: 'system:masters' })).toBe(false);
      expect(await may('update', 'porch.kpt.dev', 'packagerevisions', porch)).toBe(false);
      expect(await may('list', 'porch.kpt.dev', 'packagerevisions', { namespace: 'kube-system' })).toBe(false);
      expect(await may('get', '', 'secrets', { namespace: 'console' })).toBe(false);
    });

    it.skipIf(!hasProgram('helm'))(
      'install and upgrade as a chart, which grants only what its values ask',
      async () => {
        const home = 'charted';
        const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
        await sendToApiServer(server, 'POST', '/api/v1/namespaces', { metadata: { name: home, labels } });
        const release = (verb: string, values?: object) => {
          const { status, output } = helm(
            [verb, 'veranda', CHART, '-n', home, '--kubeconfig', server.kubeconfig],
            values,
          );
          expect(status, output).toBe(0);
          return read('deployment', home).spec;
        };
        const mayActAs = (kind: string, name: string) => may('impersonate', '', kind, { name }, home);

        const first = release('install');
        const pod = { metadata: { name: 'trial' }, spec: first.template.spec };
        expect(await tryPod(pod, home)).toMatchObject({ status: 201 });
        expect(await tryPod({ ...pod, spec: { ...pod.spec, securityContext: {} } }, home)).toMatchObject({
          status: 403,
        });
        expect(pod.spec.automountServiceAccountToken).toBe(false);
        expect(await may('list', 'argoproj.io', 'applications', {}, home)).toBe(false);
        expect(read('ingress', home).spec).toMatchObject({
          tls: [{ hosts: ['veranda.example.com'], secretName: 'veranda-tls' }],
          rules: [{ host: 'veranda.example.com', http: { paths: [{ backend: { service: { name: 'veranda' } } }] } }],
        });

        const placing = { imagePullSecrets: [{ name: 'pull' }], nodeSelector: { a: 'b' }, tolerations: [{ key: 'a' }] };
        const second = release('upgrade', {
          ...placing,
          replicas: 3,
          clusterAccess: { enabled: true, users: ['ada@example.com'] },
        });
        expect(second).toMatchObject({
          replicas: 3,
          template: { spec: { ...placing, automountServiceAccountToken: true } },
        });
        expect(second.template.metadata.annotations).not.toEqual(first.template.metadata.annotations);
        await expect.poll(() => mayActAs('users', 'ada@example.com'), { timeout: 30_000 }).toBe(true);
        expect(await mayActAs('users', 'kubernetes-admin')).toBe(false);
        expect(await mayActAs('groups', 'system:masters')).toBe(false);

        expect(release('upgrade', { replicas: 2 })).toEqual(first);
        await expect.poll(() => mayActAs('users', 'ada@example.com'), { timeout: 30_000 }).toBe(false);
      },
    );
  });
});
