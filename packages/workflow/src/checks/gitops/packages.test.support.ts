export const configMap = (name: string, metadata = ''): string =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${metadata}data:\n  a: b\n`;
export const localConfig = (name: string): string =>
  configMap(name, '  annotations:\n    config.kubernetes.io/local-config: "true"\n');
export const kptfile = (rest = ''): string => `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n${rest}`;
export const WITH_SETTERS = kptfile(
  'pipeline:\n  mutators:\n    - image: ghcr.io/kptdev/krm-functions-catalog/apply-setters:v0.2\n      configPath: setters.yaml\n',
);

const json = (name: string, annotations = {}): string =>
  JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, annotations } });
const LOCAL = { 'config.kubernetes.io/local-config': 'true' };
const list = (...items: string[]): string =>
  `apiVersion: v1\nkind: List\nitems:\n${items.map((it) => `- ${it}\n`).join('')}`;
const generated = (metadata = ''): string => configMap('once-', metadata).replace('name:', 'generateName:');
const windows = (text: string): string => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
const kustomized = (folder: string): Record<string, string> => ({
  [`${folder}/kustomization.yaml`]: 'resources: [part.yaml]\nnameSuffix: -built\n',
  [`${folder}/part.yaml`]: configMap('part'),
});
const chart = (folder: string): Record<string, string> => ({
  [`${folder}Chart.yaml`]: 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  [`${folder}templates/map.yaml`]: configMap('{{ .Release.Name }}'),
});
const ENCRYPTED = 'sops:\n  mac: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]\n';

export interface Case {
  readonly name: string;
  /** Beside a Kptfile, a package context and `web.yaml`. */
  readonly files: Readonly<Record<string, string>>;
  /** As `tool code file:line`. */
  readonly faults: readonly string[];
}

export function textsFor({ files }: Pick<Case, 'files'>): Record<string, string> {
  return {
    Kptfile: kptfile(),
    'package-context.yaml': localConfig('kptfile.kpt.dev'),
    'web.yaml': configMap('web'),
    ...files,
  };
}

const each = (code: string, place: string): string[] =>
  ['argo-cd', 'flux', 'config-sync'].map((tool) => `${tool} ${code} ${place}`);

/** The integration tests hand each of these to a real Argo CD too. */
export const CASES: readonly Case[] = [
  {
    name: 'local-config',
    files: { 'more.yml': `---\n# Notes\n${localConfig('more')}---\n${localConfig('most')}` },
    faults: [],
  },
  { name: 'unannotated-setters', files: { Kptfile: WITH_SETTERS, 'setters.yaml': configMap('setters') }, faults: [] },
  {
    name: 'windows',
    files: {
      Kptfile: WITH_SETTERS,
      'setters.yaml': windows(configMap('setters').trimEnd()),
      '.sourceignore': windows('*.md'),
    },
    faults: [],
  },
  {
    name: 'flow-setters',
    files: {
      Kptfile: WITH_SETTERS,
      'setters.yaml': '{apiVersion: v1, kind: ConfigMap, metadata: {name: setters}, data: {a: b}}\n',
    },
    faults: [],
  },
  {
    name: 'anchored-setters',
    files: {
      Kptfile: WITH_SETTERS,
      'setters.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: &m\n  name: setters\nx: *m\n',
    },
    faults: ['config-sync applied setters.yaml:1'],
  },
  {
    name: 'krmignore',
    files: {
      '.krmignore': 'examples/\nold*\n',
      'examples/a.yaml': configMap('a'),
      'examples/b.json': json('b', { a: 'b' }),
      'old [1]*.yaml': configMap('web', '  annotations:\n    a: b\n'),
    },
    faults: [],
  },
  {
    name: 'subpackage',
    files: {
      'db/Kptfile': kptfile(),
      'db/package-context.yaml': localConfig('kptfile.kpt.dev'),
      'db/deep/db.yml': configMap('db'),
      'blank.yaml': '# None\n',
    },
    faults: [],
  },
  { name: 'list', files: { 'list.yaml': list(json('a'), json('b')) }, faults: [] },
  {
    name: 'helm-test',
    files: { 'test.yaml': configMap('test', '  annotations:\n    helm.sh/hook: test\n') },
    faults: ['argo-cd helm-hook test.yaml:1'],
  },
  { name: 'default-ignored', files: { 'cloudbuild.yaml': configMap('build') }, faults: [] },
  {
    name: 'local-json',
    files: { 'a, {b}.json': json('a', LOCAL), 'sub/c.json': json('c', LOCAL), 'sub/d.yaml': configMap('d') },
    faults: [],
  },
  { name: 'encrypted-local-config', files: { 'keys.yaml': localConfig('keys') + ENCRYPTED }, faults: [] },
  {
    name: 'root-kustomization',
    files: {
      'kustomization.yaml':
        'resources: [web.yaml, a.json, package-context.yaml, sub]\nconfigMapGenerator:\n- {name: values, files: [values.yaml, logo.png]}\n',
      'a.json': json('a'),
      'values.yaml': 'replicas: 1\n',
      'logo.png': 'PNG',
      'unlisted.yaml': configMap('unlisted'),
      ...kustomized('sub'),
    },
    faults: [],
  },
  {
    name: 'values',
    files: { 'values.yaml': 'replicas: 1\n', 'board.json': '{"title": "Web"}' },
    faults: ['config-sync no-resource board.json:1', 'config-sync no-resource values.yaml:1'],
  },
  { name: 'json', files: { 'a.json': json('a') }, faults: ['flux json a.json:1'] },
  {
    name: 'status',
    files: { 'a.yaml': `${configMap('a')}status: {phase: Old}\n` },
    faults: ['config-sync status a.yaml:1'],
  },
  {
    name: 'mixed',
    files: { 'all.yaml': `${configMap('a')}---\n${localConfig('b')}` },
    faults: ['argo-cd local-config all.yaml:8', 'flux local-config all.yaml:8'],
  },
  {
    name: 'mixed-list',
    files: { 'list.yaml': list(json('a'), json('b', LOCAL)) },
    faults: each('local-config', 'list.yaml:5'),
  },
  {
    name: 'mixed-with-values',
    files: { 'all.yaml': `${configMap('a')}---\nreplicas: 1\n` },
    faults: each('no-resource', 'all.yaml:8'),
  },
  { name: 'generate-name', files: { 'once.yaml': generated() }, faults: each('generate-name', 'once.yaml:1') },
  {
    name: 'own-marker',
    files: { 'a.yaml': `${configMap('a')}# +argocd:skip-file-rendering\n` },
    faults: ['argo-cd skipped a.yaml:7'],
  },
  { name: 'own-ignore', files: { '.sourceignore': '# Ours\nweb.*\n' }, faults: ['flux ignored .sourceignore:2'] },
  {
    name: 'own-argo-source',
    files: { '.argocd-source.yaml': 'directory: {exclude: "{x,y}*"}\n', 'sub/a.yaml': configMap('a') },
    faults: ['config-sync no-resource .argocd-source.yaml:1', 'argo-cd unread sub/a.yaml:1'],
  },
  { name: 'jsonnet', files: { 'main.jsonnet': json('a') }, faults: ['argo-cd jsonnet main.jsonnet:1'] },
  {
    name: 'subfolder-kustomization',
    files: kustomized('sub'),
    faults: ['argo-cd', 'config-sync'].map((tool) => `${tool} subfolder-kustomization sub/kustomization.yaml:1`),
  },
  {
    name: 'listed-function-config',
    files: {
      'kustomization.yaml': 'resources: [web.yaml, fn.yaml]\n',
      'fn.yaml': 'apiVersion: fn.kpt.dev/v1alpha1\nkind: SetLabels\nmetadata:\n  name: fn\n',
    },
    faults: each('applied', 'fn.yaml:1'),
  },
  {
    name: 'chart-in-folder',
    files: { ...chart('chart/'), 'sub/a.yaml': configMap('a') },
    faults: ['flux chart chart/Chart.yaml:1', 'config-sync chart chart/Chart.yaml:1'],
  },
];

export const ROOT_CHART = chart('');
export const HOOK = generated('  annotations:\n    argocd.argoproj.io/hook: PreSync\n');
