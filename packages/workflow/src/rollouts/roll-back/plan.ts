import { type Files, sameFiles, VerandaError } from '@veranda/krm';
import type { GitLock } from '@veranda/store';
import { lockIn } from '../../catalog/content';
import { requireLifecycle } from '../../catalog/intent';
import { lockedAmong, upstreamRevisions } from '../../catalog/lineage';
import { currentOf, type Revision } from '../../catalog/revision';
import { earlierSecrets } from '../../catalog/revision-secrets';
import type { Extent } from '../../catalog/roll-backs';
import { type RenderDeps, renderAs } from '../../checks/output/rendering';
import { plainFiles } from '../../files/plain-files';
import { type DraftContent, openConflictsOf } from '../../merging/conflicts';
import type { CompareDeps, Comparison } from '../../revisions/compare/compare';
import { changesToUndo, invert, nothingToUndo, plainChangeToUndo } from '../../revisions/merges/inverse';
import { readDesiredState, type Variant, variantOf } from '../../variants/desired/desired-state';
import { observe } from '../../variants/desired/observed-state';
import { reconfigure } from '../../variants/package/reconfigure';
import type { VariantDeps } from '../../variants/reconcile/next-change';

export interface RollBackPlan {
  readonly named: Revision;
  readonly extent: Extent;
  /** What the branch holds. */
  readonly current: Revision;
  /** Newest first. */
  readonly undone: readonly Revision[];
  /** The package before the oldest of those. */
  readonly before: Files;
  readonly content: DraftContent;
  /** The upstream that the package leaves and the one that it returns to, in words, if they differ. */
  readonly move: { readonly from: string; readonly to: string } | undefined;
  readonly variant: string | undefined;
  /** The upstream revision that the variant is on its way to, and that it gives up by going back. */
  readonly givesUp: Revision | undefined;
  /** Why the variant cannot ask for the earlier upstream, and would upgrade the package again. */
  readonly cannotFollow: string | undefined;
}

/** Works out a roll back without writing anything. */
export async function planRollBack(deps: VariantDeps, id: string, extent: Extent): Promise<RollBackPlan> {
  const named = await deps.catalog.revision(id);
  requireLifecycle(named, 'Published', 'DeletionProposed');
  const branch = currentOf(named.siblings);
  if (!branch) {
    const message = `${named.stored.package} is not on the branch. To put it back, make a new revision from ${named.label}.`;
    throw new VerandaError('conflict', 'not-on-branch', message);
  }
  const plain = named.isPlain ? await plainChangeToUndo(deps, named, extent, branch) : undefined;
  const [changes, current] = plain ? [[plain.change], plain.current] : [await changesToUndo(named, extent), branch];
  const undone = changes.flatMap(({ revisions }) => revisions);
  const held = plainFiles(await current.files());
  const inverse = await invert(deps, current, changes);
  const changesNothing = async (files: Files): Promise<boolean> =>
    inverse.merges.length === 0 &&
    (sameFiles(files, held) || sameFiles((await renderAs(deps, current.id, files)).files, held));
  if (await changesNothing(inverse.files))
    nothingToUndo(`The branch no longer holds anything that ${listOfLabels(undone)} changed.`, { isUndone: true });

  const variant = variantOf(readDesiredState(await deps.catalog.control.read()), current);
  const files = variant ? await underVariant(deps, variant, inverse.files) : inverse.files;
  if (files !== inverse.files && (await changesNothing(files)))
    nothingToUndo(`All that ${listOfLabels(undone)} changed is what the variant asks for. Edit the variant.`);

  const [from, to] = [current.upstreamLock, lockIn(files)];
  const moves = from && to && (from.commit !== to.commit || from.ref !== to.ref);
  const wanted = variant && observe(deps.catalog, variant).upstream;
  const isElsewhere = moves && wanted && ![from, to].some((lock) => lockedAmong([wanted], lock));
  return {
    named,
    extent,
    current,
    undone,
    before: changes.at(-1)?.before ?? held,
    content: { ...inverse, files },
    move: moves ? { from: await lockLabel(deps, from), to: await lockLabel(deps, to) } : undefined,
    variant: variant?.name,
    givesUp: isElsewhere ? wanted : undefined,
    cannotFollow: variant && moves ? await whyCannotFollow(deps, variant, to) : undefined,
  };
}

export interface RollBackPreview {
  /** From what the branch holds to the result. */
  readonly changes: Comparison['changes'];
  /** What the result has that the package did not have before: later edits, and what was pushed with git. */
  readonly kept: Comparison['changes'];
  readonly conflicts: number;
}

export async function previewRollBack(deps: CompareDeps & RenderDeps, plan: RollBackPlan): Promise<RollBackPreview> {
  const { named, current, before, content } = plan;
  const { files } = await renderAs(deps, current.id, content.files);
  // The few files of a plain package do not tell by themselves what is secret in them.
  const known = named.isPlain ? await earlierSecrets(deps.compute, named) : undefined;
  return {
    changes: (await deps.comparer.compare(plainFiles(await current.files()), files, known)).changes,
    kept: (await deps.comparer.compare(before, files, known)).changes,
    conflicts: (await openConflictsOf(deps, ...content.merges)).length,
  };
}

export function listOfLabels(revisions: readonly Revision[]): string {
  return new Intl.ListFormat('en-GB').format(revisions.map(({ label }) => label).reverse());
}

/** A revision's name only while that still holds what was locked. */
export async function lockLabel(deps: Pick<VariantDeps, 'blueprints' | 'catalog'>, lock: GitLock): Promise<string> {
  return (await exactUpstream(deps, lock))?.label ?? `${lock.ref} at ${lock.commit.slice(0, 7)}`;
}

export async function whyCannotFollow(
  deps: Pick<VariantDeps, 'blueprints' | 'catalog'>,
  { name, spec }: Pick<Variant, 'name'> & { readonly spec: Pick<Variant['spec'], 'upstream'> },
  lock: GitLock,
): Promise<string | undefined> {
  const upstream = await exactUpstream(deps, lock);
  if (upstream?.repository.settings.name === spec.upstream.repo && upstream.stored.package === spec.upstream.package)
    return undefined;
  const cause = upstream
    ? `The variant ${name} no longer derives from ${upstream.stored.package}`
    : `No revision of the blueprint holds ${await lockLabel(deps, lock)} any more`;
  return `${cause}, so the variant would upgrade the package again. Undo the change in the blueprint, or edit the variant.`;
}

async function exactUpstream(
  deps: Pick<VariantDeps, 'blueprints' | 'catalog'>,
  upstreamLock: GitLock,
): Promise<Revision | undefined> {
  const upstream = lockedAmong(upstreamRevisions(deps.catalog, upstreamLock), upstreamLock);
  return upstream && (await deps.blueprints.isLockedTo({ upstreamLock }, upstream)) ? upstream : undefined;
}

/** The variant's present context, functions and injections apply to the earlier content too. */
async function underVariant(
  deps: Pick<VariantDeps, 'blueprints' | 'compute' | 'render'>,
  variant: Variant,
  files: Files,
): Promise<Files> {
  const original = await deps.blueprints.lockedBy({ upstreamLock: lockIn(files) });
  return (await deps.compute(reconfigure, deps.render, files, variant, original)) ?? files;
}
