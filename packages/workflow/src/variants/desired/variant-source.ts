import type { Problem } from '@veranda/krm';
import type { RenderStatus } from '@veranda/render';
import type { Actor } from '@veranda/store';
import type { PackageAddress, Revision } from '../../catalog/revision';
import { workspaceNumber } from '../../files/ownership';

export interface VariantCondition {
  /** `Unknown` until the reconciler has looked at things as they are now. */
  readonly status: 'True' | 'False' | 'Unknown';
  readonly reason: string;
  readonly message: string;
}

/** A PackageVariant, written out or yielded by a set, and how its package stands. */
export interface VariantStatus {
  readonly name: string;
  readonly set: string | undefined;
  /** The cluster whose controller reconciles it, unless Veranda does. */
  readonly cluster?: string;
  /** The downstream repository's, overlaid with the variant's `metadata.labels` and `spec.labels`. */
  readonly labels: Readonly<Record<string, string>>;
  /** As the variant asks for it. */
  readonly upstream: {
    readonly repo: string;
    readonly package: string;
    readonly revision?: number;
    readonly workspaceName?: string;
  };
  readonly downstream: { readonly repo: string; readonly package: string };
  /** The revision that `upstream` names, if there is one. */
  readonly wanted: Revision | undefined;
  /** The roll back under way, else the variant's open draft or proposal, else `published`. */
  readonly target: Revision | undefined;
  /** What the branch holds. */
  readonly published: Revision | undefined;
  readonly ready: VariantCondition;
  /** True if nothing can be done until someone changes an object or a package. */
  readonly stalled: VariantCondition;
  /** Of `target`; undefined until it is known. */
  readonly render: RenderStatus | undefined;
  /** How many functions that render left out under a waiver. */
  readonly waived?: number;
  readonly openConflicts: number;
}

export interface ReconcileOutcome {
  readonly name: string;
  /** Why the package is not as the variant asks. A draft with conflicts or a failing render is no error. */
  readonly error: string | undefined;
  /** Undefined if there is no such variant. */
  readonly status: VariantStatus | undefined;
}

/** A change to the objects of the control repository. */
export interface ObjectChange {
  /** Objects to create or replace: variants, sets, repositories and injection sources. */
  readonly yaml?: string;
  /** Keys of objects to delete, such as `PackageVariantSet/sites` or `ConfigMap/north`. */
  readonly remove?: readonly string[];
  /** The version of each object, by key, that the author saw; null for one that must not exist yet. */
  readonly versions?: Readonly<Record<string, string | null>>;
  /** Why. Whoever approves the removal of a package that it deletes is shown this. */
  readonly message?: string;
  /** Whether this brings sources in step with the cluster that they follow, which nothing else may change. */
  readonly fromCluster?: boolean;
}

export interface ObjectPlan {
  /** Errors refuse the change. Those in the YAML that was sent have the file `objects.yaml`. */
  readonly problems: readonly Problem[];
  readonly objects: readonly PlannedObject[];
  readonly targets: readonly PlannedTarget[];
  /** The packages, as `repository/package`, whose deletion must be confirmed. */
  readonly deletions: readonly string[];
}

interface PlannedObject {
  readonly key: string;
  readonly action: 'create' | 'change' | 'delete' | 'keep';
  /** Before the change; null for a new object. */
  readonly version: string | null;
}

export interface PlannedTarget {
  readonly variant: string;
  readonly repo: string;
  readonly package: string;
  readonly action: 'create' | 'change' | 'delete' | 'orphan';
}

/** Where variants are kept and reconciled: the control repository, or a controller elsewhere. */
export interface VariantSource {
  /** Every variant, by name. It reads nothing from git. */
  list(): VariantStatus[];
  find(name: string): VariantStatus | undefined;
  /** Its `downstream`, without the work of finding its status. */
  packageOf(name: string): PackageAddress | undefined;
  /** Resolves once each variant is up to date, or has failed to be. One that failed before is tried again. */
  reconcile(names: readonly string[]): Promise<ReconcileOutcome[]>;
  /** Points variants at a published revision of their upstream package. Their drafts follow. */
  setUpstream(names: readonly string[], revision: Revision, actor: Actor): Promise<void>;
  /** The variant that looks after a revision's package. */
  ownerOf(revision: Revision): string | undefined;
  /** Whose changes to its variant led to a proposal. */
  authorsOf(proposal: Revision): Promise<Actor[]>;
}

/** A variant's draft or proposal, at the version that was looked at. */
export interface Member {
  readonly variant: string;
  readonly revision: Revision;
}
/** The site's draft or proposal: the variant's, or a roll back. */
export function openRevision({ target }: VariantStatus): Revision | undefined {
  return target?.isPublished ? undefined : target;
}

/** The variant whose own draft or proposal this is. People's drafts and roll backs of its package are not. */
export function variantBehind(fleet: VariantSource, revision: Revision): string | undefined {
  const owner = fleet.ownerOf(revision);
  const isOwn = !revision.isPublished && workspaceNumber(revision.stored.workspace) > 0;
  return isOwn && owner !== undefined && fleet.find(owner) ? owner : undefined;
}

/** Its repository's, overlaid with its package's and its variant's. */
export function labelsOfRevision(fleet: VariantSource, revision: Revision): Readonly<Record<string, string>> {
  const variant = fleet.find(fleet.ownerOf(revision) ?? '');
  return { ...revision.repository.settings.labels, ...revision.kptfile.metadata?.labels, ...variant?.labels };
}
