import type { Strategy, UpgradePreview } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { changeLines, countOf } from '@veranda/workflow';
import { type Command, Option } from 'commander';
import {
  acting,
  EXIT,
  type Exit,
  nothingToDo,
  planOption,
  serverCommand,
  type WorkFlags,
  withWorkOptions,
  yesOption,
} from '../basics/command';
import { namesSites, type SiteFlags, withSiteOptions } from '../basics/filters';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { confirm, print, printData, printDiff, printHeading, printTable, tell } from '../basics/terminal';
import { conflictText } from '../reviews/conflict-text';
import { followJob } from '../rollouts/jobs';
import { reportDraft } from './draft';

interface UpgradeFlags extends SiteFlags, WorkFlags {
  readonly to?: string;
  readonly ref?: string;
  readonly strategy?: Strategy;
  readonly workspace?: string;
  readonly plan?: boolean;
  readonly yes?: boolean;
}

const STRATEGIES: Strategy[] = ['resource-merge', 'fast-forward', 'force-delete-replace', 'copy-merge'];
const FOR_SITES = ['labels', 'allSites'];

export const upgradeCommand = (): Command =>
  withWorkOptions(
    withSiteOptions(serverCommand('upgrade', "merge a newer upstream into a package, or into a blueprint's sites")),
    'the sites have their drafts',
  )
    .argument('[id]', 'a draft, or a published revision, which then gets a draft')
    .option('--to <id>', 'the upstream revision (default for one package: the newest)')
    .addOption(
      new Option('--ref <ref>', 'a tag, branch or commit of the upstream instead').conflicts(['to', ...FOR_SITES]),
    )
    .addOption(new Option('--strategy <name>', "(default: the Kptfile's)").choices(STRATEGIES).conflicts(FOR_SITES))
    .addOption(new Option('-w, --workspace <name>', 'a name for the new draft').conflicts(FOR_SITES))
    .addOption(planOption())
    .addOption(yesOption())
    .action(acting(upgrade));

function upgrade(server: Server, flags: UpgradeFlags, id: string | undefined): Promise<Exit> {
  const isForSites = namesSites(flags);
  if (id !== undefined && !isForSites) return upgradeOne(server, id, flags);
  if (id === undefined && isForSites && flags.to !== undefined) return upgradeSites(server, flags.to, flags);
  throw new VerandaError('invalid', 'none-chosen', 'Name one revision, or give --to with --labels or --all-sites.');
}

async function upgradeOne(server: Server, id: string, flags: UpgradeFlags): Promise<Exit> {
  const params = { id };
  const revision = await server.call('GET /revisions/:id', { params });
  const { to, strategy } = flags;
  const ref = to === undefined ? (flags.ref ?? revision.upstream?.newerRef ?? undefined) : undefined;
  if (!revision.upstream) throw new VerandaError('conflict', 'no-upstream', `${id} has no upstream.`);
  if (to === undefined && ref === undefined)
    return nothingToDo(`${id} has the newest upstream. Give --to or --ref for another.`, flags);
  const target = { to, ref, strategy };
  const preview = await during('Merging', server.call('GET /revisions/:id/upgrade', { params, query: target }));
  if (flags.plan) {
    if (flags.output) printData(preview, flags.output);
    else printPreview(preview);
    return preview.refusal ? EXIT.failed : EXIT.done;
  }
  if (preview.discarded.length > 0) {
    tell(changeLines(preview.discarded).join('\n'));
    await confirm(`Lose ${countOf(preview.discarded.length, 'local edit')} to ${preview.strategy}?`, flags);
  }
  const { repository, package: name, lifecycle, version } = revision;
  const workspace = flags.workspace ?? workspaceFor(preview);
  const upgraded =
    lifecycle === 'Published'
      ? server.call('POST /revisions', {
          body: { repository, package: name, workspace, source: { type: 'upgrade', from: id, ...target } },
        })
      : server.call('POST /revisions/:id/upgrade', { params, body: { version, ...target } });
  const draft = await during('Upgrading', upgraded);
  for (const line of warningsOf(preview)) tell(line);
  return reportDraft(draft, flags);
}

/** "storefront v2" gives `upgrade-v2`. */
function workspaceFor({ labels }: UpgradePreview): string {
  const version = labels?.upstream.split(/[ /]/).at(-1) ?? '';
  return ['upgrade', ...(version.toLowerCase().match(/[a-z\d]+/g) ?? [])].join('-');
}

function warningsOf({ notices, breaks }: UpgradePreview): string[] {
  return [
    ...notices.map(({ file, message }) => `${file}: ${message}`),
    ...breaks.map(({ file, line, summary }) => `${file}${line ? `:${line}` : ''}: ${summary}`),
  ];
}

function printPreview(preview: UpgradePreview): void {
  const { taken, kept, discarded, items, labels, refusal } = preview;
  const sections: [string, string[]][] = [
    [`Taken from ${labels?.upstream ?? 'upstream'}`, changeLines(taken)],
    ['Local edits that are kept', changeLines(kept)],
    ['Local edits that are lost', changeLines(discarded)],
    ['Conflicts', labels ? items.flatMap((conflict) => conflictText(conflict, labels).split('\n')) : []],
    ['Worth a look', warningsOf(preview)],
  ];
  for (const [heading, lines] of sections.filter(([, own]) => own.length > 0)) {
    printHeading(heading);
    printDiff([...lines, '']);
  }
  print(
    refusal ??
      `${countOf(taken.length, 'change')} taken, ${kept.length} kept, and ${countOf(items.length, 'conflict')}.`,
  );
}

async function upgradeSites(server: Server, id: string, flags: UpgradeFlags): Promise<Exit> {
  const to = await server.call('GET /revisions/:id', { params: { id } });
  const { items } = await server.call('GET /fleet', { query: { labels: flags.labels } });
  const own = items.filter(
    ({ blueprint }) => blueprint.repository === to.repository && blueprint.package === to.package,
  );
  if (own.length === 0)
    throw new VerandaError(
      'not-found',
      'none-chosen',
      `No such site is made from ${to.package}. \`veranda get sites\` lists them.`,
    );
  // A site that is further on is never taken back by a filter.
  const sites = own.filter(
    ({ wanted }) => wanted?.id !== to.id && !(to.revision > 0 && (wanted?.revision ?? 0) > to.revision),
  );
  if (sites.length === 0)
    return nothingToDo(`Each of those sites asks for ${to.id} or a later revision already.`, flags);
  const rows = sites.map(({ variant, wanted, stage }) => [variant, wanted?.id ?? '', stage]);
  if (flags.plan && flags.output) printData({ items: sites }, flags.output);
  else if (!flags.output && (flags.plan || !flags.yes)) printTable([['SITE', 'ASKS FOR', 'STAGE'], ...rows]);
  if (flags.plan) return EXIT.done;
  await confirm(`Draft an upgrade to ${to.id} at ${countOf(sites.length, 'site')}?`, flags);
  const variants = sites.map(({ variant }) => variant);
  return followJob(
    server,
    await server.call('POST /jobs', { body: { action: 'rollout', variants, to: to.id } }),
    flags,
  );
}
