import { hasProgram } from '@veranda/testing';
import { WEB } from '../support/samples';
import { audit } from './support/audit';
import { openAt, problemsOf, save } from './support/editor';
import { expect, test } from './support/fixtures';

test.skip(!hasProgram('helm'), 'It needs helm.');

const ALERT =
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: alerts\ndata:\n  summary: {{ $labels.job }} is down\n';

test('invalid output is shown at its cause, and holds a draft back until it is fixed or waived', async ({
  page,
  api,
}) => {
  await api.register('shop');
  const chart = {
    'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'chart/templates/alerts.yaml': ALERT.replace('$labels.job', '.Chart.Name'),
  };
  const Kptfile = WEB.Kptfile.replace('set-namespace', 'set-namepsace');
  const draft = await api.save(await api.create('shop/web/first'), { ...WEB, ...chart, Kptfile, 'alerts.yaml': ALERT });
  const [problems, propose] = [problemsOf(page), page.getByRole('button', { name: 'Propose', exact: true })];

  await openAt(page, draft.id, 'chart/templates/alerts.yaml', 6);
  await expect(problems).toHaveAttribute('aria-busy', 'false');
  await expect(problems.getByRole('listitem')).toHaveText([/must be in quotes.*alerts\.yaml:6$/]);
  await problems.getByRole('button', { name: 'Put it in quotes' }).click();
  await save(page);

  await page.getByRole('link', { name: 'Render', exact: true }).click();
  await expect(page.getByRole('region', { name: 'Step' })).toContainText('Did you mean set-namespace:v0.4.1?');
  await expect(page.getByRole('button', { name: 'Waive' })).toBeHidden();
  await api.save(await api.revision(draft.id), { Kptfile: WEB.Kptfile });

  await openAt(page, draft.id, 'setters.yaml', 8);
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.type(' beta');
  await expect(problems).toContainText(/Invalid output.*comes from the setter tag.*setters\.yaml:8/);
  await save(page);
  await expect(propose).toHaveAccessibleDescription(/The output has 1 error/);

  await page.getByRole('link', { name: 'Changes' }).click();
  await page.getByRole('region', { name: 'Checks' }).getByRole('link', { name: 'Open the render' }).click();
  await audit(page, 'Invalid output');
  await page.getByRole('button', { name: 'Waive' }).click();
  await page.getByLabel('Reason').fill('A webhook rewrites the tag');
  await page.getByRole('dialog').getByRole('button', { name: 'Waive' }).click();
  await expect(propose).toBeEnabled();
  await page.getByRole('button', { name: 'Withdraw' }).click();
  await expect(propose).toBeDisabled();
});
