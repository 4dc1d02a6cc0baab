import { remembered, VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import type { Repository } from '../../catalog/repository';
import type { Services } from '../../services';
import type { VariantStatus, VariantsApi } from '../../variants/variants-api';

export interface BulkContext {
  readonly services: Services;
  readonly variants: VariantsApi;
  readonly actor: Actor;
}

export interface Done {
  readonly message: string;
  /** The id of the revision to look at. */
  readonly revision?: string;
}

export interface BulkWork {
  /** Does what a wave of variants has in common, which commits the job to finishing that wave. */
  readonly begin?: (names: readonly string[]) => Promise<void>;
  /** After a crash nobody knows which items ran, so this must see from the package itself whether it has been done. */
  readonly run: (name: string) => Promise<Done>;
}

export function requireVariant(variants: VariantsApi, name: string): VariantStatus {
  const variant = variants.find(name);
  if (variant) return variant;
  throw new VerandaError('not-found', 'no-such-variant', `There is no variant "${name}". It may have been deleted.`);
}

/** Catches up with each repository once in a run, since another replica may have done part of the job. */
export function refresherFor(): (repository: Repository) => Promise<void> {
  return remembered((repository: Repository) => repository.refresh());
}

/** The variant once its package is as it asks. */
export async function reconciled(variants: VariantsApi, name: string): Promise<VariantStatus> {
  const [outcome] = await variants.reconcile([name]);
  if (outcome?.error !== undefined) throw new VerandaError('conflict', 'not-reconciled', outcome.error);
  return outcome?.status ?? requireVariant(variants, name);
}
