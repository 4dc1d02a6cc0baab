import { type Files, VerandaError } from '@veranda/krm';
import type { GitLock } from '@veranda/store';
import { kptfileOf } from '../files/ownership';
import { MERGE_RECORD, plainFiles } from '../files/plain-files';
import type { DraftContent } from '../merging/conflicts';
import { decodeMerges, type Trail } from '../merging/merge-record';
import type { CatalogDeps } from './catalog';
import { fetchableLock } from './lineage';
import { lockOf, type Revision } from './revision';

export async function readContent(revision: Revision, version?: string): Promise<DraftContent> {
  const stored = await revision.files(version);
  return { files: plainFiles(stored), merges: await decodeMerges(stored.get(MERGE_RECORD)) };
}

export function trailOf({ id, stored }: Revision): Trail {
  return { revision: id, version: stored.version };
}

/** What the branch held when a revision was approved. Undefined if that revision put the package there. */
export async function filesBefore(revision: Revision): Promise<Files | undefined> {
  const held = await revision.repository.store.heldBefore(revision.stored);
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
