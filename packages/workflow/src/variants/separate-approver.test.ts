import { filesFromTexts, stringifyYaml, type ValueMap } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { bareRepository, Checkout, pushFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import type { Revision } from '../catalog/revision';
import { checksOf } from '../checks/run-checks';
import { approve, discard, propose, reject } from '../revisions/review/lifecycle';
import { listing, SETTINGS, Sites, setYaml } from '../rollouts/sites.test.support';
import { APPROVER, AUTHOR, type Harness, intentOf, startHarness } from '../testing/harness';
import { approveDeletion } from './approve-deletion';

const person = (name: string): Actor => ({ name, email: `${name}@example.com` });
const [FIRST, SECOND, THIRD] = [person('first'), person('second'), person('third')];

const POINT = SETTINGS.replace(
  'name: settings',
  'name: settings\n  annotations:\n    kpt.dev/config-injection: optional',
);
const FILE = 'variants/north.yaml';

const sourceYaml = (limit: string): string =>
  stringifyYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'values' }, data: { limit } });

function variantYaml(data: ValueMap, name = 'north'): string {
  const spec = {
    upstream: { repo: 'blueprints', package: 'web', revision: 1 },
    downstream: { repo: 'sites', package: 'north' },
    injectors: [{ name: 'values' }],
    packageContext: { data },
    adoptionPolicy: 'adoptExisting',
    deletionPolicy: 'orphan',
  };
  return stringifyYaml({
    apiVersion: 'config.porch.kpt.dev/v1alpha1',
    kind: 'PackageVariant',
    metadata: { name },
    spec,
  });
}

/** Those of the three who may not approve. */
async function barred(veranda: Harness, { id }: Revision): Promise<string[]> {
  const names = [];
  for (const actor of [FIRST, SECOND, THIRD]) {
    const checks = await checksOf(veranda.deps, await veranda.revision(id), actor);
    if (checks.some(({ name, passed }) => name === 'approver' && !passed)) names.push(actor.name);
  }
  return names;
}

/** A site whose variant the first person has made. The site's own team proposes whatever follows. */
async function start() {
  const veranda = await startHarness({ separateApprover: true });
  const { deps } = veranda;
  await Promise.all([veranda.register('blueprints'), veranda.register('sites')]);
  await veranda.publish(await veranda.create('blueprints/web/first'), { 'settings.yaml': POINT });
  const change = async (actor: Actor, yaml: string): Promise<void> => {
    await deps.variants.apply({ yaml }, actor);
    await deps.variants.refresh();
  };
  const draft = async (): Promise<Revision> => (await deps.variants.refresh())[0]?.target as Revision;
  const proposal = async (): Promise<Revision> => propose(deps, intentOf(await draft()));
  const publish = async (): Promise<Revision> => approve(deps, intentOf(await proposal(), APPROVER));
  await change(FIRST, `${sourceYaml('small')}---\n${variantYaml({ zone: 'a' })}`);
  return { veranda, deps, change, draft, proposal, publish };
}

function commitAs({ email }: Actor, checkout: Checkout, files: Record<string, string>): void {
  checkout.commit(files);
  checkout.git(
    'commit',
    '--quiet',
    '--amend',
    '--no-edit',
    `--author=Someone <${email}>`,
    '--date=2001-01-01T00:00:00',
  );
}

