import { diffPackages } from '@veranda/merge';
import { Checkout, git, pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { hasConflictGate } from '../../files/conflict-gate';
import { replaceFiles } from '../../revisions/drafts/replace-files';
import { restoreVersion } from '../../revisions/drafts/save-edits';
import { setReadiness } from '../../revisions/drafts/set-readiness';
import { catchUp } from '../../revisions/merges/catch-up';
import { approve, propose, reject } from '../../revisions/review/lifecycle';
import { APPROVER, intentOf, startHarness } from '../../testing/harness';
import { keyedChanges } from '../../views/fleet/change-keys';
import { type Readiness, readinessOf } from './readiness';

const CI = { name: 'CI', email: 'ci@example.com' };
const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  a: old\n  b: old\n';
const GATE = 'info:\n  readinessGates:\n    - conditionType: Tested\n';
const TRUE = 'status:\n  conditions:\n    - type: Tested\n      status: "True"\n';

async function start() {
  const veranda = await startHarness();
  const { deps } = veranda;
  const remote = await veranda.register('sites');
  const draft = await veranda.save(await veranda.create('sites/web/first'), { 'settings.yaml': SETTINGS });
  const set = (revision: Revision, change: Partial<Readiness> = {}) =>
    setReadiness(deps, intentOf(revision, CI), { type: 'Tested', gate: true, status: 'True', ...change });
  const statuses = async ({ id }: Revision) => {
    await veranda.refresh();
    return (await readinessOf(deps, await veranda.revision(id))).map(({ status }) => status);
  };
  /** To Veranda, and to whatever reads the Kptfile. */
  const expectReset = async (revision: Revision) => {
    expect(await statuses(revision)).toEqual(['Unknown']);
    expect((await veranda.texts(revision)).Kptfile).not.toMatch(/status: .?True/);
  };
  return { veranda, deps, remote, draft, set, statuses, expectReset };
}

describe('a readiness condition', () => {
  it('holds through another condition, a save of nothing, proposing, rejecting and approving', async () => {
    const { veranda, deps, draft, set, statuses } = await start();
    const both = await set(await set(draft, { message: '900 a second' }), { type: 'Scanned' });
    expect((await veranda.save(both, { 'settings.yaml': SETTINGS })).stored.version).toBe(both.stored.version);
    const rejected = await reject(deps, intentOf(await propose(deps, intentOf(both)), APPROVER));
    const published = await veranda.publish(rejected);
    expect(await statuses(published)).toEqual(['True', 'True']);
    expect((await readinessOf(deps, published))[0]?.message).toBe('900 a second');
  });

  it('is reset by an edit, an upload, a copy, a clone and an upgrade', async () => {
    const { veranda, deps, draft, set, expectReset } = await start();
    const met = await set(draft);
    const edited = await veranda.replace(met, 'settings.yaml', 'a: old', 'a: new');
    await expectReset(edited);
    await expect(propose(deps, intentOf(edited))).rejects.toThrow('Tested is Unknown');
    const { revision: uploaded } = await replaceFiles(deps, intentOf(await set(edited)), await met.files());
    await expectReset(uploaded);

    const v1 = await veranda.publish(await set(uploaded));
    const [copy, clone] = [
      await veranda.create('sites/web/second', { type: 'copy', from: v1.id }),
      await veranda.create('sites/north/first', { type: 'clone', from: v1.id }),
    ];
    await expectReset(copy);
    await expectReset(clone);

    const site = await veranda.publish(await set(clone, { message: 'At the site' }));
    const next = await veranda.replace(copy, 'settings.yaml', 'b: old', 'b: new');
    const v2 = await veranda.publish(await set(next, { message: 'Upstream' }));
    const upgraded = await veranda.create('sites/north/up', { type: 'upgrade', from: site.id, to: v2.id });
    await expectReset(upgraded);
    expect(hasConflictGate(upgraded.kptfile)).toBe(false);
    // It is no hand edit, and a site that had it makes the same change as one that had not.
    expect(diffPackages(await v1.files(), await site.files())).toEqual([]);
    const keysFrom = async (from: Revision) =>
      keyedChanges(await from.files(), await upgraded.files(), ['north']).map(({ key }) => key);
    expect(await keysFrom(site)).toEqual(await keysFrom(clone));
  });

  it('that has no gate is removed by an edit', async () => {
    const { veranda, draft, set } = await start();
    const edited = await veranda.save(await set(draft, { gate: false }), { 'notes.txt': 'More' });
    expect((await veranda.texts(edited)).Kptfile).toBe((await veranda.texts(draft)).Kptfile);
  });

  it('is reset, without a conflict, when a draft catches up', async () => {
    const { veranda, deps, draft, set, expectReset } = await start();
    const v1 = await veranda.publish(await set(draft));
    const edit = async (key: string) => {
      const copy = await veranda.create(`sites/web/${key}`, { type: 'copy', from: v1.id });
      return set(await veranda.save(copy, { [`${key}.txt`]: key }), { message: key });
    };
    const [mine, theirs] = [await edit('a'), await edit('b')];
    await veranda.publish(theirs);
    const { revision: caughtUp } = await catchUp(deps, intentOf(mine));
    await expectReset(caughtUp);
    expect(hasConflictGate(caughtUp.kptfile)).toBe(false);
  });

  it('does not hold after a push with git, nor come back with that version', async () => {
    const { veranda, deps, remote, draft, set, statuses, expectReset } = await start();
    const proposal = await propose(deps, intentOf(await set(draft)));
    pushEdit(remote, 'web/settings.yaml', 'a: old', 'a: pushed', 'proposed/web/first');
    expect(await statuses(proposal)).toEqual(['Unknown']);
    const pushed = await veranda.revision(draft.id);
    await expect(approve(deps, intentOf(pushed, APPROVER))).rejects.toThrow('Tested is Unknown');
    await expect(set(proposal, { type: 'Scanned' })).rejects.toMatchObject({ code: 'stale-version' });
    const edited = await veranda.save(await reject(deps, intentOf(pushed)), { 'notes.txt': 'More' });
    await expectReset(await restoreVersion(deps, intentOf(edited), pushed.stored.version));
  });

  it('is set on a proposal by jobs that all read the draft, and decides the approval', async () => {
    const { deps, remote, draft, set } = await start();
    const waiting = { status: null, onProposal: true };
    const gated = await set(await set(draft, waiting), { type: 'Scanned', ...waiting });
    const proposal = await propose(deps, intentOf(gated));
    await expect(approve(deps, intentOf(proposal, APPROVER))).rejects.toThrow('2 readiness gates not met');

    const [, failed] = await Promise.all([set(gated, { type: 'Scanned' }), set(gated, { status: 'False' })]);
    expect(failed.stored.lifecycle).toBe('Proposed');
    await expect(approve(deps, intentOf(failed, APPROVER))).rejects.toThrow('Tested is False');
    await expect(set(gated)).rejects.toMatchObject({ code: 'stale-version' });
    await expect(set(failed, { gate: false })).rejects.toThrow('is under review');
    await approve(deps, intentOf(await set(failed), APPROVER));
    expect(git(remote, 'show', 'main:web/Kptfile').match(/status: "True"/g)).toHaveLength(2);
  });

  it('survives a save by someone who had not seen it, if that changes no content', async () => {
    const { veranda, draft, set, statuses } = await start();
    const gated = await set(draft, { status: null });
    await set(gated);
    const { Kptfile = '' } = await veranda.texts(gated);
    expect(await statuses(await veranda.save(gated, { Kptfile: `# Ours\n${Kptfile}` }))).toEqual(['True']);
  });

  it('that another tool wrote holds until the content changes', async () => {
    const { veranda, deps, remote, draft, statuses } = await start();
    const checkout = new Checkout(remote).switchTo('drafts/web/first');
    checkout.commit({ 'web/Kptfile': checkout.read('web/Kptfile') + GATE + TRUE });
    checkout.push();
    expect(await statuses(draft)).toEqual(['True']);
    checkout.git('push', '--quiet', 'origin', 'HEAD:refs/heads/drafts/web/twin');
    pushEdit(remote, 'web/settings.yaml', 'a: old', 'a: pushed', 'drafts/web/twin');
    await veranda.refresh();
    expect(await statuses(await veranda.revision('sites.web.twin'))).toEqual(['Unknown']);
    const proposal = await propose(deps, intentOf(await veranda.revision(draft.id)));
    expect(await statuses(await approve(deps, intentOf(proposal, APPROVER)))).toEqual(['True']);
    expect(await statuses(await veranda.revision('sites.web.main'))).toEqual(['True']);
  });

  it('that a function computes follows each render, and cannot be set against it', async () => {
    const { veranda, draft, set, statuses } = await start();
    const script = `apiVersion: fn.kpt.dev/v1alpha1
kind: StarlarkRun
metadata:
  name: judge
source: |
  items = {item["metadata"]["name"]: item for item in ctx.resource_list["items"]}
  status = "True" if items["settings"]["data"]["a"] != "bad" else "False"
  items["web"]["status"] = {"conditions": [{"type": "Tested", "status": status}]}
`;
    const pipeline = 'pipeline:\n  mutators:\n    - image: starlark:v0.5\n      configPath: judge.yaml\n';
    const Kptfile = (await veranda.texts(draft)).Kptfile + GATE + pipeline;
    const judged = await veranda.save(draft, { Kptfile, 'judge.yaml': script });
    const edited = await veranda.replace(judged, 'settings.yaml', 'a: old', 'a: new');
    expect(await statuses(edited)).toEqual(['True']);
    expect((await veranda.texts(edited)).Kptfile).toBe((await veranda.texts(judged)).Kptfile);
    const bad = await veranda.replace(edited, 'settings.yaml', 'a: new', 'a: bad');
    expect(await statuses(bad)).toEqual(['False']);
    await expect(set(bad)).rejects.toMatchObject({ code: 'computed-condition' });
  });
});
