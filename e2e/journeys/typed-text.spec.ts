import type { Page } from '@playwright/test';
import { Checkout, git, pushEdit } from '@veranda/testing';
import type { Client } from '../support/client';
import { WEB } from '../support/samples';
import { apply, configMapYaml, setYaml } from '../support/variants';
import { audit } from './support/audit';
import { editorOf, openAt, save, saveButton } from './support/editor';
import { expect, test } from './support/fixtures';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const openTab = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Revision' }).getByRole('link', { name }).click();

async function draftOfWeb(api: Client) {
  const remote = await api.register('sites');
  const first = await api.publish(await api.create('sites/web/first'), WEB);
  const newDraft = (name: string) => api.create(`sites/web/${name}`, { type: 'copy', from: first.id });
  return { remote, newDraft, draft: await newDraft('edit') };
}

test('nothing typed in a file, a form, a dialog or a comment goes without a question or an undo', async ({
  page,
  api,
}) => {
  const { draft } = await draftOfWeb(api);
  const { keyboard } = page;
  const onFile = async (action: string) => {
    await button(page, 'File actions').click();
    await page.getByRole('menuitem', { name: action }).click();
  };

  await test.step('deleting an edited file asks, and reverting it can be undone', async () => {
    await openAt(page, draft.id, 'service.yaml', 8);
    await keyboard.insertText(' # typed');
    await onFile('Delete');
    await button(page, 'Keep it').click();
    await onFile('Revert to saved');
    await expect(editorOf(page, 'service.yaml')).not.toContainText('# typed');
    await button(page, 'Undo').click();
    await expect(editorOf(page, 'service.yaml')).toContainText('# typed');
  });

  await test.step('undo in a form brings back what was removed, and leaves what was typed', async () => {
    await page.goto(`/revisions/${draft.id}/files?path=package-context.yaml&show=form`);
    const [name, region] = [
      page.getByLabel('data.name', { exact: true }),
      page.getByLabel('data.region', { exact: true }),
    ];
    await name.fill('');
    await name.pressSequentially('shop');
    await button(page, 'Remove data.region').click();
    await expect(region).toBeHidden();
    await keyboard.press('ControlOrMeta+z');
    await expect(region).toHaveValue('north');
    await expect(name).toHaveValue('shop');
    await keyboard.press('ControlOrMeta+z');
    await expect(name).toHaveValue('example');
    await keyboard.press('ControlOrMeta+Shift+z');
    await expect(name).toHaveValue('shop');
    await save(page);
  });

  await test.step('a cancelled comment comes back', async () => {
    await openTab(page, 'Changes');
    await button(page, 'Comment on service.yaml').click();
    await keyboard.type('Why?');
    await button(page, 'Cancel').click();
    await button(page, 'Undo').click();
    await expect(page.getByLabel('Your comment on service.yaml')).toHaveValue('Why?');
  });

  await test.step('every way out of a dialog asks', async () => {
    await button(page, 'Propose').click();
    await page.getByLabel('Note').fill('A long note');
    const question = page.getByRole('dialog', { name: 'Discard what you typed?' });
    for (const leave of [() => keyboard.press('Escape'), () => page.evaluate(() => history.back())]) {
      await leave();
      await expect(button(page, 'Keep editing')).toBeFocused();
      await keyboard.press('Escape');
      await expect(question).toBeHidden();
      await expect(page.getByLabel('Note')).toHaveValue('A long note');
      await expect(page.getByLabel('Note')).toBeFocused();
    }
    await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
    await question.getByRole('button', { name: 'Discard' }).click();
    await expect(page.getByRole('dialog')).toHaveCount(0);
  });
});

