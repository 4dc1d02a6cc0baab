import { textsOf } from '@veranda/krm';
import { hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { openConflicts } from '../../merging/open-merge';
import { type Harness, intentOf, startHarness } from '../../testing/harness';
import { catchUp } from './catch-up';
import { mergeTools } from './merge-deps';
import { resolveConflicts } from './resolve';

const app = (replicas: number) =>
  `apiVersion: apps/v1\nkind: StatefulSet\nmetadata:\n  name: web\nspec:\n  replicas: ${replicas}\n`;
const WEB = `${app(1)}  selector:\n    matchLabels: {app: web}\n  template:\n    metadata:\n      labels: {app: web}\n    spec:\n      containers:\n        - {name: web, image: "web:1"}\n`;
const KUSTOMIZATION = 'resources:\n  - web.yaml\npatches:\n  - path: size.yaml\n';
const BASE = { 'kustomization.yaml': KUSTOMIZATION, 'web.yaml': WEB, 'size.yaml': app(2) };
const OVERRIDES = {
  'a later patch': { 'kustomization.yaml': `${KUSTOMIZATION}  - path: later.yaml\n`, 'later.yaml': app(9) },
  '`replicas`': { 'kustomization.yaml': `${KUSTOMIZATION}replicas:\n  - {name: web, count: 9}\n` },
};

const open = async (draft: Revision) => (await readContent(draft)).merges.flatMap(openConflicts);

async function builtReplicas(veranda: Harness, draft: Revision) {
  const documents = await mergeTools(veranda.deps, draft).build(await draft.files(), '', 'StatefulSet');
  return /replicas: (\d+)/.exec(documents?.[0] ?? '')?.[1];
}

async function caughtUp(mine: Record<string, string>, theirs: Record<string, string>) {
  const veranda = await startHarness();
  await veranda.register('sites');
  const { id: from } = await veranda.publish(await veranda.save(await veranda.create('sites/web/first'), BASE));
  const copy = async (name: string, texts: Record<string, string>) =>
    veranda.save(await veranda.create(`sites/web/${name}`, { type: 'copy', from }), texts);
  const slow = await copy('slow', mine);
  await veranda.publish(await copy('quick', theirs));
  return { veranda, draft: (await catchUp(veranda.deps, intentOf(slow))).revision };
}

describe.skipIf(!hasProgram('kustomize'))('a value that a patch sets', () => {
  it.each([
    ['a later patch', 'local', '5'],
    ['`replicas`', 'local', '5'],
    ['a later patch', 'upstream', '9'],
  ] as const)('is a conflict when %s overrides it, and taking %s builds %s', async (cause, take, expected) => {
    const { veranda, draft } = await caughtUp({ 'size.yaml': app(5) }, OVERRIDES[cause]);
    const conflicts = await open(draft);
    expect(conflicts).toMatchObject([{ path: ['spec', 'replicas'], base: 2, local: 5, upstream: 9 }]);
    const resolved = await resolveConflicts(veranda.deps, intentOf(draft), [{ id: conflicts[0]!.id, take }]);
    expect([await open(resolved), await builtReplicas(veranda, resolved)]).toEqual([[], expected]);
    const texts = textsOf(await resolved.files());
    expect([texts['web.yaml'], 'later.yaml' in texts]).toEqual([WEB, take === 'upstream']);
  });

  it("is a conflict too when it is the branch's, and the draft overrides it", async () => {
    const { draft } = await caughtUp(OVERRIDES['a later patch'], { 'size.yaml': app(5) });
    expect(await open(draft)).toMatchObject([{ local: 9, upstream: 5, overwrite: { side: 'upstream' } }]);
  });

  it('is asked about once when both edit that patch, and not at all when they set other fields', async () => {
    const { veranda, draft } = await caughtUp({ 'size.yaml': app(5) }, { 'size.yaml': app(9) });
    const conflicts = await open(draft);
    expect(conflicts).toMatchObject([{ file: 'size.yaml' }]);
    expect(
      await open(await resolveConflicts(veranda.deps, intentOf(draft), [{ id: conflicts[0]!.id, take: 'upstream' }])),
    ).toEqual([]);
    const other = await caughtUp(
      { 'size.yaml': app(5) },
      { 'kustomization.yaml': `${KUSTOMIZATION}namespace: shop\n` },
    );
    expect(await open(other.draft)).toEqual([]);
  });
});
