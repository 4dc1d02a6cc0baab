import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { computeHere } from '@veranda/krm';
import { LocalCheckout } from '@veranda/store';
import { RepositoryLayout } from '@veranda/targets';
import { corpusPath, git, hasCorpus, hasProgram, scratchFolder } from '@veranda/testing';
import { launchOptions } from '../support/chromium';
import { draftIn, monorepoAt } from '../support/gitops';
import { Server, VERANDA } from '../support/server';
import { type Cost, type Figure, growth, median, secondsOf, TEN_TIMES_THE_DATA } from './figure';
import { peakMegabytes } from './usage';

const STEPS = Array.from({ length: 40 }, (_, at) => at + 1);
const OVERLAY = 'components/smee-client/staging/kustomization.yaml';
const NAMES_A_HOST = /^ *(- +|(- +)?path: *)["']?(https?:|git@|github\.com)|^helmCharts:|HelmChartInflationGenerator/m;
const OFFLINE = { kustomize: { allowedHosts: [] }, polling: {} };

/** On a real monorepo: `veranda diff` beside what CI scripts do, and the server from registering to a keystroke. */
export async function benchmarkTargets(): Promise<Figure[]> {
  if (!hasCorpus() || !hasProgram('kustomize'))
    return [{ work: 'Impact', result: 'not measured: it needs kustomize and VERANDA_CORPUS', target: '' }];
  const remote = monorepoAt(40);
  const [before, after] = [cloneOf(remote), cloneOf(remote)];
  return [await coldDiff(before, after), ...(await inServer(remote, tenCopies(after)))];
}

function cloneOf(remote: string): string {
  const folder = scratchFolder();
  git(folder, 'clone', '--quiet', remote, '.');
  return folder;
}

async function coldDiff(before: string, after: string): Promise<Figure> {
  const recorded = JSON.parse(readFileSync(corpusPath('gitops', 'monorepo-expected.json'), 'utf8'));
  const [ours, limits]: [number[], number[]] = [[], []];
  const buildBoth = (tops: readonly string[]): Promise<number> =>
    secondsOf(() => buildAll([before, after].flatMap((root) => tops.map((top) => join(root, top)))));
  for (const step of STEPS) {
    git(before, 'checkout', '--quiet', `step-${step - 1}`);
    git(after, 'checkout', '--quiet', `step-${step}`);
    const args = ['diff', `step-${step - 1}`, `step-${step}`, '--offline', '--cache-dir', scratchFolder()];
    ours.push(await secondsOf(() => runDiff(after, args)));
    limits.push(await buildBoth(Object.keys(recorded[`step-${step}`].changed)));
  }
  const tops = await offlineTops(after);
  const loop = await buildBoth(tops);
  const startUp = await secondsOf(() => runDiff(after, ['diff', 'HEAD', 'HEAD']));
  const sum = (values: number[]): number => values.reduce((total, value) => total + value);
  const times = loop / median(ours);
  return {
    work: `Cold \`veranda diff\`, median of ${STEPS.length} commits`,
    result: `${median(ours).toFixed(2)} s, of which ${startUp.toFixed(2)} s start-up; the loop over ${tops.length} tops ${loop.toFixed(1)} s (${times.toFixed(0)} times); in all ${sum(ours).toFixed(0)} s, and the changed tops alone ${sum(limits).toFixed(0)} s`,
    target: '30 times faster than the loop',
    isMet: times >= 30,
  };
}

/** The tops that name nothing remote and no chart. */
async function offlineTops(folder: string): Promise<string[]> {
  const checkout = (await LocalCheckout.open(folder)) as LocalCheckout;
  const layout = await RepositoryLayout.of(await checkout.at('HEAD'), computeHere).finally(() => checkout.close());
  const isOnline = (path: string): boolean =>
    layout.factsOf(path).named !== undefined && NAMES_A_HOST.test(readFileSync(join(folder, path), 'utf8'));
  const listing = spawn(process.execPath, [VERANDA, 'targets', '--json', '--offline'], { cwd: folder });
  const { items } = (await json(listing.stdout)) as { items: { path: string; kind: string }[] };
  return items.flatMap(({ kind, path }) => (kind === 'kustomize' && !layout.inputsOf(path).some(isOnline) ? path : []));
}

async function buildAll(folders: readonly string[]): Promise<void> {
  const waiting = folders.values();
  const work = async (): Promise<void> => {
    for (const folder of waiting) await run('.', 'kustomize', 'build', folder);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
}

async function run(cwd: string, command: string, ...args: string[]): Promise<unknown> {
  return (await once(spawn(command, args, { cwd, stdio: 'ignore' }), 'exit'))[0];
}

/** One that fails must not be timed as a fast one. */
async function runDiff(cwd: string, args: readonly string[]): Promise<void> {
  const code = await run(cwd, process.execPath, VERANDA, ...args);
  if (code !== 0 && code !== 1) throw new Error(`veranda ${args.join(' ')} exited with ${code}.`);
}

/** No two copies share a file, since what is known of one would be known of the other. */
function tenCopies(original: string): string {
  const folder = cloneOf(original);
  const paths = git(folder, 'ls-files').split('\n');
  for (let copy = 1; copy < 10; copy++) {
    const target = join(folder, `copy-${copy}`);
    cpSync(original, target, { recursive: true, verbatimSymlinks: true });
    rmSync(join(target, '.git'), { recursive: true });
    for (const path of paths.filter((it) => /\.ya?ml$/.test(it)))
      appendFileSync(join(target, path), `\n# Copy ${copy}\n`);
  }
  git(folder, 'checkout', '--quiet', '-B', 'main');
  git(folder, 'add', '--all', '--force');
  git(folder, 'commit', '--quiet', '--message=Copy');
  return folder;
}

async function registered(server: Server, url: string): Promise<Cost & { readonly targets: number }> {
  let targets = 0;
  const seconds = await secondsOf(async () => {
    await server.api.register('infra', { url });
    targets = (await server.api.call('GET /repositories/:name/targets', { params: { name: 'infra' } })).total;
  });
  return { seconds, megabytes: peakMegabytes(server), targets };
}

async function inServer(remote: string, large: string): Promise<Figure[]> {
  const [server, other] = [await Server.start({ config: OFFLINE }), await Server.start({ config: OFFLINE })];
  try {
    const one = await registered(server, remote);
    const request = { params: { name: 'infra' }, query: { build: 'true' } } as const;
    const building = await secondsOf(async () => {
      for (let isDone = false; !isDone; await setTimeout(1000)) {
        const { pending, unread } = await server.api.call('GET /repositories/:name/targets', request);
        isDone = pending + unread.length === 0;
      }
    });
    const [keystroke, peak] = [await keystrokeIn(server), peakMegabytes(server)];
    const ten = await registered(other, large);
    return [
      {
        work: `Register it and list ${one.targets} targets`,
        result: `${one.seconds.toFixed(1)} s`,
        target: '5 s',
        isMet: one.seconds <= 5,
      },
      {
        work: 'Build them all for the grid',
        result: `${building.toFixed(0)} s, ${peak} MB`,
        target: '1,000 MB',
        isMet: peak < 1000,
      },
      {
        work: 'Impact after a keystroke in an overlay',
        result: `median ${keystroke.toFixed(0)} ms`,
        target: '500 ms',
        isMet: keystroke <= 500,
      },
      {
        work: `Register ten copies, with ${ten.targets} targets`,
        result: growth(one, ten),
        target: TEN_TIMES_THE_DATA,
        isMet: ten.seconds <= 12 * one.seconds && ten.megabytes <= 12 * one.megabytes,
      },
    ];
  } finally {
    await Promise.all([server.stop(), other.stop()]);
  }
}

/** Milliseconds in Chromium, from a key until the pane shows the image tag that it makes. */
async function keystrokeIn({ api, url }: Server): Promise<number> {
  const browser = await chromium.launch(launchOptions());
  try {
    const draft = await draftIn(api, 'infra', 'typing');
    const { files } = await api.call('GET /revisions/:id/files', { params: draft, query: { path: OVERLAY } });
    const line = (files[OVERLAY] ?? '').split('\n').findIndex((text: string) => text.includes('newTag')) + 1;
    const page = await browser.newPage({ baseURL: url });
    await page.goto(`/revisions/${draft.id}/files?path=${OVERLAY}&line=${line}`);
    await page.getByText('This draft changes').waitFor();
    await page.keyboard.press('End');
    const times: number[] = [];
    for (let typed = 'z'; typed.length <= 12; typed += 'z') {
      await setTimeout(500);
      const shows = (tag: string): boolean =>
        document.querySelector('[aria-label=Images] ins')?.textContent?.endsWith(tag) ?? false;
      times.push(await secondsOf(() => Promise.all([page.keyboard.press('z'), page.waitForFunction(shows, typed)])));
    }
    return 1000 * median(times.slice(2));
  } finally {
    await browser.close();
  }
}
