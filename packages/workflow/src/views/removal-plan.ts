import { groupBy } from '@veranda/krm';
import type { Actor, DeletionRequest } from '@veranda/store';
import type { Catalog, CatalogDeps } from '../catalog/catalog';
import { upstreamRevisions } from '../catalog/lineage';
import { currentOf, latestOf, type PackageAddress, type Revision, requireKpt } from '../catalog/revision';
import { rememberedUntilChange } from '../catalog/until-change';
import { draftThatGoes } from '../variants/approve-deletion';
import { readDesiredState, type Variant, variantOf } from '../variants/desired/desired-state';
import { downstreamOf } from '../variants/desired/observed-state';
import { addressOf } from '../variants/objects/specs';
import { RECONCILER } from '../variants/reconcile/next-change';

export interface DraftOutcome {
  readonly revision: Revision;
  readonly isDiscarded: boolean;
  /** The people who wrote to it. */
  readonly authors: readonly Actor[];
}

/** What taking a package off the branch does. */
export interface RemovalPlan extends PackageAddress {
  /** The revision whose deletion is proposed and approved. Undefined if the package is not on the branch. */
  readonly branch: Revision | undefined;
  /** The variant that goes with it. */
  readonly variant: Variant | undefined;
  readonly drafts: readonly DraftOutcome[];
  /** The packages that were cloned from it. */
  readonly derived: readonly Revision[];
  /** Who asked for it, if it is proposed and that is known. */
  readonly request: DeletionRequest | undefined;
  readonly tagDeletions: readonly { readonly revision: Revision; readonly request: DeletionRequest | undefined }[];
}

export async function planRemoval({ catalog }: CatalogDeps, address: PackageAddress): Promise<RemovalPlan> {
  const repository = catalog.find(address.repo);
  await repository?.loaded;
  const siblings = repository?.packages.get(address.package) ?? [];
  const { branch, draft } = downstreamOf(siblings.map(requireKpt));
  const witness = branch ?? draft;
  const discarded = draftThatGoes(siblings);
  const outcomeOf = async (revision: Revision): Promise<DraftOutcome> => ({
    revision,
    isDiscarded: revision === discarded,
    authors: await authorsOf(revision),
  });
  const deletions = await Promise.all(
    siblings
      .filter(({ stored }) => stored.lifecycle === 'DeletionProposed')
      .map(async (revision) => ({
        revision,
        request: await revision.repository.store.deletionRequest(revision.stored),
      })),
  );
  return {
    ...address,
    branch,
    variant: witness && variantOf(readDesiredState(await catalog.control.read()), witness),
    drafts: await Promise.all(siblings.filter(({ isPublished }) => !isPublished).map(outcomeOf)),
    derived: derivedPackages(catalog).get(addressOf(address)) ?? [],
    request: deletions.find(({ revision }) => revision === branch)?.request,
    tagDeletions: deletions.filter(({ revision }) => revision !== branch),
  };
}

/** The packages whose removal waits for a decision. */
export function proposedRemovals(catalog: Catalog, sees: (repository: string) => boolean): PackageAddress[] {
  return catalog.repositories
    .filter(({ settings }) => sees(settings.name))
    .flatMap(({ revisions }) => revisions)
    .filter(({ stored }) => stored.onBranch && stored.lifecycle === 'DeletionProposed')
    .map(addressIn);
}

function addressIn({ repository, stored }: Revision): PackageAddress {
  return { repo: repository.settings.name, package: stored.package };
}

async function authorsOf({ repository, stored }: Revision): Promise<Actor[]> {
  const writers = (await repository.store.history(stored))
    .filter(({ action }) => action === 'created' || action === 'saved')
    .flatMap(({ actor, rewrittenBy = actor }) => [actor, rewrittenBy])
    .filter(({ email }) => email !== RECONCILER.email);
  return [...new Map(writers.map((actor) => [actor.email, actor])).values()];
}

const indexes = rememberedUntilChange<Map<string, Revision[]>>();

/** By the address of their upstream. A package that was removed derives from nothing any more. */
function derivedPackages(catalog: Catalog): Map<string, Revision[]> {
  return indexes(catalog, catalog, () => {
    const heads = catalog.repositories
      .flatMap(({ packages }) => [...packages.values()])
      .flatMap(
        (siblings) => currentOf(siblings) ?? (latestOf(siblings) ? downstreamOf(siblings).draft : siblings[0]) ?? [],
      );
    return groupBy(heads, ({ upstreamLock }) => {
      const [upstream] = upstreamLock ? upstreamRevisions(catalog, upstreamLock) : [];
      return upstream ? addressOf(addressIn(upstream)) : '';
    });
  });
}
