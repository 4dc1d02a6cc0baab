import { expect, type Page, type Request, test } from '@playwright/test';
import { type Role, roles } from '@veranda/api';
import { freePorts, hasProgram } from '@veranda/testing';
import type { Client } from '../support/client';
import type { Server } from '../support/server';
import { clientFor, startTeam } from '../support/team';
import { apply, configMapYaml, setYaml, targetOf, variantYaml } from '../support/variants';

const MEMBERS = {
  viewer: [{ role: 'viewer' }],
  author: [{ role: 'author' }],
  approver: [{ role: 'approver' }],
  'north-author': [{ role: 'author', repositories: ['north'] }],
  'south-approver': [{ role: 'viewer' }, { role: 'approver', repositories: ['south'] }],
} satisfies Parameters<typeof startTeam>[0];

type Member = keyof typeof MEMBERS;
/** `here` is the repository that the screen is about, and `upstream` adds the blueprints to that. */
type Where = 'here' | 'upstream' | 'somewhere' | 'everywhere';

/** What a control may be called, with what pressing it needs. The first match counts. */
const ACTIONS: [name: RegExp, role: Role, where: Where][] = [
  [/^(Register|Edit north|Connect|Disconnect|New policy|See what it would flag)/, 'admin', 'everywhere'],
  [/^(Unregister|Publishing to|Waive|Keep it as it is)/, 'admin', 'here'],
  [/^(Approve|Reject|Retry)/, 'approver', 'here'],
  [/^(New set|New source|Add injection source)$/, 'author', 'everywhere'],
  [/^(Upgrade|Roll out)$/, 'author', 'upstream'],
  [/^(Edit…|Promote…|Apply to others…?)$/, 'author', 'somewhere'],
  [/^Compare with upstream$/, 'viewer', 'upstream'],
  [
    /^(Upload|Import|New package|New variant|Apply YAML|Clone|Make a variant|Resolve conflicts)\b(?! archive)/,
    'author',
    'somewhere',
  ],
  [
    /^(Add|New|Remove|Rename|Delete|Discard|Save|Apply|Upload|Undo|Redo|Roll back|Propose|Reconcile|Update)\b/,
    'author',
    'here',
  ],
  [
    /^(Take|Keep|Reopen|Retarget|Drop|Preview|Edit|An editor|(Type|Use) the (typed )?result)\b| as CEL$/,
    'author',
    'here',
  ],
  [/^(Comment|Reply|Your comment|Compare with what is live)/, 'author', 'here'],
];

/** These change nothing. A control that is in neither list fails the walk. */
const HARMLESS = [
  /^(Inbox|Packages|Revisions|Search|Fleet|Rollouts|Settings|Variants|Policies|Repositories|Clusters|Activity|Sites|Targets|Review|Removals|Jobs|List|Drafts and proposals|See the proposals)$/,
  /^(Files|Changes|Render|Manifests|Conflicts|History|Lineage|Discussion|Setters|Pipeline|(More|File) actions)$/,
  /^(Show|Next|Previous|Select|Switch|Find|Copy|Download|Clear|Dismiss|Refresh|Check now|Compare with any)\b/,
  /^(Type in the search|Command palette|Keyboard shortcuts|Text or fields|Inline or split)/,
  // The rows of lists.
  /^(Kptfile|\S+\.(yaml|md)|unknown|settings|shop|plain|overlay|)$|1 site$|^(Upstream changed|No resource matches|0 changes)/,
];

const EXPECTED: Record<Member, [address: string, name: string][]> = {
  viewer: [['/revisions/north.web.packagevariant-2/conflicts', 'Show base']],
  author: [
    ['/fleet?q=north', 'Roll out'],
    ['/objects/ConfigMap/values?as=yaml', 'Delete'],
  ],
  approver: [
    ['/fleet?q=north', 'Retry 1 failed'],
    ['/fleet/removals', 'Approve 1'],
  ],
  'north-author': [
    ['/fleet/conflicts', 'Take the blueprint'],
    ['/variants/north-shop', 'Reconcile now'],
  ],
  'south-approver': [['/revisions/north.plain.two/history', 'Clone']],
};

