import { expect, type Page } from '@playwright/test';
import { sections, sectionWith } from '../../../apps/web/src/ui/sections';

const APPROVING = /^(Approve|Remove from the branch|Delete revision)/;

/** What a user does in the console, by clicks and keys alone. Each step ends when its effect is on screen. */
export class Console {
  constructor(private readonly page: Page) {}

  async goTo(screen: string) {
    const { page } = this;
    const section = sectionWith(({ title }) => title === screen)!;
    const [first] = sections[section];
    await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: section }).click();
    if (first.title !== screen) {
      await expect(page.getByRole('heading', { name: first.title, level: 1 })).toBeVisible();
      await page
        .getByRole('navigation', { name: `Pages of ${section}` })
        .getByRole('link', { name: screen })
        .click();
    }
    await expect(page.getByRole('heading', { name: screen, level: 1 })).toBeVisible();
  }

  async register(name: string, address: string, { deployment = false } = {}) {
    const { page } = this;
    await this.goTo('Repositories');
    await page
      .getByRole('button', { name: /^Register( a)?( repository)?$/ })
      .first()
      .click();
    const form = page.getByRole('dialog');
    await form.getByLabel('Address').fill(address);
    await form.getByLabel('Name').fill(name);
    await form.getByLabel('Deployment repository').setChecked(deployment);
    await this.confirm('Register');
    await expect(page.getByRole('row', { name: new RegExp(`^${name}`) })).toContainText('Ready');
  }

  async openPackage(repository: string, name: string) {
    const { page } = this;
    await this.goTo('Packages');
    await page.getByRole('searchbox').fill(name);
    await page
      .getByRole('row')
      .filter({ hasText: repository })
      .getByRole('link', { name, exact: true })
      .first()
      .click();
    await expect(page.getByRole('heading', { name, exact: true })).toBeVisible();
  }

  /** Takes an action on the open revision, from its button or else from the menu beside it. */
  async act(name: string) {
    const { page } = this;
    const button = page.getByRole('button', { name, exact: true });
    const menu = page.getByRole('button', { name: 'More actions' });
    await expect(button.or(menu).first()).toBeVisible();
    if (await button.isVisible()) return button.click();
    await menu.click();
    // A write that is still landing may yet make it a button.
    await page.getByRole('menuitem', { name, exact: true }).or(button).first().click();
  }

  /** Ticks whatever risks the dialog lists, once it has found them. */
  async acknowledge() {
    const dialog = this.page.getByRole('dialog');
    await expect(dialog.getByRole('button', { name: APPROVING })).not.toHaveAttribute(
      'aria-description',
      /^Still looking|still loading/,
    );
    for (const box of await dialog
      .getByRole('group', { name: /^Acknowledge/ })
      .getByRole('checkbox')
      .all())
      await box.check();
  }

  async confirm(name: string) {
    if (APPROVING.test(name)) await this.acknowledge();
    await this.page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
    await expect(this.page.getByRole('dialog')).toBeHidden();
  }

  async cloneInto(repository: string, name: string) {
    const { page } = this;
    await this.act('Clone');
    await page.getByRole('dialog').getByRole('combobox', { name: 'Repository' }).click();
    await page.getByRole('option', { name: repository, exact: true }).click();
    await page.getByLabel('Package name').fill(name);
    await this.confirm('Create draft');
  }

  async openFile(path: string) {
    const { page } = this;
    const finder = page.getByRole('searchbox', { name: 'Find a file or resource' });
    await finder.fill(path);
    await page.getByRole('tree', { name: 'Files' }).getByTitle(path, { exact: true }).click();
    await expect(page.getByRole('textbox', { name: path, exact: true })).toBeAttached();
    await finder.clear();
  }

  /** Selects the first `old` with the editor's own search, and types over it. */
  async replace(path: string, old: string, replacement: string) {
    const { page } = this;
    await this.openFile(path);
    await page.getByRole('textbox', { name: path, exact: true }).focus();
    await page.keyboard.press('ControlOrMeta+f');
    await page.getByRole('textbox', { name: 'Find', exact: true }).fill(old);
    await expect(page.locator('.matchesCount')).toContainText(/^1 of/);
    await page.keyboard.press('Escape');
    await page.keyboard.insertText(replacement);
  }

  async save() {
    const button = this.page.getByRole('button', { name: 'Save', exact: true });
    await button.click();
    await expect(button).toHaveAccessibleDescription('Everything is saved');
  }

  async propose() {
    await this.act('Propose');
    await this.confirm('Propose');
    await expect(this.page.getByRole('button', { name: 'Approve', exact: true })).toBeVisible();
  }

  async approveAs(revision: string) {
    await this.act('Approve');
    await this.confirm('Approve and publish');
    await expect(this.page.getByRole('heading', { name: revision, exact: true })).toBeVisible();
  }
}
