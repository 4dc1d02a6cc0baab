import { type Files, withTexts } from '@veranda/krm';
import { z } from 'zod';
import type { CatalogDeps } from '../../catalog/catalog';
import { filesBefore, lockIn } from '../../catalog/content';
import { upstreamOf } from '../../catalog/lineage';
import type { PackageAddress, Revision } from '../../catalog/revision';
import { isRollBack } from '../../catalog/roll-backs';
import { ownerOf } from '../../files/ownership';
import { readRecord, recordText } from '../../records/record-file';
import { readDesiredState, type Variant } from '../desired/desired-state';
import type { ObservedState } from '../desired/observed-state';
import { withUpstream } from '../desired/set-upstream';
import { addressOf } from '../objects/specs';

/**
 * The number of the last published roll back that a package's variant has followed. It is committed together with the
 * variant's move. So any replica can tell a move that is still due from a later rollout of the same revision.
 */
const followed = z.object({ followed: z.int() });

const pathOf = (address: PackageAddress): string => `roll-backs/${addressOf(address)}.json`;

function followedIn(files: Files, address: PackageAddress): number {
  const file = files.get(pathOf(address));
  return (file && readRecord(followed, file)?.followed) ?? 0;
}

export interface Following {
  readonly variant: Variant;
  readonly number: number;
  /** Undefined if the variant stays as it is. */
  readonly to: Revision | undefined;
}

/** The roll back under way at a site. One that was rejected is only its author's draft. */
export async function openRollBack({ rollBacks }: ObservedState): Promise<Revision | undefined> {
  const proposal = rollBacks.find(({ stored }) => stored.lifecycle === 'Proposed');
  if (proposal) return proposal;
  for (const revision of rollBacks) {
    const history = await revision.history();
    if (history.find(({ action }) => action === 'proposed' || action === 'rejected')?.action !== 'rejected')
      return revision;
  }
  return undefined;
}

/** Published roll backs that the variant has yet to follow, newest first. */
export function unfollowed(files: Files, { variant, published, source }: ObservedState): Revision[] {
  if (variant.fault || source?.state !== 'ready') return [];
  return (published?.siblings ?? []).filter(
    (revision) =>
      isRollBack(revision) &&
      revision.stored.revision > followedIn(files, variant.spec.downstream) &&
      ownerOf(revision.kptfile) === variant.name,
  );
}

/** A variant goes back with a roll back that changed the upstream, unless the package has moved on since. */
export async function planFollowing(
  { catalog }: CatalogDeps,
  { variant, published, source }: ObservedState,
  rollBacks: readonly Revision[],
): Promise<Following> {
  const ref = published?.upstreamLock?.ref;
  const ledHere = async (rollBack: Revision): Promise<boolean> =>
    rollBack.upstreamLock?.ref === ref && lockIn((await filesBefore(rollBack)) ?? new Map())?.ref !== ref;
  const held = published && upstreamOf(catalog, published);
  const isFit = held?.repository === source && held?.stored.package === variant.spec.upstream.package;
  const moves = isFit && (await Promise.all(rollBacks.map(ledHere))).includes(true);
  return { variant, number: rollBacks[0]?.stored.revision ?? 0, to: moves ? held : undefined };
}

/** Passes over what another replica has done, and over a variant that has changed since it was looked at. */
export function withFollowed(files: Files, followings: readonly Following[]): Files {
  const { variants } = readDesiredState(files);
  const due = followings.filter(
    ({ variant, number }) =>
      variants.get(variant.name)?.digest === variant.digest && number > followedIn(files, variant.spec.downstream),
  );
  let moved = files;
  for (const upstream of new Set(due.flatMap(({ to }) => to ?? []))) {
    const names = due.filter(({ to }) => to === upstream).map(({ variant }) => variant.name);
    moved = withUpstream(moved, names, upstream);
  }
  return withTexts(
    moved,
    due.map(({ variant, number }) => [pathOf(variant.spec.downstream), recordText({ followed: number })]),
  );
}
