import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { readFolder } from '@veranda/store/folder';
import { bareRepository, corpusPath, hasCorpus, hasProgram, pushFolder, scratchFolder } from '@veranda/testing';
import { Server, VERANDA } from '../support/server';
import type { Figure } from './figure';

const FOLDER = 'argo-cd/manifests/ha/cluster-install';
const RUNS = 15;
const WITHIN = "1.3 times kustomize's time, plus start-up";

type Work = (run: number) => Promise<unknown>;

/** Times builds of a real tree of 41 resources beside the real kustomize: on the disk, by address and in the server. */
export async function benchmarkKustomize(): Promise<Figure[]> {
  if (!hasCorpus() || !hasProgram('kustomize')) {
    return [
      { work: 'Build beside kustomize', result: 'not measured: it needs kustomize and VERANDA_CORPUS', target: WITHIN },
    ];
  }
  const repository = bareRepository();
  pushFolder(repository, 'trees', readFolder(corpusPath('kustomize')), 'v1');
  const address = `file://${repository}//trees/${FOLDER}?ref=v1`;
  return [...(await asCommand(corpusPath('kustomize', FOLDER), address)), ...(await inServer(address))];
}

async function asCommand(folder: string, address: string): Promise<Figure[]> {
  const [empty, warm] = [scratchFolder(), scratchFolder()];
  const veranda = (target: string, cache: string): Promise<unknown> =>
    run(process.execPath, VERANDA, 'build', target, '--cache-dir', cache);
  await veranda(address, warm);
  const times = await medians({
    startUp: () => veranda(empty, warm),
    theirs: () => run('kustomize', 'build', folder),
    ours: () => veranda(folder, scratchFolder()),
    theirsRemote: () => run('kustomize', 'build', address),
    first: () => veranda(address, scratchFolder()),
    again: () => veranda(address, warm),
  });
  const beside = (ours: number, theirs: number): string =>
    `${ours} ms, of which ${times.startUp} ms start-up; kustomize ${theirs} ms (${ratio(ours - times.startUp, theirs)})`;
  return [
    { work: '`veranda build` of a folder', result: beside(times.ours, times.theirs), target: WITHIN },
    {
      work: '`veranda build` of an address, first time',
      result: beside(times.first, times.theirsRemote),
      target: WITHIN,
    },
    {
      work: '`veranda build` of a pinned address, again',
      result: beside(times.again, times.theirsRemote),
      target: 'from the cache',
    },
  ];
}

async function inServer(address: string): Promise<Figure[]> {
  const server = await Server.start();
  try {
    const { api } = server;
    await api.register('sites');
    // Each has a namespace of its own, so that none is answered from another's build.
    const overlay = (site: number): string => `namespace: site-${site}\nresources:\n- ${address}\n`;
    const ids: string[] = [];
    for (let site = 0; site < RUNS; site++) {
      ids.push(
        (await api.save(await api.create(`sites/site-${site}/one`), { 'kustomization.yaml': overlay(site) })).id,
      );
    }
    const download: Work = async (site) => {
      const response = await fetch(`${server.url}/api/v1/revisions/${ids[site]}/manifests.yaml`);
      if (!response.ok) throw new Error(await response.text());
      await response.text();
    };
    const { first, again } = await medians({ first: download, again: download });
    const work = "A revision's manifests over HTTP, on a cached base";
    return [{ work, result: `${first} ms the first time, then ${again} ms`, target: 'repeated from the cache' }];
  } finally {
    await server.stop();
  }
}

/** The kinds of work take turns, so that a busy moment slows all alike. */
async function medians<Name extends string>(works: Record<Name, Work>): Promise<Record<Name, number>> {
  const timed = Object.entries<Work>(works).map(([name, work]) => ({ name, work, times: [] as number[] }));
  for (let round = 0; round < RUNS; round++) {
    for (const { work, times } of timed) {
      const start = performance.now();
      await work(round);
      times.push(Math.round(performance.now() - start));
    }
  }
  const entries = timed.map(({ name, times }) => [name, times.sort((a, b) => a - b)[RUNS >> 1]]);
  return Object.fromEntries(entries);
}

function run(program: string, ...args: string[]): Promise<unknown> {
  return promisify(execFile)(program, args, { maxBuffer: 2 ** 26 });
}

function ratio(ours: number, theirs: number): string {
  return `${(ours / theirs).toFixed(2)} times, without start-up`;
}
