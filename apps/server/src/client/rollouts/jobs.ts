import type { Job } from '@veranda/api';
import { countOf } from '@veranda/workflow';
import { Command } from 'commander';
import {
  acting,
  EXIT,
  type Exit,
  type OutputFlags,
  serverCommand,
  type WorkFlags,
  withWorkOptions,
} from '../basics/command';
import { poll } from '../basics/poll';
import type { Server } from '../basics/server';
import { print, printData, printTable, tell } from '../basics/terminal';

/** The actions whose drafts may have conflicts. */
const MERGES = ['rollout', 'edit', 'catch-up'];
const ACTIONS = {
  status: { route: 'GET /jobs/:id', does: 'show the outcome of each item' },
  cancel: { route: 'POST /jobs/:id/cancel', does: 'start no more items' },
  retry: { route: 'POST /jobs/:id/retry', does: 'run the items that failed or never ran' },
} as const;

export function jobCommand(): Command {
  const job = new Command('job').description('follow, cancel or retry work on many packages');
  for (const [name, { route, does }] of Object.entries(ACTIONS)) {
    const run = async (server: Server, flags: WorkFlags, id: string): Promise<Exit> => {
      const params = { id };
      if (name === 'status' && !flags.wait) return outcomeOf(server, await server.call(route, { params }), flags);
      const exit = await (name === 'status'
        ? awaitJob(server, id, flags)
        : followJob(server, await server.call(route, { params }), flags));
      return name === 'cancel' && exit === EXIT.failed ? EXIT.done : exit;
    };
    job.addCommand(
      withWorkOptions(serverCommand(name, does).argument('<id>', 'the job'), 'it ends').action(acting(run)),
    );
  }
  return job;
}

/** With `wait`, shows its progress and then its outcome. Without, it only names the job. */
export async function followJob(server: Server, started: Job, flags: WorkFlags): Promise<Exit> {
  if (flags.wait) return awaitJob(server, started.id, flags);
  if (flags.output) printData(started, flags.output);
  else print(started.id);
  tell(`${started.title}: ${started.state}. Follow it with \`veranda job status ${started.id} --wait\`.`);
  return EXIT.done;
}

async function awaitJob(server: Server, id: string, flags: WorkFlags): Promise<Exit> {
  const job = await poll(
    {
      read: (signal) => server.call('GET /jobs/:id', { params: { id } }, signal),
      hasEnded: (now) => !isRunning(now),
      show: (progress, { title, done, failed, total }) =>
        progress.show(failed > 0 ? `${title}, ${failed} failed` : title, { done: done + failed, total }),
      again: `veranda job status ${id} --wait`,
    },
    flags,
  );
  return outcomeOf(server, job, flags);
}

async function outcomeOf(server: Server, job: Job, flags: OutputFlags): Promise<Exit> {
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
