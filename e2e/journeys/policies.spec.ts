import { git, hasProgram } from '@veranda/testing';
import { draftIn, remoteWith, SHOP } from '../support/gitops';
import { audit } from './support/audit';
import { Console } from './support/console';
import { problemsOf } from './support/editor';
import { expect, test } from './support/fixtures';

test.skip(!hasProgram('kustomize', 'helm'), 'It needs kustomize and helm.');

const OVERLAY = 'apps/orders/overlays/dev/kustomization.yaml';
const BASE = 'apps/catalog/base/deployment.yaml';

test('try a policy, apply it, meet it while typing, and have one finding waived', async ({ page, api }) => {
  const url = remoteWith({ ...SHOP, [BASE]: SHOP[BASE]!.replace(':1.8.2', '') });
  await api.register('shop', { url, deployment: true });
  const user = new Console(page);
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  await page.goto('/');
  await user.goTo('Policies');
  await audit(page, 'No policies');
  await region('Start from').getByRole('button').first().click();
  await expect(region('Violations')).toContainText(BASE);
  await expect(region('Violations')).toContainText('as the branches hold them');
  await audit(page, 'What a policy would flag');
  await page.getByRole('button', { name: 'Apply', exact: true }).dblclick();
  await expect(region('pinned-images')).toContainText('1 violation');
  await audit(page, 'Policies');

  const { id } = await draftIn(api, 'shop', 'newest');
  await page.goto(`/revisions/${id}/files`);
  await user.replace(OVERLAY, /newTag: (.*)/.exec(SHOP[OVERLAY]!)![1]!, 'latest');
  await expect(problemsOf(page)).toContainText(/breaks the policy pinned-images.*dev\/kustomization.yaml:\d+/);
  await user.save();
  await page.getByRole('navigation', { name: 'Revision' }).getByRole('link', { name: 'Changes' }).click();
  await expect(page.getByRole('button', { name: 'Propose', exact: true })).toHaveAccessibleDescription(
    /a policy denies/,
  );
  await audit(page, 'A policy denies');
  await region('Checks').getByRole('button', { name: 'Waive' }).click();
  await page.getByLabel('Reason').fill('A trial for one day');
  await user.confirm('Waive');
  await expect(region('Checks')).toContainText('A trial for one day');
  await user.propose();
  await user.act('Approve');
  await user.confirm('Approve and publish');
  expect(git(url, 'show', `main:${OVERLAY}`)).toContain('newTag: latest');
  await user.goTo('Policies');
  await expect(region('pinned-images')).toContainText('2 violations');
});
