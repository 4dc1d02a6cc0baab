import { builtResources } from '@veranda/render';
import { type ApiServer, hasProgram, policyYaml, sendToApiServer, startApiServer } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { refusal } from '../support/refusal';
import type { Server } from '../support/server';
import { clientFor, startTeam } from '../support/team';
import { apply, configMapYaml } from '../support/variants';

const RULE = { apiGroups: [''], resources: ['configmaps'] };
const MISSING_ROLE = refusal(403, 'missing-role');

describe.skipIf(!hasProgram('etcd', 'kube-apiserver'))('policies in a team', () => {
  let cluster: ApiServer;
  let server: Server;
  const as = (name: string) => clientFor(server, name);

  beforeAll(async () => {
    cluster = await startApiServer();
    const guard = policyYaml('owned', '!has(object.data.owner) || object.data.owner == params.data.team', {
      rule: RULE,
      parameter: 'owners',
    });
    const [policy, binding] = builtResources(guard);
    await sendToApiServer(cluster, 'POST', '/api/v1/namespaces/default/configmaps', {
      metadata: { name: 'owners' },
      data: { team: 'platform' },
    });
    await sendToApiServer(cluster, 'POST', '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies', policy);
    await sendToApiServer(
      cluster,
      'POST',
      '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings',
      binding,
    );
    server = await startTeam(
      {
        admin: [{ role: 'admin' }],
        approver: [{ role: 'approver' }],
        outsider: [{ role: 'viewer', repositories: ['other'] }],
      },
      { clusters: [{ name: 'edge', context: 'test', kubeconfig: cluster.kubeconfig }] },
    );
    await as('admin').register('sites', { deployment: true });
  });
  afterAll(() => Promise.all([server?.stop(), cluster?.stop()]));

  it("judges by a cluster's policy as one types, and follows its parameter", async () => {
    const api = as('approver');
    const draft = await api.create('sites/web/one');
    const files = { 'app.yaml': configMapYaml('app', { owner: 'nobody' }) };
    const { problems } = await api.call('POST /revisions/:id/preview', {
      params: draft,
      body: { version: draft.version, files },
    });
    const line = files['app.yaml'].split('\n').findIndex((text) => text.includes('owner')) + 1;
    expect(problems).toMatchObject([
      { severity: 'error', file: 'app.yaml', line, message: expect.stringContaining('owned of edge') },
    ]);
    const saved = await api.save(draft, files);
    await expect(api.step('propose', saved)).rejects.toMatchObject(refusal(409, 'blocked'));
    const waiver = { function: problems[0]!.waiverName!, scope: 'revision', reason: 'Mine' } as const;
    await expect(api.call('POST /revisions/:id/waivers', { params: saved, body: waiver })).rejects.toMatchObject(
      MISSING_ROLE,
    );

    await sendToApiServer(cluster, 'PATCH', '/api/v1/namespaces/default/configmaps/owners', {
      data: { team: 'nobody' },
    });
    await vi.waitFor(() => api.step('propose', saved), { timeout: 30_000, interval: 300 });
    expect((await api.call('GET /policies')).items).toContainEqual(
      expect.objectContaining({ name: 'owned', cluster: 'edge', repositories: ['sites'] }),
    );
    expect((await as('outsider').call('GET /policies')).items).toEqual([]);
  });

  it('lets only an admin change a policy, its binding or its parameter', async () => {
    const [policy, parameter] = [
      policyYaml('few', 'true', { parameter: 'limits' }),
      configMapYaml('limits', { most: '3' }),
    ];
    const refused = (body: object) =>
      expect(as('approver').call('POST /objects', { body })).rejects.toMatchObject(MISSING_ROLE);
    await refused({ yaml: policy });
    await apply(as('admin'), policy);
    await refused({ yaml: parameter });
    await apply(as('admin'), parameter);
    await refused({ remove: ['ConfigMap/limits'] });
    await refused({ remove: ['ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io/few'] });
    await apply(as('approver'), configMapYaml('north', { most: '3' }));
  });
});
