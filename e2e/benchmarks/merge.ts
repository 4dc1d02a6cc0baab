import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { type Files, filesFromTexts, readPackage, stringAt, textsOf, valueAt, withIdentityMarks } from '@veranda/krm';
import { readFolder, writeFolder } from '@veranda/store/folder';
import { bareRepository, git, hasProgram, pushFolder, scratchFolder, scratchFolderWith } from '@veranda/testing';
import { VERANDA } from '../support/server';
import { type Cost, type Figure, growth, median, TEN_TIMES_THE_DATA } from './figure';
import { costOfCommand } from './usage';

const COMPARED = 500;
const LARGER = [1000, 2500, 5000];
const RUNS = 9;

/** A package of `count` Deployments, each in its own file. Upstream changes one in `every`, and local one in five. */
interface Work {
  readonly count: number;
  readonly every: number;
}

/** Whole processes, from a cold start: a usual upgrade, and the worst, in which upstream changed everything. */
export async function benchmarkMerge(): Promise<Figure[]> {
  const [usual, worst] = [10, 1].map((every) => compare({ count: COMPARED, every })) as [Comparison, Comparison];
  const perResource = (seconds: number, count: number): string => `${((seconds * 1000) / count).toFixed(2)} ms each`;
  const larger = LARGER.map((count) => {
    const work = { count, every: 1 };
    const seconds = timeVeranda(work, editedClone(work));
    return {
      work: describe(work),
      result: `${seconds.toFixed(2)} s; ${perResource(seconds, count)}`,
      target: `linear: at most ${perResource(worst.seconds, COMPARED)}`,
    };
  });
  return [usual.figure, worst.figure, ...larger, tenfold()];
}

function tenfold(): Figure {
  const [small, large] = [COMPARED, 10 * COMPARED].map((count) => {
    const work = { count, every: 1 };
    const site = scratchFolderWith(editedClone(work));
    return costOfCommand(
      'merge',
      scratchFolderWith(blueprint(work, 'v1')),
      scratchFolderWith(blueprint(work, 'v2')),
      site,
      '-o',
      site,
    );
  }) as [Cost, Cost];
  return { work: '`veranda merge` of 5,000 against 500', result: growth(small, large), target: TEN_TIMES_THE_DATA };
}

interface Comparison {
  readonly seconds: number;
  readonly figure: Figure;
}

function compare(work: Work): Comparison {
  const kpt = hasProgram('kpt') ? updateWithKpt(work) : undefined;
  const seconds = timeVeranda(work, kpt?.local ?? editedClone(work));
  const ratio = kpt
    ? `kpt pkg update ${kpt.seconds.toFixed(1)} s, so ${Math.floor(kpt.seconds / seconds)} times faster`
    : 'not compared, since kpt is not on PATH';
  return {
    seconds,
    figure: { work: describe(work), result: `${seconds.toFixed(2)} s; ${ratio}`, target: '50 times faster' },
  };
}

function describe({ count, every }: Work): string {
  return `Merge ${count.toLocaleString('en')} resources, ${every === 1 ? 'all' : count / every} changed upstream`;
}

function deployment(index: number, version: string): string {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: service-${index}
  namespace: shop
spec:
  replicas: 2 # sized for ${index % 5 === 0 ? 'each site' : 'all sites'}
  selector:
    matchLabels:
      app: service-${index}
  template:
    metadata:
      labels:
        app: service-${index}
    spec:
      containers:
      - name: app
        image: example.com/service-${index}:${version}
        env:
        - name: LOG_LEVEL
          value: info
        ports:
        - containerPort: 8080
`;
}

function blueprint({ count, every }: Work, version: string): Files {
  const texts: Record<string, string> = { Kptfile: 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: shop\n' };
  for (let index = 0; index < count; index++) {
    texts[`service-${index}.yaml`] = deployment(index, index % every === 0 ? version : 'v1');
  }
  return filesFromTexts(texts);
}

function edited(files: Files): Files {
  const scale = (text: string): string => text.replaceAll('2 # sized for each site', '5 # sized for each site');
  return filesFromTexts(Object.fromEntries(Object.entries(textsOf(files)).map(([path, text]) => [path, scale(text)])));
}

function editedClone(work: Work): Files {
  return edited(withIdentityMarks(blueprint(work, 'v1')));
}

/** Also returns the edited clone from before the update, so that both programs merge the same files. */
function updateWithKpt(work: Work): { local: Files; seconds: number } {
  const [remote, folder] = [bareRepository(), scratchFolder()];
  for (const version of ['v1', 'v2']) pushFolder(remote, 'shop', blueprint(work, version), version);
  const env = { ...process.env, KPT_CACHE_DIR: scratchFolder() };
  timed('kpt', ['pkg', 'get', `file://${remote}/shop@v1`, 'site'], folder, env);
  const site = join(folder, 'site');
  const fetched = readFolder(site);
  const local = edited(fetched);
  writeFolder(site, local, fetched);
  git(folder, 'init', '--quiet');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--message=Edit the site');
  const seconds = timed('kpt', ['pkg', 'update', 'site@v2'], folder, env);
  checkMerged(site, work);
  return { local, seconds };
}

/** The median of several runs, each updating a fresh copy of local in place, as kpt does. */
function timeVeranda(work: Work, local: Files): number {
  const upstreams = ['v1', 'v2'].map((version) => scratchFolderWith(blueprint(work, version)));
  const sites = Array.from({ length: RUNS }, () => scratchFolderWith(local));
  const times = sites.map((site) => timed(process.execPath, [VERANDA, 'merge', ...upstreams, site, '-o', site], site));
  checkMerged(sites[0] as string, work);
  return median(times);
}

function timed(program: string, args: string[], cwd: string, env: NodeJS.ProcessEnv = process.env): number {
  const start = performance.now();
  const { status, stderr, error } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? stderr}`);
  return (performance.now() - start) / 1000;
}

function checkMerged(folder: string, { count, every }: Work): void {
  const values = readPackage(readFolder(folder)).resources.map(({ value }) => value);
  const image = ['spec', 'template', 'spec', 'containers', 0, 'image'];
  const upgraded = values.filter((value) => stringAt(value, ...image)?.endsWith(':v2')).length;
  const scaled = values.filter((value) => valueAt(value, ['spec', 'replicas']) === 5).length;
  if (upgraded !== count / every || scaled !== count / 5) {
    throw new Error(`${folder} is not the merged package: ${upgraded} were upgraded and ${scaled} kept their edit.`);
  }
}
