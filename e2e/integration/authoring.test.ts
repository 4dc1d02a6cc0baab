import { filesFromTexts, isDataPath, readSchema, referenceResolver, stringifyYaml, textOf } from '@veranda/krm';
import { corpusPackages, hasCorpus } from '@veranda/testing';
import { afterAll, beforeAll, expect, describe as group, it } from 'vitest';
import { packArchive } from '../../apps/server/src/archives/pack';
import { starterResource } from '../../apps/web/src/editor/forms/starter';
import { complete } from '../../apps/web/src/editor/language/complete';
import { describe } from '../../apps/web/src/editor/language/describe';
import { definingFiles, SchemaLibrary } from '../../apps/web/src/editor/language/schema-library';
import type { SchemaServer } from '../../apps/web/src/editor/language/schema-server';
import { validate } from '../../apps/web/src/editor/language/validate';
import { withFix } from '../../apps/web/src/editor/preview/findings';
import { refusal } from '../support/refusal';
import { CACHE_CRD, WEB } from '../support/samples';
import { Server } from '../support/server';

const PACKAGE = {
  ...WEB,
  'crd.yaml': CACHE_CRD,
  'site/kustomization.yaml': 'patches:\n- path: patch.yaml\n',
  'site/patch.yaml': '',
};
const head = (apiVersion: string, kind: string) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: a\n`;
const POD = `${head('v1', 'Pod')}spec:\n  containers:\n  - name: app\n`;
const CACHE = `${head('example.com/v1', 'Cache')}spec:\n  size: 1\n`;
const KPTFILE = `${head('kpt.dev/v1', 'Kptfile')}pipeline:\n  mutators:\n`;

let server: Server;
let schemas: SchemaServer;
let library: SchemaLibrary;

beforeAll(async () => {
  server = await Server.start();
  const [kinds, functions] = [await server.api.call('GET /kinds'), await server.api.call('GET /functions')];
  const known = new Map();
  schemas = {
    kinds: async () => kinds.items,
    functions: async () => functions.items,
    schema: async (query) => {
      const key = `${query.apiVersion} ${query.kind}`;
      if (!known.has(key)) {
        const { schema, definitions } = await server.api.call('GET /schema', { query });
        known.set(key, readSchema(schema, referenceResolver(definitions)));
      }
      return known.get(key);
    },
  };
  library = new SchemaLibrary(schemas, definingFiles(PACKAGE));
});
afterAll(() => server.stop());

/** `|` marks the cursor. */
const suggest = (file: string, marked: string) =>
  complete(library, file, marked.replace('|', ''), marked.indexOf('|'), Object.keys(PACKAGE));

group('completion', () => {
  it.each([
    ['a built-in field', 'a.yaml', `${POD}    imageP|\n`, 'imagePullPolicy', 'imagePullPolicy: '],
    ['a list, with its first dash', 'a.yaml', `${POD}    |\n`, 'env', 'env:\n      - '],
    ['a choice', 'a.yaml', `${POD}    imagePullPolicy: |\n`, 'Never', 'Never'],
    ['a field above a syntax error', 'a.yaml', `${POD}    tt|\n  : : [\n`, 'tty', 'tty: '],
    ["a CRD's field in a second document", 'a.yaml', `${POD}---\n${CACHE}  |\n`, 'eviction', 'eviction: '],
    ['a kustomization', 'kustomization.yaml', 'nameP|', 'namePrefix', 'namePrefix: '],
    ['a file to list', 'kustomization.yaml', 'resources:\n- |', 'service.yaml', 'service.yaml'],
    ['a file beside the kustomization', 'site/kustomization.yaml', 'patches:\n- path: |', 'patch.yaml', 'patch.yaml'],
    ['a step', 'Kptfile', `${KPTFILE}  - |`, 'image', 'image: '],
    ['a function', 'Kptfile', `${KPTFILE}  - image: |`, 'set-image', expect.stringMatching(/\/set-image:/)],
    ["a step's setting", 'Kptfile', `${KPTFILE}  - image: set-image\n    configMap:\n      |`, 'newTag', 'newTag: '],
    ['a function config', 'a.yaml', `${head('fn.kpt.dev/v1alpha1', 'StarlarkRun')}|`, 'source', 'source: '],
    [
      'a variant',
      'a.yaml',
      `${head('config.porch.kpt.dev/v1alpha1', 'PackageVariant')}spec:\n  |`,
      'upstream',
      'upstream:\n    ',
    ],
  ])('offers %s', async (_name, file, marked, label, text) => {
    expect(await suggest(file, marked)).toContainEqual(expect.objectContaining({ label, text }));
  });

  it('leaves out the keys that are there, and says nothing in a comment', async () => {
    expect((await suggest('a.yaml', `${CACHE}  |`)).map(({ label }) => label)).toEqual(['eviction', 'note']);
    expect(await suggest('a.yaml', `${POD}    # im|`)).toEqual([]);
  });

  it('sets the apiVersion that goes with a kind', async () => {
    const cache = (await suggest('a.yaml', 'apiVersion: v1\nkind: Ca|')).find(({ label }) => label === 'Cache');
    expect(cache?.also).toEqual({ start: 0, end: 14, text: 'apiVersion: example.com/v1' });
  });
});

