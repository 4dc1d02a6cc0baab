import type { Rollout } from '@veranda/api';
import { groupBy, VerandaError } from '@veranda/krm';
import { countOf, someOf } from '@veranda/workflow';
import { Command } from 'commander';
import {
  acting,
  EXIT,
  type Exit,
  messageOption,
  planOption,
  serverCommand,
  type WorkFlags,
  withWorkOptions,
  yesOption,
} from '../basics/command';
import { poll } from '../basics/poll';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { confirm, print, printData, printHeading, printTable, tell } from '../basics/terminal';
import { type ApprovalFlags, acknowledgeOption, reviewForApproval } from '../reviews/approval';
import { type ChoiceFlags, choose, choosingCommand } from '../reviews/choose';
import { type StageFlags, stagesFor, withStageOptions } from './stages';

interface StartFlags extends ChoiceFlags, StageFlags, ApprovalFlags, WorkFlags {
  readonly title: string;
  readonly message?: string;
  readonly rollBackOnFailure?: boolean;
  readonly plan?: boolean;
}

type ActionFlags = WorkFlags & ApprovalFlags & { readonly newVersions?: boolean };

const UNTIL = 'it ends or needs a person';
const TROUBLED = ['failed', 'refused', 'changed', 'overwritten', 'not-rolled-back', 'unknown'];
const HALTS = {
  pause: { does: 'publish nothing more until someone continues', asks: undefined, goal: 'paused' },
  abort: { does: 'end it, and leave what was published', asks: 'Abort', goal: 'aborted' },
  'roll-back': { does: 'end it, and undo what was published', asks: 'Roll back', goal: 'rolled-back' },
} as const;

export function rolloutCommand(): Command {
  const onOne = (name: string, does: string): Command =>
    withWorkOptions(serverCommand(name, does).argument('<id>', 'the rollout'), UNTIL);
  const start = choosingCommand('start', 'show the change of proposals, and approve it to be published in stages')
    .requiredOption('-t, --title <text>', 'what to call it')
    .option('--roll-back-on-failure', 'undo all stages if one is unhealthy');
  const commands = [
    withWorkOptions(withStageOptions(start), UNTIL)
      .addOption(messageOption())
      .addOption(acknowledgeOption())
      .addOption(planOption())
      .addOption(yesOption())
      .action(acting(begin)),
    onOne('status', 'show how each stage stands').action(acting(status)),
    onOne('continue', 'pass a manual gate, or go on after a pause or a stop')
      .option('--new-versions', 'also review and approve the proposals that have changed')
      .addOption(acknowledgeOption())
      .addOption(yesOption())
      .action(acting(goOn)),
    onOne('skip', 'go on without some sites')
      .argument('<site...>', 'by name, or by the id of the revision')
      .action(acting(skip)),
    ...Object.entries(HALTS).map(([name, { does }]) =>
      onOne(name, does)
        .addOption(yesOption())
        .action(
          acting((server, flags: ActionFlags, id: string) => halt(server, name as keyof typeof HALTS, id, flags)),
        ),
    ),
  ];
  return commands.reduce(
    (rollout, command) => rollout.addCommand(command),
    new Command('rollout').description('publish proposals in stages, and follow or steer that'),
  );
}

async function begin(server: Server, flags: StartFlags, ids: string[]): Promise<Exit> {
  const chosen = await choose(server, ids, flags, 'Proposed');
  const stages = await stagesFor(server, chosen, flags);
  const acknowledge = flags.plan ? [] : await reviewForApproval(server, chosen, flags);
  const rows = stages.map(({ name, gate, revisions }) => [
    name,
    gate,
    `${revisions.length}`,
    someOf(
      revisions.map(({ id }) => id),
      3,
    ),
  ]);
  if (!flags.output) printTable([['STAGE', 'GATE', 'SITES', 'PROPOSALS'], ...rows]);
  else if (flags.plan) printData({ stages }, flags.output);
  if (flags.plan) return EXIT.done;
  await confirm(`Approve ${countOf(chosen.length, 'proposal')} in ${countOf(stages.length, 'stage')}?`, flags);
  const { title, message, rollBackOnFailure } = flags;
  const body = { title, message, rollBackOnFailure, stages, acknowledge };
  return follow(server, await during('Approving', server.call('POST /rollouts', { body })), flags);
}

async function status(server: Server, flags: WorkFlags, id: string): Promise<Exit> {
  if (flags.wait) return awaitRollout(server, id, flags, 'succeeded');
  const rollout = await server.call('GET /rollouts/:id', { params: { id } });
  report(rollout, flags);
  return exitOf(rollout, 'succeeded');
}

