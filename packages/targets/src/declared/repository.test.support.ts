import {
  computeHere,
  type Files,
  filesFromTexts,
  identityLabel,
  identityOf,
  stringifyYaml,
  type ValueMap,
} from '@veranda/krm';
import { gitOptionsFor, Kustomize, kustomizeSettingsSchema } from '@veranda/kustomize';
import { GitCache, snapshotOf } from '@veranda/store';
import { scratchFolder } from '@veranda/testing';
import { onTestFinished } from 'vitest';
import { Builder } from '../builder';
import { objectsOf, type TargetOutput } from '../output/output';
import type { Setting } from '../target';
import { TargetIndex } from '../target-index';

/** A text, or the documents of a YAML file. */
export type Written = Record<string, string | ValueMap | ValueMap[]>;

export const OWN_URL = 'https://git.example.com/acme/config';

export function filesOf(written: Written): Files {
  const textOf = (content: Written[string]): string =>
    typeof content === 'string' ? content : [content].flat().map(stringifyYaml).join('---\n');
  return filesFromTexts(Object.fromEntries(Object.entries(written).map(([path, content]) => [path, textOf(content)])));
}

/** It may ask no host but loopback, and is closed when the test ends. */
export function openRepository(files: Files, setting: Partial<Setting> = {}): Promise<TargetIndex> {
  const settings = kustomizeSettingsSchema.parse({ allowedHosts: ['127.0.0.1'] });
  const git = new GitCache(scratchFolder(), gitOptionsFor(settings));
  const kustomize = new Kustomize({ git, settings });
  onTestFinished(async () => {
    await kustomize.close();
    await git.close();
  });
  const usual = { directory: '', urls: [OWN_URL], branches: ['main'], fetching: {}, audience: 'all' };
  return TargetIndex.of(new Builder(kustomize, computeHere), snapshotOf(files), { ...usual, ...setting });
}

export async function outputOf(index: TargetIndex, name: string): Promise<TargetOutput> {
  const target = await index.find(name);
  if (target) return target.build();
  throw new Error(`There is no ${name} among ${(await index.all()).map((it) => it.name).join(', ')}.`);
}

/** The resources of a target that must build, each by `Kind/name`. */
export async function resourcesOf(index: TargetIndex, name: string): Promise<Record<string, ValueMap>> {
  const output = await outputOf(index, name);
  if (output.status !== 'built') throw new Error(`${name} is ${output.status}: ${output.reason}`);
  return byLabel(objectsOf(output));
}

export function byLabel(objects: readonly ValueMap[]): Record<string, ValueMap> {
  return Object.fromEntries(objects.map((object) => [identityLabel(identityOf(object)), object]));
}

export function configMap(name: string, data: ValueMap = { key: 'one' }): ValueMap {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data };
}

export function deployment(name: string, ...images: string[]): ValueMap {
  const labels = { app: name };
  const containers = images.map((image, at) => ({ name: `c${at}`, image }));
  const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec };
}

/** A chart whose ConfigMap `echo` shows its release and all its values. */
export function echoChart(folder: string, version = '1.0.0'): Written {
  const files = {
    'Chart.yaml': { apiVersion: 'v2', name: 'echo', version },
    'values.yaml': { colour: 'grey', size: { cpu: 1, memory: 1 } },
    'templates/echo.yaml': `apiVersion: v1
kind: ConfigMap
metadata: {name: echo}
data:
  release: {{ .Release.Namespace }}/{{ .Release.Name }}
  version: {{ .Chart.Version }}
  values: {{ toJson .Values | quote }}
`,
    'templates/test.yaml': {
      ...configMap('test'),
      metadata: { name: 'test', annotations: { 'helm.sh/hook': 'test' } },
    },
    'crds/crd.yaml': {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'echoes.example.com' },
    },
  };
  return Object.fromEntries(
    Object.entries(files).map(([path, content]) => [folder ? `${folder}/${path}` : path, content]),
  );
}

/** As an editor on Windows may save them. */
export const SPELLINGS: readonly [name: string, respell: (text: string) => string][] = [
  ['LF', (text) => text],
  ['CRLF and a BOM', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
];
