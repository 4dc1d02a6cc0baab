import { filesFromTexts } from '@veranda/krm';
import { describeConflict } from '@veranda/merge';
import { Checkout, git, pushEdit, pushFolder } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import type { Choice } from '../../merging/choices';
import { heldIn } from '../../merging/conflict-files';
import { openConflicts, reportOf } from '../../merging/open-merge';
import { SIDE_NAMES } from '../../merging/side-names';
import { undoRevision } from '../../rollouts/roll-back/roll-back';
import { APPROVER, AUTHOR, Harness, intentOf } from '../../testing/harness';
import { saveEdits } from '../drafts/save-edits';
import { authorOf } from './authorship';
import { catchUp } from './catch-up';
import { remediesAt, resolveConflicts } from './resolve';

const kptfile = (...steps: string[]) =>
  `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n${steps.length > 0 ? `pipeline:\n  mutators:\n${steps.join('')}` : ''}`;
const SETTERS = '    - image: apply-setters:v0.2.0\n      configPath: setters.yaml\n';
const LABELS = '    - image: set-labels:v0.2.0\n      configMap:\n        tier: gold\n';
const PLAIN = {
  Kptfile: kptfile(),
  'setters.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  count: "3"
  tag: "1.0"
`,
  'web.yaml': `apiVersion: example.com/v1
kind: App
metadata:
  name: web
  labels:
    tier: none
spec:
  replicas: 2
  image: web:1.0
  spares: 2
  args:
    - one
  memory: 1Gi
`,
};

type Edit = [file: keyof typeof PLAIN, old: string, replacement: string];
const replicas = (text: string | number, old: string | number = 2): Edit => [
  'web.yaml',
  `replicas: ${old}`,
  `replicas: ${text}`,
];
const step = (text: string): Edit => ['Kptfile', 'kind: Kptfile\n', `kind: Kptfile\npipeline:\n  mutators:\n${text}`];
const MARK = replicas('2 # kpt-set: ${count}');
const ADD_SETTER = [step(SETTERS), MARK];
const HAND_EDITS = [replicas(20), ['web.yaml', '1Gi', '2Gi']] satisfies Edit[];

let veranda: Harness;
let sites: string;
let count = 0;
beforeAll(async () => {
  veranda = await Harness.start();
  await veranda.register('blueprints');
  sites = await veranda.register('sites');
});
afterAll(() => veranda.deps.close());

async function textsWith(revision: Revision, edits: Edit[]) {
  const texts = await veranda.texts(revision);
  for (const [file, old, replacement] of edits) {
    expect(texts[file]).toContain(old);
    texts[file] = texts[file]!.replace(old, () => replacement);
  }
  return texts;
}
const edit = async (draft: Revision, edits: Edit[]) => veranda.save(draft, await textsWith(draft, edits));
const copy = ({ id, stored, repository }: Revision, workspace: string) =>
  veranda.create(`${repository.settings.name}/${stored.package}/${workspace}`, { type: 'copy', from: id });
const start = async (repository: string, edits: Edit[] = []) =>
  edit(await veranda.save(await veranda.create(`${repository}/web${++count}/first`), PLAIN), edits);

async function upgraded(upstream: Edit[], local: Edit[], first: Edit[] = []) {
  const v1 = await veranda.publish(await start('blueprints', first));
  const name = `sites/${v1.stored.package}`;
  const site = await edit(await veranda.create(`${name}/first`, { type: 'clone', from: v1.id }), local);
  const v2 = await veranda.publish(await edit(await copy(v1, 'second'), upstream));
  return veranda.create(`${name}/up`, { type: 'upgrade', from: site.id, to: v2.id });
}

const mergeIn = async (draft: Revision) => (await readContent(draft)).merges.at(-1)!;
async function open(draft: Revision) {
  const merge = await mergeIn(draft);
  return merge ? openConflicts(merge).map((conflict) => describeConflict(conflict, SIDE_NAMES[merge.kind])) : [];
}
type Answer = Choice extends infer One ? (One extends unknown ? Omit<One, 'id'> : never) : never;
/** Gives each answer in turn to the first open conflict. */
async function answer(draft: Revision, ...answers: Answer[]) {
  let result = draft;
  for (const one of answers) {
    const { id } = openConflicts(await mergeIn(result))[0]!;
    result = await resolveConflicts(veranda.deps, intentOf(result), [{ id, ...one }]);
  }
  return result;
}
async function remedies(draft: Revision) {
  const { id } = openConflicts(await mergeIn(draft))[0]!;
  const found = await remediesAt(veranda.deps, draft, await readContent(draft), id);
  return found.map(({ label, alsoChanges }) => [label, ...alsoChanges.map(({ path }) => path.join('.'))]);
}
const web = async (draft: Revision) => (await veranda.texts(draft))['web.yaml'];
const LOCAL = { take: 'local' } as const;
const UPSTREAM = { take: 'upstream' } as const;

describe('a hand edit that an upgrade puts a setter on', () => {
  it('is a conflict and not kept, and keeping it puts it into the setter', async () => {
    const draft = await upgraded(ADD_SETTER, HAND_EDITS);
    expect(await open(draft)).toEqual(['this site set the replica count to 20; the setter count would make it 3']);
    expect(reportOf(await mergeIn(draft)).kept.map(({ path }) => path.join('.'))).toEqual(['spec.memory']);
    expect(await remedies(draft)).toEqual([
      ['Put the value into the setter count'],
      ['Take the setter off this field'],
    ]);
    await expect(veranda.publish(draft)).rejects.toThrow('1 open conflict');

    const { stored } = await veranda.publish(await answer(draft, LOCAL));
    expect(git(sites, 'show', `main:${stored.package}/web.yaml`)).toContain('replicas: 20 # kpt-set: ${count}');
    expect(git(sites, 'show', `main:${stored.package}/setters.yaml`)).toContain('count: "20"');
  });

  it('can be given up, typed anew or freed from the setter, and each choice can be taken back', async () => {
    const draft = await upgraded([...ADD_SETTER, ['web.yaml', '1Gi', '4Gi']], HAND_EDITS);
    const { id } = openConflicts(await mergeIn(draft)).find(({ overwrite }) => overwrite)!;
    const original = await veranda.texts(draft);
    let now = draft;
    for (const [choice, held] of [
      [{ yaml: '15' }, '15 # kpt-set: ${count}'],
      [{ take: 'local', remedy: 'unmark' }, '20'],
      [LOCAL, '20 # kpt-set: ${count}'],
      [UPSTREAM, '3 # kpt-set: ${count}'],
    ] as const) {
      now = await resolveConflicts(veranda.deps, intentOf(now), [{ id, ...choice }]);
      const { files, merges } = await readContent(now);
      const conflict = reportOf(merges[0]!).conflicts.find((one) => one.id === id)!;
      expect([conflict.resolution !== null, heldIn(merges[0]!, files)(conflict)]).toEqual([true, held]);
    }
    expect(await veranda.texts(now)).toEqual(original);
  });

  it('is a conflict although the pipeline overwrites both sides', async () => {
    const draft = await upgraded([step(SETTERS), replicas('9 # kpt-set: ${count}')], HAND_EDITS);
    expect(await open(draft)).toEqual(['this site set the replica count to 20; the setter count would make it 3']);
    expect(await web(await answer(draft, LOCAL))).toContain('replicas: 20 #');
  });

  it('names what else a shared setter changes, and never undoes one kept value for another', async () => {
    const draft = await upgraded(
      [...ADD_SETTER, ['web.yaml', 'spares: 2', 'spares: 2 # kpt-set: ${count}']],
      [replicas(20), ['web.yaml', 'spares: 2', 'spares: 7']],
    );
    expect((await remedies(draft))[0]).toEqual(['Put the value into the setter count', 'spec.spares']);
    expect(await web(await answer(draft, LOCAL, LOCAL))).toMatch(/replicas: 20 # kpt-set.*\n.*\n {2}spares: 7\n/);
  });

  it.each([
    ['web:1.5', 'image: web:1.5 # kpt-set: web:${tag}\n'],
    ['mirror/web:1.5', 'image: mirror/web:1.5\n'],
  ])('keeps %s against a pattern', async (image, kept) => {
    const draft = await upgraded(
      [step(SETTERS), ['web.yaml', 'web:1.0', 'web:1.0 # kpt-set: web:${tag}']],
      [['web.yaml', 'web:1.0', image]],
    );
    expect(await web(await answer(draft, LOCAL))).toContain(kept);
  });

  it("is no conflict where the pipeline changes only its own work, or another entry of the edit's list", async () => {
    const draft = await upgraded(
      [['setters.yaml', '"3"', '"4"']],
      [
        ['web.yaml', '  memory', '    - extra\n  memory'],
        ['setters.yaml', '1.0', '1.5'],
      ],
      [...ADD_SETTER, ['web.yaml', '- one', '- n=3 # kpt-set: n=${count}']],
    );
    expect(await open(draft)).toEqual([]);
    expect(await web(draft)).toMatch(/replicas: 4 #[\s\S]*- n=4 #.*\n {4}- extra/);
  });
});

describe('a hand edit that another function overwrites', () => {
  it('is kept by excluding the resource from it', async () => {
    const draft = await upgraded([step(LABELS)], [['web.yaml', 'tier: none', 'tier: silver']]);
    expect(await open(draft)).toEqual(['this site set the label tier to silver; set-labels would make it gold']);
    expect(await remedies(draft)).toEqual([['Exclude App/web from set-labels']]);
    expect(await web(await veranda.publish(await answer(draft, LOCAL)))).toContain('tier: silver');
  });

  it('stays open if nothing can keep it', async () => {
    const variantsStep = `${LABELS}      name: PackageVariant.web.labels.0\n`;
    const draft = await upgraded([step(variantsStep)], [['web.yaml', 'tier: none', 'tier: silver']]);
    await expect(answer(draft, LOCAL)).rejects.toMatchObject({ code: 'cannot-keep' });
    expect(await open(await answer(draft, UPSTREAM))).toEqual([]);
  });
});

describe('a choice that the render overwrites', () => {
  const withPipeline: Edit[] = [step(SETTERS)];
  const otherConfig = (name: string): Edit => ['Kptfile', 'configPath: setters.yaml', `configMap: {${name}: "3"}`];

  it.each([
    [LOCAL, 20],
    [{ yaml: '15 # kpt-set: ${count}' }, 15],
  ])("opens again when upstream's pipeline is taken after it: %j", async (choice, value) => {
    const selects = (kind: string): Edit => ['Kptfile', 'kind: Other', `kind: ${kind}`];
    let draft = await upgraded(
      [selects('App'), replicas(3)],
      [selects('Job'), replicas(20)],
      [step(`${SETTERS}      selectors:\n        - kind: Other\n`), MARK],
    );
    const [pipeline, field] = openConflicts(await mergeIn(draft));
    draft = await resolveConflicts(veranda.deps, intentOf(draft), [{ id: field!.id, ...choice }]);
    draft = await resolveConflicts(veranda.deps, intentOf(draft), [{ id: pipeline!.id, ...UPSTREAM }]);
    expect(await open(draft)).toEqual([
      `this site set the replica count to ${value}; the setter count would make it 3`,
    ]);
    expect(await web(await answer(draft, LOCAL))).toContain(`replicas: ${value} #`);
  });

  it('goes into a setter that is written in the Kptfile', async () => {
    const draft = await answer(await upgraded([...withPipeline, otherConfig('count'), MARK], HAND_EDITS), LOCAL);
    expect((await veranda.texts(draft)).Kptfile).toContain('configMap: {count: "20"}');
    expect(await web(draft)).toContain('replicas: 20 #');
  });
});

