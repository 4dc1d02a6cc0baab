import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { textsOf } from '@veranda/krm';
import { type Actor, commitFirstFiles, initBareRepository, removeStaleLocks } from '@veranda/store';
import { readFolder } from '@veranda/store/folder';
import { READS_ALL, type Repository, registerRepository, unregisterRepository } from '@veranda/workflow';
import type { Backend } from '../backend';
import { playFleetStory, removeFleet } from './fleet-story';
import { playGitOpsStory } from './gitops-story';
import { playStory } from './story';
import { GITOPS, PLATFORM, REPOSITORIES, Teams } from './teams';

const PART_OF = 'app.kubernetes.io/part-of';
const DEMO = 'veranda-demo';

export function isDemo({ settings }: Repository): boolean {
  return settings.labels[PART_OF] === DEMO;
}

/** The marker is written last and outlives the demo, so a broken first start begins again and a removed demo stays removed. */
export async function addDemoOnce(backend: Backend, packagesFolder: string): Promise<void> {
  await removeStaleLocks(join(backend.dataDir, 'demo'));
  const marker = join(backend.dataDir, 'demo-added');
  // Someone who already works here without the demo has no use for it.
  if (existsSync(marker) || backend.catalog.repositories.some((repository) => !isDemo(repository))) return;
  await removeDemo(backend, backend.user);
  await mkdir(join(backend.dataDir, 'demo'), { recursive: true });
  for (const settings of REPOSITORIES) {
    const url = join(backend.dataDir, 'demo', `${settings.name}.git`);
    await initBareRepository(url);
    if (settings.name === GITOPS)
      await commitFirstFiles(url, textsOf(readFolder(join(packagesFolder, 'gitops'))), PLATFORM);
    await registerRepository(backend, { ...settings, url, branch: 'main', labels: { [PART_OF]: DEMO } }, backend.user);
  }
  const teams = new Teams({ ...backend, reader: READS_ALL }, packagesFolder);
  const { plain } = await backend.catalog.repository(GITOPS);
  await Promise.all([
    playStory(teams),
    playFleetStory(teams, backend.variants),
    plain && playGitOpsStory(teams, plain),
  ]);
  await writeFile(marker, '');
}

export async function removeDemo(backend: Backend, actor: Actor): Promise<void> {
  await removeFleet(backend.variants, actor);
  for (const { settings } of backend.catalog.repositories.filter(isDemo))
    await unregisterRepository(backend, settings.name, actor);
  await rm(join(backend.dataDir, 'demo'), { recursive: true, force: true, maxRetries: 3 });
}