test('unsaved text outlives its draft, is offered for a new one, and stays out of one of the same name', async ({
  page,
  api,
}) => {
  const { remote, draft, newDraft } = await draftOfWeb(api);
  const offer = page.getByRole('status').filter({ hasText: 'You have unsaved edits' });
  const comment = page.getByLabel('Your comment on this revision');
  const refresh = () => api.call('POST /repositories/:name/refresh', { params: { name: 'sites' } });
  const type = async (id: string, text: string) => {
    await openAt(page, id, 'service.yaml', 8);
    await page.keyboard.insertText(text);
    await expect
      .poll(() => page.evaluate((key) => localStorage.getItem(key), `veranda.unsaved-origin.${id}`))
      .toContain('began');
  };
  const putInNewDraft = async () => {
    await button(page, 'Put in a new draft').click();
    await button(page, 'Create draft').click();
    await expect(page.getByRole('dialog')).toBeHidden();
    await expect(offer).toBeHidden();
  };
  const colleague = new Checkout(remote);

  await test.step('a rebase keeps it in its draft', async () => {
    await type(draft.id, '80');
    await openTab(page, 'Discussion');
    await comment.fill('Unsent');
    pushEdit(remote, 'web/deployment.yaml', 'replicas: 2', 'replicas: 3');
    colleague.switchTo('drafts/web/edit').git('rebase', '--quiet', 'origin/main');
    colleague.push('--force');
    await refresh();
    const { version } = await api.revision(draft.id);
    await expect
      .poll(() => page.evaluate((key) => localStorage.getItem(key), `veranda.unsaved.${draft.id}`))
      .toContain(version);
    await expect(comment).toHaveValue('Unsent');
  });

  await test.step('another draft is pushed under its name while the page is closed', async () => {
    await api.call('POST /revisions/:id/comments', { params: { id: draft.id }, body: { text: 'Sent' } });
    await page.goto('about:blank');
    pushEdit(remote, 'web/service.yaml', 'name: web', 'name: web # hotfix');
    colleague.switchTo('main').commit({ 'web/theirs.txt': 'Theirs\n' });
    colleague.git('push', '--quiet', '--force', 'origin', 'HEAD:refs/heads/drafts/web/edit');
    await refresh();
    await page.goto(`/revisions/${draft.id}/files?path=service.yaml`);
    await expect(offer).toContainText('another has taken its name');
    await expect(saveButton(page)).toHaveAccessibleDescription('Everything is saved');
    await expect(editorOf(page, 'service.yaml')).not.toContainText('8080');
    await openTab(page, 'Discussion');
    await expect(comment).toHaveValue('');
    await expect(page.getByText('Sent', { exact: true })).toBeHidden();
    await putInNewDraft();
    expect(git(remote, 'show', 'drafts/web/edit-2:web/service.yaml')).toMatch(/web # hotfix.*port: 8080/s);
  });

  await test.step('a colleague amends the same file in its draft', async () => {
    const { id } = await newDraft('amended');
    await type(id, '82');
    colleague
      .switchTo('drafts/web/amended')
      .commit({ 'web/service.yaml': `# Theirs\n${colleague.read('web/service.yaml')}` });
    colleague.git('reset', '--quiet', '--soft', 'HEAD~');
    colleague.git('commit', '--quiet', '--amend', '--no-edit');
    colleague.push('--force');
    await refresh();
    await button(page, 'Merge into the draft').click();
    await button(page, 'Merge and save').click();
    await expect(page).toHaveURL(/amended\/changes/);
    expect(git(remote, 'show', 'drafts/web/amended:web/service.yaml')).toMatch(/# Theirs.*port: 8082/s);
  });

  await test.step('it is published with another value for the same field', async () => {
    const other = await newDraft('other');
    await type(other.id, '81');
    await api.publish(await api.replace(other, 'service.yaml', 'port: 80', 'port: 443'));
    await expect(offer).toContainText('published without them');
    await expect(editorOf(page, 'service.yaml')).toContainText('443');
    await putInNewDraft();
    await expect(page).toHaveURL(/other-2\/conflicts/);
    await expect(page.getByRole('main')).toContainText(/443.*8081/s);
  });

  await test.step('it is discarded, and the inbox has the offer', async () => {
    const { id, version } = await newDraft('last');
    await type(id, ' # mine');
    await api.call('DELETE /revisions/:id', { params: { id }, query: { version } });
    await expect(offer).toContainText('was discarded');
    await page.goto('/');
    await button(page, 'Put in a new draft').click();
    await audit(page, 'Leftover edits');
    await button(page, 'Create draft').click();
    await expect(page).toHaveURL(/last-2\/changes/);
    expect(git(remote, 'show', 'drafts/web/last-2:web/service.yaml')).toContain('port: 443 # mine');
  });
});

test('an edit of an object is applied as typed, and once applied is no longer unsaved', async ({ page, api }) => {
  await draftOfWeb(api);
  const set = (name: string) =>
    setYaml('edge', {
      upstream: { repo: 'sites', package: 'web', revision: 1 },
      targets: [{ repositories: [{ name: 'sites', packageNames: [name] }], template: { deletionPolicy: 'orphan' } }],
    });
  await apply(api, configMapYaml('north', { tier: 'gold', zone: 'a' }), set('one'));
  const yamlOf = async (kind: string, name: string) =>
    (await api.call('GET /objects/:kind/:name', { params: { kind, name } })).yaml;
  const key = page.getByRole('textbox', { name: 'Key' }).last();

  await test.step('Ctrl+S while a key is being renamed', async () => {
    await page.goto('/objects/ConfigMap/north');
    await key.fill('');
    await key.pressSequentially('80');
    await expect(key).toHaveValue('80');
    await key.fill('');
    await key.pressSequentially('tier');
    await expect(button(page, 'Apply')).toHaveAccessibleDescription('Two rows have the same key.');
    await page.keyboard.type('2');
    await page.keyboard.press('ControlOrMeta+s');
    await expect.poll(() => yamlOf('ConfigMap', 'north')).toContain('  tier: gold\n  tier2: a\n');
    await expect(button(page, 'Apply')).toHaveAccessibleDescription('Nothing is changed yet.');
  });

  await test.step('discarding can be undone', async () => {
    await page.getByLabel('Value of tier2').fill('b');
    await button(page, 'Discard changes').click();
    await button(page, 'Undo').click();
    await expect(page.getByLabel('Value of tier2')).toHaveValue('b');
  });

  await test.step('the page is left before the answer comes, and the set changes again', async () => {
    await page.goto('/objects/PackageVariantSet/edge?as=yaml');
    await editorOf(page, 'YAML').getByText('one', { exact: true }).dblclick();
    await page.keyboard.insertText('two');
    await page.route('**/api/v1/objects', async (route) => {
      await page.getByRole('link', { name: 'Inbox' }).click();
      await route.continue();
    });
    await button(page, 'Apply').click();
    await expect(page.getByText('Applied PackageVariantSet/edge.')).toBeVisible();
    await apply(api, set('three'));
    await page.goBack();
    await expect(editorOf(page, 'YAML')).toContainText('three');
    await expect(button(page, 'Apply')).toHaveAccessibleDescription('Nothing is changed yet.');
  });
});
