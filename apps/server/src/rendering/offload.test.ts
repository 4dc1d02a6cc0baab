import { type Files, withTexts } from '@veranda/krm';
import { WORKFLOW_TASKS } from '@veranda/workflow/tasks';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { RenderPool, runnerSettingsSchema } from './index';
import { offloadTo } from './offload';
import { SMALL_BELOW } from './payload';
import { bundleWorker, packageWith, SETTINGS_YAML } from './rendering.test.support';

const { beginMerge, comparisonOf, diffPackages, mergePackages, withIdentityMarks } = WORKFLOW_TASKS;
const NOTES = { NOTES: 'x'.repeat(SMALL_BELOW) };
const dense = (lines: number) => packageWith([], { 'a.yaml': `${SETTINGS_YAML}  list:\n${'  - x\n'.repeat(lines)}` });

let workerScript: URL;
beforeAll(async () => {
  workerScript = await bundleWorker();
});

function open(settings = {}) {
  const pool = new RenderPool({ workerScript, settings: runnerSettingsSchema.parse(settings), workers: 1 });
  onTestFinished(() => pool.close());
  return { pool, compute: offloadTo(pool, pool.render) };
}

it('gives what the task gives in place, though it renders in the only worker', async () => {
  const { pool, compute } = open();
  const rendered = async (namespace: string) =>
    (await pool.render(packageWith([{ image: 'set-namespace:v0.4.1', configMap: { namespace } }], NOTES))).files;
  const sides = [await rendered('shop'), await rendered('jobs')] as const;
  const comparison = await compute(comparisonOf, pool.render, ...sides);
  expect(comparison).toEqual(await comparisonOf(pool.render, ...sides));
  expect(comparison.changes.map(({ setBy }) => setBy)).toContain('set-namespace:v0.4.1');
});

it('calls other functions back', async () => {
  const { pool, compute } = open();
  const base = packageWith([], { ...NOTES, 'kustomization.yaml': 'resources: [settings.yaml]\n' });
  const sources = {
    base,
    upstream: withTexts(base, [['kustomization.yaml', 'resources: []\n']]),
    local: withTexts(base, [['settings.yaml', SETTINGS_YAML.replace('old', 'new')]]),
  };
  const built: Files[] = [];
  const tools = { render: pool.render, build: async (files: Files) => void built.push(files) };
  const trail = { revision: 'a', version: '1' };
  const labels = { base: '', upstream: '', local: '' };
  await compute(beginMerge, tools, { kind: 'upgrade', sources, labels, trails: { upstream: trail, local: trail } });
  expect(built.map((files) => files.get('kustomization.yaml')?.content)).toEqual(['resources: []\n']);
});

it('keeps no copy of a file that the task left alone', async () => {
  const files = packageWith([], NOTES);
  const marked = await open().compute(withIdentityMarks, files);
  expect(marked.get('settings.yaml')?.content).toContain('kpt-merge');
  expect(marked.get('NOTES')).toBe(files.get('NOTES'));
});

it("passes a task's refusal on, and refuses a function that is no task", async () => {
  const { compute } = open();
  const files = packageWith([], NOTES);
  const merging = compute(
    mergePackages,
    { base: files, upstream: files, local: files },
    { resolutions: { nope: { take: 'local' } } },
  );
  await expect(merging).rejects.toMatchObject({
    name: 'VerandaError',
    code: 'bad-resolution',
    details: { conflict: 'nope' },
  });
  await expect(compute(Math.abs, 1)).rejects.toThrow('not in the table');
});

it('stops a task at the memory limit, answers others meanwhile, and does not try it again', async () => {
  const { pool, compute } = open({ memoryLimitMegabytes: 96, renderTimeLimitSeconds: 100 });
  const exhausting = () => compute(diffPackages, dense(450_000), dense(450_001)).catch((error) => error);
  const stopped = exhausting();
  expect((await pool.render(packageWith([]))).status).toBe('clean');
  expect(await stopped).toMatchObject({
    code: 'worker-limit',
    message: expect.stringMatching(/more than 96 MB of memory.*largest file is a\.yaml.*memoryLimitMegabytes/),
  });
  expect(await compute(diffPackages, dense(40_000), dense(40_000))).toEqual([]);
  // A closed pool starts no worker.
  await pool.close();
  expect(await exhausting()).toMatchObject({ code: 'worker-limit' });
});