group('documentation', () => {
  const about = async (text: string, key: string) =>
    (await describe(library, 'a.yaml', text, text.indexOf(`${key}:`)))?.markdown;

  it("has Kubernetes' words, also above a syntax error", async () => {
    expect(await about(`${POD}  : : [\n`, 'containers')).toMatch(/list, required.*List of containers/s);
  });

  it("has a CRD's words, with their markup made plain", async () => {
    expect(await about(CACHE, 'size')).toContain('In gibibytes. !\\[a\\](/b.png)');
  });
});

group('checks', () => {
  it.each([
    ['a misspelt key', `${POD}    imgae: a\n`, `${POD}    image: a\n`],
    ['an unquoted on', `${POD}---\n${CACHE}  note: on\n`, `${POD}---\n${CACHE}  note: "on"\n`],
    ['a key indented too far', `${POD}    nodeName: a # why\n`, `${POD}  nodeName: a # why\n`],
    ['a misspelt kind', head('v1', 'Secert'), head('v1', 'Secret')],
  ])('fixes %s, also with CRLF and a byte order mark', async (_name, wrong, right) => {
    for (const saved of [(text: string) => text, (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
      const basis = saved(wrong);
      const [problem, ...others] = await validate(library, 'a.yaml', basis);
      expect(others).toEqual([]);
      expect(withFix(basis, { ...problem!.fix!, basis })).toBe(saved(right));
    }
  });

  it('asks a resource for its required fields, but not a patch', async () => {
    const text = `${head('apps/v1', 'Deployment')}spec:\n  replicas: 2\n`;
    expect(await validate(library, 'site/other.yaml', text)).toHaveLength(2);
    expect(await validate(library, 'site/patch.yaml', text)).toEqual([]);
  });

  it('finds nothing but unfilled values in a new resource of any kind', async () => {
    for (const kind of await library.kinds()) {
      const text = stringifyYaml(starterResource(kind, { name: 'a' }, await library.schemaOf('a.yaml', { ...kind })));
      const others = (await validate(library, 'a.yaml', text)).filter(
        ({ message }) => !message.endsWith('needs a value.'),
      );
      expect(others, text).toEqual([]);
    }
  });
});

group('a package from an archive', () => {
  const upload = async (name: string, texts: Record<string, string>) => {
    const bytes = await packArchive(filesFromTexts(texts), 'anything', new Date());
    return server.api.create(`uploads/${name}/first`, { type: 'archive', archive: bytes.toString('base64') });
  };
  beforeAll(() => server.api.register('uploads'));

  it('takes its own name, and keeps every other byte', async () => {
    const files = await server.api.files(await upload('europe/shop', WEB));
    expect(files).toEqual({ ...WEB, Kptfile: WEB.Kptfile.replace('name: web', 'name: shop') });
  });

  it('gets a Kptfile if it has none, and keeps a broken one for the user to fix', async () => {
    expect((await server.api.files(await upload('plain', { 'a.yaml': POD }))).Kptfile).toContain('name: plain');
    expect(await server.api.files(await upload('broken', { Kptfile: 'a: [' }))).toEqual({ Kptfile: 'a: [' });
  });

  it.each([
    ['a git folder', { '.git/config': '', 'a.yaml': POD }, refusal(400, 'bad-archive', '.git/config')],
    ['a file that is a folder too', { a: '', 'a/b': '' }, refusal(400, 'bad-path', 'a/b')],
    ['nothing', {}, refusal(400, 'bad-archive', 'no files')],
  ])('is refused if it holds %s', async (_name, texts, expected) => {
    await expect(upload('refused', texts)).rejects.toMatchObject(expected);
  });
});

it.skipIf(!hasCorpus())('the checks raise no false alarm over the real packages', async () => {
  for (const { name, files } of corpusPackages()) {
    const texts = [...files].filter(([path]) => isDataPath(path)).map(([path, file]) => [path, textOf(file)!]);
    const own = new SchemaLibrary(schemas, definingFiles(Object.fromEntries(texts)));
    for (const [path, text] of texts) expect(await validate(own, path, text), name).toEqual([]);
  }
});
