import { git } from '@veranda/testing';
import { publishAll, reconciledSites, rolloutOf, runJob, stepFor } from '../support/fleet';
import { apply, setYaml } from '../support/variants';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

const web = (labels: string, tag: string): string => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { ${labels} }
  template:
    metadata:
      labels: { ${labels} }
    spec:
      containers:
        - name: web
          image: web:${tag}
`;

test('risks are read, and acknowledged for one site and then once for the rest', async ({ page, api }) => {
  const user = new Console(page);
  const dialog = page.getByRole('dialog');
  await api.register('blueprints');
  const remote = await api.register('sites', { deployment: true });
  const first = await api.publish(await api.create('blueprints/web/first'), { 'web.yaml': web('app: web', '1.4.0') });
  const targets = [{ repositories: [{ name: 'sites', packageNames: ['lyon', 'oslo', 'rome'] }] }];
  await apply(api, setYaml('web', { upstream: { repo: 'blueprints', package: 'web', revision: 1 }, targets }));
  await reconciledSites(api);
  await publishAll(api);
  const second = await api.create('blueprints/web/second', { type: 'copy', from: first.id });
  const update = await api.publish(second, { 'web.yaml': web('app: web, team: shop', '2.0.0') });
  await runJob(api, rolloutOf(update, await reconciledSites(api)));
  await runJob(api, stepFor('propose', await reconciledSites(api)));
  const [lyon] = await reconciledSites(api);

  await page.goto(`/revisions/${lyon?.open?.id}/changes`);
  const risks = page.getByRole('region', { name: 'Risks' });
  await expect(risks.getByRole('listitem')).toHaveText([
    /matchLabels.team .* immutable.*refuse the update/,
    /from 1.4.0 to 2.0.0/,
  ]);
  await audit(page, 'Risks');
  await risks.getByRole('link').first().click();
  await expect(page).toHaveURL(/files\?path=web.yaml&line=\d+/);

  await user.act('Approve');
  const submit = dialog.getByRole('button', { name: /^Approve/ });
  await dialog.getByRole('checkbox', { name: /immutable/ }).check();
  await expect(submit).toHaveAttribute('aria-description', 'Acknowledge 1 more risk first.');
  await audit(page, 'Acknowledge risks');
  await dialog.getByRole('checkbox', { name: /major version/ }).check();
  await user.confirm('Approve and publish');
  await page.getByRole('navigation', { name: 'Revision' }).getByRole('link', { name: 'History' }).click();
  await expect(page.getByRole('region', { name: 'History' })).toContainText(/Acknowledged risks:.*immutable-field-/s);

  await page.goto('/fleet');
  await page.getByRole('button', { name: 'Approve 2' }).click();
  await expect(dialog.getByRole('checkbox', { name: /at 2 sites/ })).toHaveCount(2);
  await expect(submit).toHaveAttribute('aria-description', 'Acknowledge 2 risks first.');
  for (const box of await dialog.getByRole('checkbox').all()) await box.check();
  await audit(page, 'Acknowledge risks in bulk');
  await submit.dblclick();
  await expect(page.getByText('Published v2')).toHaveCount(3);
  expect(git(remote, 'show', 'main:rome/web.yaml')).toContain('web:2.0.0');
});
