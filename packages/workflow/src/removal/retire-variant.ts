import { remembered } from '@veranda/krm';
import type { Actor, ControlRepository } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import type { Services } from '../services';
import { sharedRun } from '../shared-run';
import { readIntentions, variantOf } from '../variants/intentions';
import { downstreamOf } from '../variants/reconcile/situation';
import { withoutVariants } from '../variants/sets/without-variants';
import { countOf } from '../words';

/** The one draft that goes with a variant. People's own drafts stay. */
export function draftThatGoes(siblings: readonly Revision[]): Revision | undefined {
  const { draft, owner } = downstreamOf(siblings);
  return owner === undefined ? undefined : draft;
}

/** Deletes the variant that looks after a package, which would otherwise make the package again. */
export async function retireVariant({ catalog }: Services, branch: Revision, actor: Actor): Promise<void> {
  if (downstreamOf(branch.siblings).owner === undefined || branch.repository.settings.cluster) return;
  await retirerFor(catalog.control, actor)(branch);
}

type Retirer = (branch: Revision) => Promise<void>;

const retirers = remembered((_control: ControlRepository) => new WeakMap<Actor, Retirer>());

/** The removals of one job share their commits, since each commit has its sets expanded again. */
function retirerFor(control: ControlRepository, actor: Actor): Retirer {
  const known = retirers(control).get(actor);
  if (known) return known;
  const waiting: Revision[] = [];
  const commit = sharedRun(async () => {
    const branches = waiting.splice(0);
    await control.update(actor, `Delete the variants of ${countOf(branches.length, 'removed package')}`, (files) => {
      const intentions = readIntentions(files);
      return withoutVariants(files, new Set(branches.flatMap((branch) => variantOf(intentions, branch)?.name ?? [])));
    });
  });
  const retire: Retirer = (branch) => {
    waiting.push(branch);
    return commit();
  };
  retirers(control).set(actor, retire);
  return retire;
}