/** By address, the repository in which all that a screen can act on lies; empty for all repositories. */
const SCREENS: Record<string, string> = {
  '/': 'north',
  '/packages': 'north',
  '/revisions': 'north',
  '/search?q=settings': 'north',
  '/activity': 'north',
  '/repositories?q=north': 'north',
  '/clusters': 'north',
  '/policies': '',
  '/objects/new?kind=ValidatingAdmissionPolicy': '',
  '/repositories/north/package?name=plain': 'north',
  '/revisions/north.plain.two/history': 'north',
  '/revisions/north.plain.one/lineage': 'north',
  '/revisions/north.plain.draft/files?path=a.yaml': 'north',
  '/revisions/north.plain.draft/files?show=pipeline': 'north',
  '/revisions/north.plain.draft/files?show=setters': 'north',
  '/revisions/north.plain.draft/changes': 'north',
  '/revisions/north.plain.draft/discussion': 'north',
  '/revisions/north.plain.draft/render': 'north',
  '/revisions/north.plain.draft/manifests': 'north',
  '/revisions/north.web.packagevariant-2/conflicts': 'north',
  '/revisions/north.shop.packagevariant-1/changes': 'north',
  '/revisions/north.old.main/files': 'north',
  ...(hasProgram('kustomize') && { '/revisions/north.overlay.one/conflicts': 'north' }),
  '/fleet?q=north': 'north',
  '/fleet/conflicts': 'north',
  '/fleet/review?q=north': 'north',
  '/fleet/removals': 'north',
  '/fleet/jobs': 'north',
  '/drafts/review?repository=north': 'north',
  '/rollouts': 'north',
  '/variants': 'north',
  '/variants?tab=sets': '',
  '/variants?tab=sources': '',
  '/variants/north-shop': 'north',
  '/objects/PackageVariant/north-shop': 'north',
  '/objects/ConfigMap/values?as=yaml': '',
  '/objects/new?kind=PackageVariantSet': '',
};

let server: Server;

async function setUp(api: Client) {
  await Promise.all(['blueprints', 'north', 'south'].map((name) => api.register(name)));
  const settings = (size: string) => ({ 'a.yaml': configMapYaml('settings', { size }) });
  const copy = (name: string, from: string) => api.create(name, { type: 'copy', from });
  await api.publish(await api.create('blueprints/web/one'), settings('small'));
  const upstream = { repo: 'blueprints', package: 'web', revision: 1 };
  const downstream = { repo: 'north', package: 'shop' };
  await apply(
    api,
    setYaml('all', { upstream, targets: [{ repositories: [{ name: 'north' }] }] }),
    variantYaml('north-shop', { upstream, downstream, injectors: [{ name: 'values' }] }),
    configMapYaml('values', {}),
  );
  const fleet = async () => {
    await api.publish(await targetOf(api, 'all-north-web'), settings('own'));
    const { id: to } = await api.publish(await copy('blueprints/web/two', 'blueprints.web.one'), settings('large'));
    await api.call('POST /jobs', { body: { action: 'rollout', to, variants: ['all-north-web'] } });
    await expect.poll(async () => (await targetOf(api, 'all-north-web')).hasConflicts).toBe(true);
    const { id } = await api.step('propose', await targetOf(api, 'north-shop'));
    const revisions = [{ variant: 'north-shop', id, version: 'stale' }];
    await api.call('POST /jobs', { body: { action: 'approve', revisions } });
  };
  const plain = async () => {
    const first = await api.publish(await api.create('north/plain/one', { type: 'clone', from: 'blueprints.web.one' }));
    const second = await api.publish(await copy('north/plain/two', first.id), { NOTES: 'Ours\n' });
    const draft = await copy('north/plain/draft', second.id);
    const Kptfile = `${(await api.files(draft)).Kptfile}pipeline:\n  mutators:\n    - image: example.com/unknown:v1\n`;
    const { version } = await api.save(draft, { ...settings('medium'), Kptfile });
    const body = { text: 'Why?', version, on: { file: 'a.yaml', resource: null, field: '' } };
    await clientFor(server, 'author').call('POST /revisions/:id/comments', { params: draft, body });
  };
  const others = async () => {
    await api.publish(await api.create('north/old/one'));
    await api.step('propose-deletion', await api.revision('north.old.main'));
    const patch = { target: '{kind: ConfigMap, name: gone}', text: '- {op: add, path: /data/a, value: b}\n' };
    await api.save(await api.create('north/overlay/one'), {
      ...settings('small'),
      'patch.yaml': patch.text,
      'kustomization.yaml': `resources: [a.yaml]\npatches:\n  - path: patch.yaml\n    target: ${patch.target}\n`,
    });
  };
  await Promise.all([fleet(), plain(), others()]);
}

test.describe.configure({ mode: 'default' });
test.beforeAll(async () => {
  const [port] = await freePorts(1);
  server = await startTeam(
    { ...MEMBERS, admin: [{ role: 'admin' }] },
    { clusters: [{ name: 'edge', context: 'missing' }] },
    port,
  );
  await setUp(clientFor(server, 'admin'));
});
test.afterAll(() => server?.stop());