describe("whoever caused a variant's draft is its author", () => {
  it('by the variant or by a source, until that is published', async () => {
    const { veranda, deps, change, proposal, publish } = await start();
    const first = await proposal();
    expect(await barred(veranda, first)).toEqual(['first']);
    await expect(approve(deps, intentOf(first, FIRST))).rejects.toThrow('caused this');
    await approve(deps, intentOf(first, SECOND));

    await change(SECOND, sourceYaml('large'));
    await change(FIRST, sourceYaml('unused').replace('name: values', 'name: other'));
    await change(THIRD, variantYaml({ zone: 'b' }));
    const second = await proposal();
    expect(await barred(veranda, second)).toEqual(['second', 'third']);
    await reject(deps, intentOf(second, FIRST));
    await publish();

    const byHand = await veranda.create('sites/north/mine', { type: 'copy', from: second.id });
    expect(await barred(veranda, await propose(deps, intentOf(await veranda.save(byHand, { NOTES: 'x' }))))).toEqual(
      [],
    );
  });

  it('whatever becomes of the variant while it is proposed, and on any replica', async () => {
    const { veranda, deps, change, proposal, publish } = await start();
    const replica = await startHarness({ separateApprover: true, controlUrl: veranda.controlUrl });
    await replica.deps.variants.close();
    await publish();
    await change(SECOND, variantYaml({ zone: 'b' }));
    const waiting = await proposal();
    expect(await barred(replica, waiting)).toEqual(['second']);

    await change(THIRD, variantYaml({ zone: 'c' }));
    expect(await barred(veranda, waiting)).toEqual(['second']);
    await change(SECOND, variantYaml({ zone: 'a' }));
    expect(await barred(veranda, waiting)).toEqual(['second']);
    await deps.variants.apply({ remove: ['PackageVariant/north'] }, SECOND);
    expect(await barred(veranda, waiting)).toEqual(['second']);

    await approve(deps, intentOf(await veranda.revision(waiting.id), FIRST));
    await change(THIRD, variantYaml({ zone: 'c' }, 'renamed'));
    expect(await barred(veranda, await proposal())).toEqual(['third']);
  });

  it('by a plain push, a merged branch, or a broken file that someone else fixes', async () => {
    const { veranda, deps, proposal, publish } = await start();
    await publish();
    const checkout = new Checkout(veranda.controlUrl).switchTo('main');
    const expectAuthors = async (...names: string[]): Promise<void> => {
      checkout.push();
      const proposed = await proposal();
      expect(await barred(veranda, proposed)).toEqual(names);
      await approve(deps, intentOf(proposed, APPROVER));
    };
    commitAs(SECOND, checkout, { [FILE]: variantYaml({ zone: 'b' }) });
    commitAs(THIRD, checkout, { 'README.md': 'Settings\n' });
    await expectAuthors('second');

    checkout.git('checkout', '--quiet', '-b', 'topic');
    commitAs(THIRD, checkout, { [FILE]: variantYaml({ zone: 'c' }) });
    checkout.git('checkout', '--quiet', 'main');
    checkout.git('-c', `user.email=${FIRST.email}`, 'merge', '--quiet', '--no-ff', '--no-edit', 'topic');
    await expectAuthors('third');

    commitAs(FIRST, checkout, { [FILE]: `${variantYaml({ zone: 'd' })}[` });
    commitAs(SECOND, checkout, { [FILE]: `${variantYaml({ zone: 'e' })}[` });
    commitAs(THIRD, checkout, { [FILE]: variantYaml({ zone: 'e' }) });
    await expectAuthors('first', 'second', 'third');
  });

  it('by a source that only a later blueprint takes in', async () => {
    const veranda = await startHarness({ separateApprover: true });
    const { deps } = veranda;
    await Promise.all([veranda.register('blueprints'), veranda.register('sites')]);
    const plain = await veranda.publish(await veranda.create('blueprints/web/first'), { 'settings.yaml': SETTINGS });
    const next = await veranda.create('blueprints/web/second', { type: 'copy', from: plain.id });
    const withPoint = await veranda.publish(next, { 'settings.yaml': POINT });
    const proposal = async (): Promise<Revision> =>
      propose(deps, intentOf((await deps.variants.refresh())[0]?.target as Revision));
    await deps.variants.apply({ yaml: `${sourceYaml('small')}---\n${variantYaml({ zone: 'a' })}` }, FIRST);
    await approve(deps, intentOf(await proposal(), APPROVER));

    await deps.variants.apply({ yaml: sourceYaml('large') }, SECOND);
    await deps.variants.apply({ yaml: variantYaml({ zone: 'a' }).replace('adoptExisting', 'adoptNone') }, FIRST);
    await deps.variants.setUpstream(['north'], withPoint, THIRD);
    expect(await barred(veranda, await proposal())).toEqual(['second', 'third']);
  });

  it('under an earlier address too, but not under one that only someone else claims', async () => {
    const { veranda, deps, proposal } = await start();
    await deps.accounts!.meet('one', FIRST.email, FIRST.email);
    await deps.accounts!.meet('one', SECOND.email, SECOND.email);
    await deps.accounts!.meet('one', FIRST.email, THIRD.email);
    expect(await barred(veranda, await proposal())).toEqual(['first', 'second']);
  });

  it('by a set, a rollout or a deletion, in a bulk approval too', async () => {
    const sites = await Sites.open(setYaml(listing('north', 'south')), { separateApprover: true });
    const { deps } = sites.veranda;
    const approveAs = async (actor: Actor): Promise<string[]> => {
      const revisions = (await sites.reconciled()).flatMap(({ name, target }) =>
        target?.stored.lifecycle === 'Proposed' ? { variant: name, id: target.id, version: target.stored.version } : [],
      );
      return sites.run({ action: 'approve', revisions }, actor);
    };
    const REFUSED = expect.stringMatching(/^failed: .*caused this/);

    await sites.run({ action: 'rollout', to: sites.update.id, variants: ['all-sites-north'] }, FIRST);
    await sites.run({ action: 'rollout', to: sites.update.id, variants: ['all-sites-south'] }, SECOND);
    await sites.step('propose');
    expect(await approveAs(FIRST)).toEqual([REFUSED, 'done: Published as v2']);
    expect(await approveAs(SECOND)).toEqual(['done: Published as v2']);

    const yaml = setYaml(listing('north', 'east')).replace('1, workspaceName: first', '2, workspaceName: second');
    await deps.variants.apply({ yaml }, THIRD, ['sites/south']);
    await sites.step('propose');
    expect(await approveAs(THIRD)).toEqual([REFUSED]);
    expect(await approveAs(FIRST)).toEqual(['done: Published as v1']);
    const removal = await sites.veranda.revision('sites.south.main');
    await expect(approveDeletion(deps, intentOf(removal, THIRD))).rejects.toThrow('someone else');
    await approveDeletion(deps, intentOf(removal, AUTHOR));
  });
});

