import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { writeFolder } from '@veranda/store/folder';
import { bareRepository, git, hasProgram, pushFolder, scratchFolder } from '@veranda/testing';
import { VERANDA } from '../support/server';
import { edited, SHOP, SHOP_UPDATE } from '../support/shop';
import { type Figure, median, secondsOf } from './figure';

const RUNS = 9;
const TARGET = 'no slower than `kpt pkg update`';

/** Whole processes on a package of ten resources, where starting is most of the work. The programs take turns. */
export async function benchmarkCommands(): Promise<Figure[]> {
  if (!hasProgram('kpt')) return [{ work: 'Commands', result: 'not measured: it needs kpt', target: TARGET }];
  const [remote, folder] = [bareRepository(), scratchFolder()];
  for (const [version, texts] of Object.entries({ v1: SHOP, v2: { ...SHOP, ...edited(SHOP, SHOP_UPDATE) } })) {
    pushFolder(remote, 'shop', filesFromTexts(texts), version);
    writeFolder(join(folder, version), filesFromTexts(texts));
  }
  const env = { ...process.env, KPT_CACHE_DIR: scratchFolder() };
  const run = (program: string, ...args: string[]): void => {
    const { status, stderr } = spawnSync(program, args, { cwd: folder, env, encoding: 'utf8' });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  };
  const sites = Array.from({ length: RUNS }, (_, at) => `site-${at}`);
  for (const site of sites) run('kpt', 'pkg', 'get', `file://${remote}/shop@v1`, site);
  git(folder, 'init', '--quiet');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--message=Fetch the sites');

  const times = { merge: [] as number[], render: [] as number[], kpt: [] as number[] };
  for (const site of sites) {
    const merged = `${site}-merged`;
    times.merge.push(await secondsOf(() => run(process.execPath, VERANDA, 'merge', 'v1', 'v2', site, '-o', merged)));
    times.render.push(await secondsOf(() => run(process.execPath, VERANDA, 'render', merged)));
    times.kpt.push(await secondsOf(() => run('kpt', 'pkg', 'update', `${site}@v2`)));
  }
  const inMs = (seconds: number[]): string => `${(median(seconds) * 1000).toFixed(0)} ms`;
  return (['merge', 'render'] as const).map((command) => ({
    work: `\`veranda ${command}\` of ten resources`,
    result: `${inMs(times[command])}; kpt ${inMs(times.kpt)}`,
    target: TARGET,
  }));
}
