import { Checkout, git } from '@veranda/testing';
import { expect, it } from 'vitest';
import { underCheck } from '../checks/list/check';
import { renderCheck } from '../checks/list/render';
import { APPROVER, startHarness } from '../testing/harness';

const BRANCH = 'drafts/web/first';
const IMAGE = 'example.com/policy:v1';
const KPTFILE = `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\npipeline:\n  validators:\n    - image: ${IMAGE}\n`;

it('waives a function through saves and a rebase, but not for a draft that is pushed under the same name', async () => {
  const veranda = await startHarness();
  const { deps } = veranda;
  const remote = await veranda.register('sites');
  veranda.clock.advance(-3600);
  const draft = await veranda.save(await veranda.create('sites/web/first'), { Kptfile: KPTFILE });
  const summary = async () => {
    await veranda.refresh();
    return (await renderCheck.run(underCheck(deps, await veranda.revision(draft.id))))?.summary;
  };
  await deps.waivers.grant({ function: IMAGE, revision: draft.id, reason: 'Checked by hand', by: APPROVER });
  await veranda.save(draft, { 'notes.txt': 'Mine\n' });
  const colleague = new Checkout(remote).switchTo('main');
  colleague.commit({ 'README.md': 'Read me\n' });
  colleague.push();
  colleague.switchTo(BRANCH).git('rebase', '--quiet', 'main');
  colleague.push('--force');
  expect(await summary()).toBe('Renders, with 1 function waived');

  git(remote, 'update-ref', '-d', `refs/heads/${BRANCH}`);
  colleague.switchTo('main').commit({ 'web/Kptfile': KPTFILE });
  colleague.git('push', '--quiet', 'origin', `HEAD:refs/heads/${BRANCH}`);
  expect(await summary()).toBe('The render is incomplete');
});
