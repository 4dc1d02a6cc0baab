import { formatProblem, isKustomizationPath, once, type Problem, VerandaError } from '@veranda/krm';
import { type Deployed, deployedBy, type Risk } from '@veranda/policy';
import type { Actor } from '@veranda/store';
import type { TargetChange } from '@veranda/targets';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { withoutMergeRecord } from '../../files/plain-files';
import { conflictProblems } from '../../merging/conflicts';
import type { Waiver } from '../../records/waivers';
import { impactBetween, type States, statesOf } from '../../targets/revision-impact';
import { deployedByDeletion, deployedByPackage, reachesOutside } from '../output/deployed';
import type { BuildDeps } from '../output/manifests';
import { inspectRevision, type RevisionInspection } from '../output/patches';
import { renderAs, type WaivedRender } from '../output/rendering';
import type { PolicyDeps } from '../policies/policies';
import type { Finding } from '../validation/validation';

/** Its file counts from the revision's folder, or from the git root after a slash. */
export interface RevisionRisk extends Risk {
  readonly needsAcknowledgement: boolean;
}

export interface CheckDeps extends BuildDeps, PolicyDeps {
  /** The one list, in the order in which faults are best fixed. */
  readonly checks: readonly Check[];
}

/** A finding without a file and a line is about the revision as a whole. Its message is empty if the summary says it all. */
export type CheckFinding = Finding | (Pick<Finding, 'code' | 'severity' | 'message'> & { readonly file?: undefined });

/** A check fails if it finds an error. */
export interface CheckOutcome {
  readonly summary: string;
  readonly findings: readonly CheckFinding[];
  /** What else an approver must not overlook, such as a waiver. */
  readonly notes?: readonly string[];
  /** What an approver has to know of, and perhaps acknowledge. */
  readonly risks?: readonly RevisionRisk[];
  /** For those who may not read remote bases, in place of a first error that may quote one. */
  readonly sharedCause?: string | undefined;
}

export interface Check {
  readonly name: string;
  /** The first step that a failure holds back. */
  readonly holdsBack: 'proposing' | 'approving';
  /** Where a failure shows in the inbox and on a variant. Only for a check that the content and waivers alone decide. */
  readonly fault?: { readonly kind: 'conflicts' | 'failing' | 'build' | 'policy'; readonly reason: string };
  /** Whether it is about a Kptfile and its pipeline, and so passes over the plain package. */
  readonly needsKptfile?: boolean;
  /** Whether it also judges a proposed deletion. */
  readonly judgesDeletions?: boolean;
  /** For one that goes by records: a text that changes whenever its outcome may. */
  stateFor?(revisions: readonly Revision[]): Promise<string>;
  /** Undefined where it does not apply. */
  run(subject: CheckSubject): Promise<CheckOutcome | undefined>;
}

/** A revision under check, with what several checks need of it. Each is worked out once. */
export interface CheckSubject {
  readonly deps: CheckDeps;
  readonly revision: Revision;
  /** Whoever would approve it. */
  readonly approver?: Actor | undefined;
  /** Set for each of a thousand variants: a check may then leave out what is costly and seldom matters. */
  readonly isQuick?: boolean | undefined;
  conflicts(): Promise<Problem[]>;
  render(): Promise<WaivedRender>;
  /** Undefined for a package that has no kustomization. */
  inspection(): Promise<RevisionInspection | VerandaError | undefined>;
  /** In the whole repository, which is costly. */
  impact(): Promise<{ readonly states: States; readonly changes: readonly TargetChange[] }>;
  /** The targets whose output it changes. */
  deployed(): Promise<Deployed[]>;
}

export function underCheck(
  deps: CheckDeps,
  revision: Revision,
  more: Pick<CheckSubject, 'approver' | 'isQuick'> = {},
): CheckSubject {
  const files = once(async () => withoutMergeRecord(await revision.files()));
  const inspect = (): ReturnType<CheckSubject['inspection']> =>
    inspectRevision(deps, revision, 'conflicts').catch((error) =>
      error instanceof VerandaError ? error : Promise.reject(error),
    );
  const render = once(async () => renderAs(deps, revision.id, await files()));
  const impact = once(async () => {
    const states = await statesOf(deps, revision);
    return { states, changes: await impactBetween(deps, states) };
  });
  const deployed = async (): Promise<Deployed[]> => {
    if (revision.stored.lifecycle === 'DeletionProposed') return deployedByDeletion(deps, revision);
    if (await reachesOutside(deps, revision))
      return impact().then(({ states, changes }) => deployedBy(states, changes));
    // A draft is rendered when it is proposed.
    return deployedByPackage(
      deps,
      revision,
      revision.stored.lifecycle === 'Draft' ? (await render()).files : await files(),
    );
  };
  return {
    deps,
    revision,
    ...more,
    impact,
    deployed: once(deployed),
    conflicts: once(async () => conflictProblems(deps, (await readContent(revision)).merges)),
    render,
    inspection: once(async () =>
      revision.isPlain || [...(await files()).keys()].some(isKustomizationPath) ? inspect() : undefined,
    ),
  };
}

export function errorAt(code: string, message: string, place?: Pick<Problem, 'file' | 'line'>): CheckFinding {
  const finding = { code, severity: 'error', message } as const;
  return place ? { ...finding, ...place } : finding;
}

export function describeFinding(finding: CheckFinding): string {
  return finding.file === undefined ? finding.message : formatProblem(finding);
}

export function waivedBy({ by, reason }: Waiver): string {
  return `Waived by ${by.name}: ${reason}`;
}
