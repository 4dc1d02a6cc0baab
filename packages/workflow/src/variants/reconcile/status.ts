import type { Revision } from '../../catalog/revision';
import { type CheckDeps, underCheck } from '../../checks/list/check';
import { conflictsCheck } from '../../checks/list/conflicts';
import { renderCheck } from '../../checks/list/render';
import { checkContent } from '../../checks/run-checks';
import type { BlockingCondition } from '../desired/observed-state';
import type { VariantCondition, VariantStatus } from '../desired/variant-source';
import { INJECTION_CONDITION } from '../package/injection';

export interface ReconcileStatus
  extends Pick<VariantStatus, 'ready' | 'stalled' | 'render' | 'waived' | 'openConflicts'> {
  /** The roll back under way, which the status is then about. */
  readonly rollBack?: Revision;
  /** Why the package is not as the variant asks. */
  readonly error?: string;
  /** Whether it can change with no change to any object or revision, as when a host is back or a waiver is given. */
  readonly isTransient?: boolean;
}

const SOURCE_CHECKS = [conflictsCheck, renderCheck];
const READY: VariantCondition = { status: 'True', reason: 'NoErrors', message: '' };
const VALID: VariantCondition = { status: 'False', reason: 'Valid', message: '' };
const unready = (reason: string, message: string): VariantCondition => ({ status: 'False', reason, message });

export const PENDING: ReconcileStatus = {
  ready: { status: 'Unknown', reason: 'Reconciling', message: 'Being brought up to date.' },
  stalled: VALID,
  render: undefined,
  openConflicts: 0,
};

export function blocked({ reason, message, stalls }: BlockingCondition): ReconcileStatus {
  const ready: VariantCondition = { status: reason === 'RepositoryLoading' ? 'Unknown' : 'False', reason, message };
  return {
    ...PENDING,
    ready,
    stalled: stalls ? { status: 'True', reason, message } : VALID,
    error: message,
    isTransient: !stalls,
  };
}

/** Judges a revision as it is stored. `waiting` says what holds back a change that is due. */
export async function assess(deps: CheckDeps, target: Revision, waiting?: VariantCondition): Promise<ReconcileStatus> {
  const subject = underCheck(deps, target, { isQuick: true });
  // What is published introduces nothing, so it is not built for this.
  const results = await checkContent(subject, target.isPublished ? SOURCE_CHECKS : deps.checks);
  const [conflicts, { status, waivers }] = [(await subject.conflicts()).length, await subject.render()];
  const failed = results.find(({ passed }) => !passed);
  const isInOutput = failed !== undefined && !SOURCE_CHECKS.some(({ name }) => name === failed.name);
  const fault =
    failed &&
    unready(
      failed.name === 'render' && status === 'incomplete' ? 'RenderIncomplete' : (failed.fault?.reason ?? 'Error'),
      conflicts > 0
        ? `${target.label} has ${failed.summary}.`
        : `${failed.summary}. ${failed.sharedCause ?? failed.details[0]}`.trim(),
    );
  const isWaived = results.some(({ notes, findings }) => notes?.length || findings.some((it) => 'waiverName' in it));
  return {
    ready: waiting ?? (failed && !isInOutput ? fault : (missingInjection(target) ?? fault)) ?? READY,
    stalled: VALID,
    render: status,
    waived: waivers.length,
    openConflicts: conflicts,
    error: waiting?.message,
    isTransient: status === 'incomplete' || waivers.length > 0 || isInOutput || isWaived,
  };
}

function missingInjection({ kptfile: { info, status } }: Revision): VariantCondition | undefined {
  const gates = new Set(info?.readinessGates?.map(({ conditionType }) => conditionType));
  const unfilled = status?.conditions?.find(
    ({ type, status }) => type.startsWith(INJECTION_CONDITION) && status !== 'True' && gates.has(type),
  );
  const point = unfilled?.type.slice(INJECTION_CONDITION.length).replace('.', ' ');
  return unfilled && unready('InjectionMissing', `${point} needs a source. ${unfilled.message}`);
}

export function awaitingReview({ label }: Revision): VariantCondition {
  return unready(
    'AwaitingReview',
    `${label} is proposed, and is no longer what the variant asks for. Reject it to have it brought up to date, or approve it to get a new draft.`,
  );
}

export function awaitingRollBack({ label, stored }: Revision): VariantCondition {
  const remedy = stored.lifecycle === 'Proposed' ? 'Approve or reject it' : 'Publish or discard it';
  return unready(
    'AwaitingReview',
    `The roll back ${label} is open. ${remedy} first. Publishing it also takes the variant back to the blueprint that it holds.`,
  );
}

export function awaitingResolution({ label }: Revision, upstream: Revision): VariantCondition {
  return unready(
    'OpenConflicts',
    `Settle the conflicts of ${label}, or discard it. It is then upgraded to ${upstream.label}.`,
  );
}
