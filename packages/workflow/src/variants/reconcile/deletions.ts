import { type Files, withTexts } from '@veranda/krm';
import { z } from 'zod';
import type { Intent } from '../../catalog/intent';
import type { PackageAddress, Revision } from '../../catalog/revision';
import { readRecord, recordedActor, recordText } from '../../records/record-file';
import { discard, proposeDeletion, type ReviewDeps } from '../../revisions/review/lifecycle';
import { downstreamOf } from '../desired/observed-state';
import { addressOf } from '../objects/specs';

const FOLDER = 'deletions/';

const storedDeletion = z.object({
  variant: z.string(),
  repo: z.string(),
  package: z.string(),
  confirmedBy: recordedActor,
  reason: z.string().optional(),
});

/**
 * A confirmed deletion that has yet to be carried out. It is committed together with the change that calls for it, so
 * it survives a crash, and nothing else deletes: a variant that merely vanishes leaves its package alone.
 */
export type Deletion = z.infer<typeof storedDeletion>;

const pathOf = (address: PackageAddress): string => `${FOLDER}${addressOf(address)}.json`;

/** A damaged record deletes nothing. */
export function readDeletions(files: Files): Deletion[] {
  return [...files].flatMap(([path, file]) =>
    path.startsWith(FOLDER) ? (readRecord(storedDeletion, file) ?? []) : [],
  );
}

export function withDeletions(files: Files, deletions: readonly Deletion[]): Files {
  return withTexts(
    files,
    deletions.map((deletion) => [pathOf(deletion), recordText(deletion)]),
  );
}

export function withoutDeletions(files: Files, addresses: readonly PackageAddress[]): Files {
  return withTexts(
    files,
    addresses.map((address) => [pathOf(address), null]),
  );
}

/** Discards the variant's draft and proposes to take its package off the branch, which someone must still approve. */
export async function carryOut(deps: ReviewDeps, deletion: Deletion): Promise<void> {
  const repository = deps.catalog.find(deletion.repo);
  if (!repository) return;
  await repository.requireLatest();
  const siblings = repository.packages.get(deletion.package) ?? [];
  const { draft, branch, owner } = downstreamOf(siblings);
  if (owner !== deletion.variant) return;
  const intentFor = ({ id, stored }: Revision): Intent => ({
    id,
    version: stored.version,
    actor: deletion.confirmedBy,
    message: [deletion.reason, `The variant ${deletion.variant} was deleted.`].filter(Boolean).join('\n'),
  });
  if (branch?.stored.lifecycle === 'Published') await proposeDeletion(deps, intentFor(branch));
  // Last, since it may be all that says whose the package is.
  if (draft) await discard(deps, intentFor(draft));
}
