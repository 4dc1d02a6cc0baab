import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Files, ValueMap } from '@veranda/krm';
import { builtResources } from '@veranda/render';
import { readFolder } from '@veranda/store/folder';
import { corpusPath, hasCorpus, hasProgram, scratchFolderWith, startChartRepository } from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  byLabel,
  echoChart,
  filesOf,
  openRepository,
  outputOf,
  resourcesOf,
  type Written,
} from '../declared/repository.test.support';
import { objectsOf } from '../output/output';
import { VARYING_MARK } from '../output/varying';

async function printedBy(files: Files, program: string, ...args: string[]) {
  const cwd = scratchFolderWith(files);
  return builtResources(
    (await promisify(execFile)(program, args, { cwd, env: { PATH: process.env.PATH, HOME: cwd } })).stdout,
  );
}

describe.skipIf(!hasProgram('helm') || !hasCorpus())("podinfo's chart", () => {
  it.each(['', 'values-prod.yaml'])('equals `helm template` with the values %j', async (values) => {
    const files = readFolder(corpusPath('gitops', 'podinfo', 'charts'));
    const output = await outputOf(await openRepository(files), values ? `podinfo#${values}` : 'podinfo');
    const printed = await printedBy(
      files,
      'helm',
      'template',
      'podinfo',
      'podinfo',
      ...(values ? [`--values=podinfo/${values}`] : []),
    );
    // Its tests have random names.
    const expected = JSON.stringify(printed).replace(/(?<=-test-)\w{5}"/g, `${VARYING_MARK}"`);
    expect(expected).toContain(VARYING_MARK);
    expect(byLabel(objectsOf(output))).toEqual(byLabel(JSON.parse(expected)));
  });
});

const SECRETS = `{{ $ca := genCA "ca" 1 }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ randAlphaNum 20 | b64enc }}
  ca.crt: {{ $ca.Cert | b64enc }}
stringData:
  user: {{ .Values.colour }}
  year: {{ now | date "2006" | quote }}
  ca.key: {{ $ca.Key | quote }}
  app.ini: |
    port = 80
    salt = {{ uuidv4 }}
`;

describe.skipIf(!hasProgram('helm', 'kustomize', 'tar'))('a chart', () => {
  const overlay = (chart: ValueMap, more: ValueMap = {}): Written => ({
    'site/kustomization.yaml': { helmCharts: [{ name: 'echo', releaseName: 'shop', ...chart }], ...more },
  });

  it.each([
    ['by itself', 'site/charts/echo', {}],
    ['in a kustomization', 'site', overlay({})],
  ])('has a mark for what it makes up, %s', async (_how, name, more) => {
    const index = await openRepository(
      filesOf({ ...echoChart('site/charts/echo'), 'site/charts/echo/templates/secret.yaml': SECRETS, ...more }),
    );
    const output = await outputOf(index, name);
    expect(byLabel(objectsOf(output))['Secret/login']).toEqual({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'login' },
      data: { password: VARYING_MARK, 'ca.crt': VARYING_MARK },
      stringData: {
        user: 'grey',
        year: VARYING_MARK,
        'ca.key': VARYING_MARK,
        'app.ini': `port = 80\n${VARYING_MARK}\n`,
      },
    });
    expect(output.manifests).not.toContain(VARYING_MARK);
  });

  it('gives the same text each time, though its random names sort differently', async () => {
    const jobs =
      '{{ range until 6 }}\n---\n{apiVersion: batch/v1, kind: Job, metadata: {name: {{ randAlpha 12 | lower }}-job }, spec: {completions: {{ . }} }}\n{{ end }}';
    const files = filesOf({
      ...echoChart('site/charts/echo'),
      'site/charts/echo/templates/jobs.yaml': jobs,
      ...overlay({}),
    });
    const [first, second] = await Promise.all([1, 2].map(async () => outputOf(await openRepository(files), 'site')));
    expect(first?.text).toBe(second?.text);
    expect(first?.text?.match(/completions: \d/g)).toHaveLength(6);
  });

  it('builds in `helmCharts` as with `kustomize build --enable-helm`', async () => {
    const repository = await startChartRepository();
    onTestFinished(repository.stop);
    for (const version of ['1.0.0', '1.1.0', '2.0.0-rc.1']) repository.publish(filesOf(echoChart('', version)));
    const remote = { repo: repository.url, skipTests: true };
    const charts: Record<string, ValueMap> = {
      local: {
        namespace: 'shop',
        includeCRDs: true,
        valuesInline: { size: { cpu: 2 } },
        additionalValuesFiles: ['more.yaml'],
      },
      exact: {
        ...remote,
        version: '1.0.0',
        valuesFile: 'more.yaml',
        valuesInline: { colour: 'blue' },
        valuesMerge: 'merge',
      },
      newest: { ...remote, devel: true, releaseName: '', valuesInline: { colour: '--help' }, valuesMerge: 'replace' },
    };
    const files = filesOf({
      'kustomization.yaml': { resources: Object.keys(charts) },
      ...Object.fromEntries(
        Object.entries(charts).flatMap(([name, chart]) => [
          [
            `${name}/kustomization.yaml`,
            { namePrefix: `${name}-`, helmCharts: [{ name: 'echo', releaseName: 'shop', ...chart }] },
          ],
          [`${name}/more.yaml`, '\uFEFFcolour: red\r\n'],
        ]),
      ),
      ...echoChart('local/charts/echo'),
    });
    const expected = byLabel(await printedBy(files, 'kustomize', 'build', '--enable-helm'));
    expect(Object.keys(expected)).toHaveLength(5);
    expect(await resourcesOf(await openRepository(files), '.')).toEqual(expected);
  });

  it.each([
    [
      'a broken template',
      { 'site/charts/echo/templates/bad.yaml': '\n{{ if }}', ...overlay({}) },
      /\(site\/charts\/echo\/templates\/bad.yaml:2\)/,
    ],
    [
      'a release that is named like an option',
      overlay({ releaseName: '--help' }),
      /^site\/kustomization.yaml:2: "--help" cannot name/,
    ],
  ])('fails in `helmCharts` with the place of %s', async (_what, more, reason) => {
    const index = await openRepository(filesOf({ ...echoChart('site/charts/echo'), ...more }));
    expect(await outputOf(index, 'site')).toMatchObject({ status: 'failed', reason: expect.stringMatching(reason) });
  });

  it('takes a namespace in `helmCharts` that looks like an option as a text', async () => {
    const index = await openRepository(
      filesOf({ ...echoChart('site/charts/echo'), ...overlay({ namespace: '--help' }) }),
    );
    expect(await resourcesOf(index, 'site')).toMatchObject({ 'ConfigMap/echo': { data: { release: '--help/shop' } } });
  });
});
