import { isDeepStrictEqual } from 'node:util';
import { append } from '@veranda/krm';
import type { Policy } from '@veranda/policy';
import type { CatalogDeps } from '../../catalog/catalog';
import type { Repository } from '../../catalog/repository';
import { asDeployed, holdingFor, type PolicyDeps, type PolicySet, policySetIn } from '../../checks/policies/policies';
import { project, refuseErrors } from '../../variants/plan/project';

/** By repository, the policies that hold for it. Those with none are left out. */
export type Coverage = Map<Repository, PolicySet[]>;

export interface ListedPolicy extends Policy {
  readonly cluster: string | undefined;
  /** The names of those for which it holds. */
  readonly repositories: readonly string[];
}

type Sees = (repository: string) => boolean;

export async function coverageOf({ catalog, policies }: CatalogDeps & PolicyDeps, sees: Sees): Promise<Coverage> {
  const coverage: Coverage = new Map();
  for (const repository of catalog.repositories.filter(({ settings }) => sees(settings.name))) {
    const sets = (await policies.of(scopeOf(repository))).filter((set) => set.policies.length > 0);
    if (sets.length > 0) coverage.set(repository, sets);
  }
  return coverage;
}

/** Of only those policies that applying some objects would add or change. */
export async function coverageAfter({ catalog }: CatalogDeps, yaml: string): Promise<Coverage> {
  const files = await catalog.control.read();
  const projection = project(files, { yaml });
  refuseErrors(projection.plan);
  const known = policySetIn(files).policies;
  const { policies } = policySetIn(projection.files);
  const set = { policies: policies.filter((policy) => !known.some((old) => isDeepStrictEqual(old, policy))), gaps: [] };
  return new Map(
    catalog.repositories.flatMap((repository) => {
      const own = holdingFor(scopeOf(repository), set);
      return own ? [[repository, [own]]] : [];
    }),
  );
}

function scopeOf({ settings, plain }: Repository): Repository['settings'] {
  return plain ? asDeployed(settings) : settings;
}

export function listPolicies(sets: readonly PolicySet[], coverage: Coverage): ListedPolicy[] {
  const holders = new Map<string, string[]>();
  for (const [{ settings }, own] of coverage)
    for (const { cluster, policies } of own)
      for (const { name } of policies) append(holders, `${cluster} ${name}`, settings.name);
  return sets.flatMap(({ cluster, policies }) =>
    policies.map((policy) => ({ ...policy, cluster, repositories: holders.get(`${cluster} ${policy.name}`) ?? [] })),
  );
}
