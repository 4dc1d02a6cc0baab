import { VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { z } from 'zod';
import { countOf } from '../../basics/words';
import { lockedAmong } from '../../catalog/lineage';
import type { Revision } from '../../catalog/revision';
import { isRollBack } from '../../catalog/roll-backs';
import type { DelegatedWork, Done, JobAction } from '../../jobs/job-action';
import type { VariantStatus } from '../../variants/desired/variant-source';
import { moveVariants } from './move-variants';
import { type ActionDeps, variantNamed, variantNames, variantTargets } from './targets';

const schema = z.object({ action: z.literal('rollout'), variants: variantNames, to: z.string() });
export type RollOutRequest = z.infer<typeof schema>;

/** Points the variants at another upstream revision. The reconciler makes the drafts. */
export function rollOutAction(deps: ActionDeps): JobAction<RollOutRequest> {
  return {
    schema,
    targetsOf: ({ variants }) => variantTargets(deps, variants),
    async titleOf({ variants, to }): Promise<string> {
      const { label, isPublished } = await deps.catalog.revision(to);
      if (isPublished) return `Roll out ${label} to ${countOf(variants.length, 'site')}`;
      throw new VerandaError(
        'conflict',
        'wrong-lifecycle',
        `${label} is not published. Publish it before rolling it out.`,
      );
    },
    workFor: ({ to }, { actor }) => rollOut(deps, to, actor),
  };
}

function rollOut(deps: ActionDeps, to: string, actor: Actor): DelegatedWork {
  const { fleet: variants } = deps;
  const refusals = new Map<string, Error>();
  return {
    async ask(names): Promise<void> {
      // Another replica may have made or moved them a moment ago.
      await deps.catalog.refresh();
      const upstream = await deps.catalog.revision(to);
      // A roll back takes its variant back when it is published, which would undo this move.
      await variants.reconcile(names.filter((name) => hasRollBacks(variants.find(name))));
      for (const name of names) {
        const { target, downstream } = variants.find(name) ?? {};
        const home = downstream && deps.catalog.find(downstream.repo);
        // The move would wait in the variant, and take effect whenever the repository became writable.
        await home?.requireWritable().catch((error: Error) => refusals.set(name, error));
        if (target && !target.isPublished && isRollBack(target)) refusals.set(name, awaitsRollBack(target));
      }
      const movable = names.filter((name) => !refusals.has(name));
      for (const [name, error] of await moveVariants(variants, movable, upstream, actor)) refusals.set(name, error);
    },
    async outcomeOf(name): Promise<Done> {
      if (refusals.has(name)) throw refusals.get(name);
      const [outcome] = await variants.reconcile([name]);
      if (outcome?.error !== undefined) throw new VerandaError('conflict', 'not-reconciled', outcome.error);
      return describeDraft(outcome?.status ?? variantNamed(variants, name), await deps.catalog.revision(to));
    },
  };
}

function hasRollBacks(variant: VariantStatus | undefined): boolean {
  const published = variant?.published;
  return published !== undefined && !published.repository.traits.variantsLiveIn && published.siblings.some(isRollBack);
}

function awaitsRollBack({ label }: Revision): VerandaError {
  return new VerandaError('conflict', 'roll-back-open', `The roll back ${label} is open. Decide that, then retry.`);
}

function describeDraft({ target, openConflicts, render = 'clean' }: VariantStatus, upstream: Revision): Done {
  const lock = target?.upstreamLock;
  if (!target || !lock || !lockedAmong([upstream], lock)) {
    const waitsFor = openConflicts > 0 ? 'its open conflicts are resolved' : 'its proposal is approved or rejected';
    throw new VerandaError('conflict', 'upgrade-waits', `It moves to ${upstream.label} once ${waitsFor}.`);
  }
  const revision = target.id;
  if (target.stored.lifecycle !== 'Draft') return { revision, message: `Already has ${upstream.label}` };
  if (openConflicts > 0) return { revision, message: `Drafted, with ${countOf(openConflicts, 'conflict')}` };
  return { revision, message: render === 'clean' ? 'Drafted' : 'Drafted, but it does not render' };
}
