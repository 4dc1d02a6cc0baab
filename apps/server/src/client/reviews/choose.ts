import type { RevisionLink } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import { type Command, Option } from 'commander';
import { serverCommand } from '../basics/command';
import type { Server } from '../basics/server';
import { withoutIgnored } from '../folders/local-edits';
import { differing, digestsOf, filesIn, findWorkFolder, requireServer } from '../folders/work-folder';

/** A revision in the version that was seen. Every later step names that version. */
export type Chosen = RevisionLink & { readonly version: string };

export interface SiteFlags {
  readonly labels?: string;
  readonly allSites?: boolean;
}

export interface ChoiceFlags extends SiteFlags {
  readonly workspace?: string;
  readonly repository?: string;
}

export function withSiteOptions(command: Command): Command {
  return command
    .option('-l, --labels <labels>', 'the sites with these labels, as region=eu,tier=edge')
    .addOption(new Option('--all-sites', 'every site').conflicts('labels'));
}

/** A command that works on drafts or proposals. */
export function choosingCommand(name: string, description: string): Command {
  return withSiteOptions(
    serverCommand(name, description)
      .argument('[id...]', 'revisions (default: that of the pulled folder)')
      .option('-w, --workspace <name>', 'all that have this name; name* also takes longer ones')
      .option('-r, --repository <name>', 'all in this repository'),
  );
}

export function hasFilter({ workspace, repository, labels, allSites }: ChoiceFlags): boolean {
  return [workspace, repository, labels, allSites].some((flag) => flag !== undefined);
}

/** Those that are named, or else those in `lifecycle` that pass the filters, or else that of the pulled folder. */
export async function choose(
  server: Server,
  ids: readonly string[],
  flags: ChoiceFlags,
  lifecycle?: 'Draft' | 'Proposed',
): Promise<Chosen[]> {
  if (!hasFilter(flags)) {
    const chosen = new Map<string, Chosen>();
    for (const id of ids.length > 0 ? ids : [pulledId(server)]) {
      const revision = await server.call('GET /revisions/:id', { params: { id } });
      chosen.set(revision.id, revision);
    }
    return [...chosen.values()];
  }
  if (ids.length > 0) throw new VerandaError('invalid', 'bad-request', 'Name revisions or give filters, and not both.');
  const { workspace, repository } = flags;
  // An unset variable in a script must not come to mean everything.
  if ([workspace, repository].includes('')) throw new VerandaError('invalid', 'bad-request', 'A filter is empty.');
  const { items } = await server.call('GET /drafts', { query: { repository, lifecycle } });
  const atSites = flags.labels !== undefined || flags.allSites ? await openAtSites(server, flags) : undefined;
  const chosen = items
    .map(({ revision }) => revision)
    .filter((it) => hasWorkspace(it, workspace) && (atSites?.has(it.id) ?? true));
  if (chosen.length > 0) return chosen;
  const noun = { Draft: 'draft', Proposed: 'proposal', any: 'draft or proposal' }[lifecycle ?? 'any'];
  throw new VerandaError('not-found', 'none-chosen', `No ${noun} matches. \`veranda get revisions\` lists them.`);
}

export function hasWorkspace({ workspace }: RevisionLink, pattern: string | undefined): boolean {
  return pattern?.endsWith('*') ? workspace.startsWith(pattern.slice(0, -1)) : workspace === (pattern ?? workspace);
}

/** The server passes over what it cannot read as a label, which here would choose more than was meant. */
export function checkedLabels(labels: string | undefined): string | undefined {
  if (labels === undefined || /^[^=,!\s]+=[^=,]*(,[^=,!\s]+=[^=,]*)*$/.test(labels)) return labels;
  throw new VerandaError('invalid', 'bad-labels', `Write labels as region=eu,tier=edge, and not as "${labels}".`);
}

async function openAtSites(server: Server, { labels }: SiteFlags): Promise<Set<string>> {
  const { items } = await server.call('GET /fleet', { query: { labels: checkedLabels(labels) } });
  return new Set(items.flatMap(({ open }) => open?.id ?? []));
}

function pulledId(server: Server): string {
  const folder = findWorkFolder('.');
  if (!folder) throw new VerandaError('invalid', 'none-chosen', 'Name a revision, or run this in a pulled folder.');
  const { id, root, digests } = requireServer(folder, server);
  const edited = differing(digests, digestsOf(withoutIgnored(filesIn(root), digests)));
  if (edited.length === 0) return id;
  const message = `The edits to ${someOf(edited)} are not pushed. Run \`veranda push\`, or name ${id} to go on without them.`;
  throw new VerandaError('conflict', 'unpushed-edits', message);
}
