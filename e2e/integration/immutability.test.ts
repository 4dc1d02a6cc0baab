import { computeHere, isClusterScoped, stringifyYaml, type Value, type ValueMap, valueAt } from '@veranda/krm';
import { NOT_DEPLOYED, risksOf } from '@veranda/policy';
import { valuesIn } from '@veranda/targets';
import {
  type ApiServer,
  askApiServer,
  hasProgram,
  readFromApiServer,
  sendToApiServer,
  startApiServer,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { withMergePatch } from '../../packages/targets/src/argo/merge-patch';
import { ALLOWED, DISK_DEFINITION, REFUSED, RESOURCES, type Update } from '../support/updates';

const APPLY = 'application/apply-patch+yaml';

const patched = (resource: ValueMap, patch = ''): ValueMap => withMergePatch(resource, valuesIn(`{${patch}}`));

const DISKS = patched({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' }, DISK_DEFINITION);

function pathOf(resource: ValueMap): string {
  const [apiVersion, kind] = [String(resource.apiVersion), String(resource.kind)];
  const scope = isClusterScoped(apiVersion, kind) ? '' : '/namespaces/default';
  const plural = `${kind.toLowerCase().replace(/s$/, 'se')}s`;
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${plural}/${valueAt(resource, ['metadata', 'name'])}`;
}

async function isCalledImmutable(before: Value[], after: Value[]): Promise<boolean> {
  const side = (values: Value[]) => ({ ...NOT_DEPLOYED, text: values.map((it) => stringifyYaml(it)).join('---\n') });
  const risks = await risksOf(computeHere, [{ name: 'app', path: 'app', before: side(before), after: side(after) }]);
  return risks.some(({ code }) => code === 'immutable-field');
}

describe.skipIf(!hasProgram('etcd', 'kube-apiserver'))('immutability agrees with a real API server', () => {
  let server: ApiServer;
  let made = 0;

  // Applied on the server, as Flux does.
  const apply = (resource: ValueMap) =>
    sendToApiServer(server, 'PATCH', `${pathOf(resource)}?fieldManager=test`, resource, APPLY);
  const dryRun = (resource: ValueMap) =>
    askApiServer(server, 'PATCH', `${pathOf(resource)}?fieldManager=test&dryRun=All`, resource, APPLY);

  async function create(resource: ValueMap): Promise<void> {
    await apply(resource);
    if (resource.kind === 'CustomResourceDefinition')
      await vi.waitFor(
        async () =>
          expect(await readFromApiServer(server, pathOf(resource))).toMatch(/"Established",\s*"status":\s*"True"/),
        30_000,
      );
    // No controller runs, and only a bound claim may grow.
    const status = { phase: 'Bound', capacity: { storage: '2Gi' } };
    if (resource.kind === 'PersistentVolumeClaim')
      await sendToApiServer(server, 'PATCH', `${pathOf(resource)}/status`, { status });
  }

  async function verdictsOn([kind, patch, earlier]: Update): Promise<{
    status: number;
    text: string;
    isRisk: boolean;
  }> {
    const [apiVersion = '', rest] = RESOURCES[kind] ?? [];
    const name = `case${made++}`;
    const naming =
      kind === 'CustomResourceDefinition'
        ? `metadata: {name: things.${name}.example}, spec: {group: ${name}.example}`
        : `metadata: {name: ${name}}`;
    const before = patched(patched(patched({ apiVersion, kind }, rest), naming), earlier);
    const after = patched(before, patch);
    await create(before);
    return { ...(await dryRun(after)), isRisk: await isCalledImmutable([DISKS, before], [DISKS, after]) };
  }

  beforeAll(async () => {
    server = await startApiServer();
    await create(DISKS);
    const usual = 'metadata: {name: usual, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}';
    await apply(
      patched(
        { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' },
        `${usual}, provisioner: example.com/disks, allowVolumeExpansion: true`,
      ),
    );
    // Admission learns of the class a moment later.
    const claim = patched(
      { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'probe' } },
      RESOURCES.PersistentVolumeClaim?.[1].replace('storageClassName: usual', ''),
    );
    await vi.waitFor(async () => expect((await dryRun(claim)).text).toContain('"usual"'), 30_000);
  }, 120_000);
  afterAll(() => server?.stop());

  it.each(REFUSED)('both refuse %s with %s', async (...update) => {
    expect(await verdictsOn(update)).toEqual({
      status: 422,
      text: expect.stringMatching(
        /immutable|Forbidden|cannot change|may not change|in tandem|storedVersions|is fixed|failed rule/,
      ),
      isRisk: true,
    });
  });

  it.each(ALLOWED)('both allow %s with %s', async (...update) => {
    expect(await verdictsOn(update)).toMatchObject({ status: 200, isRisk: false });
  });
});
