import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { filesFromTexts, identityOf, parseYaml, textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { hasProgram, scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { deployableOutput, resourceListOutput } from '../index';
import { configMap, kptfile } from '../packages.test-support';

const annotated = (name: string, annotation: string) => `${configMap(name)}  annotations:\n    ${annotation}\n`;
const namesIn = (text: string) => parseYaml(text).parts.map(({ document }) => identityOf(document.value).name);

const FILES = filesFromTexts({
  Kptfile: kptfile([{ image: 'set-labels', configPath: 'shared.yaml' }]),
  'a.json': '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "json"}}',
  'b.yaml': `\uFEFF${annotated('marked', 'internal.kpt.dev/upstream-identifier: x').trimEnd().replaceAll('\n', '\r\n')}`,
  'crd.yaml': 'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: crd}\n',
  'kustomization.yaml': 'patches:\n- path: patch.yaml\npatchesStrategicMerge: [./sub/patch.yaml]\n',
  'local.yaml': annotated('local', 'config.kubernetes.io/local-config: "yes"'),
  'patch.yaml': configMap('patch'),
  'shared.yaml': annotated('shared', 'config.kubernetes.io/local-config: "false"'),
  'sub/Kptfile': kptfile([], {}, [{ image: 'kubeval', configPath: './config.yaml' }]),
  'sub/config.yaml': configMap('config'),
  'sub/patch.yaml': configMap('patch'),
  'unused.yaml': 'apiVersion: fn.kpt.dev/v1alpha1\nkind: SetLabels\nmetadata: {name: unused}\n',
  'values.yaml': 'replicas: 1\n',
});

it('leaves out all that is not for the cluster, and says what kustomize would do', () => {
  const { text, notes } = deployableOutput(FILES);
  expect(namesIn(text)).toEqual(['json', 'crd', 'marked', 'shared']);
  expect(text).toMatch(/^apiVersion: v1\n/);
  expect(text).toContain(`---\n${configMap('marked')}---\n`);
  expect(notes).toEqual([
    expect.stringMatching(/kustomization.yaml, patch.yaml, sub\/patch.yaml\. Use `veranda build`/),
  ]);
});

it('prints every resource when asked to', () => {
  const { text, notes } = deployableOutput(FILES, { includeLocalConfig: true });
  expect(namesIn(text)).toHaveLength(12);
  expect(notes).toEqual([]);
});

describe.skipIf(!hasProgram('kpt'))('a ResourceList', () => {
  it('is one from which the real kpt writes the package back', () => {
    const texts = { Kptfile: kptfile([]), 'sub/a.yaml': `${configMap('a', 'k: v # note')}---\n${configMap('b')}` };
    const folder = join(scratchFolder(), 'out');
    execFileSync('kpt', ['fn', 'sink', folder], { input: resourceListOutput(filesFromTexts(texts)), stdio: 'pipe' });
    expect(textsOf(readFolder(folder))['sub/a.yaml']).toBe(texts['sub/a.yaml']);
  });
});
