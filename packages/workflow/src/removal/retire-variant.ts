import type { Actor } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import type { Services } from '../services';
import { readIntentions, variantOf } from '../variants/intentions';
import { downstreamOf } from '../variants/reconcile/situation';
import { withoutVariant } from '../variants/sets/without-variant';

/** The one draft that goes with a variant. People's own drafts stay. */
export function draftThatGoes(siblings: readonly Revision[]): Revision | undefined {
  const { draft, owner } = downstreamOf(siblings);
  return owner === undefined ? undefined : draft;
}

/** Deletes the variant that looks after a package, which would otherwise make the package again. */
export async function retireVariant({ catalog }: Services, branch: Revision, actor: Actor): Promise<void> {
  if (downstreamOf(branch.siblings).owner === undefined || branch.repository.settings.cluster) return;
  await catalog.control.update(actor, `Remove ${branch.repository.settings.name}/${branch.stored.package}`, (files) => {
    const variant = variantOf(readIntentions(files), branch);
    return variant ? withoutVariant(files, variant) : files;
  });
}
