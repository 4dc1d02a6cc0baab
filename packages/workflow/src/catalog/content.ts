import { type Compute, type Files, foldersAbove, groupBy, joinPaths, VerandaError } from '@veranda/krm';
import { type GitLock, MERGE_RECORD } from '@veranda/store';
import { type Edits, pathsIn } from '../files/edits';
import { kptfileOf } from '../files/ownership';
import { plainFiles } from '../files/plain-files';
import type { DraftContent } from '../merging/conflicts';
import { decodeMerges, type Trail } from '../merging/merge-record';
import type { CatalogDeps } from './catalog';
import { fetchableLock } from './lineage';
import { readyToMerge } from './merge-scope';
import { lockOf, type Revision } from './revision';
import { fold } from './search';

export async function readContent(revision: Revision, version?: string): Promise<DraftContent> {
  const stored = await revision.files(version);
  return { files: plainFiles(stored), merges: await decodeMerges(stored.get(MERGE_RECORD)) };
}

export function trailOf({ id, stored }: Revision): Trail {
  return { revision: id, version: stored.version };
}

/** What the branch held when a revision was approved. Undefined if that revision put the package there. */
export async function filesBefore(revision: Revision): Promise<Files | undefined> {
  const held = await revision.heldBefore();
  return held && plainFiles(held);
}

export function lockIn(files: Files): GitLock | undefined {
  return lockOf(kptfileOf(files));
}

export function requireUpstream({ catalog }: CatalogDeps, local: Revision): GitLock {
  if (local.upstreamLock) return fetchableLock(catalog, local.upstreamLock);
  throw new VerandaError(
    'invalid',
    'no-upstream',
    `${local.label} was not cloned: its Kptfile has no \`upstreamLock\`.`,
  );
}

/** A revision that is about to get some edits, with every file that judging them takes. */
export async function readyFor(
  compute: Compute,
  revision: Revision,
  edits: Edits & { readonly base?: Edits['files'] },
  since: string,
): Promise<Revision> {
  if (!revision.isPlain) return revision;
  const { own } = await revision.surroundings();
  const then = (await revision.surroundings(since)).own;
  const paths = pathsIn(edits);
  // A new name may differ only in case from a file or a folder that is there.
  const fromRoot = paths.map((path) => joinPaths(revision.folder, path));
  const fresh = fromRoot.filter((path) => !own.has(path)).flatMap((path) => [path, ...foldersAbove(path)]);
  const [exact, folded] = [new Set(fresh), new Set(fresh.map(fold))];
  const twinOf = (path: string): string | undefined =>
    [path, ...foldersAbove(path)].find((it) => !exact.has(it) && folded.has(fold(it)));
  const twins = fresh.length === 0 ? [] : [...groupBy(own.keys(), twinOf).values()].flatMap((same) => same.slice(0, 1));
  const ready = revision.including([...paths, ...revision.ownAmong(twins, own)]);
  return since === revision.stored.version && !edits.base ? ready : readyToMerge(compute, ready, fromRoot, then, own);
}
