import { type Files, stringifyYaml, textsOf, type Value, type ValueMap } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { readDesiredState } from '../desired/desired-state';
import { project } from './project';

const GROUP = 'config.porch.kpt.dev';
const upstream = { repo: 'blueprints', package: 'web', revision: 1 };
const set = (...targets: Value[]) =>
  stringifyYaml({
    apiVersion: `${GROUP}/v1alpha2`,
    kind: 'PackageVariantSet',
    metadata: { name: 'edge' },
    spec: { upstream, targets },
  });
const repository = (name: string, labels: ValueMap = {}) =>
  stringifyYaml({
    apiVersion: `${GROUP}/v1alpha1`,
    kind: 'Repository',
    metadata: { name, labels },
    spec: { git: { repo: `/srv/git/${name}.git` } },
  });
const cluster = (name: string, labels: ValueMap) =>
  stringifyYaml({ apiVersion: 'example.com/v1', kind: 'Cluster', metadata: { name, labels }, spec: {} });

const withObjects = (files: Files, ...objects: string[]) => project(files, { yaml: objects.join('---\n') });
const { files: sites } = withObjects(
  new Map(),
  repository('lima', { tier: 'edge', region: 'sa' }),
  repository('oslo', { tier: 'edge', region: 'eu', canary: 'true' }),
  repository('pune', { tier: 'core' }),
  cluster('alpha', { home: 'oslo' }),
  cluster('beta', { home: 'lima' }),
);
const membersOf = (...targets: Value[]) => {
  const { plan, files } = withObjects(sites, set(...targets));
  expect(plan.problems).toEqual([]);
  return Object.fromEntries([...readDesiredState(files).variants].map(([name, { spec }]) => [name, spec]));
};
const errorsOf = (yaml: string) =>
  project(sites, { yaml }).plan.problems.map(({ line, message }) => [yaml.split('\n')[line - 1]?.trim(), message]);

describe('the targets of a set', () => {
  it.each<[ValueMap, string[]]>([
    [{}, ['lima', 'oslo', 'pune']],
    [{ matchLabels: { tier: 'edge' } }, ['lima', 'oslo']],
    [{ matchExpressions: [{ key: 'region', operator: 'In', values: ['eu', 'us'] }] }, ['oslo']],
    [{ matchExpressions: [{ key: 'region', operator: 'NotIn', values: ['eu'] }] }, ['lima', 'pune']],
    [{ matchExpressions: [{ key: 'constructor', operator: 'Exists' }] }, []],
    [{ matchLabels: { tier: 'edge' }, matchExpressions: [{ key: 'canary', operator: 'DoesNotExist' }] }, ['lima']],
  ])('selects repositories by %j', (repositorySelector, names) => {
    expect(Object.keys(membersOf({ repositorySelector }))).toEqual(names.map((name) => `edge-${name}-web`));
  });

  it('selects objects, and fills every part of the template', () => {
    const template = {
      downstream: { repoExpr: 'target.labels.home', packageExpr: 'packageDefault + "-" + repoDefault' },
      labels: { region: 'none', team: 'shop' },
      labelExprs: [{ key: 'region', valueExpr: 'repository.labels.region' }],
      packageContext: { dataExprs: [{ keyExpr: 'target.name', value: 'on' }], removeKeyExprs: ['repository.name'] },
      injectors: [{ kind: 'Cluster', nameExpr: 'target.name' }],
      pipeline: { mutators: [{ image: 'set-labels', configMapExprs: [{ key: 'of', valueExpr: 'upstream.name' }] }] },
    };
    const members = membersOf({ objectSelector: { apiVersion: 'example.com/v1', kind: 'Cluster' }, template });
    expect(Object.keys(members)).toEqual(['edge-lima-web-beta', 'edge-oslo-web-alpha']);
    expect(members['edge-oslo-web-alpha']).toMatchObject({
      downstream: { repo: 'oslo', package: 'web-alpha' },
      labels: { region: 'eu', team: 'shop' },
      packageContext: { data: { alpha: 'on' }, removeKeys: ['oslo'] },
      injectors: [{ kind: 'Cluster', name: 'alpha' }],
      pipeline: { mutators: [{ image: 'set-labels', configMap: { of: 'blueprints.web.v1' } }] },
    });
  });

  it('lets the last of two targets for one package win', () => {
    const members = membersOf(
      { repositorySelector: {}, template: { labels: { size: 'small' } } },
      { repositories: [{ name: 'oslo' }], template: { labels: { size: 'large' } } },
    );
    expect(Object.values(members).map(({ labels }) => labels?.size)).toEqual(['small', 'large', 'small']);
  });

  it('cuts long names to 63 characters that still differ', () => {
    const packageNames = ['a', 'b'].map((end) => 'x'.repeat(60) + end);
    const cut = expect.stringMatching(/^edge-oslo-x{44}-[\da-f]{8}$/);
    expect(Object.keys(membersOf({ repositories: [{ name: 'oslo', packageNames }] }))).toEqual([cut, cut]);
  });
});

