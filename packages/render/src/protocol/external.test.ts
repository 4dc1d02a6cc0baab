import { cloneValue, filesFromTexts, parseDocument, stringifyYaml, type ValueMap } from '@veranda/krm';
import { expect, it } from 'vitest';
import { type ExternalRunner, renderPackage } from '../index';
import { configMap, failure, kptfile, rendered } from '../packages.test-support';

const TEXTS = {
  Kptfile: kptfile([{ image: 'example.com/fn', configMap: { count: '1' }, exclude: [{ kind: 'Kptfile' }] }]),
  'kustomization.yaml': 'resources: [sub]\n',
  'sub/Kptfile': kptfile([]),
  'sub/a.yaml': `${configMap('first')}  annotations: {}\n---\n${configMap('a', 'z: &z 0755 # kpt-set: ${v}', 'b: *z', 'c: "on"')}`,
};

const printing = (print: (input: string) => string, exitCode = 0): { runner: ExternalRunner } => ({
  runner: () => async (input) => ({ exitCode, stdout: print(input), stderr: '' }),
});
/** Like most libraries, loses comments and spelling. */
const editing = (edit: (list: ValueMap & { items: ValueMap[] }) => unknown, exitCode = 0) =>
  printing((input) => {
    const list = cloneValue(parseDocument(input).value!) as ValueMap & { items: ValueMap[] };
    edit(list);
    return JSON.stringify(list);
  }, exitCode);

it('sends the selection with its annotations, comments and config', async () => {
  let sent = '';
  await rendered(
    TEXTS,
    printing((input) => (sent += sent ? '' : input)),
  );
  expect(sent).toContain('# kpt-set: ${v}');
  const annotations = {
    'internal.config.kubernetes.io/path': 'a.yaml',
    'config.kubernetes.io/path': 'a.yaml',
    'internal.config.kubernetes.io/index': '1',
    'internal.config.kubernetes.io/id': '3',
    'internal.config.kubernetes.io/package-path': '/sub',
  };
  expect(parseDocument(sent).value).toMatchObject({
    apiVersion: 'config.kubernetes.io/v1',
    items: [{ resources: ['sub'] }, {}, { metadata: { name: 'a', annotations }, data: { b: 493, c: 'on' } }],
    functionConfig: { kind: 'ConfigMap', metadata: { name: 'function-input' }, data: { count: '1' } },
  });
});

it('changes no byte for a function that only loses comments and order', async () => {
  expect(
    await rendered(
      TEXTS,
      editing(({ items }) => items.reverse()),
    ),
  ).toEqual(TEXTS);
});

it('keeps a resource in its file when its annotations are lost', async () => {
  const texts = await rendered(
    TEXTS,
    editing(({ items }) => Object.assign(items[2]!, { metadata: { name: 'a' }, extra: 1 })),
  );
  expect(texts).toEqual({ ...TEXTS, 'sub/a.yaml': `${TEXTS['sub/a.yaml']}extra: 1\n` });
});

it('takes the comments that a function writes', async () => {
  const texts = await rendered(
    TEXTS,
    printing((input) => input.replace(/c: "on".*/, 'c: "on" # new')),
  );
  expect(texts['sub/a.yaml']).toBe(TEXTS['sub/a.yaml'].replace('"on"', '"on" # new'));
});

it('takes an absolute path from the root of the package', async () => {
  const texts = await rendered(
    TEXTS,
    printing((input) =>
      input.replaceAll(' config.kubernetes.io/path: a.yaml', ' config.kubernetes.io/path: /etc/b.yaml'),
    ),
  );
  expect(texts).toEqual({ ...TEXTS, 'sub/a.yaml': undefined, 'sub/etc/b.yaml': TEXTS['sub/a.yaml'] });
});

const RESULT = { message: 'Too much', severity: 'error', field: { path: 'data.b' } };

it.each([
  ['current', [{ ...RESULT, resourceRef: { kind: 'ConfigMap', name: 'a' } }]],
  ['older', { name: 'fn', items: [{ ...RESULT, resourceRef: { kind: 'ConfigMap', metadata: { name: 'a' } } }] }],
])('places results of the %s form, and lets only the exit code fail the step', async (_, results) => {
  const reporting = (exitCode: number) => editing((list) => Object.assign(list, { results }), exitCode);
  expect(await failure(TEXTS, reporting(1))).toBe('sub/a.yaml:13: fn: Too much');
  const { status, problems, steps } = await renderPackage(filesFromTexts(TEXTS), reporting(0));
  expect({ status, problems }).toMatchObject({ status: 'clean', problems: [{ severity: 'warning', line: 13 }] });
  expect(steps[0]!.results).toMatchObject([{ severity: 'error', resource: 'ConfigMap/a', field: 'data.b' }]);
});

it.each([
  ['', 'printed nothing'],
  ['Starting up\n', 'printed "Starting up\\n"'],
  ['kind: ResourceList\nitems: [', 'must print a ResourceList'],
  ['kind: ResourceList\n', 'has no `items`'],
  [stringifyYaml({ kind: 'ResourceList', items: [1] }), 'must be a list of resources'],
])('deletes nothing when a function prints %j', async (stdout, message) => {
  expect(
    await failure(
      TEXTS,
      printing(() => stdout),
    ),
  ).toContain(message);
});
