import type { Revision } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import type { Command } from 'commander';
import {
  acting,
  EXIT,
  type Exit,
  messageOption,
  type OutputFlags,
  outputOption,
  timeoutOption,
  type WaitFlags,
  yesOption,
} from '../basics/command';
import { poll } from '../basics/poll';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { confirm, print, printData, tell } from '../basics/terminal';
import { followJob } from '../rollouts/jobs';
import { type ApprovalFlags, acknowledgeOption, reviewForApproval } from './approval';
import { type ChoiceFlags, type Chosen, choose, choosingCommand, hasFilter } from './choose';
import { nextStepOf } from './next-step';
import { reviewsOf } from './review';
import { printReview, printRisks } from './review-text';

interface StepFlags extends ChoiceFlags, ApprovalFlags, WaitFlags {
  readonly message?: string;
  readonly ifVersion?: string;
}

const STEPS = {
  propose: { does: 'propose drafts for review', verb: 'Propose', done: 'proposed', takes: 'Draft' },
  approve: {
    does: 'show the change of proposals, and publish it',
    verb: 'Approve',
    done: 'published',
    takes: 'Proposed',
  },
  reject: { does: 'send proposals back to draft', verb: 'Reject', done: 'rejected', takes: 'Proposed' },
  'catch-up': {
    does: 'merge into drafts what was published since they began',
    verb: 'Update',
    done: 'is up to date',
    takes: undefined,
  },
  discard: { does: 'delete drafts or proposals', verb: 'Discard', done: 'discarded', takes: undefined },
} as const;
type Step = keyof typeof STEPS;

export const showCommand = (): Command =>
  choosingCommand('show', 'show what revisions change, with their impact, checks and risks')
    .addOption(outputOption())
    .action(acting(show));

export function stepCommand(step: Step): Command {
  const command = choosingCommand(step, STEPS[step].does)
    .option('--if-version <version>', 'only if it is still the version that you looked at')
    .addOption(yesOption())
    .addOption(outputOption());
  if (STEPS[step].takes) command.addOption(messageOption());
  if (step === 'approve') {
    command
      .addOption(acknowledgeOption())
      .option('--wait', 'also wait until a pull request is merged')
      .addOption(timeoutOption());
  }
  return command.action(acting((server, flags: StepFlags, ids: string[]) => take(server, step, ids, flags)));
}

async function show(server: Server, flags: ChoiceFlags & OutputFlags, ids: string[]): Promise<undefined> {
  const items = await reviewsOf(server, await choose(server, ids, flags));
  if (flags.output) return void printData({ items }, flags.output);
  for (const review of items) {
    printReview(review);
    printRisks(review.checks.risks);
  }
}

async function take(server: Server, step: Step, ids: readonly string[], flags: StepFlags): Promise<Exit> {
  const chosen = await choose(server, ids, flags, STEPS[step].takes);
  const moved = chosen.find(({ version }) => version !== (flags.ifVersion ?? version));
  if (moved)
    throw new VerandaError(
      'conflict',
      'stale-version',
      `${moved.id} has changed since that version. Look at it again.`,
    );
  const acknowledge = step === 'approve' ? await reviewForApproval(server, chosen, flags) : undefined;
  const names = someOf(
    chosen.map(({ id }) => id),
    3,
  );
  if (step === 'approve' || step === 'discard' || hasFilter(flags))
    await confirm(`${STEPS[step].verb} ${names}?`, flags);

  const [only] = chosen;
  if (!only || chosen.length > 1) return takeMany(server, step, chosen, flags, acknowledge);
  const taken = await during(`${STEPS[step].verb} ${only.id}`, takeOne(server, step, only, flags.message, acknowledge));
  const revision = flags.wait ? ((await merged(server, [taken], flags))[0] as Revision) : taken;
  if (flags.output) printData(revision, flags.output);
  else print(outcomeOf(step, revision));
  if (step === 'catch-up') return nextStepOf(revision);
  return flags.wait && revision.lifecycle !== 'Published' ? EXIT.failed : EXIT.done;
}

async function takeMany(
  server: Server,
  step: Step,
  chosen: readonly Chosen[],
  flags: StepFlags,
  acknowledge?: string[],
): Promise<Exit> {
  const revisions = chosen.map(({ id, version }) => ({ id, version }));
  const job = await server.call('POST /jobs', {
    body: { action: step, revisions, message: flags.message, acknowledge },
  });
  const exit = await followJob(server, job, { ...flags, wait: true });
  if (exit !== EXIT.done || !flags.wait) return exit;
  const refused = (await merged(server, chosen, flags)).filter(({ lifecycle }) => lifecycle !== 'Published');
  for (const revision of refused) tell(outcomeOf(step, revision));
  return refused.length > 0 ? EXIT.failed : EXIT.done;
}

async function takeOne(
  server: Server,
  step: Step,
  { id, version }: Chosen,
  message?: string,
  acknowledge?: string[],
): Promise<Revision> {
  const params = { id };
  switch (step) {
    case 'approve':
      return server.call('POST /revisions/:id/approve', { params, body: { version, message, acknowledge } });
    case 'discard':
      return server.call('DELETE /revisions/:id', { params, query: { version } });
    case 'catch-up': {
      const revision = await server.call('POST /revisions/:id/catch-up', { params, body: { version } });
      if (revision.note) tell(revision.note);
      return revision;
    }
    default:
      return server.call(`POST /revisions/:id/${step}`, { params, body: { version, message } });
  }
}

/** Each revision, once it no longer waits in a pull request. */
async function merged(server: Server, approved: readonly Chosen[], flags: WaitFlags): Promise<Revision[]> {
  const ended: Revision[] = [];
  const read = async (signal?: AbortSignal): Promise<Revision | undefined> => {
    for (const { id } of approved.slice(ended.length)) {
      const revision = await server.call('GET /revisions/:id', { params: { id } }, signal);
      if (isWaiting(revision)) return revision;
      ended.push(revision);
    }
    return undefined;
  };
  await poll(
    {
      read,
      hasEnded: (waiting) => !waiting,
      show: (progress, waiting) => waiting && progress.show(outcomeOf('approve', waiting)),
      again: 'veranda get revisions --lifecycle Proposed',
    },
    flags,
  );
  return ended;
}

function isWaiting({ lifecycle, pullRequest }: Revision): boolean {
  return lifecycle === 'Proposed' && !!pullRequest?.approvedBy && pullRequest.state !== 'closed';
}

function outcomeOf(step: Step, revision: Revision): string {
  const { id, lifecycle, pullRequest, revision: number } = revision;
  const where = pullRequest?.url ? ` in ${pullRequest.url}` : '';
  if (step !== 'approve') return `${id} ${STEPS[step].done}${step === 'propose' ? where : ''}`;
  if (lifecycle === 'Published') return `${id} published${number > 0 ? ` as v${number}` : ''}`;
  if (!isWaiting(revision)) return `${id} is not published: its approval no longer holds${where}`;
  return [`${id} approved, and waits${where}.`, ...(pullRequest?.waitsFor ?? []), pullRequest?.problem ?? '']
    .join(' ')
    .trim();
}
