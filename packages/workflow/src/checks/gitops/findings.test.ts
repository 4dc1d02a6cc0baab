import { computeHere, type Files, filesFromTexts, sameFiles, textsOf } from '@veranda/krm';
import { deployableOutput } from '@veranda/render';
import { corpusPackages, hasCorpus } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { withMarks } from '../../files/marks/with-marks';
import { withoutMarks } from '../../files/marks/without-marks';
import { faultsIn } from './findings';
import {
  CASES,
  configMap,
  HOOK,
  kptfile,
  localConfig,
  ROOT_CHART,
  textsFor,
  WITH_SETTERS,
} from './packages.test.support';

const filesOf = (files: Record<string, string>) => filesFromTexts(textsFor({ files }));
const marked = async (files: Record<string, string>) => textsOf(await withMarks(filesOf(files)));
const faultsOf = async (files: Files) =>
  (await faultsIn({ compute: computeHere }, files)).map(
    ({ tool, code, file, line }) => `${tool.id} ${code} ${file}:${line}`,
  );
const MARKER = '# +argocd:skip-file-rendering (added by Veranda: this file is not deployed)';

describe('what the tools would deploy', () => {
  it.each(CASES)('$name', async ({ files, faults }) => {
    const own = filesOf(files);
    const stored = await withMarks(own);
    expect(await faultsOf(stored)).toEqual(faults);
    expect(withoutMarks(stored)).toEqual(own);
    expect(await withMarks(stored)).toEqual(stored);
    expect(deployableOutput(stored).text).toBe(deployableOutput(own).text);
  });

  it('is wrong without the marks', async () => {
    expect(await faultsOf(filesOf({ 'sub/a.yaml': configMap('a'), 'values.yaml': 'a: 1\n' }))).toEqual([
      'argo-cd local-config package-context.yaml:1',
      'flux local-config package-context.yaml:1',
      'argo-cd unread sub/a.yaml:1',
      'flux no-resource values.yaml:1',
      'config-sync no-resource values.yaml:1',
    ]);
  });

  it('takes a hook with a generateName under Argo CD alone', async () => {
    expect(await faultsOf(await withMarks(filesOf({ 'hook.yaml': HOOK })))).toEqual([
      'flux generate-name hook.yaml:1',
      'config-sync generate-name hook.yaml:1',
    ]);
  });

  it('reports a chart or a symlink, and hides neither', async () => {
    const chart = filesOf(ROOT_CHART);
    expect(await withMarks(chart)).toEqual(chart);
    expect(await faultsOf(chart)).toEqual([
      'argo-cd helm Chart.yaml:1',
      'flux chart Chart.yaml:1',
      'config-sync chart Chart.yaml:1',
    ]);
    const linked = new Map(filesOf({})).set('link.yaml', { content: '../other/a.yaml', mode: 'symlink' });
    expect(await faultsOf(await withMarks(linked))).toEqual([
      'argo-cd symlink link.yaml:1',
      'config-sync symlink link.yaml:1',
    ]);
  });

  it('judges overlays by themselves, unless the root deploys something too', async () => {
    const overlays = {
      Kptfile: kptfile(),
      'base/kustomization.yaml': 'resources: [a.yaml]\n',
      'base/a.yaml': configMap('a'),
      'prod/kustomization.yaml': 'resources: [../base]\n',
    };
    expect(await faultsOf(await withMarks(filesFromTexts(overlays)))).toEqual([]);
    expect(await faultsOf(await withMarks(filesOf(overlays)))).toEqual([
      'flux subfolder-kustomization base/kustomization.yaml:1',
      'config-sync subfolder-kustomization base/kustomization.yaml:1',
      'argo-cd subfolder-kustomization prod/kustomization.yaml:1',
      'config-sync subfolder-kustomization prod/kustomization.yaml:1',
    ]);
  });
});

describe('marks', () => {
  it("keep a file's byte order mark, line ends and missing last line break", async () => {
    const texts = await marked({
      Kptfile: WITH_SETTERS,
      'setters.yaml':
        '\uFEFF---\r\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n    name: setters\r\ndata:\r\n  a: |\r\n    b',
      '.sourceignore': '\uFEFF# Ours\r\n*.md',
    });
    expect(texts['setters.yaml']?.split('\r\n')).toEqual([
      '\uFEFF---',
      MARKER,
      'apiVersion: v1',
      'kind: ConfigMap',
      'metadata:',
      '    annotations: # added by Veranda',
      '      config.kubernetes.io/local-config: "true" # added by Veranda',
      '    name: setters',
      'data:',
      '  a: |',
      '    b',
    ]);
    expect(texts['.sourceignore']?.split('\r\n')).toEqual([
      '\uFEFF# Ours',
      '*.md',
      '# Veranda: package-context.yaml is not deployed.',
      '/package-context.yaml',
      '# Veranda: setters.yaml is not deployed.',
      '/setters.yaml',
    ]);
  });

  it.each(['', '\n', '\uFEFF', 'a', 'a\n\n', '/package-context.yaml\n'])(
    'give a .sourceignore of %j back',
    async (own) => {
      expect(textsOf(withoutMarks(filesFromTexts(await marked({ '.sourceignore': own }))))['.sourceignore']).toBe(own);
    },
  );

  it('leave what someone wrote among them', async () => {
    const texts = await marked({ Kptfile: WITH_SETTERS, 'setters.yaml': configMap('setters') });
    const edited = withoutMarks(
      filesFromTexts({
        '.sourceignore': `${texts['.sourceignore']?.replace('# Veranda: setters', '/between.yaml\n$&')}/after.yaml\n`,
        'setters.yaml': texts['setters.yaml']?.replace('  name:', '    team: shop\n$&') ?? '',
      }),
    );
    expect(textsOf(edited)).toEqual({
      '.sourceignore': '/between.yaml\n/after.yaml\n',
      'setters.yaml': configMap('setters').replace('  name:', '  annotations:\n    team: shop\n$&'),
    });
  });

  it('are not taken out of a string that quotes a marked file', async () => {
    const quoted = (await marked({ Kptfile: WITH_SETTERS, 'setters.yaml': configMap('setters') }))['setters.yaml'];
    const files = filesOf({ 'sample.yaml': `${configMap('sample')}  file: |\n${quoted?.replace(/^(?=.)/gm, '    ')}` });
    expect(withoutMarks(files)).toEqual(files);
  });

  it.skipIf(!hasCorpus())('come off every real package to the byte, and change nothing that it deploys', async () => {
    for (const { name, files } of corpusPackages()) {
      const stored = await withMarks(files);
      expect(sameFiles(withoutMarks(stored), files), name).toBe(true);
      expect(deployableOutput(stored).text, name).toBe(deployableOutput(files).text);
    }
  });

  it('never go into an encrypted file, or one that kustomize reads', async () => {
    const files = {
      'keys.yaml': `${localConfig('keys')}sops:\n  mac: ENC[AES256_GCM,data:AA==]\n`,
      'app/kustomization.yaml': 'configMapGenerator:\n- {name: a, files: [values.yaml]}\n',
      'app/values.yaml': 'a: 1\n',
    };
    const texts = await marked(files);
    expect(texts).toMatchObject(files);
    expect(texts['.argocd-source.yaml']).toContain('exclude: keys.yaml');
    expect(texts['.sourceignore']).not.toContain('app/');
  });
});
