import { filesFromTexts } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { intentOf, startHarness } from '../../testing/harness';
import { overwrittenInUpload } from './overwritten';
import { planUpload, replaceFiles } from './replace-files';
import { overwrittenInSave } from './save-edits';

const WEB = {
  Kptfile: `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
pipeline:
  mutators:
    - image: apply-setters:v0.2
      configPath: setters.yaml
    - image: set-annotations:v0.1
      configMap: {team: shop}
`,
  'setters.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\ndata:\n  replicas: "3"\n  level: info\n',
  'web.yaml': `apiVersion: example.com/v1
kind: Server
metadata:
  name: web
spec:
  replicas: 3 # kpt-set: \${replicas}
  port: 80
  args:
    - --log=info # kpt-set: --log=\${level}
`,
};

const REPLICAS = {
  file: 'web.yaml',
  resource: 'Server/web',
  field: 'spec.replicas',
  sent: 20,
  stored: 3,
  function: 'apply-setters:v0.2',
  sources: [{ name: 'replicas', value: '3', place: { file: 'setters.yaml', line: expect.any(Number) } }],
  secret: false,
};

async function start() {
  const veranda = await startHarness();
  await veranda.register('sites');
  const draft = await veranda.save(await veranda.create('sites/web/first'), WEB);
  return { veranda, draft, texts: await veranda.texts(draft) };
}

describe('what a render overwrites', () => {
  it('is listed for a save, unless it only follows its setter', async () => {
    let { veranda, draft } = await start();
    const edit = async (...edits: [string, string | RegExp, string][]) => {
      const texts = await veranda.texts(draft);
      const files = Object.fromEntries(edits.map(([path, old, now]) => [path, texts[path]?.replace(old, now) ?? '']));
      const { version } = draft.stored;
      draft = await veranda.save(draft, files);
      return overwrittenInSave(veranda.deps, draft, { version, files });
    };
    expect(await edit(['web.yaml', 'replicas: 3', 'replicas: 20'])).toEqual([REPLICAS]);
    expect(await edit(['web.yaml', 'port: 80', 'port: 81'], ['setters.yaml', '"3"', '"5"'])).toEqual([]);
    expect(await edit(['web.yaml', 'args:\n', 'args:\n    - --fast\n'], ['setters.yaml', 'info', 'warn'])).toEqual([]);
    expect(await edit(['web.yaml', '--log=warn', '--log=debug'])).toMatchObject([
      { field: 'spec.args', sent: ['--fast', '--log=debug'], stored: ['--fast', '--log=warn'] },
    ]);
    expect(await edit(['web.yaml', / {2}annotations:\n.*\n/, ''])).toMatchObject([
      { field: 'metadata.annotations', sent: undefined, stored: { team: 'shop' }, function: 'set-annotations:v0.1' },
    ]);
  });

  it("is not someone else's save that was merged in", async () => {
    const { veranda, draft, texts } = await start();
    await veranda.replace(draft, 'web.yaml', 'args:\n', 'args:\n    - --fast\n');
    const files = { 'web.yaml': texts['web.yaml']?.replace('port: 80', 'port: 81') ?? '' };
    const saved = await veranda.save(draft, files);
    expect(await overwrittenInSave(veranda.deps, saved, { version: draft.stored.version, files })).toEqual([]);
  });

  it.each(['\n', '\r\n'])('is shown before an upload, with the files that it deletes (%j)', async (lineEnd) => {
    const { veranda, draft, texts } = await start();
    const { 'README.md': _readme, ...kept } = texts;
    const web = texts['web.yaml']?.replace('replicas: 3', 'replicas: 20').replace('80', '81') ?? '';
    const upload = filesFromTexts({ ...kept, 'web.yaml': web.replaceAll('\n', lineEnd), 'notes.txt': 'New' });

    const plan = await planUpload(veranda.deps, intentOf(draft), upload);
    expect(plan).toEqual({
      added: ['notes.txt'],
      changed: ['web.yaml'],
      deleted: ['README.md'],
      overwritten: [REPLICAS],
    });
    expect((await veranda.revision(draft.id)).stored.version).toBe(draft.stored.version);
    expect((await replaceFiles(veranda.deps, intentOf(draft), upload)).overwritten).toEqual([REPLICAS]);
  });

  it('is listed for a package that begins with an upload, without what functions only add', async () => {
    const veranda = await startHarness();
    await veranda.register('sites');
    const files = filesFromTexts({ ...WEB, 'web.yaml': WEB['web.yaml'].replace('replicas: 3', 'replicas: 20') });
    const draft = await veranda.create('sites/shop/first', { type: 'upload', files });
    expect(await overwrittenInUpload(veranda.deps, draft, files)).toEqual([REPLICAS]);
  });
});
