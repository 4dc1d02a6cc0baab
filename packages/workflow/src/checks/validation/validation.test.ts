import { Checkout, hasProgram, pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { approve, propose } from '../../revisions/review/lifecycle';
import { listing, Sites, setYaml } from '../../rollouts/sites.test.support';
import { APPROVER, type Harness, intentOf, startHarness } from '../../testing/harness';
import { openRevision } from '../../variants/desired/variant-source';
import { inbox } from '../../views/inbox/inbox';
import { underCheck } from '../list/check';
import { validationCheck } from '../list/validation';
import { runChecks } from '../run-checks';

const KPTFILE = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n';
const pod = (name: string, image: string): string =>
  `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${name}\nspec:\n  containers:\n    - name: app\n      image: "${image}"\n`;

/** A draft of a package that was pushed with plain git. */
async function adopt(texts: Record<string, string>) {
  const veranda = await startHarness();
  const remote = await veranda.register('sites');
  const checkout = new Checkout(remote);
  const files = Object.entries({ Kptfile: KPTFILE, ...texts });
  checkout.commit(Object.fromEntries(files.map(([path, text]) => [`web/${path}`, text])));
  checkout.push();
  await veranda.refresh();
  const [branch] = veranda.deps.catalog.find('sites')!.packages.get('web')!;
  return { veranda, remote, draft: await veranda.create('sites/web/next', { type: 'copy', from: branch!.id }) };
}

async function findings({ deps }: Harness, revision: Revision): Promise<string[]> {
  const [check] = await runChecks(underCheck(deps, revision), [validationCheck]);
  return check!.findings!.map(({ severity, file, line }) => `${severity} ${file}:${line}`);
}

describe('invalid output', () => {
  it('saves, shows in the inbox, and is proposed only once it is waived', async () => {
    const { veranda, draft } = await adopt({ 'a.yaml': pod('a', 'web') });
    const { deps } = veranda;
    let saved = await veranda.save(draft, { 'a.yaml': pod('a', 'web:') });
    await expect(propose(deps, intentOf(saved))).rejects.toThrow(/1 error\. a\.yaml:8: Pod\/a: .* is `web:`/);
    expect(await inbox(deps, () => true)).toMatchObject([
      { kind: 'failing', summary: expect.stringMatching(/^a.yaml:8/) },
    ]);

    const [check] = await runChecks(underCheck(deps, saved), [validationCheck]);
    const name = check!.findings![0]!.waiverName!;
    await deps.waivers.grant({ function: name, revision: saved.id, reason: 'A webhook sets it', by: APPROVER });
    expect(await runChecks(underCheck(deps, saved), [validationCheck])).toMatchObject([
      { passed: true, details: [expect.stringContaining('Waived by Platform team: A webhook sets it')] },
    ]);
    saved = await veranda.save(saved, { 'a.yaml': pod('a', 'Web') });
    expect(await findings(veranda, saved)).toEqual(['error a.yaml:8']);
  });

  it('blocks only where a draft introduces or worsens it', async () => {
    const { veranda, draft } = await adopt({ 'a.yaml': pod('a', 'web:'), 'b.yaml': pod('b', 'web') });
    let saved = draft;
    const after = async (files: Record<string, string | null>) => {
      saved = await veranda.save(saved, { 'a.yaml': null, 'b.yaml': null, ...files });
      return findings(veranda, saved);
    };
    const a = pod('a', 'web:');
    expect(await after({ 'a.yaml': a, 'b.yaml': pod('b', 'web:') })).toEqual(['error b.yaml:8', 'warning a.yaml:8']);
    expect(await after({ 'a.yaml': pod('a', 'web'), 'b.yaml': pod('b', 'web:') })).toEqual(['error b.yaml:8']);
    expect(await after({ 'a.yaml': pod('a', 'other:'), 'b.yaml': pod('b', 'web') })).toEqual(['error a.yaml:8']);
    expect(await after({ 'moved.yaml': `# Renamed\n${pod('c', 'web:')}` })).toEqual(['warning moved.yaml:9']);
    expect((await veranda.publish(saved)).isPublished).toBe(true);
  });

  it('that is pushed onto a proposal is not approved', async () => {
    const { veranda, remote, draft } = await adopt({ 'a.yaml': pod('a', 'web') });
    const saved = await veranda.save(draft, { 'a.yaml': pod('a', 'web:2') });
    const { id } = await propose(veranda.deps, intentOf(saved));
    pushEdit(remote, 'web/a.yaml', 'name: a', 'name: My Pod', 'proposed/web/next');
    await veranda.refresh();
    await expect(approve(veranda.deps, intentOf(await veranda.revision(id), APPROVER))).rejects.toThrow(/a\.yaml:4/);
  });

  it.skipIf(!hasProgram('kustomize'))('is looked for in what each overlay builds, and not in its base', async () => {
    const overlay = (tag: string): string =>
      `resources: [../base]\nimages:\n  - name: WEB\n    newName: web\n    newTag: ${tag}\n`;
    const { veranda, draft } = await adopt({
      'base/kustomization.yaml': 'resources: [pod.yaml]\n',
      'base/pod.yaml': pod('a', 'WEB'),
      'dev/kustomization.yaml': overlay('no tag'),
      'prod/kustomization.yaml': overlay('v1'),
    });
    expect(await findings(veranda, draft)).toEqual(['warning dev/kustomization.yaml:5']);
    const saved = await veranda.save(draft, { 'prod/kustomization.yaml': overlay('no tag') });
    expect(await findings(veranda, saved)).toEqual([
      'error prod/kustomization.yaml:5',
      'warning dev/kustomization.yaml:5',
    ]);
  });

  it.skipIf(!hasProgram('kustomize'))('stays excused when it comes to be built in another way', async () => {
    const { veranda, draft } = await adopt({ 'base/pod.yaml': pod('a', 'web:') });
    let current = await veranda.publish(await veranda.save(draft, { 'README.md': 'Web\n' }));
    const after = async (workspace: string, files: Record<string, string | null>): Promise<string[]> => {
      const next = await veranda.create(`sites/web/${workspace}`, { type: 'copy', from: current.id });
      const saved = await veranda.save(next, files);
      const found = await findings(veranda, saved);
      if (!found.some((finding) => finding.startsWith('error'))) current = await veranda.publish(saved);
      return found;
    };
    const [excused, overlay] = [['warning base/pod.yaml:8'], 'resources: [../base]\n'];
    const copy = { 'copy/kustomization.yaml': 'resources: [pod.yaml]\n', 'copy/pod.yaml': pod('a', 'web:') };
    expect(await after('copied', copy)).toEqual(['error copy/pod.yaml:8', ...excused]);
    expect(await after('listed', { 'base/kustomization.yaml': 'resources: [pod.yaml]\n' })).toEqual(excused);
    expect(await after('overlaid', { 'prod/kustomization.yaml': overlay })).toEqual(excused);
    expect(await after('second', { 'dev/kustomization.yaml': overlay })).toEqual(['error base/pod.yaml:8', ...excused]);
    expect(await after('moved', { 'prod/kustomization.yaml': null, 'live/kustomization.yaml': overlay })).toEqual(
      excused,
    );
    expect(await after('plain', { 'live/kustomization.yaml': null, 'base/kustomization.yaml': null })).toEqual(excused);
  });

  it('holds back one site of a rollout, and no other', async () => {
    const sites = await Sites.open(setYaml(listing('north', 'south')));
    await sites.rollOut();
    await sites.veranda.replace(
      openRevision(await sites.status('north'))!,
      'settings.yaml',
      'owner: nobody',
      'the owner: a',
    );
    expect((await sites.status('north')).ready).toMatchObject({ status: 'False', reason: 'InvalidOutput' });
    expect(await sites.step('propose')).toEqual([
      expect.stringMatching(/^failed: .*settings\.yaml:\d+/),
      'done: Proposed',
    ]);
  });
});
