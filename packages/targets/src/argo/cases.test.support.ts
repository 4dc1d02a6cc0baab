import type { ValueMap } from '@veranda/krm';
import { configMap, deployment, echoChart, type Written } from '../declared/repository.test.support';

const patch = (value: string): string => `- {op: add, path: /data/patched, value: ${value}}`;

/** What the Applications and the generators below read. */
export const SOURCES: Written = {
  'base/kustomization.yaml': {
    resources: ['all.yaml'],
    namePrefix: 'old-',
    commonAnnotations: { team: 'shop' },
    images: [
      { name: 'web', newName: 'example.com/web', newTag: '1' },
      { name: 'side', newName: 'example.com/side', newTag: '1' },
      { name: 'cache', newName: 'example.com/cache', newTag: '1' },
      { name: 'proxy', newName: 'example.com/proxy', newTag: '1' },
    ],
    replicas: [{ name: 'web', count: 2 }],
  },
  'base/all.yaml': [
    deployment('web', 'web', 'side', 'cache', 'proxy', 'db:1', 'localhost:5000/job'),
    configMap('settings'),
  ],
  'extra/kustomization.yaml': {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources: ['extra.yaml'],
  },
  'extra/extra.yaml': configMap('extra'),
  ...echoChart('chart'),
  'chart/templates/cluster.yaml': `{{ if .Capabilities.APIVersions.Has "example.com/v1" }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster}, data: {version: {{ .Capabilities.KubeVersion.Version }} }}
{{ end }}`,
  'chart/big.yaml': { size: { cpu: 8 }, colour: 'red' },
  'chart/motd.txt': 'Hello,\nworld\n',
  'values/helm-files.yaml': { named: 'after the Application' },
  'values/shared.yaml': '\uFEFFcolour: blue\r\nsize:\r\n  memory: 4\r\n',
  ...echoChart('overridden'),
  'overridden/.argocd-source.yaml': {
    helm: { releaseName: 'all', values: null, parameters: [{ name: 'colour', value: 'all' }] },
  },
  'overridden/.argocd-source-overrides.yaml': { helm: { releaseName: 'own' } },
  'plain/a.yaml': [configMap('a'), configMap('a2')],
  'plain/b.yml': '\uFEFFapiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: b\r\n',
  'plain/c.json': JSON.stringify(configMap('c')),
  'plain/list.yaml': { apiVersion: 'v1', kind: 'List', items: [configMap('listed')] },
  'plain/notes.yaml': { notes: 'no resource' },
  'plain/skipped.yaml': `# +argocd:skip-file-rendering\n${JSON.stringify(configMap('skipped'))}\n`,
  'plain/.hidden.yaml': configMap('hidden'),
  'plain/deep/d.yaml': configMap('d'),
  'plain/deep/e-test.yaml': configMap('e'),
  'plain/deep/f1.yaml': configMap('f1'),
  'sites/eu/Shop_A/site.json': JSON.stringify({
    site: { tier: 'gold', replicas: 3000000, zones: ['a', 'b'] },
    region: 'eu',
  }),
  'sites/us/b/site.json': JSON.stringify([{ site: { tier: 'iron' }, region: 'us' }]),
  'sites/us/old/site.json': JSON.stringify({ site: { tier: 'none' }, region: 'us' }),
  'sites/.hidden/c/notes.txt': 'notes',
};

