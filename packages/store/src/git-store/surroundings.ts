import { VerandaError } from '@veranda/krm';
import { isObjectId } from '../address/ref-name';
import type { Surroundings } from '../package-store';
import { isUnpublished, titleOf } from '../rules';
import type { RemoteState } from './change';
import { draftCommits } from './draft-commits';
import type { Entry } from './listing';

/** The commit of a version that a revision has or had. */
async function commitAt(
  { clone, listing }: RemoteState,
  { revision, receipt }: Entry,
  version: string,
): Promise<string> {
  if (version === revision.version) return revision.lock.commit;
  // The clone also holds other branches, which may have other readers.
  const isKnown = isObjectId(version) && (await clone.objects.find(version))?.type === 'commit';
  const head = revision.onBranch ? listing.tip : (receipt ?? revision.lock.commit);
  if (isKnown && (await clone.reaches(head, version))) return version;
  throw new VerandaError('not-found', 'no-such-version', `${titleOf(revision)} has no version "${version}".`);
}

async function baseOf({ clone, listing }: RemoteState, entry: Entry): Promise<string | undefined> {
  const { revision, receipt } = entry;
  if (isUnpublished(revision)) return (await draftCommits(clone, listing, entry)).base;
  return revision.onBranch
    ? revision.lock.commit
    : (await clone.objects.commit(receipt ?? revision.lock.commit)).parents[0];
}

export async function surroundingsOf(state: RemoteState, entry: Entry, version?: string): Promise<Surroundings> {
  const { listing, snapshotAt } = state;
  const { revision } = entry;
  const base = entry.base ?? (await baseOf(state, entry));
  // One after the other, so that they share the files that they have in common.
  const current = await snapshotAt(listing.tip);
  const before = await snapshotAt(base);
  const own = await snapshotAt(await commitAt(state, entry, version ?? revision.version));
  return { own, before, current, mark: listing.tip ?? '' };
}
