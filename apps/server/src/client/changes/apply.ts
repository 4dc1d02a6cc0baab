import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { ObjectPlan, Problem } from '@veranda/api';
import { isError, VerandaError } from '@veranda/krm';
import { countOf, someOf } from '@veranda/workflow';
import type { Command } from 'commander';
import {
  acting,
  collect,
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
import { readText } from '../basics/read-text';
import type { Server } from '../basics/server';
import { confirm, print, printData, printTable, tell } from '../basics/terminal';

interface ApplyFlags extends WorkFlags {
  readonly file?: readonly string[];
  readonly remove?: string[];
  readonly cluster?: string;
  readonly message?: string;
  readonly plan?: boolean;
  readonly yes?: boolean;
}

interface Source {
  readonly path: string;
  readonly text: string;
}

/** What the server calls the YAML that it was sent. */
const SUBMITTED = 'objects.yaml';
const DONE = { create: 'created', change: 'changed', delete: 'deleted', keep: 'unchanged' };

export const applyCommand = (): Command =>
  withWorkOptions(
    serverCommand('apply', 'apply repositories, variants, sets and policies from YAML, in one commit'),
    'the variants are reconciled',
  )
    .option(
      '-f, --file <path>',
      'a file, a folder of YAML files with its subfolders, or - for stdin; repeat it for more',
      collect,
    )
    .option('--remove <kind/name>', 'also delete this object; repeat it for more', collect)
    .option('--cluster <name>', "apply to this cluster's Porch")
    .addOption(messageOption())
    .addOption(planOption())
    .addOption(yesOption())
    .action(acting(apply));

async function apply(server: Server, flags: ApplyFlags): Promise<Exit> {
  const { file = [], remove, cluster, message, output } = flags;
  if (file.length === 0 && !remove) throw new VerandaError('invalid', 'bad-request', 'Name a file with -f.');
  const sources = (await Promise.all(file.map(sourcesAt))).flat();
  const change = {
    cluster,
    remove,
    yaml: sources.length > 0 ? sources.map(({ text }) => text).join('\n---\n') : undefined,
  };
  const planned = await during('Planning', server.call('POST /objects/plan', { body: change }));
  const plan = { ...planned, problems: planned.problems.map((problem) => located(problem, sources)) };
  for (const { file: path, line, severity, message: words } of plan.problems)
    tell(`${path}:${line}: ${severity}: ${words}`);
  const isRefused = plan.problems.some(isError);
  if (flags.plan || isRefused) {
    if (output) printData(plan, output);
    else if (!isRefused) printPlan(plan, (action) => `would be ${DONE[action]}`);
    if (isRefused) tell('Nothing was applied.');
    return isRefused ? EXIT.failed : EXIT.done;
  }

  const doomed = [
    ...plan.objects.flatMap(({ key, action }) => (action === 'delete' ? key : [])),
    ...plan.deletions.map((name) => `the package ${name}`),
  ];
  if (doomed.length > 0) await confirm(`Delete ${someOf(doomed, 20)}?`, flags);
  const versions = Object.fromEntries(plan.objects.map(({ key, version }) => [key, version]));
  const body = { ...change, versions, message, confirmDeletions: plan.deletions };
  const applied = await during('Applying', server.call('POST /objects', { body }));
  if (output) printData(applied, output);
  else printPlan(applied, (action) => DONE[action]);
  return flags.wait ? reconciled(server, applied, flags) : EXIT.done;
}

async function sourcesAt(path: string): Promise<Source[]> {
  if (path === '-' || !statSync(path, { throwIfNoEntry: false })?.isDirectory())
    return [{ path, text: await readText(path) }];
  const paths = (await readdir(path, { recursive: true }))
    .filter((name) => /\.(ya?ml|json)$/.test(name) && !/(^|[/\\])\./.test(name))
    .sort();
  if (paths.length === 0) throw new VerandaError('not-found', 'no-such-file', `${path} holds no YAML file.`);
  return (await Promise.all(paths.map((name) => sourcesAt(join(path, name))))).flat();
}

/** From the line in all that was sent to the file that it came from. */
function located(problem: Problem, sources: readonly Source[]): Problem {
  let { line } = problem;
  for (const { path, text } of problem.file === SUBMITTED ? sources : []) {
    const lines = text.split('\n').length + 1;
    if (line <= lines) return { ...problem, file: path, line, fix: undefined };
    line -= lines;
  }
  return problem;
}

function printPlan({ objects, targets }: ObjectPlan, wordsFor: (action: keyof typeof DONE) => string): void {
  for (const { key, action } of objects) print(`${key} ${wordsFor(action)}`);
  if (targets.length === 0) return;
  print('');
  printTable([
    ['PACKAGE', 'VARIANT', 'ACTION'],
    ...targets.map((it) => [`${it.repo}/${it.package}`, it.variant, it.action]),
  ]);
}

/** Also those that this change left alone, so that applying again after a timeout waits for the same. */
async function reconciled(server: Server, { objects }: ObjectPlan, flags: ApplyFlags): Promise<Exit> {
  const names = new Set<string>();
  for (const { key, action } of objects) {
    if (action === 'delete') continue;
    for (const { name } of (await server.all('GET /variants', { query: { of: key } })).items) names.add(name);
  }
  // The server answers when it is done, so one answer ends the wait. Polling brings the timeout, and outlasts a restart.
  const { items } = await poll(
    {
      read: (signal) =>
        during('Reconciling', server.call('POST /variants/reconcile', { body: { names: [...names] } }, signal)),
      hasEnded: () => true,
      show: () => undefined,
      again: 'veranda get sites',
    },
    flags,
  );
  const unready = items.filter(({ ready }) => ready.status !== 'True');
  for (const { name, ready } of unready) tell(`${name}: ${ready.message}`);
  tell(`${items.length - unready.length} of ${countOf(items.length, 'variant')} ready.`);
  return unready.length > 0 ? EXIT.failed : EXIT.done;
}
