import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, parseDocument, textsOf, withTexts } from '@veranda/krm';
import { readFolder, writeFolder } from '@veranda/store/folder';
import { scratchFolder } from '@veranda/testing';
import { beforeAll, expect, it, vi } from 'vitest';
import { readConfig } from '../config';
import { runnerSettingsSchema } from '../rendering';
import { bundleWorker, packageWith, SETTINGS_YAML } from '../rendering/rendering.test.support';
import { functionSettings, type RenderCommandOptions, runRender } from './render';

const NAMESPACE = { image: 'set-namespace:v0.4.1', configMap: { namespace: 'jobs' } };
const INPUT = packageWith([NAMESPACE], {
  'README.md': 'About\n',
  'kustomization.yaml': 'resources: [settings.yaml]\n',
});
const RENDERED = SETTINGS_YAML.replace('data:\n  mode', '  namespace: jobs\ndata:\n  mode');

let workerScript: URL;
beforeAll(async () => {
  workerScript = await bundleWorker();
});

async function run(files: Files, options: Partial<RenderCommandOptions> = {}, folder = scratchFolder()) {
  if (files.size > 0) writeFolder(folder, files);
  const printed = { stdout: '', stderr: '' };
  const collect = (stream: keyof typeof printed, text: unknown) => {
    printed[stream] += text;
    return true;
  };
  vi.spyOn(process.stdout, 'write').mockImplementation((text) => collect('stdout', text));
  vi.spyOn(console, 'log').mockImplementation((text) => collect('stdout', `${text}\n`));
  vi.spyOn(console, 'error').mockImplementation((text) => collect('stderr', `${text}\n`));
  const functions = runnerSettingsSchema.parse(undefined);
  const code = await runRender(folder, { functions, workerScript, ...options }).finally(vi.restoreAllMocks);
  return { code, ...printed, folder, texts: existsSync(folder) ? textsOf(readFolder(folder)) : {} };
}

it('has the settings that the config would give, whether or not anything is configured', async () => {
  expect(await functionSettings(undefined)).toEqual(readConfig(undefined).functions);
  vi.stubEnv('VERANDA_FUNCTIONS_TIME_LIMIT_SECONDS', '5');
  expect(await functionSettings(undefined).finally(vi.unstubAllEnvs)).toMatchObject({ timeLimitSeconds: 5 });
});

it('renders in place, and touches no file the second time', async () => {
  const first = await run(INPUT);
  expect(first).toMatchObject({ code: 0, stdout: '', texts: { ...textsOf(INPUT), 'settings.yaml': RENDERED } });
  expect(first.stderr).toMatch(/^passed: set-namespace:v0.4.1\n.*Rendered: 1 file changed.\n$/s);
  const modified = () => statSync(join(first.folder, 'settings.yaml'), { bigint: true }).mtimeNs;
  const before = modified();
  expect((await run(new Map(), {}, first.folder)).stderr).toContain('0 files changed');
  expect(modified()).toBe(before);
});

it('prints what can be deployed, with a note on kustomize', async () => {
  const result = await run(INPUT, { output: 'unwrap' });
  expect(result).toMatchObject({ code: 0, stdout: RENDERED, texts: textsOf(INPUT) });
  expect(result.stderr).toContain('`veranda build`');
  expect((await run(INPUT, { output: 'unwrap', includeLocalConfig: true })).stdout).toContain('kind: Kptfile');
});

it('prints a ResourceList', async () => {
  const { stdout, texts } = await run(INPUT, { output: 'stdout' });
  const metadata = { namespace: 'jobs', annotations: { 'config.kubernetes.io/path': 'settings.yaml' } };
  expect(parseDocument(stdout).value).toMatchObject({ kind: 'ResourceList', items: [{}, {}, { metadata }] });
  expect(texts).toEqual(textsOf(INPUT));
});

it('writes the whole package to a new folder, and to no other', async () => {
  const output = join(scratchFolder(), 'out');
  expect(await run(INPUT, { output })).toMatchObject({ code: 0, texts: textsOf(INPUT) });
  expect(textsOf(readFolder(output))).toEqual({ ...textsOf(INPUT), 'settings.yaml': RENDERED });
  expect(await run(INPUT, { output })).toMatchObject({ code: 1, stderr: expect.stringContaining('exists already') });
});

it('prints one JSON report, which holds any output', async () => {
  expect(JSON.parse((await run(INPUT, { json: true, output: 'unwrap' })).stdout)).toMatchObject({
    status: 'clean',
    changed: ['settings.yaml'],
    steps: [{ outcome: 'passed' }],
    origins: [{ file: 'settings.yaml', line: 5 }],
    output: RENDERED,
  });
});

it.each([
  ['failed', { image: 'set-namespace' }, /Kptfile:10: error: set-namespace: The step has no config/],
  ['incomplete', { image: 'example.com/fn' }, /Kptfile:10: error: `example.com\/fn` is not built in/],
])('writes nothing when the render is %s', async (_, step, message) => {
  const files = packageWith([NAMESPACE, step]);
  const output = join(scratchFolder(), 'out');
  for (const options of [{}, { output: 'unwrap' }, { output }]) {
    const result = await run(files, options);
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
    expect(result.texts).toEqual(textsOf(files));
  }
  expect(existsSync(output)).toBe(false);
});

it('saves the work of a failed render when the Kptfile asks', async () => {
  const files = packageWith([NAMESPACE, { image: 'set-namespace' }]);
  const asking = textsOf(files).Kptfile!.replace(
    'pipeline:',
    '  annotations: {kpt.dev/save-on-render-failure: "true"}\npipeline:',
  );
  expect(await run(withTexts(files, [['Kptfile', asking]]))).toMatchObject({
    code: 1,
    texts: { 'settings.yaml': RENDERED },
  });
});

it('names a folder that is missing or no package', async () => {
  expect(await run(new Map(), {}, join(scratchFolder(), 'none'))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is not a folder'),
  });
  expect(await run(new Map())).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no Kptfile') });
});
