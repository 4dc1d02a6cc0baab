import { VerandaError } from '@veranda/krm';
import { z } from 'zod';
import { countOf } from '../../basics/words';
import { filesBefore, lockIn, readContent } from '../../catalog/content';
import type { Intent } from '../../catalog/intent';
import { currentOf, type Revision } from '../../catalog/revision';
import { isRollBack, undoneAmong, undoneBy } from '../../catalog/roll-backs';
import { checksOf } from '../../checks/run-checks';
import type { DirectWork, Done, JobAction, JobUser } from '../../jobs/job-action';
import { openConflictsOf } from '../../merging/conflicts';
import type { VariantDeps } from '../../variants/reconcile/next-change';
import { lockLabel, planRollBack } from '../roll-back/plan';
import { proposeRollBack } from '../roll-back/roll-back';
import {
  type ActionDeps,
  countOfItems,
  intentsOf,
  type NamedRevisions,
  namedRevisions,
  revisionTargets,
  untilFollowed,
  variantNamed,
} from './targets';
import { together } from './together';

const schema = namedRevisions.extend({ action: z.literal('rollback') });
export type RollBackRequest = z.infer<typeof schema>;

/** Proposes to undo one revision at each site. The variants follow once that is published. */
export function rollBackAction(deps: ActionDeps): JobAction<RollBackRequest> {
  return {
    schema,
    targetsOf: (request) => revisionTargets(deps, request),
    titleOf: (request) => `Roll back ${countOfItems(request)}`,
    workFor: (request, user) => undoingWork(deps, request, user, undo),
  };
}

/** One roll back of a revision at a time, after which its variant follows. */
export function undoingWork(
  deps: ActionDeps,
  request: NamedRevisions,
  user: JobUser,
  run: (own: ActionDeps & VariantDeps, name: string, intent: Intent) => Promise<Done>,
  describe?: () => Promise<string>,
): DirectWork {
  const intentOf = intentsOf(request, user.actor);
  const workWith = (own: ActionDeps & VariantDeps): DirectWork => ({
    run: (name) => deps.turns.take(`roll back ${intentOf(name).id}`, () => run(own, name, intentOf(name))),
    after: (_name, { revision = '' }) => untilFollowed(deps, revision),
  });
  return together(deps, user, intentOf, workWith, describe);
}

export async function undo(
  deps: ActionDeps & VariantDeps,
  name: string,
  { id, actor, message }: Intent,
): Promise<Done> {
  const undone = await deps.catalog.latest(id);
  // An item that names no variant goes by its revision's id.
  const downstream = name === id ? undefined : variantNamed(deps.fleet, name).downstream;
  const { repository, stored, label } = undone;
  if (
    downstream &&
    (!undone.isPublished || repository.settings.name !== downstream.repo || stored.package !== downstream.package)
  )
    refuse('other-package', `${label} is no published revision of this variant.`);
  if (repository.traits.variantsLiveIn)
    refuse(
      'foreign-variant',
      `${repository.traits.name}'s controller would upgrade it again. Roll out the earlier revision instead.`,
    );
  const earlier = undoneBy(undone);
  if (earlier) return { revision: earlier.id, message: `Already undone by ${earlier.label}` };
  if (isRollBack(undone))
    refuse('nothing-to-undo', `${label} is itself a roll back. Undoing it would bring back what it undid.`);
  await refuseIfUpgradedSince(deps, undone);

  const plan = await planRollBack(deps, id, 'only');
  // Its conflicts were decided in that roll back, and would be the same again.
  const decided =
    undone.isPlain && plan.content.merges.length > 0 && undoneAmong(await repository.pastChanges(), undone);
  if (decided) return { revision: decided.id, message: `Already undone by ${decided.label}` };
  if (plan.cannotFollow) refuse('no-upstream', plan.cannotFollow);
  const made = await proposeRollBack(deps, plan, actor, message);

  const what = `undo ${label}${plan.move ? `, from ${plan.move.from} back to ${plan.move.to}` : ''}`;
  if (made.stored.lifecycle === 'Proposed') return { revision: made.id, message: `Proposed to ${what}` };
  const conflicts = (await openConflictsOf(deps, ...(await readContent(made)).merges)).length;
  const failed = conflicts > 0 ? undefined : (await checksOf(deps, made)).find(({ passed }) => !passed);
  const rest =
    conflicts > 0
      ? `with ${countOf(conflicts, 'conflict')}`
      : `but not proposed: ${failed?.summary ?? 'someone has edited it'}`;
  return { revision: made.id, message: `Drafted to ${what}, ${rest}` };
}

/** The site would keep the later blueprint, with the inverse of the earlier one as if it were a hand edit. */
async function refuseIfUpgradedSince(
  deps: Pick<VariantDeps, 'blueprints' | 'catalog'>,
  undone: Revision,
): Promise<void> {
  const [before, after] = [lockIn((await filesBefore(undone)) ?? (await undone.files())), undone.upstreamLock];
  const now = currentOf(undone.siblings)?.upstreamLock;
  if (!now || before?.commit === after?.commit || [before?.commit, after?.commit].includes(now.commit)) return;
  refuse('upgraded-since', `It has moved on to ${await lockLabel(deps, now)}. Roll that back first.`);
}

function refuse(code: string, message: string): never {
  throw new VerandaError('conflict', code, message);
}
