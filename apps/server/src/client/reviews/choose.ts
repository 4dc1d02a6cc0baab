import type { RevisionLink } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import type { Command } from 'commander';
import { serverCommand } from '../basics/command';
import { filterOption, hasWorkspace, namesSites, type SiteFlags, withSiteOptions } from '../basics/filters';
import { latestRevisions } from '../basics/latest';
import type { Server } from '../basics/server';
import { withoutIgnored } from '../folders/ignored';
import { differing, filesIn, findWorkFolder, knownOf, requireServer, requireSettled } from '../folders/work-folder';

/** A revision in the version that was seen. Every later step names that version. */
export type Chosen = RevisionLink & { readonly version: string };

export interface ChoiceFlags extends SiteFlags {
  readonly workspace?: string;
  readonly repository?: string;
}

/** A command that works on drafts or proposals. */
export function choosingCommand(name: string, description: string): Command {
  return withSiteOptions(
    serverCommand(name, description)
      .argument('[id...]', 'revisions (default: that of the pulled folder)')
      .addOption(filterOption('-w, --workspace <name>', 'all that have this name; name* also takes longer ones'))
      .addOption(filterOption('-r, --repository <name>', 'all in this repository')),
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
    const revisions = await latestRevisions(server, ids.length > 0 ? ids : [pulledId(server)]);
    return [...new Map(revisions.map((revision) => [revision.id, revision])).values()];
  }
  if (ids.length > 0) throw new VerandaError('invalid', 'bad-request', 'Name revisions or give filters, and not both.');
  const { workspace, repository } = flags;
  const { items } = await server.call('GET /drafts', { query: { repository, lifecycle } });
  const atSites = namesSites(flags) ? await openAtSites(server, flags) : undefined;
  const chosen = items
    .map(({ revision }) => revision)
    .filter((it) => hasWorkspace(it.workspace, workspace) && (atSites?.has(it.id) ?? true));
  if (chosen.length > 0) return chosen;
  const noun = { Draft: 'draft', Proposed: 'proposal', any: 'draft or proposal' }[lifecycle ?? 'any'];
  throw new VerandaError('not-found', 'none-chosen', `No ${noun} matches. \`veranda get revisions\` lists them.`);
}

async function openAtSites(server: Server, { labels }: SiteFlags): Promise<Set<string>> {
  const { items } = await server.call('GET /fleet', { query: { labels } });
  return new Set(items.flatMap(({ open }) => open?.id ?? []));
}

function pulledId(server: Server): string {
  const folder = findWorkFolder('.');
  if (!folder) throw new VerandaError('invalid', 'none-chosen', 'Name a revision, or run this in a pulled folder.');
  const { id, root, known } = requireSettled(requireServer(folder, server));
  const edited = differing(known, knownOf(withoutIgnored(filesIn(root), folder)));
  if (edited.length === 0) return id;
  const message = `The edits to ${someOf(edited)} are not pushed. Run \`veranda push\`, or name ${id} to go on without them.`;
  throw new VerandaError('conflict', 'unpushed-edits', message);
}
