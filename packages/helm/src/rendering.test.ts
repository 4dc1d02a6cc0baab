import { join } from 'node:path';
import { type Files, filesFromTexts, textsOf } from '@veranda/krm';
import { chartArchive, hasProgram, scratchFolderWith, startChartRepository, startWebHost } from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Release } from './chart';
import { chartFiles, documentsIn, openChart, openHelm, realHelm } from './helm.test.support';

async function render(files: Files, release: Partial<Release> = {}) {
  const helm = openHelm();
  return helm.render(
    { chart: await openChart(helm, files, 'apps/web'), name: 'shop', values: [], ...release },
    'apps/web',
  );
}

const web = (more: Record<string, string> = {}, about = {}) => chartFiles({ name: 'web', ...about }, more, 'apps/web/');

describe.skipIf(!hasProgram('helm', 'tar'))('rendering a chart', () => {
  it('equals `helm dependency build` and `helm template`, with dependencies of each kind', async () => {
    const repository = await startChartRepository();
    onTestFinished(repository.stop);
    const docs = { 'files/a.md': '', 'files/b.txt': '', 'files/old/c.txt': '', 'files/d.bak': '' };
    for (const version of ['1.0.0', '1.1.0', '2.0.0']) repository.publish(chartFiles({ name: 'db', version }, docs));
    const db = { name: 'db', repository: repository.url };
    const dependencies = [
      { ...db, version: '^1.0.0', alias: 'first' },
      { ...db, version: '2.0.0', alias: 'second' },
      { ...db, version: '2.0.0', alias: 'unused', condition: 'unused.enabled' },
      { name: 'near', version: '1.x', repository: 'file://../near' },
      { name: 'inner', version: '1.0.0' },
    ];
    const values = 'global: {site: eu}\nfirst: {colour: red}\nunused: {enabled: false}\n';
    const files = new Map([
      ...web({ ...docs, '.helmignore': '# Prose\r\n*.md\r\nold/\r\n', 'values.yaml': values }, { dependencies }),
      ...chartFiles(
        { name: 'near' },
        { ...docs, '.helmignore': '/files/*.bak\n', 'templates/.swap': '{{' },
        'apps/near/',
      ),
      ...chartFiles({ name: 'inner' }, { ...docs, '.helmignore': '*.txt\n' }, 'apps/web/charts/inner/'),
    ]);
    const folder = join(scratchFolderWith(files), 'apps');
    await realHelm(folder, ['dependency', 'update', 'web']);
    const expected = documentsIn(await realHelm(folder, ['template', 'shop', 'web']));
    expect(expected).toHaveLength(5);
    expect(documentsIn((await render(files)).text)).toEqual(expected);
  });

  it('takes the versions of the lock, and fetches no dependency that the chart holds', async () => {
    const repository = await startChartRepository();
    onTestFinished(repository.stop);
    for (const version of ['1.0.0', '1.1.0']) repository.publish(chartFiles({ name: 'db', version }));
    const dependencies = ['db', 'held'].map((name) => ({ name, version: '1.x', repository: repository.url }));
    const lock = JSON.stringify({ dependencies: dependencies.map((it) => ({ ...it, version: '1.0.0' })) });
    const files = new Map(web({ 'Chart.lock': lock }, { dependencies }));
    files.set('apps/web/charts/held-1.0.0.tgz', {
      content: chartArchive(chartFiles({ name: 'held' })),
      mode: 'regular',
    });
    expect(documentsIn((await render(files)).text)).toMatchObject(
      ['db', 'held', 'web'].map((name) => ({ metadata: { name: `shop-${name}` }, data: { version: '1.0.0' } })),
    );
    expect(repository.requests.map(({ path }) => path)).toEqual(['/index.yaml', '/db-1.0.0.tgz']);
  });

  it('reads files with CRLF and a BOM', async () => {
    const dependencies = [{ name: 'near', version: '1.0.0', repository: 'file://../near' }];
    const files = new Map([
      ...web({ '.helmignore': '*.md\n', 'files/a.md': '' }, { dependencies }),
      ...chartFiles({ name: 'near' }, {}, 'apps/near/'),
    ]);
    const respelled = Object.entries(textsOf(files)).map(([path, text]) => [
      path,
      `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    ]);
    expect(documentsIn((await render(filesFromTexts(Object.fromEntries(respelled)))).text)).toEqual(
      documentsIn((await render(files)).text),
    );
  });

  const near = { dependencies: [{ name: 'near', version: '1.0.0', repository: 'file://../near', alias: 'other' }] };
  it.each([
    [
      'a template that does not parse',
      web({ 'templates/bad.yaml': 'a: b\n{{ if }}\n' }),
      /apps\/web\/templates\/bad.yaml:2/,
    ],
    [
      'a value that is missing',
      web({ 'templates/bad.yaml': '\n\na: {{ .Values.no.such }}' }),
      /apps\/web\/templates\/bad.yaml:3/,
    ],
    [
      'output that is not YAML',
      web({ 'templates/bad.yaml': 'a: b\n c: d\n' }),
      /apps\/web\/templates\/bad.yaml.*line 2/,
    ],
    ['values that are not YAML', web({ 'values.yaml': 'a: b\n c: d\n' }), /apps\/web\/values.yaml:2/],
    ['a Chart.yaml that is not YAML', web({ 'Chart.yaml': 'name: web\nversion: [\n' }), /apps\/web\/Chart.yaml:\d/],
    [
      'a subchart',
      new Map([
        ...web(),
        ...chartFiles({ name: 'db' }, { 'templates/bad.yaml': '\n{{ fail "no" }}' }, 'apps/web/charts/data/'),
      ]),
      /apps\/web\/charts\/data\/templates\/bad.yaml:2/,
    ],
    [
      'the values of a subchart',
      new Map([...web(), ...chartFiles({ name: 'db' }, { 'values.yaml': 'a: b\n c: d\n' }, 'apps/web/charts/data/')]),
      /apps\/web\/charts\/data\/values.yaml:2/,
    ],
    [
      'a dependency beside the chart',
      new Map([
        ...web({}, near),
        ...chartFiles({ name: 'near' }, { 'templates/bad.yaml': '\n{{ if }}' }, 'apps/near/'),
      ]),
      /apps\/near\/templates\/bad.yaml:2/,
    ],
  ])('names the file and line of %s', async (_what, files, message) => {
    await expect(render(files)).rejects.toThrow(message);
  });

  it('keeps texts that look like options as texts', async () => {
    const parameters = [{ flag: 'set', text: '--help=--version' }] as const;
    const { text } = await render(web(), { namespace: '--help', parameters, values: ['colour: --debug'] });
    expect(documentsIn(text)).toMatchObject([
      { metadata: { namespace: '--help' }, data: { values: '{"--help":"--version","colour":"--debug"}' } },
    ]);
    await expect(render(web(), { name: '--help' })).rejects.toMatchObject({ code: 'bad-release-name' });
  });

  it('holds values to the schema, and lets Helm fetch no other', async () => {
    const host = await startWebHost((_request, response) => response.end('{}'));
    onTestFinished(host.stop);
    const withSchema = (colour: object) => web({ 'values.schema.json': JSON.stringify({ properties: { colour } }) });
    await expect(render(withSchema({ type: 'number' }))).rejects.toThrow(/colour/);
    await render(withSchema({ $ref: `${host.url}/colour.json` }));
    expect(host.requests).toEqual([]);
  });

  it('leaves out only the parts of a schema that lie elsewhere', async () => {
    const host = await startWebHost((_request, response) => response.end('{}'));
    onTestFinished(host.stop);
    const far = { $ref: `${host.url}/far.json` };
    const near = { $ref: '#/definitions/far' };
    const colours = [far, { not: near }, { oneOf: [near, { type: 'string' }] }, { if: far, else: false }];
    for (const $schema of ['http://json-schema.org/draft-07/schema#', `${host.url}/dialect.json`]) {
      const inner = { $id: `${host.url}/inner.json`, allOf: [far] };
      const properties = { colour: { allOf: [...colours, inner] } };
      const schema = { $schema, required: ['size'], properties, definitions: { far } };
      const files = web({ 'values.schema.json': `\uFEFF${JSON.stringify(schema)}` });
      await expect(render(files)).rejects.toThrow(/size/);
      await render(files, { values: ['size: 1'] });
    }
    await expect(render(web({ 'values.schema.json': `${JSON.stringify(far).slice(0, -1)}` }))).rejects.toThrow();
    expect(host.requests).toEqual([]);
  });

  it('makes dates and small random values differ in the second render, and nothing else', async () => {
    const made = ['now | date "2006"', 'now.Weekday', 'date "01" now', 'randInt 0 1', 'randNumeric 1'];
    const lines = [...made, '"{{ now }}"'].map((code, at) => `k${at}: {{ ${code} | toString | quote }}`);
    const { text, again = '' } = await render(web({ 'templates/a.yaml': lines.join('\n') }));
    expect(text.split('\n').filter((line) => !again.split('\n').includes(line))).toHaveLength(made.length);
    expect(text).toContain('k3: "0"');
    await render(web({ 'templates/a.yaml': 'a: {{ index (list 1 2) (randInt 0 2) }}' }));
  });

  it.each([
    ['a template', { 'templates/a.yaml': 'a: {{ printf "{%s}" (randAlpha 20) | quote }}' }, {}],
    ['a value', { 'templates/a.yaml': 'a: {{ tpl .Values.a . }}' }, { values: ['a: "{{ uuidv4 }}"'] }],
    [
      'a parameter',
      { 'templates/a.yaml': 'a: {{ tpl .Values.a . }}' },
      { parameters: [{ flag: 'set', text: 'a=x{{ uuidv4 }}' }] as const },
    ],
  ])('renders twice when %s makes something up', async (_where, more, release) => {
    const { text, again = text } = await render(web(more), release);
    expect(again).not.toBe(text);
  });
});