function holds(member: Member, role: Role, repository: string | undefined): boolean {
  const grants: readonly { role: Role; repositories?: string[] }[] = MEMBERS[member];
  return grants.some(
    (grant) =>
      roles.indexOf(grant.role) >= roles.indexOf(role) &&
      (repository === undefined || (grant.repositories?.includes(repository) ?? true)),
  );
}

function mayPress(member: Member, name: string, here: string): boolean {
  if (HARMLESS.some((pattern) => pattern.test(name))) return true;
  const [, role, where] = ACTIONS.find(([pattern]) => pattern.test(name)) ?? [];
  if (!role || !where) return false;
  const repository = { here, upstream: here, somewhere: undefined, everywhere: '' }[where];
  return holds(member, role, repository) && (where !== 'upstream' || holds(member, 'viewer', 'blueprints'));
}

declare const __TSR_ROUTER__: { navigate(to: { href: string }): Promise<void>; state: { status: string } };

/** Runs in the page. */
function enabledControls(): string[] {
  const selector = 'main :is(button, a.mantine-Button-root, textarea), [role=menuitem], [role=option]';
  const editors = [...document.querySelectorAll('main .monaco-editor')].filter(
    (editor) => !editor.closest('[data-read-only], .monaco-diff-editor'),
  );
  const names = [...document.querySelectorAll<HTMLElement>(selector)]
    .filter(
      (it) => it.checkVisibility() && !it.matches(':disabled, [aria-disabled=true], .monaco-editor *, [role=tree] *'),
    )
    // biome-ignore lint/performance/useDomNodeTextContent: a name is the first line as it is laid out
    .map((it) => it.ariaLabel ?? it.innerText.split('\n')[0] ?? '');
  return [...names, ...editors.map(() => 'An editor')];
}

/** All that can be pressed on each screen, in its menu and in the command palette. */
async function walk(page: Page, member: Member): Promise<{ offered: Map<string, string[]>; refused: string[] }> {
  const pending = new Set<Request>();
  const refused: string[] = [];
  // The stream never ends, and neither does the loading of a worker that is stopped with its editor.
  page.on('request', (request) => void (/\/events$|worker/i.test(request.url()) || pending.add(request)));
  page.on('requestfinished', (request) => void pending.delete(request));
  page.on('requestfailed', (request) => void pending.delete(request));
  page.on('response', (response) => void (response.status() === 403 && refused.push(response.url())));
  await page.setExtraHTTPHeaders({ Authorization: `Bearer ${member}` });
  // The other addresses would send a browser without a cookie to the identity provider.
  await page.goto(`${server.url}/index.html`);
  await page.getByRole('button', { name: member }).waitFor();
  const offered = new Map<string, string[]>();
  for (const address of Object.keys(SCREENS)) {
    // The old screen stays, and is just as quiet, until the router has rendered the new one.
    await page.evaluate((href) => __TSR_ROUTER__.navigate({ href }), address);
    await page.waitForFunction(() => __TSR_ROUTER__.state.status === 'idle');
    let names = await page.evaluate(enabledControls);
    let before: string;
    do {
      before = names.join();
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
      names = await page.evaluate(enabledControls);
    } while (pending.size > 0 || names.join() !== before || (await page.locator('[aria-label=Loading]').count()));
    for (const [isOpened, opener, opened] of [
      [true, page.locator('[aria-label="More actions"]'), page.locator('[role=menu]')],
      // It is slow to open, and a command is switched off together with its button.
      [
        member === 'viewer' || member === 'north-author',
        page.locator('[aria-label="Go to or run"]'),
        page.locator('[role=dialog] [role=option]').first(),
      ],
    ] as const) {
      if (!isOpened || (await opener.count()) === 0) continue;
      await opener.dispatchEvent('click');
      await opened.waitFor();
      names.push(...(await page.evaluate(enabledControls)));
      await page.keyboard.press('Escape');
      await opened.waitFor({ state: 'hidden' });
    }
    offered.set(address, [...new Set(names)]);
  }
  return { offered, refused };
}

for (const member of Object.keys(MEMBERS) as Member[]) {
  test(`no screen offers ${member} more than the role allows`, async ({ page }) => {
    const { offered, refused } = await walk(page, member);
    const forbidden = [...offered].flatMap(([address, names]) =>
      names.filter((name) => !mayPress(member, name, SCREENS[address] ?? '')).map((name) => `${address}: ${name}`),
    );
    expect({ forbidden, refused }).toEqual({ forbidden: [], refused: [] });
    // What the role allows is still there.
    for (const [address, name] of EXPECTED[member]) expect(offered.get(address)).toContain(name);
  });
}
