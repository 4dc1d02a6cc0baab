import { git, pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { openConflicts } from '../../merging/open-merge';
import { intentOf, startHarness } from '../../testing/harness';
import { resolveConflicts } from './resolve';

const KPTFILE = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
  annotations:
    config.kubernetes.io/local-config: "true"
pipeline:
  mutators:
    - image: set-namespace
      configPath: package-context.yaml
    - image: apply-setters
      configMap:
        tier: gold
`;
const LIST = `apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: first
    data:
      limit: small
      owner: nobody
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      generateName: run-
    data:
      image: old
      tier: gold #kpt-set: \${tier}
`;
const conflictsIn = async (draft: Revision) => (await readContent(draft)).merges.flatMap(openConflicts);

async function siteAndUpdate(list = LIST) {
  const veranda = await startHarness();
  await veranda.register('blueprints');
  const remote = await veranda.register('sites');
  const v1 = await veranda.publish(await veranda.create('blueprints/web/first'), {
    Kptfile: KPTFILE,
    'all.yaml': list,
  });
  const clone = await veranda.create('sites/north/first', { type: 'clone', from: v1.id });
  const site = await veranda.publish(
    await veranda.replace(clone, 'package-context.yaml', 'name: example', 'name: north'),
  );
  const next = await veranda.create('blueprints/web/second', { type: 'copy', from: v1.id });
  const v2 = await veranda.publish(await veranda.replace(next, 'all.yaml', 'image: old', 'image: new'));
  const upgrade = () => veranda.create('sites/north/up', { type: 'upgrade', from: site.id, to: v2.id });
  return { veranda, remote, upgrade, deployed: () => git(remote, 'show', 'main:north/all.yaml') };
}

describe('a site whose List holds a resource with a generated name', () => {
  it("takes upstream's change, and keeps its own edit and its pipeline's work", async () => {
    const { veranda, remote, upgrade, deployed } = await siteAndUpdate();
    pushEdit(remote, 'north/all.yaml', 'owner: nobody', 'owner: north');
    const before = deployed();
    expect(before.match(/namespace: north/g)).toHaveLength(2);
    await veranda.publish(await upgrade());
    expect(deployed()).toBe(before.replace('image: old', 'image: new'));
  });

  it('tells apart two resources with one prefix', async () => {
    const twin = LIST.slice(LIST.lastIndexOf('  - ')).replace('image: old', 'image: other');
    const { veranda, remote, upgrade, deployed } = await siteAndUpdate(LIST + twin);
    pushEdit(remote, 'north/all.yaml', 'image: other', 'image: mine');
    const before = deployed();
    await veranda.publish(await upgrade());
    expect(deployed()).toBe(before.replace('image: old', 'image: new'));
  });

  it('is asked about a hotfix that a setter would undo, and can keep it', async () => {
    const { veranda, remote, upgrade, deployed } = await siteAndUpdate();
    pushEdit(remote, 'north/all.yaml', 'tier: gold', 'tier: hotfix');
    const before = deployed();
    const draft = await upgrade();
    const conflicts = await conflictsIn(draft);
    expect(conflicts).toMatchObject([{ resource: 'ConfigMap/run-*', local: 'hotfix' }]);
    const choices = [{ id: conflicts[0]!.id, take: 'local' as const }];
    await veranda.publish(await resolveConflicts(veranda.deps, intentOf(draft), choices));
    expect(deployed()).toBe(before.replace('image: old', 'image: new'));
  });
});
