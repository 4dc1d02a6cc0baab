import { textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { writeKubeconfig } from '@veranda/testing';
import { CONFIG_API, hasPorchCluster, PORCH_1_5_3, PorchCluster, type Tenant } from '@veranda/testing/porch';
import { WEB } from '../support/samples';
import { Server } from '../support/server';
import { audit } from './support/audit';
import { Console } from './support/console';
import { test as base, expect } from './support/fixtures';

const test = base.extend<{ tenant: Tenant }, { cluster: PorchCluster }>({
  cluster: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const cluster = await PorchCluster.start();
      await use(cluster);
      await cluster.stop();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  tenant: async ({ cluster }, use) => use(await cluster.tenant(PORCH_1_5_3)),
  server: async ({ tenant }, use) => {
    const server = await Server.start({ config: { kubeconfig: tenant.kubeconfig } });
    await use(server);
    await server.stop();
    expect(server.log).not.toContain('A request failed');
  },
});

// In one worker, so that they share one API server.
test.describe.configure({ mode: 'default', timeout: 480_000 });
test.skip(!hasPorchCluster(), 'The corpus, etcd or kube-apiserver is missing');

const demo = (name: string) => textsOf(readFolder(`apps/server/demo/${name}`));
const edit = (name: string) => ({ type: 'edit', edit: { sourceRef: { name } } });

test('the main job on Porch: connect, register, browse, clone, edit, upgrade, resolve, review, publish and delete', async ({
  page,
  tenant,
}) => {
  const user = new Console(page);
  const dialog = page.getByRole('dialog');
  await tenant.addRepository('blueprints');
  await tenant.addRepository('legacy', { annotations: { 'porch.kpt.dev/v1alpha2-migration': 'true' } });
  const first = await tenant.publish(await tenant.create('blueprints/storefront/one'), demo('storefront'));
  await tenant.publish(await tenant.create('blueprints/storefront/two', edit(first)), demo('storefront-update'));
  const published = async (revision: number) => {
    const { items } = (
      await tenant.porch('GET', `packagerevisions?fieldSelector=spec.packageName=porto,spec.revision=${revision}`)
    ).body;
    return items[0] && tenant.files(items[0].metadata.name);
  };

  await test.step('connect the cluster', async () => {
    await page.goto('/');
    await user.goTo('Clusters');
    await expect(page.getByRole('heading', { name: 'No cluster is connected' })).toBeVisible();
    await page.getByRole('button', { name: 'Connect cluster' }).click();
    await expect(dialog.getByLabel('Name', { exact: true })).toHaveValue('test');
    await audit(page, 'Connect a cluster');
    await user.confirm('Connect');
    await expect(page.getByRole('region', { name: 'test' })).toContainText('2 repositories');
    await audit(page, 'Clusters');
  });

  await test.step("register a repository in Porch, and see another client's package", async () => {
    await user.goTo('Repositories');
    await expect(page.getByRole('row', { name: /^legacy/ })).toContainText('v1alpha2');
    await page.getByRole('button', { name: 'Register repository' }).click();
    await dialog.getByRole('combobox', { name: 'Register in' }).click();
    await page.getByRole('option', { name: /^Porch in test/ }).click();
    await dialog.getByLabel('Address').fill(tenant.gitUrl('stores'));
    await dialog.getByText('New Secret').click();
    await dialog.getByLabel('User').fill('robot');
    await dialog.getByLabel('Password or token').fill('made-up');
    await dialog.getByLabel('Deployment repository').check();
    await audit(page, 'Register in Porch');
    await user.confirm('Register');
    await expect(page.getByRole('row', { name: /^stores/ })).toContainText('Ready');
    await user.goTo('Packages');
    await tenant.create('stores/kiosk/one');
    await expect(page.getByRole('row', { name: /kiosk/ })).toBeVisible();
  });

  await test.step('clone an old revision, have a save refused, and publish', async () => {
    await page.getByRole('link', { name: 'storefront', exact: true }).click();
    await page.getByRole('link', { name: 'v1', exact: true }).click();
    await expect(page.getByRole('article', { name: 'README.md' })).toContainText("The shop's web front end");
    await user.cloneInto('stores', 'porto');
    await user.replace('setters.yaml', 'shop.example.com', 'porto.example.com');
    await user.replace('deployment.yaml', '256Mi', '@2Gi');
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    await expect(page.getByText(/Porch refused this: .*deployment\.yaml/)).toBeVisible();
    await user.replace('deployment.yaml', '@2Gi', '2Gi');
    await user.save();
    await user.propose();
    await user.approveAs('v1');
    expect((await published(1))['deployment.yaml']).toContain(
      'value: https://porto.example.com # kpt-set: https://${host}',
    );
  });

  await test.step('upgrade, and resolve the conflict with a value of its own', async () => {
    await user.act('Upgrade');
    await expect(dialog).toContainText('memory limit to 512Mi; this site set 2Gi');
    await user.confirm('Create upgrade draft');
    const result = page.getByRole('region', { name: 'Result' });
    await result.getByRole('button', { name: 'Edit' }).click();
    await page.keyboard.insertText('3Gi');
    await expect(result.getByRole('status')).toHaveText('Valid');
    await result.getByRole('button', { name: 'Use this result' }).click();
    await expect(page.getByRole('heading', { name: 'All conflicts are resolved' })).toBeVisible();
  });

  await test.step('read the diff, propose, reject, propose again, acknowledge what Porch changed, and approve', async () => {
    await page.getByRole('link', { name: 'Changes' }).click();
    await expect(page.getByRole('article', { name: 'deployment.yaml' })).toContainText(/2Gi.*3Gi/s);
    await user.propose();
    await user.act('Reject');
    await page.getByLabel('Reason').fill('Wait until the sale ends');
    await user.confirm('Reject');
    await expect(page.getByText('Rejected by Tester: Wait until the sale ends')).toBeVisible();
    tenant.behaviour.corrupt = (files) => ({
      ...files,
      'network.yaml': files['network.yaml']!.replace('port: 80', 'port: 8'),
    });
    await user.propose();
    tenant.behaviour.corrupt = undefined;
    await expect(page.getByRole('button', { name: 'Approve', exact: true })).toHaveAccessibleDescription(
      /must acknowledge/,
    );
    await audit(page, 'A proposal that Porch changed');
    await page.getByRole('button', { name: 'Review the differences' }).click();
    await expect(dialog.getByRole('article', { name: 'network.yaml' })).toContainText('port');
    await audit(page, "Porch's result");
    await user.confirm('Acknowledge');
    await user.approveAs('v2');
    const files = await published(2);
    expect(files['deployment.yaml']).toMatch(/storefront:2\.4[\s\S]*porto\.example\.com[\s\S]*memory: 3Gi/);
    expect(Object.keys(files)).toContain('disruption-budget.yaml');
    expect(Object.keys(files)).not.toContain('.veranda-merge');
  });

  await test.step('delete the revision, at the second asking', async () => {
    await user.act('Propose deletion');
    await user.confirm('Propose deletion');
    await user.act('Reject deletion');
    await user.confirm('Keep it published');
    await expect(page.getByRole('button', { name: 'Approve deletion' })).toBeHidden();
    await user.act('Propose deletion');
    await user.confirm('Propose deletion');
    await page.getByRole('button', { name: 'Approve deletion' }).click();
    await user.confirm('Delete revision');
    expect(await published(2)).toBeUndefined();
  });
});

test("Porch's variants, what is live, a cluster that is slow, and RBAC", async ({ page, api, cluster, tenant }) => {
  const user = new Console(page);
  const dialog = page.getByRole('dialog');
  const reference = (name: string) => ({ name });
  const memory = (of: string, amount: string) => ({
    'deployment.yaml': tenant.files(of)['deployment.yaml']!.replace('256Mi', amount),
  });
  await tenant.addRepository('blueprints');
  await tenant.addRepository('sites', { deployment: true });
  const one = await tenant.publish(await tenant.create('blueprints/web/one'), WEB);
  await tenant.define('argoproj.io/v1alpha1', 'Application');
  const source = { repoURL: tenant.gitUrl('sites'), path: 'web' };
  await tenant.apply({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'web' },
    spec: { source },
    status: {
      sync: { status: 'OutOfSync', revision: '1a2b3c4d5e', comparedTo: { source } },
      health: { status: 'Healthy' },
    },
  });
  await tenant.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'site-values' }, data: { a: 'b' } });
  await api.call('POST /clusters', { body: { name: 'test', context: 'test' } });

  await test.step('make a variant in Porch', async () => {
    await page.goto(`/revisions/${one}`);
    await user.act('Make a variant');
    await page.getByLabel('Name', { exact: true }).fill('shop');
    await page.getByRole('combobox', { name: 'Repository' }).last().fill('sites');
    await expect(page.getByRole('region', { name: 'Plan' })).toContainText("Porch's controller makes the draft");
    await page.getByRole('button', { name: 'Apply', exact: true }).click();
    await expect(page.getByRole('heading', { name: '0 of 1 variant ready' })).toBeVisible();
    expect((await tenant.read(CONFIG_API, 'packagevariants/shop')).spec.upstream.workspaceName).toBe('one');
    await page.getByRole('link', { name: 'Variants in test' }).click();
    await expect(page.getByRole('row', { name: /^shop/ })).toContainText('blueprints/web');
    await audit(page, "Porch's variants");
  });

  await test.step("restore an edit that Porch's upgrade overwrote", async () => {
    // The test plays Porch's controller.
    const site = await tenant.create('sites/web/packagevariant-1', {
      type: 'clone',
      clone: { upstreamRef: { upstreamRef: reference(one) } },
    });
    await tenant.publish(site, memory(site, '2Gi'));
    const two = await tenant.publish(await tenant.create('blueprints/web/two', edit(one)), memory(one, '512Mi'));
    const upgrade = {
      oldUpstreamRef: reference(one),
      newUpstreamRef: reference(two),
      localPackageRevisionRef: reference(site),
    };
    const draft = await tenant.create('sites/web/packagevariant-2', { type: 'upgrade', upgrade });
    await user.goTo('Fleet');
    const row = page.getByRole('row', { name: /sites \/ web/ });
    await expect(row).toContainText(/Porch.*Draft.*Out of sync/);
    await audit(page, 'Fleet in Porch');
    await row.getByRole('link', { name: 'sites / web' }).click();
    await page.getByRole('button', { name: 'Show and restore' }).click();
    await expect(dialog).toContainText(/512Mi.*2Gi/s);
    await audit(page, 'Overwritten edits');
    await user.confirm('Restore the edits');
    await expect(page.getByRole('button', { name: 'Show and restore' })).toBeHidden();
    expect(tenant.files(draft)['deployment.yaml']).toContain('memory: 2Gi');
  });

  await test.step('try it against the cluster, see its delivery, and take a source from it', async () => {
    await cluster.tenant({}, 'example');
    await page.getByRole('link', { name: 'Changes' }).click();
    await page.getByRole('button', { name: 'Compare with what is live' }).click();
    await dialog.getByRole('button', { name: 'Start dry run' }).click();
    await expect(dialog.getByRole('article', { name: 'Deployment/web in example' })).toContainText(
      /Refused.*spec\.selector/s,
    );
    await expect(dialog.getByRole('article', { name: 'Service/web in example' })).toContainText('New');
    await audit(page, 'Dry run');
    await page.keyboard.press('Escape');
    await user.goTo('Repositories');
    await audit(page, 'Repositories in Porch');
    await page.getByRole('button', { name: 'Out of sync' }).click();
    await expect(dialog).toContainText(/Argo CD Application.*1a2b3c4/);
    await audit(page, 'Delivery');
    await page.keyboard.press('Escape');
    await user.goTo('Clusters');
    await page.getByRole('button', { name: 'Add injection source' }).click();
    await dialog.getByRole('combobox', { name: 'Object' }).click();
    await page.getByRole('option', { name: 'site-values' }).click();
    await user.confirm('Add source');
    expect((await api.call('GET /objects', { query: { role: 'source' } })).items).toMatchObject([
      { name: 'site-values' },
    ]);
  });

  await test.step("a git registration of Porch's folder says why it is read-only", async () => {
    const repo = await api.register('direct');
    const draft = await api.create('direct/web/one');
    await page.goto(`/revisions/${draft.id}/files`);
    await tenant.addRepository('shared', { git: { repo } });
    await expect(page.getByRole('status').filter({ hasText: 'direct is read-only' })).toBeVisible();
    for (const name of ['Propose', 'Save'])
      await expect(page.getByRole('button', { name, exact: true })).toHaveAccessibleDescription(/change in shared/);
    await audit(page, 'A read-only repository');
    await user.goTo('Repositories');
    await expect(page.getByRole('row', { name: /^direct/ })).toContainText(/Porch in the cluster test.*Read-only/);
    await audit(page, 'Repositories with one read-only');
  });

  await test.step('a reader sees why actions are disabled, and that a slow Porch is stale', async () => {
    const rule = {
      apiGroups: ['porch.kpt.dev', 'config.porch.kpt.dev'],
      resources: ['*'],
      verbs: ['get', 'list', 'watch'],
    };
    const kubeconfig = writeKubeconfig(await tenant.account([rule]), tenant.namespace);
    const reader = await Server.start({
      config: { clusters: [{ name: 'test', context: 'test', kubeconfig, timeoutSeconds: 5 }] },
    });
    try {
      await page.goto(`${reader.url}/revisions/sites.web.packagevariant-2/files`);
      for (const name of ['Propose', 'Save'])
        await expect(page.getByRole('button', { name, exact: true })).toHaveAccessibleDescription(
          /RBAC does not let you update/,
        );
      tenant.behaviour.delay = new Promise(() => {});
      await expect(page.getByText(/what was last seen.*did not answer within 5 s.*Last seen/)).toBeVisible();
      await audit(page, 'A stale revision');
      await user.goTo('Clusters');
      await expect(page.getByRole('region', { name: 'test' })).toContainText('Porch cannot be read');
      await audit(page, 'A stale cluster');
    } finally {
      await reader.stop();
    }
  });
});