/** The sources of each Application, without their `repoURL`. */
export const APPLICATIONS: Readonly<Record<string, readonly ValueMap[]>> = {
  'kustomize-options': [
    {
      path: 'base',
      kustomize: {
        namePrefix: 'new-',
        nameSuffix: '-a',
        namespace: 'other',
        images: [
          'web:2',
          'side=*:2',
          'cache=example.org/cache:*',
          'proxy=proxy:3',
          `db@sha256:${'0'.repeat(64)}`,
          'localhost:5000/job:$ARGOCD_APP_NAME',
        ],
        replicas: [{ name: 'web', count: '5' }],
        commonLabels: { owner: '$ARGOCD_APP_NAME', project: '$ARGOCD_APP_PROJECT_NAME' },
        commonAnnotations: { kept: '$ARGOCD_APP_NAME' },
        patches: [{ target: { kind: 'ConfigMap' }, patch: patch('one') }],
        components: ['../extra', '../gone'],
        ignoreMissingComponents: true,
      },
    },
  ],
  'kustomize-labels': [
    {
      path: './base/',
      kustomize: {
        commonLabels: { owner: 'me' },
        labelWithoutSelector: true,
        labelIncludeTemplates: true,
        commonAnnotations: { team: '$ARGOCD_APP_NAMESPACE $$5 $OTHER' },
        commonAnnotationsEnvsubst: true,
        forceCommonAnnotations: true,
      },
    },
  ],
  'helm-files': [
    {
      path: 'chart',
      helm: {
        valueFiles: ['big.yaml', '/values/shared.yaml', 'gone.yaml', '../values/$ARGOCD_APP_NAME.yaml'],
        ignoreMissingValueFiles: true,
        values: 'colour: green',
        fileParameters: [{ name: 'motd', path: 'motd.txt' }],
        parameters: [{ name: 'motd', value: 'loses' }],
      },
    },
  ],
  'helm-options': [
    {
      path: 'chart',
      helm: {
        releaseName: 'shop',
        namespace: 'other',
        values: 'unused: true',
        valuesObject: { size: { cpu: null }, on: 'yes', mode: '0755' },
        parameters: [
          { name: 'count', value: '3' },
          { name: 'text', value: '3', forceString: true },
          { name: 'commas', value: 'a,b,,c' },
          { name: 'list', value: '{a,b}' },
          { name: 'a\\.b.c[0]', value: '--help' },
          { name: 'app', value: '$ARGOCD_APP_NAME' },
        ],
        skipCrds: true,
        skipTests: true,
        kubeVersion: '1.29.1',
        apiVersions: ['example.com/v1'],
      },
    },
  ],
  overrides: [{ path: 'overridden', helm: { values: 'kept: true' } }],
  'several-sources': [
    { path: 'chart', helm: { valueFiles: ['$site/values/shared.yaml'] } },
    { ref: 'site' },
    { path: 'plain/deep' },
  ],
  directory: [{ path: 'plain' }],
  'directory-options': [
    {
      path: 'plain',
      directory: { recurse: true, include: '{*.yaml,c.json}', exclude: '{*-test.yaml,deep/f[0-9].yaml}' },
    },
  ],
};

/** Sources that Argo CD cannot build, with a word of its reason and of Veranda's. */
export const BROKEN_APPLICATIONS: Readonly<Record<string, readonly [source: ValueMap, word: string]>> = {
  'annotation-taken': [{ path: 'base', kustomize: { commonAnnotations: { team: 'other' } } }, 'already'],
  'values-missing': [{ path: 'chart', helm: { valueFiles: ['gone.yaml'] } }, 'gone.yaml'],
};

/** The labels of each cluster, by its name. */
export const CLUSTERS = { EU_1: { region: 'eu', tier: 'gold' }, 'us-1': { region: 'us' } } as const;

export interface SetCase {
  readonly generators: readonly ValueMap[];
  readonly name: string;
  /** Templates, which become annotations. */
  readonly shows: readonly string[];
  readonly spec?: ValueMap;
}

const ALL_CLUSTERS = { matchExpressions: [{ key: 'region', operator: 'Exists' }] };
const GO = { goTemplate: true };

function list(...elements: ValueMap[]): ValueMap {
  return { list: { elements } };
}

