// A roll back is known by its workspace, which lists tell without reading history, and which publishing keeps.
import { VerandaError } from '@veranda/krm';
import type { Revision } from './revision';

const NAME =
  /^(?:undo-v(?<undone>\d{1,9})|back-to-v(?<kept>\d{1,9})|roll-back|(?:undo|back-to)-[0-9a-f]{12})(?:-\d{1,9})?$/;

/** Either one revision is undone, or all that were published after one. */
export type Extent = 'only' | 'after';

export function isRollBack({ stored }: Revision): boolean {
  return !stored.onBranch && NAME.test(stored.workspace);
}

/** Any other draft of such a name would count as having undone something. */
export function refuseRollBackName(workspace: string): void {
  if (!NAME.test(workspace)) return;
  const message = `"${workspace}" is a name that Veranda gives to roll backs. Choose another, or use Roll back.`;
  throw new VerandaError('invalid', 'bad-name', message);
}

export function workspaceStem({ isPlain, stored: { revision, version } }: Revision, extent: Extent): string {
  if (isPlain) return `${extent === 'only' ? 'undo' : 'back-to'}-${version.slice(0, 12)}`;
  if (revision <= 0) return 'roll-back';
  return `${extent === 'only' ? 'undo' : 'back-to'}-v${revision}`;
}

export function freeWorkspace(stem: string, siblings: readonly Revision[]): string {
  const taken = new Set(siblings.map(({ stored }) => stored.workspace));
  let workspace = stem;
  for (let count = 2; taken.has(workspace); count++) workspace = `${stem}-${count}`;
  return workspace;
}

/** The drafts and proposals of earlier tries at the same roll back. */
export function earlierTries(stem: string, siblings: readonly Revision[]): Revision[] {
  // That name does not tell which tag it goes back to.
  if (stem === 'roll-back') return [];
  return siblings.filter((revision) => !revision.isPublished && isNamedAfter(stem, revision));
}

function isNamedAfter(stem: string, revision: Revision): boolean {
  return isRollBack(revision) && `${revision.stored.workspace}-`.startsWith(`${stem}-`);
}

/** The published roll back that undid a revision, unless that was undone in turn. */
export function undoneBy({ stored: { revision: number }, siblings }: Revision): Revision | undefined {
  return siblings.find((later) => {
    const { undone, kept } = NAME.exec(later.stored.workspace)?.groups ?? {};
    return later.stored.revision > number && (Number(undone) === number || Number(kept) < number) && !undoneBy(later);
  });
}

/** The same for a commit of the plain package, among the branch's past changes. */
export function undoneAmong(past: readonly Revision[], commit: Revision): Revision | undefined {
  const stem = workspaceStem(commit, 'only');
  return past.find((later) => isNamedAfter(stem, later) && !undoneAmong(past, later));
}

/** The numbered revision before this one. */
export function revisionBefore({ siblings, stored }: Revision): Revision | undefined {
  return siblings.find((other) => other.stored.revision > 0 && other.stored.revision < stored.revision);
}
