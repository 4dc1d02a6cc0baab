import { type Files, filesFromTexts, formatProblem, isKptfilePath, readPackage, textOf, withTexts } from '@veranda/krm';
import { corpusPackages, hasCorpus, scratchFolderWith } from '@veranda/testing';
import { RenderPool, runnerSettingsSchema } from '../../apps/server/src/rendering';
import { type Cost, type Figure, growth, median, TEN_TIMES_THE_DATA } from './figure';
import { costOfCommand } from './usage';

const WORKER = new URL('../../dist/render-worker.js', import.meta.url);
const WARM_UP_EDITS = 5;
const TIMED_EDITS = 9;
const RUNS_PER_SIZE = 3;

const KPTFILE = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: large
pipeline:
  mutators:
  - {image: apply-setters:v0.2, configMap: {tag: "2.0"}}
  - {image: set-namespace:v0.4.1, configMap: {namespace: jobs}}
  - {image: set-labels:v0.2, configMap: {team: batch}}
`;

/** Times renders as the editor asks for them: explained, and through a warm pool on the built worker. */
export async function benchmarkRender(): Promise<Figure[]> {
  const settings = runnerSettingsSchema.parse({ renderTimeLimitSeconds: 300 });
  const pool = new RenderPool({ workerScript: WORKER, settings });
  try {
    return [await afterOneEdit(pool), await bySize(pool), asCommand()];
  } finally {
    await pool.close();
  }
}

async function afterOneEdit(pool: RenderPool): Promise<Figure> {
  const figure = { work: 'Render a real package after a one-field edit', target: 'median of 10 ms or less' };
  if (!hasCorpus()) return { ...figure, result: 'not measured: set VERANDA_CORPUS' };
  const medians: number[] = [];
  for (const { files } of corpusPackages()) {
    // A draft is saved rendered, so that is what the user edits.
    const saved = await pool.render(files);
    if (saved.steps.length === 0) continue;
    const times: number[] = [];
    for (let edit = 0; edit < WARM_UP_EDITS + TIMED_EDITS; edit++)
      times.push(await time(pool, withEdit(saved.files, edit)));
    medians.push(median(times.slice(WARM_UP_EDITS)));
  }
  const slowest = Math.max(...medians).toFixed(0);
  return {
    ...figure,
    result: `median ${median(medians).toFixed(1)} ms, slowest ${slowest} ms, over ${medians.length} packages`,
  };
}

/** Adds a field to the largest resource, with a value that no cache has seen. */
function withEdit(files: Files, edit: number): Files {
  const resources = readPackage(files).resources.filter(({ file }) => !isKptfilePath(file) && !file.endsWith('.json'));
  const [target] = resources.toSorted((a, b) => b.document.text.length - a.document.text.length);
  if (!target?.document.root) throw new Error('The package has no resource to edit.');
  const text = textOf(files.get(target.file)) ?? '';
  const at = target.offset + target.document.root.start;
  return withTexts(files, [[target.file, `${text.slice(0, at)}edit: ${edit}\n${text.slice(at)}`]]);
}

async function bySize(pool: RenderPool): Promise<Figure> {
  const fastest = async (count: number): Promise<number> => {
    const times: number[] = [];
    for (let run = 0; run < RUNS_PER_SIZE; run++) times.push(await time(pool, largePackage(count, run)));
    return Math.min(...times);
  };
  const [large, small] = [await fastest(5000), await fastest(500)];
  return {
    work: 'Render 500, then 5,000, new resources, changing each in three steps',
    result: `${small.toFixed(0)} ms, then ${large.toFixed(0)} ms: ${(large / small).toFixed(1)} times as long`,
    target: 'linear: about 10 times as long',
  };
}

function asCommand(): Figure {
  const [small, large] = [500, 5000].map((count) =>
    costOfCommand('render', scratchFolderWith(largePackage(count, 0))),
  ) as [Cost, Cost];
  return { work: '`veranda render` of 5,000 against 500', result: growth(small, large), target: TEN_TIMES_THE_DATA };
}

function largePackage(count: number, run: number): Files {
  const deployment = (index: number): string => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-${count}-${run}-${index}
spec:
  template:
    spec:
      containers:
      - name: main
        image: example.com/app:1.0 # kpt-set: \${image}:\${tag}
`;
  const all = Array.from({ length: count }, (_, index) => deployment(index));
  const ownFiles = all.slice(count / 2).map((text, index) => [`apps/${index}.yaml`, text]);
  return filesFromTexts({
    Kptfile: KPTFILE,
    'all.yaml': all.slice(0, count / 2).join('---\n'),
    ...Object.fromEntries(ownFiles),
  });
}

async function time(pool: RenderPool, files: Files): Promise<number> {
  const started = performance.now();
  const { status, problems } = await pool.render(files, { explain: true });
  if (status === 'failed') throw new Error(problems.map(formatProblem).join('\n'));
  return performance.now() - started;
}