describe('between peers', () => {
  async function saveBoth(first: Edit[], second: Edit[], before: Edit[] = []) {
    const draft = await start('sites', before);
    const files = await textsWith(draft, second);
    await veranda.save(draft, await textsWith(draft, first), APPROVER);
    return saveEdits(veranda.deps, { ...intentOf(draft, AUTHOR), files, keepConflicts: true });
  }

  it.each([
    ['Site team', ADD_SETTER, HAND_EDITS, LOCAL],
    ['Platform team', HAND_EDITS, ADD_SETTER, UPSTREAM],
  ])("the edit of %s meets the other's new setter in a concurrent save", async (author, first, second, keep) => {
    const draft = await saveBoth(first, second);
    expect(await open(draft)).toEqual([`${author} set the replica count to 20; the setter count would make it 3`]);
    expect(await web(await answer(draft, keep))).toContain('replicas: 20 #');
  });

  it('two changes of a setter are one conflict, and its field is none', async () => {
    const draft = await saveBoth([['setters.yaml', '"3"', '"5"']], [['setters.yaml', '"3"', '"7"']], ADD_SETTER);
    expect(await open(draft)).toEqual(['Platform team raised count to 5; Site team set 7']);
    const resolved = await answer(draft, UPSTREAM);
    expect([await open(resolved), await web(resolved)]).toEqual([[], expect.stringContaining('replicas: 5 #')]);
  });

  it("a hotfix of a setter's field meets a draft that changed the setter", async () => {
    const published = await veranda.publish(await start('sites', ADD_SETTER));
    const draft = await edit(await copy(published, 'second'), [['setters.yaml', '"3"', '"5"']]);
    pushEdit(sites, `${published.stored.package}/web.yaml`, 'replicas: 3', 'replicas: 20');
    const { revision: caughtUp } = await catchUp(veranda.deps, intentOf(draft));
    expect(await open(caughtUp)).toEqual([
      'the published revision set the replica count to 20; the setter count would make it 5',
    ]);
    expect(await web(await veranda.publish(await answer(caughtUp, UPSTREAM)))).toContain('replicas: 20 #');
  });
});

