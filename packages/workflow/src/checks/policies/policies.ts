import { type Files, fingerprint, isError, readPackage, remembered, textOf, type ValueMap } from '@veranda/krm';
import { isInForce, narrowedTo, type Policy, policiesAmong } from '@veranda/policy';
import { type ControlRepository, digestOf } from '@veranda/store';
import type { RepositorySettings } from '../../records/repository-objects';

/** The policies of one place: the control repository, a cluster or a folder. */
export interface PolicySet {
  readonly cluster?: string | undefined;
  readonly policies: readonly Policy[];
  /** A cluster's Namespaces, whose labels a policy may select by. */
  readonly namespaces?: readonly ValueMap[];
  /** Why some may be missing. */
  readonly gaps: readonly string[];
}

export interface ClusterPolicies {
  /** With a repository, only those of the clusters that it may be deployed to. */
  policySets(repository?: RepositorySettings): Promise<PolicySet[]>;
}

export interface PolicyDeps {
  readonly policies: Policies;
}

/** Where the policies are, and which hold for a repository. */
export class Policies {
  constructor(
    private readonly control: ControlRepository,
    private readonly clusters: ClusterPolicies,
  ) {}

  async all(): Promise<PolicySet[]> {
    return [policySetIn(await this.control.read()), ...(await this.clusters.policySets())];
  }

  async of(repository: RepositorySettings): Promise<PolicySet[]> {
    const sets = [policySetIn(await this.control.read()), ...(await this.clusters.policySets(repository))];
    return sets.flatMap((set) => holdingFor(repository, set) ?? []);
  }

  /** Changes whenever the verdict on some revision may. */
  async digest(): Promise<string> {
    return digestOf((await this.all()).flatMap((set) => [digestOfSet(set), ...set.gaps]));
  }
}

export const policySetIn = remembered((files: Files): PolicySet => {
  const { resources, problems } = readPackage(files);
  const gaps = problems
    .filter((problem) => isError(problem) && textOf(files.get(problem.file))?.includes('ValidatingAdmissionPolicy'))
    .map(
      ({ file, line }) =>
        `${file}:${line} of the control repository cannot be read, and may hold a policy. An admin must fix it.`,
    );
  return { policies: policiesAmong(resources.map(({ value }) => value)), gaps };
});

/** For what is deployed from a repository that nobody has marked for deployment, such as an overlay. */
export const asDeployed = remembered(
  (repository: RepositorySettings): RepositorySettings => ({ ...repository, deployment: true }),
);

const narrowings = remembered((_set: PolicySet) => new WeakMap<RepositorySettings, PolicySet>());

/** Undefined if none of it concerns the repository. */
export function holdingFor(repository: RepositorySettings, set: PolicySet): PolicySet | undefined {
  const own = narrowings(set).get(repository) ?? {
    ...set,
    policies: set.policies.map((policy) => narrowedTo(repository, policy)).filter(isInForce),
    gaps: repository.deployment ? set.gaps : [],
  };
  narrowings(set).set(repository, own);
  return own.policies.length + own.gaps.length > 0 ? own : undefined;
}

export const objectsOfSet = remembered(({ policies, namespaces = [] }: PolicySet): ValueMap[] => [
  ...new Set(
    policies.flatMap(({ definition = [], bindings, parameters }) => [definition, bindings, parameters].flat()),
  ),
  ...namespaces,
]);

export const digestOfSet = remembered((set: PolicySet) =>
  digestOf([set.cluster ?? '', fingerprint(objectsOfSet(set))]),
);
