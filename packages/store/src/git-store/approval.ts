import { VerandaError } from '@veranda/krm';
import { formatMessage } from '../git/messages';
import { HEADS } from '../git/refs';
import type { Write } from '../package-store';
import { staleDraft } from '../rules';
import { baselineOf } from './baseline';
import type { Change, RemoteState } from './change';
import { fluxDefaultsFor } from './flux-defaults';
import { highestNumber } from './guard';
import { keptSteps } from './kept-steps';
import { checkBranchName, inFolder, refOf } from './layout';
import type { Entry, Listing } from './listing';
import { refuseOutsideChanges } from './outside';
import { refusePurged } from './purged';
import { checkRoom } from './rules';

export async function approve(state: RemoteState, proposal: Entry, write: Write): Promise<Change> {
  const { clone, repository, listing } = state;
  const { path, workspace, tree, revision } = proposal;
  checkBranchName(repository.branch);
  refuseIfPublished(listing, proposal);
  await refusePurged(state, proposal);
  const { stale, current, commits } = await baselineOf(clone, listing, proposal);
  if (stale) throw staleDraft(revision);
  await refuseOutsideChanges(clone, listing, proposal, commits);
  await checkRoom(clone.objects, listing.tip, path, false);

  const gives = (await highestNumber(clone.objects, listing.refs, path)) + 1;
  const subject = `Publish ${inFolder(path, `v${gives}`)}`;
  const note = { action: 'approved', branch: repository.branch };
  const annotation = { package: path, workspaceName: workspace, revision: String(gives) };
  const merged = await keptSteps(state, proposal, commits, listing.tip as string);
  const commit = {
    // The proposal is a ref, so the remote is not empty and has the branch.
    parents: [...new Set([listing.tip as string, merged])],
    author: write.actor,
    message: formatMessage({ subject, reason: write.message, note, annotation }),
    replace: { path, content: tree },
    changes: await fluxDefaultsFor(state, listing.tip as string, new Map([[path, tree]])),
  };
  const ref = refOf('Published', path, `v${gives}`);

  const updates = [
    [HEADS + repository.branch, commit],
    [ref, commit],
    [proposal.ref, null],
    ...(current === undefined ? leftOverMarker(state, path) : []),
  ] as const;
  return { actor: write.actor, action: 'approved', subject, gives, ref, updates };
}

/** Left behind by a package that is gone, the mark of its deletion would condemn the next of that name. */
export function leftOverMarker({ repository, listing }: RemoteState, path: string): Change['updates'] {
  const marker = refOf('DeletionProposed', path, repository.branch);
  return listing.refs.has(marker) ? [[marker, null]] : [];
}

/** Porch with its database leaves the branch of a proposal behind when it publishes it, and names revisions by workspace. */
export function refuseIfPublished(listing: Listing, { workspace, revision }: Entry): void {
  const published = listing.numbered(revision.package).find((entry) => entry.workspace === workspace);
  if (!published) return;
  const message = `The workspace "${workspace}" of ${revision.package} is already published, as v${published.revision.revision}. Discard this proposal, or make a new revision from it if it has more to add.`;
  throw new VerandaError('conflict', 'workspace-taken', message);
}
