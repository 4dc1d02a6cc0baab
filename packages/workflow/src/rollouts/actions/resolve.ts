import type { Resolution } from '@veranda/merge';
import type { Actor } from '@veranda/store';
import { z } from 'zod';
import { retryLostRace } from '../../basics/replicas';
import { countOf } from '../../basics/words';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import type { DirectWork, Done, JobAction } from '../../jobs/job-action';
import { openConflictsOf } from '../../merging/conflicts';
import { resolution } from '../../merging/merge-record';
import { isGroupable } from '../../merging/open-merge';
import type { MergeDeps } from '../../revisions/merges/merge-deps';
import { resolveConflicts } from '../../revisions/merges/resolve';
import { openRevision } from '../../variants/desired/variant-source';
import { type ActionDeps, revisionTargets, variantNamed, variantNames, variantTargets } from './targets';

const schema = z.object({
  action: z.literal('resolve'),
  variants: variantNames.optional(),
  revisions: z.array(z.object({ id: z.string() })).optional(),
  decisions: z.array(z.object({ signature: z.string(), resolution })),
});
export type ResolveRequest = z.infer<typeof schema>;

const NOTHING_OPEN = 'None of these conflicts is open any more';

/** A signature pins all three values, so a decision holds for whatever version of a draft still has that conflict. */
export function resolveAction(deps: ActionDeps): JobAction<ResolveRequest> {
  return {
    schema,
    targetsOf: ({ variants = [], revisions }) =>
      revisions ? revisionTargets(deps, { revisions }) : variantTargets(deps, variants),
    withoutValues: (request) => ({ ...request, decisions: [] }),
    titleOf: ({ decisions, variants = [], revisions }) => {
      const where = revisions ? `in ${countOf(revisions.length, 'draft')}` : `at ${countOf(variants.length, 'site')}`;
      return `Resolve ${countOf(decisions.length, 'conflict')} ${where}`;
    },
    workFor({ decisions, revisions }, { actor, reader }): DirectWork {
      const resolutions = new Map(decisions.map(({ signature, resolution }) => [signature, resolution]));
      return {
        async run(name): Promise<Done> {
          const id = revisions ? name : await openAt(deps, name);
          if (id === undefined) return { message: NOTHING_OPEN };
          const read = (): Promise<Revision> => deps.catalog.revision(id);
          return retryLostRace(2, read, (draft) => resolveIn({ ...deps, reader }, draft, resolutions, actor));
        },
      };
    },
  };
}

async function openAt({ catalog, fleet }: ActionDeps, variant: string): Promise<string | undefined> {
  await catalog.repository(variantNamed(fleet, variant).downstream.repo);
  return openRevision(variantNamed(fleet, variant))?.id;
}

async function resolveIn(
  deps: MergeDeps,
  draft: Revision,
  resolutions: ReadonlyMap<string, Resolution>,
  actor: Actor,
): Promise<Done> {
  const { id, stored } = draft;
  const merge = (await readContent(draft)).merges.at(-1);
  const open = merge && isGroupable(merge) ? await openConflictsOf(deps, merge) : [];
  const choices = open.flatMap((conflict) => {
    const chosen = resolutions.get(conflict.signature);
    return chosen ? [{ id: conflict.id, ...chosen }] : [];
  });
  if (choices.length === 0) return { revision: id, message: NOTHING_OPEN };
  const saved = await resolveConflicts(deps, { id, version: stored.version, actor }, choices);
  // A choice can open a further conflict.
  const left = (await openConflictsOf(deps, ...(await readContent(saved)).merges)).length;
  return {
    revision: id,
    message: `Resolved ${countOf(choices.length, 'conflict')}${left > 0 ? `; ${left} left` : ''}`,
  };
}
