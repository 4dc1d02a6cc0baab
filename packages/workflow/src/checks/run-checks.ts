import { isTooLarge, VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import { basesCheck } from './list/bases';
import { buildCheck } from './list/build';
import {
  type Check,
  type CheckDeps,
  type CheckFinding,
  type CheckOutcome,
  type CheckSubject,
  describeFinding,
  errorAt,
  underCheck,
} from './list/check';
import { conflictsCheck } from './list/conflicts';
import { gatesCheck } from './list/gates';
import { gitOpsCheck } from './list/gitops';
import { mergeCheck } from './list/merge';
import { outsideCheck } from './list/outside';
import { packagesCheck } from './list/packages';
import { patchesCheck } from './list/patches';
import { pathsCheck } from './list/paths';
import { policiesCheck } from './list/policies';
import { purgedCheck } from './list/purged';
import { renderCheck } from './list/render';
import { risksCheck } from './list/risks';
import { stalenessCheck } from './list/staleness';
import { targetsCheck } from './list/targets';
import { validationCheck } from './list/validation';

/** To add a check, write its module and name it here. */
export const CHECKS: readonly Check[] = [
  conflictsCheck,
  renderCheck,
  patchesCheck,
  buildCheck,
  targetsCheck,
  packagesCheck,
  validationCheck,
  policiesCheck,
  gitOpsCheck,
  basesCheck,
  risksCheck,
  gatesCheck,
  stalenessCheck,
  purgedCheck,
  outsideCheck,
  pathsCheck,
  mergeCheck,
];

export interface CheckResult extends CheckOutcome, Pick<Check, 'name' | 'holdsBack' | 'fault'> {
  readonly passed: boolean;
  /** The first findings in words, and the notes. */
  readonly details: string[];
}

const MOST_DETAILS = 10;

/** The screen that explains a disabled button and the server that enforces it both ask here. */
export async function runChecks(subject: CheckSubject, checks = subject.deps.checks): Promise<CheckResult[]> {
  try {
    return (await Promise.all(checks.map((check) => resultOf(check, subject)))).flatMap((result) => result ?? []);
  } catch (error) {
    if (!isTooLarge(error)) throw error;
    const findings = [errorAt(error.code, error.message)];
    return [
      judged(subject.revision.isPlain ? targetsCheck : renderCheck, {
        summary: 'The package is too large to check',
        findings,
      }),
    ];
  }
}

export function checksOf(deps: CheckDeps, revision: Revision, approver?: Actor): Promise<CheckResult[]> {
  const isDeletion = revision.stored.lifecycle === 'DeletionProposed';
  const checks = deps.checks.filter(({ judgesDeletions }) => judgesDeletions || !isDeletion);
  return runChecks(underCheck(deps, revision, { approver }), checks);
}

/** Runs the checks of the content in order, and no further than the first that fails. */
export async function checkContent(subject: CheckSubject, checks = subject.deps.checks): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const check of checks.filter(({ fault }) => fault)) {
    const result = await resultOf(check, subject);
    if (result) results.push(result);
    if (result?.passed === false) break;
  }
  return results;
}

/** The failed checks that hold back a step. */
export function blockersOf(results: readonly CheckResult[], step: Check['holdsBack']): CheckResult[] {
  return results.filter(({ passed, holdsBack }) => !passed && (step === 'approving' || holdsBack === step));
}

export function refuseIfBlocked({ label }: Revision, verb: string, results: readonly CheckResult[]): void {
  const reasons = blockersOf(results, 'approving').map(({ summary, details }) => [`${summary}.`, ...details].join(' '));
  if (reasons.length > 0)
    throw new VerandaError('conflict', 'blocked', `${label} cannot be ${verb}. ${reasons.join(' ')}`, { reasons });
}

async function resultOf(check: Check, subject: CheckSubject): Promise<CheckResult | undefined> {
  const outcome = check.needsKptfile && subject.revision.isPlain ? undefined : await check.run(subject);
  return outcome && judged(check, outcome);
}

function judged({ name, holdsBack, fault }: Check, outcome: CheckOutcome): CheckResult {
  const errors = outcome.findings.filter(({ severity }) => severity === 'error');
  const others = outcome.findings.filter(({ severity }) => severity !== 'error');
  // An approver must see every waiver, however many warnings there are.
  const isWaived = (finding: CheckFinding): boolean => 'waiverName' in finding && !errors.length;
  const listed = [...errors, ...others.filter((finding) => !isWaived(finding))];
  const details = [...others.filter(isWaived), ...listed.slice(0, MOST_DETAILS)].map(describeFinding).filter(Boolean);
  if (listed.length > MOST_DETAILS) details.push(`And ${listed.length - MOST_DETAILS} more.`);
  const passed = errors.length === 0;
  return { ...outcome, name, holdsBack, fault, passed, details: [...details, ...(outcome.notes ?? [])] };
}
