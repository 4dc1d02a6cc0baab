import type { Files } from '@veranda/krm';
import { addressesIn } from '@veranda/kustomize';
import type { Revision } from '../../catalog/revision';
import { kptfileOf } from '../../files/ownership';
import { plainFiles } from '../../files/plain-files';

const MOST_STEPS = 200;
const MOST_TURNS = 10;

/**
 * What a draft's patches used to meet, oldest first: the published package when the draft began, and the draft just
 * before each upgrade or change of a base's address.
 */
export async function earlierStates(revision: Revision): Promise<Files[]> {
  if (revision.isPublished) return [];

  const [{ began }, history] = await Promise.all([revision.baseline(), revision.history()]);
  const turns: Files[] = [];
  let later: string | undefined;
  for (const { version } of history.slice(0, MOST_STEPS)) {
    const files = await revision.files(version);
    const sources = await sourcesOf(files);
    if (later !== undefined && sources !== later) turns.unshift(files);
    later = sources;
  }
  return [...(began ? [began] : []), ...turns.slice(-MOST_TURNS)].map(plainFiles);
}

async function sourcesOf(files: Files): Promise<string> {
  const { upstreamLock } = kptfileOf(files);
  return JSON.stringify([upstreamLock?.git?.commit, await addressesIn(files)]);
}
