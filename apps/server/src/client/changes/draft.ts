import type { BodyOf, Revision } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { type Command, Option } from 'commander';
import { acting, type Exit, type OutputFlags, outputOption, serverCommand } from '../basics/command';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { print, printData } from '../basics/terminal';
import { nextStepOf } from '../reviews/next-step';

interface DraftFlags extends OutputFlags {
  readonly from?: string;
  readonly clone?: string;
  readonly import?: string;
  readonly empty?: boolean;
}

export interface PackageName {
  readonly repository: string;
  readonly package: string;
}

const SOURCES = ['from', 'clone', 'import', 'empty'];

export function draftCommand(): Command {
  const source = (flags: string, description: string): Option => {
    const option = new Option(flags, description);
    return option.conflicts(SOURCES.filter((name) => name !== option.name()));
  };
  return serverCommand('draft', 'create a draft, by default of what the branch holds, and print its id')
    .argument('<package>', 'REPOSITORY/PACKAGE, or REPOSITORY for all that lies outside its kpt packages')
    .argument('<workspace>', 'a name for the draft')
    .addOption(source('--from <id>', 'begin with this published revision'))
    .addOption(source('--clone <id>', 'a new package, downstream of this revision'))
    .addOption(source('--import <address>', 'a new package, downstream of a folder at a git address'))
    .addOption(source('--empty', 'a new, empty package'))
    .addOption(outputOption())
    .action(acting(create));
}

/** A repository's name holds no slash. */
export function packageNamed(text: string): PackageName {
  const [repository = '', ...path] = text.split('/');
  return { repository, package: path.filter(Boolean).join('/') || '.' };
}

export function reportDraft(draft: Revision, { output }: OutputFlags): Exit {
  if (output) printData(draft, output);
  else print(draft.id);
  return nextStepOf(draft);
}

async function create(server: Server, flags: DraftFlags, name: string, workspace: string): Promise<Exit> {
  const place = packageNamed(name);
  const body = { ...place, workspace, source: await sourceOf(server, place, flags) };
  return reportDraft(await during('Creating the draft', server.call('POST /revisions', { body })), flags);
}

async function sourceOf(
  server: Server,
  place: PackageName,
  flags: DraftFlags,
): Promise<BodyOf<'POST /revisions'>['source']> {
  if (flags.empty) return { type: 'init' };
  if (flags.import !== undefined) return { type: 'import', address: flags.import };
  if (flags.clone !== undefined) return { type: 'clone', from: flags.clone };
  if (flags.from !== undefined) return { type: 'copy', from: flags.from };
  const current = (await server.all('GET /revisions', { query: place })).items.find(({ latest }) => latest);
  if (current) return { type: 'copy', from: current.id };
  const message = `${place.repository} has not published the package ${place.package}. \`veranda get packages\` lists them. For a new one, give --clone, --import or --empty.`;
  throw new VerandaError('not-found', 'no-such-package', message);
}
