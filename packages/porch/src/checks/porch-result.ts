import { messageOf } from '@veranda/krm';
import type { Change } from '@veranda/merge';
import type { Actor } from '@veranda/store';
import {
  type Check,
  type CheckOutcome,
  describeSubject,
  errorAt,
  type Intent,
  kptfileOf,
  type Revision,
  renderAs,
  revisionAsSeen,
  withoutMergeRecord,
  withoutQuotes,
} from '@veranda/workflow';
import { differencesBetween, failedRenderIn, joinDifferences } from '../store/differences';
import type { Difference } from '../store/journal';
import { PorchStore } from '../store/porch-store';
import type { Acknowledgement } from './acknowledgements';
import { overwrittenEdits, type PorchDeps } from './overwritten-edits';

/** What Porch made of a draft or a proposal, as against what Veranda would have. */
export interface PorchResult {
  /** Porch's words, if its render failed. */
  readonly failure: string | undefined;
  readonly leftToPorch: readonly string[];
  readonly differences: readonly Difference[];
  readonly overwritten: readonly Change[];
  /** Why it cannot be told whether Porch's upgrade overwrote edits. */
  readonly unverified: string | undefined;
  readonly acknowledgements: readonly Acknowledgement[];
}

/** Undefined for a revision that is published, or not in Porch. */
export async function porchResultOf(deps: PorchDeps, revision: Revision): Promise<PorchResult | undefined> {
  const { store } = revision.repository;
  if (!(store instanceof PorchStore) || revision.isPublished) return undefined;
  const files = withoutMergeRecord(await revision.files());
  const [ours, [last], recorded, acknowledgements, upgrade] = await Promise.all([
    renderAs(deps, revision.id, files),
    store.history(revision.stored),
    store.differences(revision.stored),
    deps.acknowledgements.of(revision),
    overwrittenEdits(deps, revision).then(
      (overwritten) => ({ overwritten, unverified: undefined }),
      (error: unknown) => ({
        overwritten: [],
        unverified: `Porch's upgrade cannot be checked for overwritten edits. ${messageOf(error)}`,
      }),
    ),
  ]);
  // For the saves of other clients, the Kptfile is all that tells.
  const failed = failedRenderIn(kptfileOf(files));
  const failure = last?.renderFailure ?? (failed && (failed.message || 'Porch gives no reason.'));
  const rendered = ours.status === 'failed' ? [] : await deps.compute(differencesBetween, ours.files, files);
  return {
    failure: failure && (await withoutQuotes(deps.compute, failure, files)),
    leftToPorch: ours.leftToStore,
    differences: joinDifferences(recorded, rendered),
    ...upgrade,
    acknowledgements,
  };
}

export function porchCheck(shared: Omit<PorchDeps, 'reader'>): Check {
  return {
    name: 'porch',
    holdsBack: 'proposing',
    async run({ deps: { reader }, revision, approver }): Promise<CheckOutcome | undefined> {
      const result = await porchResultOf({ ...shared, reader }, revision);
      if (!result) return undefined;
      if (result.failure)
        return { summary: "Porch's render fails", findings: [errorAt('porch-render', result.failure)] };
      const ran = result.leftToPorch.map((name) => `Porch ran ${name}, which Veranda cannot.`);
      const doubts = doubtsAbout(result);
      if (doubts.length === 0) return { summary: "Porch's result is the same as Veranda's", findings: [], notes: ran };
      const seen = result.acknowledgements.map(({ by }) => `Acknowledged by ${by.name}.`);
      // Proposing renders once more, and may bring other differences. Another's acknowledgement does not show that this approver saw them.
      const isOpen =
        revision.stored.lifecycle === 'Proposed' && (approver ? awaits(result, approver) : seen.length === 0);
      return {
        summary: `Porch's result differs from Veranda's${isOpen ? ', which the approver must acknowledge' : ''}`,
        findings: isOpen
          ? [errorAt('unacknowledged', seen.length > 0 ? 'Acknowledge the differences yourself.' : '')]
          : [],
        notes: [...seen, ...doubts, ...ran],
      };
    },
  };
}

export async function acknowledgeDifferences(deps: PorchDeps, intent: Intent): Promise<Revision> {
  const proposal = await revisionAsSeen(deps, intent, 'Proposed');
  const result = await porchResultOf(deps, proposal);
  if (result && awaits(result, intent.actor)) await deps.acknowledgements.add(proposal, intent.actor);
  return proposal;
}

export function awaits(result: PorchResult, { name, email }: Actor): boolean {
  const hasSeen = result.acknowledgements.some(({ by }) => by.name === name && by.email === email);
  return doubtsAbout(result).length > 0 && !hasSeen;
}

function doubtsAbout({ differences, overwritten, unverified }: PorchResult): string[] {
  return [
    ...(unverified ? [unverified] : []),
    ...overwritten.map((edit) => `Its upgrade overwrote ${describeSubject(edit)}.`),
    ...differences.map((difference) => `Its render changed ${describeSubject(difference)}.`),
  ];
}