describe('a copy of unpublished work', () => {
  const discardAs = (veranda: Harness, revision: Revision): Promise<unknown> =>
    discard(veranda.deps, intentOf(revision));
  const proposed = (veranda: Harness, draft: Revision): Promise<Revision> => propose(veranda.deps, intentOf(draft));

  it.each(['.', 'web'])('of %s keeps its authors, through copies of copies and once it is discarded', async (name) => {
    const veranda = await startHarness({ separateApprover: true });
    const url = bareRepository();
    pushFolder(url, '', filesFromTexts({ 'a/settings.yaml': SETTINGS }));
    await veranda.register('r', { url });
    const from =
      name === '.' ? 'r.main' : (await veranda.publish(await veranda.create('r/web/v', undefined, THIRD))).id;
    const copy = (workspace: string, id: string, actor = AUTHOR): Promise<Revision> =>
      veranda.create(`r/${name}/${workspace}`, { type: 'copy', from: id }, actor);

    const written = await veranda.save(await copy('one', from), { 'notes.txt': 'new' }, FIRST);
    const rejected = await reject(veranda.deps, {
      ...intentOf(await proposed(veranda, written), THIRD),
      message: 'No',
    });
    const second = await proposed(veranda, await copy('two', rejected.id, SECOND));
    await discardAs(veranda, rejected);
    const third = await copy('three', second.id);
    await discardAs(veranda, second);
    const proposal = await proposed(veranda, third);
    expect(await barred(veranda, proposal)).toEqual(['first', 'second']);
    await expect(approve(veranda.deps, intentOf(proposal, FIRST))).rejects.toThrow('someone else must approve');

    // What has been approved is nobody's own change any more.
    const published = await approve(veranda.deps, intentOf(proposal, THIRD));
    const next = await veranda.save(await copy('four', published.id), { 'notes.txt': 'newer' });
    expect(await barred(veranda, await proposed(veranda, next))).toEqual([]);
  });

  it('keeps its authors in a clone, an upgrade of it and an upgrade to it', async () => {
    const veranda = await startHarness({ separateApprover: true });
    await veranda.register('r');
    const release = await veranda.publish(await veranda.create('r/web/v'), { 'settings.yaml': SETTINGS });
    const site = await veranda.publish(await veranda.create('r/site/v', { type: 'clone', from: release.id }));
    const edit = async (name: string, { id }: Revision, actor: Actor): Promise<Revision> =>
      veranda.save(await veranda.create(name, { type: 'copy', from: id }), { [`${actor.name}.txt`]: 'new' }, actor);
    const [upstream, local] = [await edit('r/web/next', release, FIRST), await edit('r/site/next', site, SECOND)];

    const clone = await veranda.create('r/other/v', { type: 'clone', from: upstream.id });
    expect(await barred(veranda, await proposed(veranda, clone))).toEqual(['first']);
    const upgrade = await veranda.create('r/site/up', { type: 'upgrade', from: local.id, to: upstream.id });
    expect(await barred(veranda, await proposed(veranda, upgrade))).toEqual(['first', 'second']);
  });

  it("keeps those whose change to a variant made the variant's draft", async () => {
    const { veranda, draft } = await start();
    const { id } = await draft();
    const copy = await veranda.create('sites/north/mine', { type: 'copy', from: id });
    const clone = await veranda.create('sites/south/mine', { type: 'clone', from: id });
    for (const made of [copy, clone]) expect(await barred(veranda, await proposed(veranda, made))).toEqual(['first']);
  });
});
