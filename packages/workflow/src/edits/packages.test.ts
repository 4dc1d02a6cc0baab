import { git } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../catalog/content';
import { openConflictsOf } from '../merging/conflicts';
import { resolveConflicts } from '../revisions/merges/resolve';
import { APPROVER, intentOf } from '../testing/harness';
import { deployment, Edited, kptPackage } from './edits.test.support';

const image = { name: 'nginx', newTag: '1.10' };
const plain = (name: string, text = deployment()) => kptPackage(name, { 'web.yaml': text });
const MARKED = deployment('web', 'nginx:1.9 # kpt-set: nginx:${tag}');
const SETTERS = '{ image: apply-setters:v0.2, configMap: { tag: "1.9" } }';
const only = (...names: string[]) => names.map((name) => ({ repository: 'r', package: name }));
const secret = (value: string) =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: ${value}\n`;

describe('an edit of kpt packages', () => {
  it('puts an image where each package sets it, changes no other byte, and previews that without writing', async () => {
    const edited = await Edited.open({
      ...plain('a'),
      ...plain('crlf', `\uFEFF${deployment().replaceAll('\n', '\r\n')}`),
      ...plain('done', deployment('web', 'nginx:1.10')),
      ...plain('other', deployment('web', 'my/nginx:1.9')),
      ...kptPackage('setter', { 'web.yaml': MARKED }, SETTERS),
      ...kptPackage(
        'step',
        { 'web.yaml': deployment() },
        '{ image: set-image:v0.1, configMap: { name: nginx, newTag: "1.9" } }',
      ),
      ...kptPackage('variant', { 'web.yaml': MARKED }, SETTERS.replace('{', '{ name: PackageVariant.v.setters.0,')),
    });
    const refs = git(edited.url, 'for-each-ref');
    expect((await edited.preview({ image })).sort()).toEqual([
      'a crlf: changed: Changed',
      'done: unchanged: Already so',
      'other: unchanged: Nothing to change',
      expect.stringMatching(/^setter: changed: .*configMap.tag of Kptfile, from which apply-setters/),
      expect.stringMatching(/^step: changed: .*configMap.newTag of Kptfile, from which set-image/),
      expect.stringMatching(/^variant: failed: .*Change the variant/),
    ]);
    expect(git(edited.url, 'for-each-ref')).toBe(refs);

    const items = await edited.run({ image });
    expect(items.map((it) => it.split(/[.,]/)[0])).toEqual([
      'done: Drafted',
      'done: Drafted',
      'done: Already so',
      'done: Nothing to change',
      'done: Drafted',
      'done: Drafted',
      'failed: This would change a step of the pipeline',
    ]);
    expect(git(edited.url, 'branch', '--list', 'drafts/*').split('\n')).toHaveLength(4);
    const textsOf = async (name: string) => edited.veranda.texts(await edited.veranda.revision(`r.${name}.bump`));
    expect((await textsOf('crlf'))['web.yaml']).toBe(
      `\uFEFF${deployment('web', 'nginx:1.10').replaceAll('\n', '\r\n')}`,
    );
    for (const name of ['setter', 'step'])
      expect(await textsOf(name)).toMatchObject({
        Kptfile: expect.stringContaining('"1.10"'),
        'web.yaml': expect.stringContaining('nginx:1.10'),
      });
  });

  it('keeps a label out of selectors and templates, and says that set-labels does not', async () => {
    const labelled = deployment()
      .replaceAll(/^( *)app: web$/gm, '$1app: web\n$1team: a')
      .replace('  namespace', '  labels:\n    team: a\n  namespace');
    const edited = await Edited.open({
      ...plain('a'),
      ...kptPackage('step', { 'web.yaml': labelled }, '{ image: set-labels:v0.2, configMap: { team: a } }'),
    });
    expect(await edited.run({ label: { key: 'team', value: 'b' } })).toEqual([
      'done: Drafted',
      expect.stringMatching(/^failed: .*also change spec.selector/),
    ]);
    expect(edited.lines('a')).toEqual(['+  labels:', '+    team: b']);
    const packages = only('a');
    expect(await edited.preview({ packages, label: { key: 'app', value: 'b', templates: true } })).toEqual([
      expect.stringContaining('a selector is never changed'),
    ]);
    expect(await edited.preview({ packages, function: { image: 'set-labels', configMap: { team: 'b' } } })).toEqual([
      expect.stringMatching(/changes selectors.*restarts their pods/),
    ]);
  });

  it('sets a setter, a field and a version, and refuses what the pipeline would undo', async () => {
    const script = `{ image: starlark, configMap: { source: "[r['spec'].update(replicas=1) for r in ctx.resource_list['items'] if 'spec' in r]" } }`;
    const edited = await Edited.open({
      ...kptPackage('a', { 'web.yaml': MARKED }, SETTERS),
      ...kptPackage('b', { 'web.yaml': deployment() }, script),
    });
    expect(await edited.run({ field: { kind: 'Deployment', path: 'spec.replicas', value: '3' } })).toEqual([
      'done: Drafted',
      expect.stringMatching(/^failed: starlark would undo the change to spec.replicas of Deployment\/web/),
    ]);
    expect(edited.lines('a')).toEqual(['-  replicas: 1 # enough', '+  replicas: 3 # enough']);
    await edited.run({ setter: { name: 'tag', value: '2.0' } }, 'setter');
    expect(edited.lines('a', 'setter')).toContain('+          image: nginx:2.0 # kpt-set: nginx:${tag}');
    await edited.run({ functionVersion: { image: 'gcr.io/kpt-fn/apply-setters', version: 'v0.2.1' } }, 'version');
    expect(edited.lines('a', 'version')[1]).toMatch(/apply-setters:v0.2.1/);
    await edited.run(
      {
        packages: only('a'),
        field: {
          kind: 'Deployment',
          path: 'spec.template.spec.containers[name=app].resources.limits["a.b/c"]',
          value: '"1"',
        },
      },
      'deep',
    );
    expect(edited.lines('a', 'deep').at(-1)).toMatch(/a.b\/c: ["']1["']$/);
  });

  it('runs a function once however often it is asked, and leaves the draft of someone else alone', async () => {
    const encrypted = `${secret('ENC[AES256_GCM,data:x]')}sops:\n  mac: ENC[AES256_GCM,data:y]\n`;
    const edited = await Edited.open({
      ...kptPackage('a', { 'web.yaml': deployment(), 'db.yaml': encrypted }),
      ...plain('b'),
    });
    const theirs = await edited.veranda.create('r/b/bump', { type: 'copy', from: 'r.b.main' });
    const script = {
      source: "for r in ctx.resource_list['items']:\n  if r['kind'] == 'Deployment':\n    r['spec']['replicas'] += 1",
    };
    const refused = expect.stringMatching(/^failed: b \(bump\) has that name/);
    expect(await edited.run({ script })).toEqual(['done: Drafted', refused]);
    expect(await edited.run({ script })).toEqual(['done: Drafted already', refused]);
    expect(edited.lines('a')).toEqual(['-  replicas: 1 # enough', '+  replicas: 2 # enough']);
    expect((await edited.veranda.revision(theirs.id)).stored.version).toBe(theirs.stored.version);
    await edited.veranda.publish(await edited.veranda.revision('r.a.bump'));
    expect((await edited.run({ script }))[0]).toBe('done: Published already');

    await edited.run(
      { packages: only('a'), function: { image: 'set-annotations', configMap: { owner: 'me' } } },
      'owner',
    );
    const texts = await edited.veranda.texts(await edited.veranda.revision('r.a.owner'));
    expect(texts).toMatchObject({
      'db.yaml': encrypted,
      'web.yaml': expect.stringContaining('owner: me'),
      Kptfile: expect.not.stringContaining('pipeline'),
    });
  });

  it('starts from the branch as it is, and says if that has moved since the preview', async () => {
    const edited = await Edited.open(plain('a'));
    const packages = (await edited.groups({ image })).groups[0]?.members;
    edited.push({ 'a/web.yaml': deployment().replace('replicas: 1', 'replicas: 7') });
    expect(await edited.run({ image, packages })).toEqual([
      expect.stringMatching(/^done: Drafted. The branch has moved/),
    ]);
    expect(git(edited.url, 'show', 'drafts/a/bump:a/web.yaml')).toMatch(/replicas: 7.*nginx:1.10/s);
  });

  it('refuses a request that can only fail, before it starts', async () => {
    const edited = await Edited.open(plain('a'));
    for (const [asked, words] of [
      [{}, 'exactly one edit'],
      [{ image, script: { source: 'x' } }, 'exactly one edit'],
      [{ image, packages: only('a', 'a') }, 'named twice'],
      [{ function: { image: 'example.com/fn:v1' } }, 'not built in'],
      [{ label: { key: 'a', value: 'b c' } }, 'value must be'],
      [{ field: { kind: 'Pod', path: 'a..b', value: 1 } }, 'no path'],
    ] as const)
      await expect(edited.run(asked)).rejects.toThrow(words);
    await expect(edited.run({ image }, 'packagevariant-3')).rejects.toThrow('variants give');
    expect(await edited.preview({ image, packages: only('gone') })).toEqual([
      'gone: failed: There is no such package.',
    ]);
  });
});

describe('the change of a draft', () => {
  async function open() {
    const site = (name: string, replicas: number) =>
      kptPackage(name, {
        'web.yaml': deployment('web', 'nginx:1.9', name).replace('replicas: 1', `replicas: ${replicas}`),
        'db.yaml': secret(`password-of-${name}`),
      });
    const edited = await Edited.open({ ...site('first', 1), ...site('same', 1), ...site('tuned', 5) });
    const draft = await edited.veranda.create('r/first/bump', { type: 'copy', from: 'r.first.main' }, APPROVER);
    const changeTo = async (path: string, old: string, text: string) => {
      const { id, stored } = await edited.veranda.replace(draft, path, old, text);
      return { packages: only('same', 'tuned'), change: { revision: id, version: stored.version } };
    };
    return { edited, changeTo };
  }

  it('merges into the others, leaves a clash for the workbench, and carries no secret along', async () => {
    const { edited, changeTo } = await open();
    const asked = await changeTo('web.yaml', 'replicas: 1', 'replicas: 2');
    expect(await edited.preview(asked)).toEqual([
      expect.stringMatching(/^tuned: conflicts: 1 conflict .*spec.replicas/),
      'same: changed: Changed',
    ]);
    expect(await edited.run(asked)).toEqual(['done: Drafted', 'done: Drafted, with 1 conflict']);
    expect(edited.lines('same')).toEqual(['-  replicas: 1 # enough', '+  replicas: 2 # enough']);
    expect(git(edited.url, 'show', 'drafts/tuned/bump:tuned/.veranda-merge')).not.toContain('password-of-first');

    const { deps } = edited.veranda;
    const draft = await edited.veranda.revision('r.tuned.bump');
    expect((await draft.history())[0]?.sourceAuthors).toContainEqual(APPROVER);
    const [conflict] = await openConflictsOf(deps, ...(await readContent(draft)).merges);
    await resolveConflicts(deps, intentOf(draft), [{ id: conflict?.id ?? '', take: 'upstream' }]);
    expect(edited.lines('tuned')).toEqual(['-  replicas: 5 # enough', '+  replicas: 2 # enough']);
  });

  it('is refused if it changes a secret', async () => {
    const { edited, changeTo } = await open();
    await expect(edited.preview(await changeTo('db.yaml', 'password-of-first', 'another-password'))).rejects.toThrow(
      'secret value in db.yaml',
    );
  });
});