it.each([
  ['draft', 2, 3],
  ['branch', 3, 0],
])(
  'takes the later version whole when both peers were moved, and the %s to the earlier',
  async (_side, ofDraft, ofBranch) => {
    const versions = [await veranda.publish(await start('blueprints'))];
    for (const change of [['web.yaml', '1Gi', '2Gi'], replicas(3), replicas(2, 3)] satisfies Edit[])
      versions.push(
        await veranda.publish(await edit(await copy(versions.at(-1)!, `v${versions.length}-next`), [change])),
      );
    const name = `sites/${versions[0]!.stored.package}`;
    const { id: from } = await veranda.publish(
      await veranda.create(`${name}/first`, { type: 'clone', from: versions[1]!.id }),
    );
    const slow = await veranda.create(`${name}/slow`, { type: 'upgrade', from, to: versions[ofDraft]!.id });
    await veranda.publish(await veranda.create(`${name}/quick`, { type: 'upgrade', from, to: versions[ofBranch]!.id }));
    const { revision: caughtUp } = await catchUp(veranda.deps, intentOf(slow));
    expect([caughtUp.upstreamLock, await open(caughtUp)]).toEqual([versions[3]!.stored.lock, []]);
    expect(await web(caughtUp)).toMatch(/replicas: 2\n[\s\S]*memory: 2Gi/);
  },
);

