import { pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { openConflicts, reportOf } from '../../merging/open-merge';
import { resolveConflicts } from '../../revisions/merges/resolve';
import { listing, Sites, setYaml } from '../../rollouts/sites.test.support';
import { AUTHOR, intentOf } from '../../testing/harness';

const withTemplate = (template: string) => setYaml(`{ ${listing('north')}, template: { ${template} } }`);
const conflictsIn = async (draft: Revision) => (await readContent(draft)).merges.flatMap(openConflicts);

describe("a variant's draft", () => {
  it('still asks about a hotfix that its pipeline would undo, when it is made afresh', async () => {
    const labels = 'pipeline: { mutators: [{ image: "set-labels:v0.2.0", configMap: { tier: gold } }] }';
    const sized = (size: string) => withTemplate(`${labels}, packageContext: { data: { size: ${size} } }`);
    const sites = await Sites.open(sized('small'));
    const resize = (size: string) => sites.veranda.deps.variants.apply({ yaml: sized(size) }, AUTHOR);
    const asked = async () => (await conflictsIn((await sites.status('north')).target!)).map(({ local }) => local);
    await resize('medium');
    expect(await asked()).toEqual([]);

    pushEdit(sites.remote, 'north/settings.yaml', 'tier: gold', 'tier: hotfix');
    expect(await asked()).toEqual(['hotfix']);
    await resize('large');
    expect(await asked()).toEqual(['hotfix']);
  });

  it('asks about hand edits of a resource that upstream turns into an injection point', async () => {
    const source =
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: region\ndata: { image: good, limit: small, owner: region }\n';
    const sites = await Sites.open(`${withTemplate('injectors: [{ name: region }]')}---\n${source}`);
    const { veranda, remote } = sites;
    pushEdit(remote, 'north/settings.yaml', 'limit: small\n  owner: nobody', 'limit: mine\n  owner: me');
    const third = await veranda.create('blueprints/web/third', { type: 'copy', from: sites.update.id });
    const point = 'name: settings\n  annotations:\n    kpt.dev/config-injection: required';
    await sites.rollOut(await veranda.publish(await veranda.replace(third, 'settings.yaml', 'name: settings', point)));

    const draft = (await sites.status('north')).target!;
    const conflicts = await conflictsIn(draft);
    expect(conflicts.map(({ local, upstream }) => [local, upstream]).sort()).toEqual([
      ['me', 'region'],
      ['mine', 'small'],
    ]);
    expect(reportOf((await readContent(draft)).merges[0]!).kept).toEqual([]);
    const takeAll = async (take: 'local' | 'upstream') => {
      const now = (await sites.status('north')).target!;
      const choices = (await conflictsIn(now)).map(({ id }) => ({ id, take }));
      await resolveConflicts(veranda.deps, intentOf(now), choices);
    };
    // Where the source disagrees with the blueprint too, the first choice is between the sides.
    const disputed = conflicts.filter(({ overwrite }) => !overwrite).map(({ id }) => ({ id, take: 'local' as const }));
    expect(await conflictsIn(await resolveConflicts(veranda.deps, intentOf(draft), disputed))).toHaveLength(2);
    await expect(takeAll('local')).rejects.toThrow(/cannot be kept.*source/);
    await takeAll('upstream');
    await sites.publishAll();
    expect(sites.deployed('north')).toBe('good small region');
  });
});