/** Sets that Argo CD refuses, with its reason and Veranda's. */
export const BROKEN_SETS: Readonly<Record<string, readonly [SetCase, theirs: RegExp, ours: RegExp]>> = {
  'a number in a plain list': [
    { generators: [list({ count: 3 })], name: 'a', shows: [] },
    /value as string/,
    /`count` in its list is no text/,
  ],
  'a plain matrix that gives a parameter twice': [
    { generators: [{ matrix: { generators: [list({ name: 'a' }), list({ name: 'b' })] } }], name: 'a', shows: [] },
    /duplicate key name/,
    /Both generators of its matrix give `name`/,
  ],
  'a missing parameter': [
    {
      generators: [list({ name: 'a' })],
      name: '{{ .other }}',
      shows: [],
      spec: { ...GO, goTemplateOptions: ['missingkey=error'] },
    },
    /no entry for key/,
    /no parameter `other`/,
  ],
};

export function applicationSets(repoURL: string): Record<string, SetCase> {
  const git = (settings: ValueMap): ValueMap => ({ git: { repoURL, revision: 'main', ...settings } });
  const directories: ValueMap[] = [{ path: 'sites/*/*' }, { path: 'sites/*/old', exclude: true }];
  const files: ValueMap[] = [{ path: 'sites/**/site.json' }, { path: 'sites/us/ol[a-d]/*', exclude: true }];
  const ownTemplate = {
    metadata: { labels: { from: 'generator' } },
    spec: { project: '', destination: { namespace: 'own' }, source: { repoURL: '', targetRevision: 'main' } },
  };
  return {
    'plain lists and clusters': {
      generators: [
        {
          list: {
            elements: [{ name: 'a', values: { note: 'say "hi"\n\\' } }],
            elementsYaml: '- name: b',
            template: ownTemplate,
          },
        },
        { ...list({ name: 'c', on: 'yes' }, { name: 'd', on: 'no' }), selector: { matchLabels: { on: 'yes' } } },
        { clusters: { selector: ALL_CLUSTERS, values: { note: '{{metadata.labels.region}}-{{name}}' } } },
      ],
      name: '{{name}}',
      shows: [
        '{{ values.note }}',
        '{{nameNormalized}} {{server}} {{project}}',
        '{{metadata.labels.tier}}',
        '{{unknown}}',
      ],
    },
    'plain git': {
      generators: [
        git({ directories, values: { from: 'folder-{{path[1]}}' } }),
        git({ files, values: { from: 'file-{{region}}' } }),
      ],
      name: '{{values.from}}-{{path.basenameNormalized}}',
      shows: [
        '{{path}} {{path.basename}} {{path[0]}}',
        '{{path.filename}} {{path.filenameNormalized}}',
        '{{site.tier}} {{site.replicas}} {{site.zones.1}}',
      ],
    },
    'plain matrix and merge': {
      generators: [
        {
          matrix: {
            generators: [
              git({ files, pathParamPrefix: 'at' }),
              { clusters: { selector: { matchLabels: { region: '{{region}}' } }, values: { size: 'of-{{name}}' } } },
            ],
          },
        },
        {
          merge: {
            mergeKeys: ['name'],
            generators: [
              { clusters: { selector: ALL_CLUSTERS, values: { size: 'small' } } },
              { clusters: { selector: { matchLabels: { tier: 'gold' } }, values: { size: 'large' } } },
              list({ name: 'us-1', 'values.size': 'medium' }, { name: 'none' }),
            ],
          },
        },
      ],
      name: '{{nameNormalized}}-{{values.size}}',
      shows: ['{{at.path}} {{at.path.basename}} {{at.path[1]}}'],
    },
    'Go git': {
      spec: GO,
      generators: [
        git({ directories, values: { from: 'folder' } }),
        git({ files, values: { from: 'file-{{ .region }}' } }),
      ],
      name: '{{ .values.from }}-{{ .path.basenameNormalized }}',
      shows: ['{{ .path }}', '{{ index .path.segments 1 }}', '{{ .site }}', '{{ dig "site" "tier" "none" . }}'],
    },
    'Go matrix and merge': {
      spec: { ...GO, goTemplateOptions: ['missingkey=error'] },
      generators: [
        {
          matrix: {
            generators: [
              git({ files }),
              { list: { elements: [], elementsYaml: '- {name: "{{ .site.tier }}", region: inner, site: {more: 1}}' } },
            ],
          },
        },
        {
          matrix: {
            generators: [
              list({ region: 'eu', site: {} }),
              { clusters: { selector: { matchLabels: { region: '{{ .region }}' } }, values: { of: '{{ .name }}' } } },
            ],
          },
        },
        {
          merge: {
            mergeKeys: ['name'],
            generators: [
              list({ name: 'x', region: 'eu', site: { a: 1, b: 2 } }, { name: 'y', region: 'us', site: { a: 1 } }),
              { matrix: { generators: [list({ name: 'x', region: '' }), list({ site: { b: 3 } })] } },
            ],
          },
        },
      ],
      name: '{{ .name | normalize }}',
      shows: [
        '{{ .region }}',
        '{{ toJson .site }}',
        '{{ if and (hasKey . "values") .values.of }}{{ .values.of }}{{ end }}',
      ],
    },
    'Go clusters': {
      spec: GO,
      generators: [{ clusters: { selector: ALL_CLUSTERS, values: { at: '{{ index .metadata.labels "region" }}' } } }],
      name: '{{ .nameNormalized }}',
      shows: [
        '{{ .values.at }} {{ .metadata.labels.tier }}',
        '{{ index .metadata.labels "tier" }}',
        '{{ .metadata.annotations }}',
      ],
    },
    'all clusters in one list': {
      spec: GO,
      generators: [{ clusters: { flatList: true } }],
      name: 'all',
      shows: ['{{ len .clusters }}', '{{ range .clusters }}{{ if eq .name "in-cluster" }}{{ . }}{{ end }}{{ end }}'],
    },
    'Go functions and a patch': {
      spec: {
        ...GO,
        templatePatch: `metadata:
  labels:
    {{- range $key, $value := .map }}
    {{ $key }}: "{{ $value }}"
    {{- end }}
spec:
  project: ignored
  destination: {namespace: null}
  {{- if .on }}
  syncPolicy: {automated: {prune: true}}
  {{- end }}
`,
      },
      generators: [
        list({ name: 'Shop-EU', on: true, count: 3, big: 12345678, list: ['b', 'a'], map: { z: 'last', a: 'first' } }),
      ],
      name: '{{ lower .name }}',
      shows: [
        '{{ .count }} {{ .big }} {{ .list }} {{ .map }} {{ .none }}',
        '{{ .none | default "x" }} {{ coalesce .none .name }} {{ ternary "y" "n" .on }} {{ empty .list }} {{ len .list }}',
        '{{ if and .on (eq .name "a" "Shop-EU") }}yes{{ else }}no{{ end }} {{ with .map }}{{ .a }}{{ end }} {{ or .none "z" }}',
        '{{ printf "%s-%v-%q" .name .on .name }} {{ print .name 1 2 "x" }} {{ quote .name }} {{ squote .name }} {{ quote .none }}',
        '{{ .name | trimPrefix "Shop" | trimSuffix "U" | upper }} {{ trunc 4 .name }} {{ trunc -2 .name }} {{ replace "-" "." .name }}',
        '{{ splitList "-" .name | last }} {{ join "," .list }} {{ has "a" .list }} {{ hasKey .map "q" }} {{ base "a/b/" }} {{ dir "a/b/c" }}',
        '{{ toJson .map }} {{ toJson "<a&b>" }} {{ toYaml .map | nindent 2 }}',
        '{{ (split "-" .name)._1 }} {{ title "a b" }} {{ b64enc .name }} {{ sha256sum .name | trunc 8 }}',
      ],
    },
  };
}
