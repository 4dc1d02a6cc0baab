import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { fileFromBytes, filesFromTexts } from '@veranda/krm';
import { git, hasCorpus, pushFolder } from '@veranda/testing';
import type { Client } from '../support/client';
import { LARGE_FILE, publishLargeFiles } from '../support/large-files';
import { WEB } from '../support/samples';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

function settings(size: string) {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  size: ${size}\n`;
}

/** Publishes web v1, and begins a draft that changes one field of it. */
async function editedDraft(api: Client) {
  const remote = await api.register('sites');
  const v1 = await api.publish(await api.create('sites/web/first'), { 'settings.yaml': settings('small') });
  const copy = await api.create('sites/web/grow', { type: 'copy', from: v1.id });
  return { remote, v1, draft: await api.save(copy, { 'settings.yaml': settings('large') }) };
}

async function fromMenu(page: Page, name: string) {
  await page.getByRole('button', { name: 'More actions' }).click();
  await page.getByRole('menuitem', { name, exact: true }).click();
}

const confirm = (page: Page, name: string) => new Console(page).confirm(name);

function gapsBetweenFiles(page: Page) {
  return page.getByRole('article').evaluateAll((files) => {
    const boxes = files.map((file) => file.getBoundingClientRect());
    return boxes.slice(1).map(({ top }, above) => top - boxes[above]!.bottom);
  });
}

test('proposes, rejects with a reason, approves, and keeps the history', async ({ page, api }) => {
  const { remote, draft } = await editedDraft(api);
  await page.goto(`/revisions/${draft.id}/changes`);
  await expect(page.getByRole('list', { name: 'ConfigMap/settings' })).toHaveText(/data\.size.small.large/);
  await page.getByRole('button', { name: 'Propose' }).click();
  await confirm(page, 'Propose');

  await page.getByRole('button', { name: 'Reject' }).click();
  await expect(page.getByRole('dialog').getByRole('button', { name: 'Reject' })).toHaveAccessibleDescription(
    'Give a reason first.',
  );
  await page.getByLabel('Reason').fill('Say <b>why</b>');
  await confirm(page, 'Reject');
  await expect(page.getByText('Rejected by Tester: Say <b>why</b>')).toBeVisible();

  await page.keyboard.press('Shift+P');
  await page.getByLabel('Note').fill('Traffic has doubled');
  await page.keyboard.press('ControlOrMeta+Enter');
  await page.getByRole('button', { name: 'Approve' }).click();
  await confirm(page, 'Approve and publish');
  await expect(page.getByRole('heading', { name: 'v2', exact: true })).toBeVisible();
  expect(git(remote, 'show', 'web/v2:web/settings.yaml')).toContain('size: large');

  await page.getByRole('link', { name: 'History' }).click();
  await expect(page.getByRole('region', { name: 'History' }).getByRole('listitem')).toHaveText([
    /Tester approved/,
    /proposed.*Traffic has doubled/,
    /rejected.*Say <b>why<\/b>/,
    /proposed/,
    /saved/,
    /created/,
  ]);
});

test('does not approve a version that the reviewer has not seen', async ({ page, api }) => {
  const { remote, draft } = await editedDraft(api);
  const proposal = await api.step('propose', draft);
  await page.goto(`/revisions/${draft.id}`);
  await page.getByRole('button', { name: 'Approve' }).click();
  const approve = page.getByRole('button', { name: 'Approve and publish' });
  await expect(approve).toBeEnabled();

  await api.step('propose', await api.save(await api.step('reject', proposal), { 'settings.yaml': settings('huge') }));
  await expect(approve).toHaveAccessibleDescription(/changed while you were looking/);
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByRole('button', { name: 'Approve' })).toBeDisabled();

  await page.getByRole('button', { name: 'Review the new version' }).click();
  await expect(page.getByRole('insertion')).toHaveText('huge');
  await page.getByRole('button', { name: 'Approve' }).click();
  await confirm(page, 'Approve and publish');
  expect(git(remote, 'show', 'main:web/settings.yaml')).toContain('size: huge');
});

test("shows the remote's reason for refusing a push", async ({ page, api }) => {
  const { remote, draft } = await editedDraft(api);
  await api.step('propose', draft);
  writeFileSync(join(remote, 'hooks/pre-receive'), '#!/bin/sh\necho "Releases are frozen" >&2\nexit 1\n', {
    mode: 0o755,
  });
  await page.goto(`/revisions/${draft.id}?action=approve`);
  await page.getByRole('button', { name: 'Approve and publish' }).click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('Releases are frozen');
  expect(git(remote, 'tag')).toBe('web/v1');
});

test('tells the approver what was waived, from any tab', async ({ page, api }) => {
  const { draft } = await editedDraft(api);
  const Kptfile = `${(await api.files(draft)).Kptfile}pipeline:\n  mutators:\n    - image: example.com/own:v1\n`;
  const saved = await api.save(draft, { Kptfile });
  await api.call('POST /revisions/:id/waivers', {
    params: { id: draft.id },
    body: { function: 'example.com/own:v1', scope: 'revision', reason: 'It only adds labels' },
  });
  await api.step('propose', saved);
  await page.goto(`/revisions/${draft.id}/history?action=approve`);
  await expect(page.getByRole('dialog')).toContainText('own:v1 did not run. Waived by Tester: It only adds labels');
});

test('says what blocks a proposal, and discards the draft', async ({ page, api }) => {
  const { draft } = await editedDraft(api);
  await api.save(draft, { 'settings.yaml': settings('[large') });
  await page.goto('/');
  await page.getByRole('region', { name: 'Renders to fix' }).getByRole('link').click();
  await expect(page).toHaveURL(/\/render$/);
  await expect(page.getByRole('button', { name: 'Propose' })).toHaveAccessibleDescription('The render fails.');
  await page.getByRole('link', { name: 'Changes' }).click();
  await expect(page.getByRole('region', { name: 'Checks' })).toContainText(/settings\.yaml:\d/);

  await fromMenu(page, 'Discard');
  await confirm(page, 'Discard');
  await expect(page.getByRole('table', { name: 'Revisions' }).getByRole('link')).toHaveText(['v1', 'main']);
});

test('brings a stale proposal up to date, by way of its conflicts', async ({ page, api }) => {
  const { v1, draft } = await editedDraft(api);
  await api.step('propose', draft);
  await page.goto(`/revisions/${draft.id}`);
  const approve = page.getByRole('button', { name: 'Approve' });
  await expect(approve).toBeEnabled();

  const rival = await api.create('sites/web/shrink', { type: 'copy', from: v1.id });
  await api.publish(rival, { 'settings.yaml': settings('tiny') });
  await expect(approve).toHaveAccessibleDescription(/changed after this draft began/);
  await page.getByRole('button', { name: 'Bring up to date' }).click();
  await expect(page).toHaveURL(/\/conflicts/);
  await expect(page.getByRole('button', { name: 'Propose' })).toHaveAccessibleDescription(
    'Resolve the conflicts first.',
  );
  await page.getByRole('link', { name: 'Changes' }).click();
  await expect(page.getByRole('region', { name: 'Checks' })).toContainText('1 open conflict');
  await expect(page.getByRole('button', { name: 'Resolve conflicts' })).toBeVisible();
});

test('deletes revisions, saying each time what happens to the branch', async ({ page, api }) => {
  const { remote, draft } = await editedDraft(api);
  await api.publish(draft);
  await page.goto(`/revisions/${draft.id}/history`);
  await fromMenu(page, 'Propose deletion');
  await confirm(page, 'Propose deletion');
  await fromMenu(page, 'Reject deletion');
  await confirm(page, 'Keep it published');

  const remove = async (consequence: string) => {
    await fromMenu(page, 'Propose deletion');
    await confirm(page, 'Propose deletion');
    await page.getByRole('button', { name: 'Approve deletion' }).click();
    await expect(page.getByRole('dialog')).toContainText(consequence);
    await confirm(page, 'Delete revision');
  };
  await remove('puts back what the branch held before v2 was approved');
  expect(git(remote, 'show', 'main:web/settings.yaml')).toContain('size: small');
  await page.getByRole('link', { name: 'v1', exact: true }).click();
  await remove('takes it off the branch');
  await expect(page.getByRole('heading', { name: 'No packages yet' })).toBeVisible();
  expect(git(remote, 'tag')).toBe('');
});

test('shows every kind of change, masks secrets, and compares with any revision', async ({ page, api }) => {
  const remote = await api.register('sites');
  const Kptfile = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n';
  const secret = (word: string) =>
    `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: ${word}\n`;
  const v1 = filesFromTexts({
    Kptfile,
    'a.yaml': settings('1'),
    'db.yaml': secret('first-word'),
    'old.yaml': WEB['service.yaml'],
    'notes.txt': 'Keep\nDrop\n',
    'run.sh': 'true\n',
  });
  const v2 = new Map(
    filesFromTexts({
      Kptfile: Kptfile.replace('\n  name: web', ' {name: "web"}'),
      'a.yaml': settings('"1" # Must be text'),
      'db.yaml': secret('second-word'),
      'new.yaml': WEB['service.yaml'],
      'notes.txt': 'Keep\n',
    }),
  )
    .set('logo.png', fileFromBytes(new Uint8Array([0x89, 0, 0xff])))
    .set('run.sh', { ...v1.get('run.sh')!, mode: 'executable' });
  pushFolder(remote, 'web', v1, 'web/v1');
  pushFolder(remote, 'web', v2, 'web/v2');
  await page.goto('/revisions');
  await page.getByRole('link', { name: 'web v2' }).click();
  await page.getByRole('link', { name: 'Changes' }).click();
  const file = (name: string) => page.getByRole('article', { name });

  await expect(file('Kptfile')).toContainText('Only its layout');
  await expect(file('a.yaml')).toContainText('type changed: number → string');
  await expect(file('a.yaml')).toContainText('Its comments changed too.');
  await expect(file('logo.png')).toContainText('Binary file, 3 bytes.');
  await expect(file('notes.txt').getByRole('deletion')).toHaveText('Drop');
  await expect(file('old.yaml')).toContainText('Service/web moved to new.yaml.');
  await expect(file('run.sh')).toContainText('Mode changed from regular to executable.');
  await expect(file('db.yaml')).not.toContainText('second-word');
  await page.getByRole('button', { name: 'Show secret' }).click();
  await expect(file('db.yaml')).toContainText('second-word');
  await audit(page, 'Every kind of change');

  await page.keyboard.press('t');
  await expect(file('a.yaml').locator('.side-by-side')).toContainText('size: "1"');
  await expect(file('db.yaml')).toContainText('password: ‹secret 2›');
  await expect(file('db.yaml')).not.toContainText('-word');
  await page.keyboard.press('i');
  await expect(page).toHaveURL(/view=inline/);
  await expect(file('a.yaml').locator('.side-by-side')).toHaveCount(0);
  await page.getByRole('button', { name: 'Reveal them' }).click();
  await expect(file('db.yaml')).toContainText('second-word');

  await page.getByLabel('Compare with').selectOption({ label: 'main' });
  await expect(page.getByRole('heading', { name: 'No changes' })).toBeVisible();

  await api.save(await api.create('sites/cache/first'), { 'a.yaml': settings('7') });
  await page.getByRole('heading', { name: 'No changes' }).click();
  await page.keyboard.press('t');
  await page.getByLabel('Compare with').selectOption({ label: 'Any revision…' });
  await page.keyboard.type('cache');
  await page.getByRole('dialog').getByRole('option', { name: 'sites / cache first' }).click();
  await expect(file('a.yaml').getByRole('deletion')).toHaveText('7');
});

test("tells hand edits from the pipeline's, discusses them, gates the draft and rolls back", async ({ page, api }) => {
  await api.register('blueprints');
  const remote = await api.register('sites');
  const blueprint = await api.publish(await api.create('blueprints/web/first'), WEB);
  const v1 = await api.publish(await api.create('sites/shop/first', { type: 'clone', from: blueprint.id }));
  const copy = await api.create('sites/shop/move-on', { type: 'copy', from: v1.id });
  const draft = await api.replace(await api.replace(copy, 'setters.yaml', '1.0', '2.0'), 'service.yaml', '80', '81');
  const file = (name: string) => page.getByRole('article', { name });
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const tab = (name: string) => page.getByRole('navigation', { name: 'Revision' }).getByRole('link', { name });
  await page.goto(`/revisions/${draft.id}/changes`);

  await test.step('the pipeline’s effects are marked, and can be hidden', async () => {
    await expect(file('deployment.yaml')).toContainText('by apply-setters');
    await page.keyboard.press('h');
    await expect(page.getByRole('article')).toHaveText([/^service\.yaml/, /^setters\.yaml/]);
    await expect(page.getByLabel('Hide 1 change by the pipeline')).toBeChecked();
    await page.getByLabel('Compare with').selectOption('Upstream');
    await expect(page.getByText('against upstream web/v1')).toBeVisible();
    await expect(file('setters.yaml').getByRole('deletion')).toHaveText('"1.0"');
    await expect(page.getByRole('article').last()).toContainText("Only its layout or kpt's own marks changed.");
    await page.goBack();
    await page.getByLabel('Hide 1 change by the pipeline').click();
  });

  const onTag = page.getByRole('region', { name: 'Comments on ConfigMap/setters data.tag' });
  await test.step('a comment on a field outlives a reload before it is sent', async () => {
    await button('Comment on ConfigMap/setters data.tag').click();
    await page.keyboard.type('Is **this** tested?');
    await page.reload();
    await onTag.getByRole('button', { name: 'Add comment' }).click();
    await expect(onTag.getByRole('listitem').getByRole('strong')).toHaveText(['Tester', 'this']);
    await onTag.getByRole('button', { name: 'Reply' }).click();
    await page.keyboard.type('Oops');
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(tab('Discussion')).toHaveText('Discussion 2');
    await onTag.getByRole('listitem').filter({ hasText: 'Oops' }).getByRole('button').click();
    await confirm(page, 'Remove');
    expect((await api.revision(draft.id)).version).toBe(draft.version);
    await page.getByText('Inline', { exact: true }).click();
    await expect(onTag).toContainText('ConfigMap/setters data.tagTester');
    await page.keyboard.press('t');
  });

  await test.step('a gate holds the draft until its condition is True', async () => {
    await button('Add a gate or condition').click();
    await page.getByRole('dialog').getByLabel('Name').fill('LoadTested');
    await confirm(page, 'Save to the Kptfile');
    await expect(button('Propose')).toHaveAccessibleDescription('1 readiness gate not met.');
    await expect(page.getByRole('region', { name: 'Checks' })).toContainText('LoadTested has no condition');
    await expect(file('Kptfile')).toBeVisible();
    await expect.poll(() => gapsBetweenFiles(page)).toEqual(Array(3).fill(expect.closeTo(12, -0.5)));
    await audit(page, 'Gated draft');
    await button('Set LoadTested').click();
    await page.getByRole('dialog').getByText('True', { exact: true }).click();
    await page.getByLabel('Message').fill('900 requests a second');
    await audit(page, 'Condition dialog');
    await confirm(page, 'Save to the Kptfile');
    await expect(button('Propose')).toBeEnabled();
  });

  await test.step('comments and conditions follow the revision once it is published', async () => {
    await api.step('approve', await api.step('propose', await api.revision(draft.id), 'Move to 2.0'), 'Looks right');
    await expect(page.getByRole('heading', { name: 'v2', exact: true })).toBeVisible();
    await expect(page.getByRole('region', { name: 'Gates and conditions' })).toContainText(/True.*900 requests/);
    await expect(button('Set LoadTested')).toBeHidden();
    await tab('Discussion').click();
    await page.getByLabel('Your comment on this revision').fill('It leaks memory.');
    await button('Add comment').click();
    await expect(page.getByRole('region', { name: 'Comments on this revision' }).getByRole('listitem')).toHaveText(
      /leaks/,
    );
    await expect(file('setters.yaml')).toContainText(/1\.0.*2\.0.*Before the last edit.*Is this tested/);
    await audit(page, 'Discussion');
  });

  await test.step('the history says who and why, and rolls back', async () => {
    const releases = page.getByRole('region', { name: 'Releases' }).getByRole('listitem');
    await tab('History').click();
    await expect(releases).toHaveText([/^v2.*Tester proposed.*Move to 2\.0.*Tester approved.*Looks right/, /^v1/]);
    await audit(page, 'History');
    await button('Roll back to v1').click();
    await page.getByLabel('Reason').fill('The leak');
    await page.getByLabel('Approve it too').check();
    await expect(page.getByRole('dialog')).toContainText('undoes what v2 changed');
    await audit(page, 'Roll back dialog');
    await confirm(page, 'Roll back and publish');
    await expect(page.getByRole('heading', { name: 'v3', exact: true })).toBeVisible();
    expect(git(remote, 'rev-parse', 'main:shop')).toBe(git(remote, 'rev-parse', 'shop/v1:shop'));
    await tab('History').click();
    await expect(releases.first()).toContainText('Roll back to shop v1: The leak');

    await releases.getByRole('link', { name: 'v2' }).click();
    await fromMenu(page, 'Roll back to this');
    await confirm(page, 'Propose to roll back');
    // It brings v2's gate back, and no new revision inherits a condition.
    await expect(page.getByText('It was left as a draft. 1 readiness gate not met.')).toBeVisible();
    expect(git(remote, 'tag')).not.toContain('v4');
  });
});

test('mounts only what is on screen of a huge diff', async ({ page, api }) => {
  const { draft } = await editedDraft(api);
  const notes = Array.from({ length: 300 }, (_, index) => [`notes/${1000 + index}.txt`, `Note ${index}\n`]);
  await api.save(draft, { ...Object.fromEntries(notes), 'z.txt': 'A line of a large file\n'.repeat(50_000) });
  await page.goto(`/revisions/${draft.id}/changes?view=split`);
  await expect(page.getByRole('article', { name: 'notes/1000.txt' })).toContainText('Note 0');

  // An editor must go on working after a newer one has scrolled out of sight and closed.
  const editors = page.locator('.monaco-diff-editor');
  await page.setViewportSize({ width: 1280, height: 1500 });
  await expect(page.getByRole('article', { name: 'notes/1009.txt' })).toContainText('Note 9');
  await page.setViewportSize({ width: 1280, height: 720 });
  await expect.poll(() => editors.count()).toBeLessThan(10);
  await editors.first().getByText('Note 0').click({ button: 'right' });
  await expect(page.getByRole('menuitem', { name: 'Copy' })).toBeVisible();
  await page.keyboard.press('Escape');

  const index = page.getByRole('navigation', { name: 'Changed files' });
  await index.getByRole('button', { name: 'Show more' }).click();
  await index.getByRole('button', { name: 'z.txt' }).click();
  await expect(page.getByRole('article', { name: 'z.txt' })).toContainText('A line of a large file');
  expect(await page.getByRole('article').count()).toBeLessThan(20);
});

test('compares the largest real files by field and as text, drawing only a little of them', async ({ page, api }) => {
  test.skip(!hasCorpus(), 'needs the corpus');
  const { first, second } = await publishLargeFiles(api);
  const file = page.getByRole('article', { name: LARGE_FILE });
  const drawn = () => page.evaluate(() => document.querySelectorAll('*').length);
  for (const { id } of [first, second]) {
    await page.goto(`/revisions/${id}/changes`);
    await page.getByRole('navigation', { name: 'Changed files' }).getByRole('button', { name: LARGE_FILE }).click();
    await expect(file.getByRole('button', { name: /Show more \([\d,]+ left/ }).first()).toBeAttached();
    expect(await drawn()).toBeLessThan(5000);
  }
  await page.keyboard.press('t');
  await expect(file.locator('.line-insert').first()).toBeAttached();
  expect(await drawn()).toBeLessThan(5000);
});
