import { VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { z } from 'zod';
import { countOf } from '../../basics/words';
import { type CatalogDeps, repositoryOf } from '../../catalog/catalog';
import type { Intent } from '../../catalog/intent';
import { isRollBack } from '../../catalog/roll-backs';
import type { EditDeps } from '../../edits/plan';
import type { JobTarget } from '../../jobs/job-action';
import type { DeletionDeps } from '../../variants/approve-deletion';
import type { VariantSource, VariantStatus } from '../../variants/desired/variant-source';
import type { VariantDeps } from '../../variants/reconcile/next-change';

/** What actions work with. Each job adds the reader of its person. */
export interface ActionDeps
  extends Omit<VariantDeps, 'reader'>,
    Pick<DeletionDeps, 'variants'>,
    Pick<EditDeps, 'promotions'> {
  readonly fleet: VariantSource;
}

export const variantNames = z.array(z.string());

/** Revisions at the versions that were seen. A package needs no variant, and then goes by its revision's id. */
export const namedRevisions = z.object({
  revisions: z.array(z.object({ variant: z.string().optional(), id: z.string(), version: z.string() })),
  message: z.string().optional(),
});
export type NamedRevisions = z.infer<typeof namedRevisions>;

/** For the steps that may be an approval. */
export const decidedRevisions = namedRevisions.extend({
  acknowledge: z.union([z.literal('all'), z.array(z.string())]).optional(),
});
export type DecidedRevisions = z.infer<typeof decidedRevisions>;

export function variantTargets({ fleet }: Pick<ActionDeps, 'fleet'>, names: readonly string[]): JobTarget[] {
  return names.map((name) => ({ name, address: fleet.packageOf(name) }));
}

export function revisionTargets(
  { catalog }: CatalogDeps,
  { revisions }: { readonly revisions: readonly { variant?: string; id: string }[] },
): JobTarget[] {
  return revisions.map(({ variant, id }) => {
    const address = { repo: repositoryOf(id), package: catalog.findRevision(id)?.stored.package ?? id };
    return { name: variant ?? id, address, revision: id };
  });
}

/** "3 sites", if each item names its variant. */
export function countOfItems({ revisions }: NamedRevisions, noun = 'revision'): string {
  return countOf(revisions.length, revisions.every(({ variant }) => variant !== undefined) ? 'site' : noun);
}

/** Finds what is asked of an item by its name. */
export function intentsOf(
  { revisions, message, acknowledge }: DecidedRevisions,
  actor: Actor,
): (name: string) => Intent {
  const intents = new Map(
    revisions.map(({ variant, id, version }) => [variant ?? id, { id, version, actor, message, acknowledge }]),
  );
  return (name) => intents.get(name) as Intent;
}

export function variantNamed(fleet: VariantSource, name: string): VariantStatus {
  const variant = fleet.find(name);
  if (variant) return variant;
  throw new VerandaError('not-found', 'no-such-variant', `There is no variant "${name}". It may have been deleted.`);
}

/** So that once a job has ended, each variant has followed what became of its roll back. */
export async function untilFollowed(
  { catalog, fleet }: Pick<ActionDeps, 'catalog' | 'fleet'>,
  id: string,
): Promise<void> {
  const revision = catalog.findRevision(id);
  if (!revision || !isRollBack(revision) || revision.repository.traits.variantsLiveIn) return;
  const owner = fleet.ownerOf(revision);
  if (owner !== undefined) await fleet.reconcile([owner]);
}
