import { VerandaError } from '@veranda/krm';
import { countOf, someOf } from '@veranda/workflow';
import { Option } from 'commander';
import { collect, type OutputFlags } from '../basics/command';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { canAsk, confirm } from '../basics/terminal';
import type { Chosen } from './choose';
import { reviewsOf } from './review';
import { printReview, printRisks } from './review-text';

export interface ApprovalFlags extends OutputFlags {
  readonly yes?: boolean;
  readonly acknowledge?: readonly string[];
}

export const acknowledgeOption = (): Option =>
  new Option('--acknowledge <risk>', 'accept a risk by its id, or all; --yes accepts none').argParser(collect);

/** Shows what approving would publish, and gives the ids of the risks that the approver accepts. */
export async function reviewForApproval(
  server: Server,
  chosen: readonly Chosen[],
  flags: ApprovalFlags,
): Promise<string[]> {
  const unproposed = chosen.filter(({ lifecycle }) => lifecycle !== 'Proposed').map(({ id }) => id);
  if (unproposed.length > 0)
    throw new VerandaError(
      'conflict',
      'wrong-lifecycle',
      `Only a proposal can be approved, and not ${someOf(unproposed)}.`,
    );
  if (!flags.output) {
    for (const review of await reviewsOf(server, chosen)) {
      printReview(review);
      const refusal = review.checks.refusals.approve;
      if (refusal && chosen.length === 1) throw new VerandaError('conflict', 'blocked', refusal);
    }
  }
  const revisions = chosen.map(({ id, version }) => ({ id, version }));
  const { items } = await during('Looking for risks', server.call('POST /risks', { body: { revisions } }));
  if (!flags.output) printRisks(items);
  const { acknowledge = [] } = flags;
  const needed = items.filter(({ needsAcknowledgement }) => needsAcknowledgement).map(({ id }) => id);
  const open = acknowledge.includes('all') ? [] : needed.filter((id) => !acknowledge.includes(id));
  if (open.length > 0 && (flags.yes || flags.output || !canAsk())) {
    const message = `Nothing was approved. Accept ${countOf(open.length, 'risk')} with ${open.map((id) => `--acknowledge ${id}`).join(' ')}.`;
    throw new VerandaError('conflict', 'blocked', message);
  }
  if (open.length > 0) await confirm(`Accept ${countOf(open.length, 'risk')}?`, {});
  return needed;
}