async function goOn(server: Server, flags: ActionFlags, id: string): Promise<Exit> {
  const seen = await server.call('GET /rollouts/:id', { params: { id } });
  const changed = seen.stages.flatMap(({ sites }) => sites).filter(({ newVersion }) => flags.newVersions && newVersion);
  const chosen =
    changed.length > 0
      ? await choose(
          server,
          changed.map((site) => site.id),
          {},
        )
      : [];
  if (seen.refusals.continue && chosen.length === 0)
    throw new VerandaError('conflict', 'blocked', seen.refusals.continue);
  const acknowledge = chosen.length > 0 ? await reviewForApproval(server, chosen, flags) : undefined;
  if (!flags.yes && !flags.output) report(seen, {});
  await confirm(`Continue ${seen.title}?`, flags);
  // With the version, it passes no gate but the one that was shown.
  const revisions = chosen.length > 0 ? chosen.map((it) => ({ id: it.id, version: it.version })) : undefined;
  const body = { version: seen.version, revisions, acknowledge };
  return follow(server, await server.call('POST /rollouts/:id/continue', { params: { id }, body }), flags);
}

async function skip(server: Server, flags: WorkFlags, id: string, names: string[]): Promise<Exit> {
  const { stages } = await server.call('GET /rollouts/:id', { params: { id } });
  const ids = new Map(stages.flatMap(({ sites }) => sites.map((site) => [site.name, site.id] as const)));
  const body = { sites: names.map((name) => ids.get(name) ?? name) };
  return follow(server, await server.call('POST /rollouts/:id/skip', { params: { id }, body }), flags);
}

async function halt(server: Server, action: keyof typeof HALTS, id: string, flags: ActionFlags): Promise<Exit> {
  const { asks, goal } = HALTS[action];
  if (asks) await confirm(`${asks} ${(await server.call('GET /rollouts/:id', { params: { id } })).title}?`, flags);
  return follow(server, await server.call(`POST /rollouts/:id/${action}`, { params: { id } }), flags, goal);
}

async function follow(
  server: Server,
  started: Rollout,
  flags: WorkFlags,
  goal: Rollout['state'] = 'succeeded',
): Promise<Exit> {
  if (flags.wait) return awaitRollout(server, started.id, flags, goal);
  report(started, flags);
  if (!isAtRest(started)) tell(`Follow it with \`veranda rollout status ${started.id} --wait\`.`);
  return EXIT.done;
}

async function awaitRollout(server: Server, id: string, flags: WorkFlags, goal: Rollout['state']): Promise<Exit> {
  const rollout = await poll(
    {
      read: (signal) => server.call('GET /rollouts/:id', { params: { id } }, signal),
      hasEnded: isAtRest,
      show(progress, { summary, stages }): void {
        const sum = (key: 'published' | 'total'): number => stages.reduce((all, stage) => all + stage[key], 0);
        progress.show(summary, { done: sum('published'), total: sum('total') });
      },
      again: `veranda rollout status ${id} --wait`,
    },
    flags,
  );
  report(rollout, flags);
  return exitOf(rollout, goal);
}

function isAtRest({ state, needsPerson }: Rollout): boolean {
  return needsPerson || (state !== 'running' && state !== 'rolling-back');
}

function exitOf({ state }: Rollout, goal: Rollout['state']): Exit {
  if (state === goal) return EXIT.done;
  return state === 'running' || state === 'paused' ? EXIT.pending : EXIT.failed;
}

function report(rollout: Rollout, { output }: WorkFlags): void {
  if (output) return void printData(rollout, output);
  const { id, title, state, summary, stages, problem, isSimulated, soakEndsAt } = rollout;
  printHeading(`${id}  ${title}  ${state}`);
  const notes = [
    summary,
    problem,
    soakEndsAt && `The soak ends at ${soakEndsAt}.`,
    isSimulated && 'Its health is simulated.',
  ];
  print(`${notes.filter(Boolean).join('\n')}\n`);
  const rows = stages.map((stage) => {
    const counts = [...groupBy(stage.sites, (site) => (site.isSkipped ? 'skipped' : site.state))];
    const sites = counts.map(([word, same]) => `${same.length} ${word}`).join(', ');
    return [stage.name, stage.state, stage.gate, `${stage.published}/${stage.total}`, sites];
  });
  printTable([['STAGE', 'STATE', 'GATE', 'PUBLISHED', 'SITES'], ...rows]);
  // Behind a manual gate, no cluster need report on a site.
  const troubled = stages
    .flatMap(({ sites, gate }) => sites.filter((site) => gate === 'healthy' || site.state !== 'unknown'))
    .filter((site) => !site.isSkipped && TROUBLED.includes(site.state))
    .sort((a, b) => TROUBLED.indexOf(a.state) - TROUBLED.indexOf(b.state));
  if (troubled.length === 0) return;
  print('');
  printTable([['SITE', 'STATE', 'WHY'], ...troubled.map((site) => [site.name, site.state, site.message])]);
}
