import type { Job } from '@veranda/api';
import { countOf } from '@veranda/workflow';
import { Command } from 'commander';
import {
  acting,
  EXIT,
  type Exit,
  type OutputFlags,
  outputOption,
  serverCommand,
  timeoutOption,
  type WaitFlags,
} from '../basics/command';
import { poll } from '../basics/poll';
import type { Server } from '../basics/server';
import { print, printData, printTable, tell } from '../basics/terminal';

export type JobFlags = WaitFlags & OutputFlags;

/** The actions whose drafts may have conflicts. */
const MERGES = ['rollout', 'edit', 'catch-up'];
const ACTIONS = {
  status: { route: 'GET /jobs/:id', does: 'show the outcome of each item' },
  cancel: { route: 'POST /jobs/:id/cancel', does: 'start no more items' },
  retry: { route: 'POST /jobs/:id/retry', does: 'run the items that failed or never ran' },
} as const;

export function withWaitOptions(command: Command, until: string): Command {
  return command
    .option('--wait', `wait until ${until}, and exit by the outcome`)
    .addOption(timeoutOption())
    .addOption(outputOption());
}

export function jobCommand(): Command {
  const job = new Command('job').description('follow, cancel or retry work on many packages');
  for (const [name, { route, does }] of Object.entries(ACTIONS)) {
    const run = async (server: Server, flags: JobFlags, id: string): Promise<Exit> => {
      const now = await server.call(route, { params: { id } });
      const exit = name === 'status' && !flags.wait ? report(now, flags) : await followJob(server, now, flags);
      return name === 'cancel' ? EXIT.done : exit;
    };
    job.addCommand(
      withWaitOptions(serverCommand(name, does).argument('<id>', 'the job'), 'it ends').action(acting(run)),
    );
  }
  return job;
}

/** With `wait`, shows its progress and then its outcome. Without, it only names the job. */
export async function followJob(server: Server, started: Job, flags: JobFlags): Promise<Exit> {
  const again = `veranda job status ${started.id} --wait`;
  if (!flags.wait) {
    if (flags.output) printData(started, flags.output);
    else print(started.id);
    tell(`${started.title}: ${started.state}. Follow it with \`${again}\`.`);
    return EXIT.done;
  }
  const job = await poll(
    {
      read: (signal) => server.call('GET /jobs/:id', { params: { id: started.id } }, signal),
      hasEnded: (now) => !isRunning(now),
      show: (progress, { title, done, failed, total }) =>
        progress.show(failed > 0 ? `${title}, ${failed} failed` : title, { done: done + failed, total }),
      again,
    },
    flags,
  );
  const exit = report(job, flags);
  return exit === EXIT.done && MERGES.includes(job.action) ? conflictsAfter(server, job) : exit;
}

async function conflictsAfter(server: Server, job: Job): Promise<Exit> {
  const own = new Set(job.items.map(({ revision, variant }) => revision ?? variant));
  const { items } = await server.call('GET /drafts', { query: { lifecycle: 'Draft' } });
  const count = items.filter(({ revision, hasConflicts }) => hasConflicts && own.has(revision.id)).length;
  if (count === 0) return EXIT.done;
  tell(`There are conflicts in ${countOf(count, 'draft')}. See \`veranda conflicts\` and \`veranda resolve\`.`);
  return EXIT.pending;
}

function isRunning({ state }: Job): boolean {
  return state === 'running' || state === 'cancelling';
}

function report(job: Job, { output }: OutputFlags): Exit {
  const { id, title, state, items, done, failed, total } = job;
  if (output) printData(job, output);
  else
    printTable([['ITEM', 'STATE', 'MESSAGE'], ...items.map((it) => [it.revision ?? it.variant, it.state, it.message])]);
  const isWhole = done === total;
  const retry = isWhole || isRunning(job) ? '' : ` \`veranda job retry ${id}\` runs the others again.`;
  tell(`${title}: ${state}, ${done} of ${total} done${failed > 0 ? `, ${failed} failed` : ''}.${retry}`);
  return isRunning(job) ? EXIT.pending : isWhole ? EXIT.done : EXIT.failed;
}