describe("a site's value in a setter", () => {
  it.each([
    ['drops', [replicas(3, '3 # kpt-set: ${count}')]],
    [
      'renames',
      [replicas('3 # kpt-set: ${size}', '3 # kpt-set: ${count}'), ['setters.yaml', '  tag', '  size: "3"\n  tag']],
    ],
  ] satisfies [string, Edit[]][])('stays in its field when upstream %s the setter', async (verb, edits) => {
    const draft = await upgraded(edits, [['setters.yaml', '"3"', '"20"']], ADD_SETTER);
    expect(await web(verb === 'drops' ? draft : await answer(draft, LOCAL))).toContain('replicas: 20');
  });
});

describe('an edit pushed with git', () => {
  const PUSHED = 'a push with git set the replica count to 20; the setter count would make it 3';

  it.each([
    ['web.yaml', 'replicas: 3', 'replicas: 20', [PUSHED]],
    ['setters.yaml', '"3"', '"20"', []],
  ])("to the branch's %s is in the next revision", async (file, old, replacement, asks) => {
    const published = await veranda.publish(await start('sites', ADD_SETTER));
    pushEdit(sites, `${published.stored.package}/${file}`, old, replacement);
    const draft = await copy(published, 'second');
    expect(await open(draft)).toEqual(asks);
    expect(await web(await answer(draft, ...asks.map(() => LOCAL)))).toContain('replicas: 20 #');
  });

  it('is asked about again when the revision that kept it is rolled back or reverted', async () => {
    const v1 = await veranda.publish(await start('sites', ADD_SETTER));
    pushEdit(sites, `${v1.stored.package}/web.yaml`, 'replicas: 3', 'replicas: 20');
    const { id } = await veranda.publish(
      await answer(await edit(await copy(v1, 'second'), [['web.yaml', '1Gi', '2Gi']]), LOCAL),
    );
    const slow = await copy(v1, 'slow');
    expect(await open(await undoRevision(veranda.deps, { id, actor: AUTHOR }))).toEqual([
      expect.stringContaining('to 20; the setter'),
    ]);
    const checkout = new Checkout(sites);
    checkout.commit({
      [`${v1.stored.package}/setters.yaml`]: (await veranda.texts(v1))['setters.yaml']!,
      [`${v1.stored.package}/web.yaml`]: (await web(v1))!.replace('replicas: 3', 'replicas: 20'),
    });
    checkout.push();
    expect(await open(await copy(v1, 'third'))).toEqual([PUSHED]);
    expect(await open((await catchUp(veranda.deps, intentOf(slow))).revision)).toEqual([PUSHED]);
  });

  it('over an open conflict with the pipeline takes its place', async () => {
    const { id, stored } = await upgraded(ADD_SETTER, HAND_EDITS);
    pushEdit(sites, `${stored.package}/web.yaml`, 'replicas: 3', 'replicas: 30', `drafts/${stored.package}/up`);
    await veranda.refresh();
    const saved = await edit(await veranda.revision(id), [['web.yaml', '2Gi', '3Gi']]);
    expect(await web(await answer(saved, LOCAL))).toContain('replicas: 30 #');
  });

  it('and deleted again leaves a draft that only rendered it', async () => {
    const v1 = await veranda.publish(await start('sites', [step(LABELS)]));
    const [checkout, path] = [new Checkout(sites), `${v1.stored.package}/leak.yaml`];
    checkout.commit({ [path]: 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: leak\n' });
    checkout.push();
    const draft = await copy(v1, 'second');
    checkout.commit({ [path]: null });
    checkout.push();
    const { revision: caughtUp } = await catchUp(veranda.deps, intentOf(draft));
    expect([await open(caughtUp), (await veranda.texts(caughtUp))['leak.yaml']]).toEqual([[], undefined]);
  });

  it("is its pusher's, and leaves a released edit its author's", async () => {
    const v1 = await veranda.publish(await start('blueprints'));
    const name = `sites/${v1.stored.package}`;
    const site = await veranda.publish(
      await edit(await veranda.create(`${name}/first`, { type: 'clone', from: v1.id }), [replicas(20)]),
    );
    const v2 = await veranda.publish(await edit(await copy(v1, 'second'), [replicas(3), ['web.yaml', '1Gi', '4Gi']]));
    pushEdit(sites, `${v1.stored.package}/web.yaml`, '1Gi', '2Gi');
    const merge = await mergeIn(await veranda.create(`${name}/up`, { type: 'upgrade', from: site.id, to: v2.id }));
    const [released, pushed] = await Promise.all(
      openConflicts(merge).map((one) => authorOf(veranda.deps, merge, one, 'local')),
    );
    expect(released).toMatchObject({ by: AUTHOR, revisionId: site.id });
    expect(pushed?.by.email).toBe(git(sites, 'log', '-1', '--format=%ae', 'main'));
  });

  it('to a draft stops its proposal', async () => {
    const { id, stored } = await start('sites', ADD_SETTER);
    pushEdit(sites, `${stored.package}/web.yaml`, 'replicas: 3', 'replicas: 20', `drafts/${stored.package}/first`);
    await veranda.refresh();
    await expect(veranda.publish(await veranda.revision(id))).rejects.toThrow('1 open conflict');
    expect(await open(await veranda.revision(id))).toEqual([PUSHED]);
  });

  it('is no conflict in a package that was never rendered', async () => {
    const files = {
      ...PLAIN,
      Kptfile: kptfile(SETTERS),
      'web.yaml': PLAIN['web.yaml'].replace(MARK[1], () => MARK[2]),
    };
    pushFolder(sites, 'raw', filesFromTexts(files));
    pushEdit(sites, 'raw/web.yaml', 'replicas: 2', 'replicas: 1');
    await veranda.refresh();
    expect(await open(await copy(await veranda.revision('sites.raw.main'), 'first'))).toEqual([]);
  });
});
