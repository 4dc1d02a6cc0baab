import {
  bySite,
  type EditGroup,
  type EditSelection,
  type Edits,
  selectionsOf,
  selectionsToDraft,
  subjectName,
} from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { changeLines, countOf, someOf } from '@veranda/workflow';
import { Command } from 'commander';
import {
  acting,
  collect,
  EXIT,
  type Exit,
  messageOption,
  nothingToDo,
  planOption,
  serverCommand,
  type WorkFlags,
  withWorkOptions,
  yesOption,
} from '../basics/command';
import { withSiteOptions } from '../basics/filters';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { confirm, printData, printDiff, printHeading, tell } from '../basics/terminal';
import { fileDiffLines } from '../reviews/file-diffs';
import { followJob } from '../rollouts/jobs';
import { EDIT_KINDS, type KindFlags } from './edit-kinds';
import { type SubjectFlags, subjectsOf } from './subjects';

interface EditFlags extends SubjectFlags, KindFlags, WorkFlags {
  readonly workspace?: string;
  readonly message?: string;
  readonly plan?: boolean;
  readonly yes?: boolean;
}

export function editCommand(): Command {
  const edit = new Command('edit').description('make one edit in many packages or targets, with a draft for each');
  for (const [name, kind] of Object.entries(EDIT_KINDS)) {
    const command = serverCommand(name, kind.does).arguments(kind.takes);
    for (const [flag, description] of Object.entries(kind.flags ?? {})) command.option(flag, description);
    command.option(
      '--in <where>',
      'REPOSITORY, or REPOSITORY/ and a package, a target or a glob; repeat it for more',
      collect,
    );
    const run = async (server: Server, flags: EditFlags, ...words: (string | string[])[]): Promise<Exit> =>
      apply(server, await kind.editOf(words.flat(), flags, server), flags);
    edit.addCommand(
      withWorkOptions(withSiteOptions(command), 'the drafts are made')
        .option('-w, --workspace <name>', 'a name for the drafts')
        .option('--split', 'a draft for each environment or cluster, to roll them out in stages')
        .addOption(messageOption())
        .addOption(planOption())
        .addOption(yesOption())
        .action(acting(run)),
    );
  }
  return edit;
}

async function apply(server: Server, given: Edits, flags: EditFlags): Promise<Exit> {
  const { workspace = '', message, output, plan } = flags;
  if (!workspace && !plan)
    throw new VerandaError('invalid', 'bad-request', 'Name the drafts with --workspace, or add --plan.');
  const subjects = await subjectsOf(server, flags);
  const asked = selectionsOf((flags.split && bySite(subjects)) || subjects);
  const edit = await pinned(server, given, asked[0]);
  const preview = await during('Trying it', server.call('POST /edits/preview', { body: { ...edit, packages: asked } }));
  if (!output) for (const group of preview.items) printGroup(group);
  else if (plan) printData(preview, output);
  const failures = preview.items.filter(({ status }) => status === 'failed').flatMap(({ members }) => members);
  const worst = (exit: Exit): Exit => (failures.length > 0 ? EXIT.failed : exit);
  if (failures.length > 0) tell(`It fails in ${someOf(failures.map(subjectName))}.`);
  const packages = selectionsToDraft(asked, preview.items);
  if (plan) return worst(EXIT.done);
  if (packages.length === 0) return worst(nothingToDo('No package would change.', flags));

  await confirm(`Create ${countOf(packages.length, 'draft')} named ${workspace}?`, flags);
  const body = {
    ...edit,
    action: 'edit',
    workspace,
    message,
    packages: selectionsToDraft(asked, preview.items, !!edit.promote),
  } as const;
  return worst(await followJob(server, await server.call('POST /jobs', { body }), flags));
}

/** A promotion takes the state of its source that was previewed, and nothing that is pushed while the person reads. */
async function pinned(server: Server, edit: Edits, first: EditSelection | undefined): Promise<Edits> {
  if (!edit.promote || !first) return edit;
  const to = { repository: first.repository, package: first.package, target: first.targets?.[0] };
  const { commit, notes } = await server.call('POST /promotions/changes', { body: { from: edit.promote.from, to } });
  for (const note of notes) tell(note);
  return { promote: { ...edit.promote, commit } };
}

function printGroup({ status, message, notes, settings, members, sources, built }: EditGroup): void {
  printHeading(`${members.length} ${status}: ${someOf(members.map(subjectName))}`);
  const words = [message, ...settings].filter((text) => text !== '' && text.toLowerCase() !== status);
  const effect = built && built.changes.length > 0 ? ['In the built output:', ...changeLines(built.changes)] : [];
  printDiff([...words, ...notes.map((note) => `! ${note}`), ...fileDiffLines(sources?.files ?? []), ...effect, '']);
}