describe('a mistake', () => {
  it.each([
    ['repository.labels.region', /^For pune: .*field not found: region/],
    ['target.spec.size', /^For lima and 2 more: .*field not found: spec/],
    ['size(repoDefault)', /must give a string/],
    ['repoDefault +', /not valid CEL/],
    ['""', /cannot name a package/],
    [' ', /is empty/],
    ['[1].map(a, [1].map(b, [1].map(c, c)))', /2 loops/],
  ])('in the expression %j is told for its targets', (packageExpr, message) => {
    const yaml = set({ repositorySelector: {}, template: { downstream: { packageExpr } } });
    expect(errorsOf(yaml)).toEqual([[expect.stringContaining('packageExpr'), expect.stringMatching(message)]]);
  });

  it('is placed in the text that was sent, whatever comes before it', () => {
    const yaml = `# Sites\n---\n${repository('rome')}---\n${set({ repositorySelektor: {} })}`;
    expect(errorsOf(yaml)).toEqual([['- repositorySelektor: {}', expect.stringContaining('repositorySelector')]]);
  });

  it.each([
    ['apiVersion: v1\nkind: Secret\nmetadata: {name: token}\n', /plain text/],
    ['apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ../up}\n', /cannot name an object/],
    [repository('rome').replace('/srv/git/rome', '/srv/git/oslo'), /also registered as "oslo"/],
    [repository('rome').replace('/srv', 'https://me:secret@git.example.com'), /password or token/],
    [`${repository('rome')}---\n${repository('rome')}`, /given twice/],
    [set({ repositorySelector: { matchLabels: { '': 'edge' } } }), /Name the label/],
    [set({ repositorySelector: {}, template: { packageContext: { data: { name: 'x' } } } }), /context key `name`/],
  ])('refuses the change: %#', (yaml, message) => {
    expect(errorsOf(yaml)).toEqual([[expect.any(String), expect.stringMatching(message)]]);
  });

  it('never turns into a deletion', () => {
    const { files } = withObjects(sites, set({ repositorySelector: {} }));
    const broken = set({
      repositorySelector: {},
      template: { labelExprs: [{ key: 'a', valueExpr: 'target.labels.region' }] },
    });
    expect(withObjects(files, broken).plan).toMatchObject({ problems: [{ severity: 'error' }], deletions: [] });
  });
});

describe('a change', () => {
  const edge = { repositorySelector: { matchLabels: { tier: 'edge' } } };

  it('plans what it creates, changes, deletes and orphans', () => {
    const pune = { repositories: [{ name: 'pune' }], template: { deletionPolicy: 'orphan' } };
    const { files } = withObjects(sites, set(edge, pune));
    const template = { packageContext: { data: { a: 'b' } } };
    const { plan } = withObjects(
      files,
      set({ repositories: [{ name: 'oslo', packageNames: ['web', 'shop'] }], template }),
    );
    expect(plan.targets.map(({ action, repo, package: name }) => `${action} ${repo}/${name}`)).toEqual([
      'delete lima/web',
      'orphan pune/web',
      'create oslo/shop',
      'change oslo/web',
    ]);
    expect(plan.deletions).toEqual(['lima/web']);
  });

  it('is the same from a file with CRLF, a byte order mark and blank documents, or from a List', () => {
    const objects = [repository('rome', { tier: 'edge' }), set(edge)];
    const saved = `\uFEFF---\n${objects.join('---\n---\n').trimEnd()}`.replaceAll('\n', '\r\n');
    const list = `apiVersion: v1\nkind: List\nitems:\n${objects.map((yaml) => `- ${yaml.trimEnd().replaceAll('\n', '\n  ')}\n`).join('')}`;
    const { plan } = withObjects(sites, ...objects);
    expect(plan.targets).toHaveLength(3);
    expect([saved, list].map((yaml) => project(sites, { yaml }).plan)).toEqual([plan, plan]);
  });

  it('replaces an object where it lies, and keeps its neighbours and its comments', () => {
    const [first, second] = [`# Ours\n${repository('lima')}`, repository('oslo')];
    const files: Files = new Map([['all.yaml', { mode: 'regular', content: `${first}---\n${second}` }]]);
    const edited = `${repository('oslo', { tier: 'edge' })}# Moved in May\n`;
    expect(textsOf(withObjects(files, edited).files)).toEqual({ 'all.yaml': `${first}---\n${edited}` });
  });
});
