import type * as api from '@veranda/api';
import { planRemoval, proposedRemovals, type RemovalPlan } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { Access } from '../access/roles';
import type { HandlersFor } from '../http/api-router';
import { linkTo } from './revision-view';

export function removalHandlers(deps: HeldBackend): HandlersFor<'Removals'> {
  const answer = async (
    addresses: readonly Pick<RemovalPlan, 'repo' | 'package'>[],
    access: Access,
  ): Promise<{ items: api.Removal[] }> => ({
    items: await Promise.all(addresses.map(async (it) => removalView(await planRemoval(deps, it), access))),
  });
  return {
    'GET /removals': ({ access }) => answer(proposedRemovals(deps.catalog, access.sees), access),
    'POST /removals/plan': ({ body, access }) =>
      answer(
        body.packages.map(({ repository, package: name }) => ({ repo: repository, package: name })),
        access,
      ),
  };
}

function removalView(plan: RemovalPlan, { sees }: Access): api.Removal {
  const { repo, branch, variant, drafts, derived, request } = plan;
  const seen = derived.filter(({ repository }) => sees(repository.settings.name));
  return {
    repository: repo,
    package: plan.package,
    branch: branch ? { ...linkTo(branch), version: branch.stored.version } : null,
    variant: variant?.name ?? null,
    drafts: drafts.map(({ revision, isDiscarded, authors }) => ({
      revision: linkTo(revision),
      discarded: isDiscarded,
      authors: [...authors],
    })),
    derived: seen.map(linkTo),
    derivedElsewhere: derived.length - seen.length,
    request: request ?? null,
    tagDeletions: plan.tagDeletions.map((it) => ({ id: it.revision.id, request: it.request ?? null })),
  };
}
