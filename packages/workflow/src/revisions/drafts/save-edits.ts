import { type Files, VerandaError } from '@veranda/krm';
import type { Conflict } from '@veranda/merge';
import { differingPaths, withChanges } from '@veranda/store';
import { retryLostRace } from '../../basics/replicas';
import { readContent, readyFor } from '../../catalog/content';
import { type Intent, requireLifecycle, revisionAsSeen } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import type { RenderDeps } from '../../checks/output/rendering';
import { applyEdits, type Edits, pathsIn } from '../../files/edits';
import { plainFiles } from '../../files/plain-files';
import { claimsFit, contentDigest } from '../../files/stamps';
import { withMerge } from '../../merging/conflicts';
import { mergePeers } from '../merges/peer-merge';
import { pathsOfRivals } from '../merges/rival-overlays';
import { editedConditions } from '../saving/carry-conditions';
import { type SaveDeps, saveContent } from '../saving/save-content';
import { markedFor } from '../saving/write-marks';
import type { DraftDeps } from './create-draft';
import { findOverwritten, type Overwritten } from './overwritten';

/** Each lost attempt is someone else's save, and a replica with a queue of them wins every time until it is empty. */
const MOST_ATTEMPTS = 100;

export class EditConflict extends VerandaError {
  constructor(
    revision: Revision,
    readonly conflicts: readonly Conflict[],
  ) {
    const message = `${revision.stored.updatedBy.name} saved this draft after you opened it, and changed what you changed. Nothing was saved.`;
    super('conflict', 'edit-conflict', message, { version: revision.stored.version });
  }
}

export interface SaveRequest extends Intent, Edits {
  /** Saves even if that leaves conflicts with someone else's save, for the workbench to resolve. */
  readonly keepConflicts?: boolean;
  /** For edits that began in another draft: what the files that they touch held there. */
  readonly base?: Edits['files'];
}

/** Saves and renders. What others saved since `version` is merged in, never overwritten. */
export function saveEdits(deps: DraftDeps, request: SaveRequest): Promise<Revision> {
  const read = async (): Promise<Revision> => {
    const revision = await deps.catalog.revision(request.id, request.version);
    requireLifecycle(revision, 'Draft');
    if (revision.stored.version !== request.version) await requireOwnVersion(revision, request.version);
    const edits = { ...request, files: { ...request.base, ...request.files } };
    return withRivalOverlays(deps, await readyFor(deps.compute, revision, edits, request.version), request);
  };
  return deps.turns.take(request.id, () =>
    retryLostRace(MOST_ATTEMPTS, read, (draft) => saveOnto(deps, draft, request)),
  );
}

/** Someone else's save may have brought a patch that overrides these edits, or an edit that they override. */
async function withRivalOverlays(deps: DraftDeps, draft: Revision, request: SaveRequest): Promise<Revision> {
  if (!draft.isPlain || draft.stored.version === request.version) return draft;
  const [{ own: base }, { own: upstream }] = [await draft.surroundings(request.version), await draft.surroundings()];
  const mine = applyEdits(await openedFiles(draft, request), request);
  const local = withChanges(base, new Map(pathsIn(request).map((path) => [path, mine.get(path)])), draft.folder);
  return draft.including(await pathsOfRivals(deps, draft, { base, upstream, local }));
}

async function saveOnto(deps: DraftDeps, revision: Revision, request: SaveRequest): Promise<Revision> {
  const { files: theirs, merges } = await readContent(revision);
  if (revision.stored.version === request.version && !request.base) {
    const files = plainFiles(applyEdits(theirs, request));
    const edited = { types: editedConditions(theirs, files), sawContent: true };
    return saveContent(deps, revision, { files, merges }, { ...request, edited });
  }
  const opened = await openedFiles(revision, request);
  const mine = plainFiles(applyEdits(opened, request));
  const { files, conflicts, merge } = await mergePeers(deps, revision, {
    kind: 'concurrent-edit',
    sources: { base: opened, upstream: theirs, local: mine },
    labels: { base: 'As you opened it', upstream: `Saved by ${revision.stored.updatedBy.name}`, local: 'Your edits' },
    trails: {
      upstream: { revision: revision.id, version: revision.stored.version },
      local: { by: request.actor, at: new Date(deps.clock.now()).toISOString() },
    },
  });
  if (conflicts.length > 0 && !request.keepConflicts) throw new EditConflict(revision, conflicts);
  const sawContent = !request.base && contentDigest(files) === contentDigest(mine);
  const edited = { types: editedConditions(opened, mine), sawContent };
  return saveContent(deps, revision, await withMerge(deps, files, merges, merge), { ...request, edited });
}

async function openedFiles(
  revision: Revision,
  { version, base }: Pick<SaveRequest, 'version' | 'base'>,
): Promise<Files> {
  const files = plainFiles(await revision.files(version));
  return base ? applyEdits(files, { files: base }) : files;
}

/** What the render made of the edits in `request`, which gave `saved`. */
export async function overwrittenInSave(
  deps: RenderDeps,
  saved: Revision,
  request: Edits & Pick<SaveRequest, 'version' | 'base'>,
): Promise<Overwritten[]> {
  if (saved.isPlain) return [];
  const before = await openedFiles(saved, request);
  const sent = plainFiles(applyEdits(before, request));
  return findOverwritten(deps, saved.id, { before, sent, stored: plainFiles(await saved.files()) });
}

/** Gives a draft the content of an earlier version, as a new version. */
export async function restoreVersion(deps: SaveDeps, intent: Intent, earlier: string): Promise<Revision> {
  const draft = await revisionAsSeen(deps, intent, 'Draft');
  await requireOwnVersion(draft, earlier);
  const revision = draft.including(await pathsChangedSince(draft, earlier));
  const [history, files] = await Promise.all([revision.history(), revision.files(earlier)]);
  // The draft would go on counting as up to date while it no longer held what it had caught up with.
  const since = history.slice(
    0,
    history.findIndex(({ version }) => version === earlier),
  );
  if (since.some(({ caughtUp }) => caughtUp)) {
    const message = 'That version is from before this draft was brought up to date, and would undo what was published.';
    throw new VerandaError('conflict', 'stale-draft', message);
  }
  const write = {
    key: revision.stored,
    version: intent.version,
    actor: intent.actor,
    message: 'Restore an earlier version',
    paths: await revision.paths(),
  };
  // A push with git may have left a True in that version that was never set for it.
  if (!claimsFit(files)) return saveContent(deps, revision, await readContent(revision, earlier), write);
  const marked = await markedFor(deps, revision.repository, files);
  return revision.repository.write((store) => store.save({ ...write, files: marked }));
}

async function pathsChangedSince(draft: Revision, version: string): Promise<string[]> {
  if (!draft.isPlain) return [];
  const [{ own }, { own: then }] = [await draft.surroundings(), await draft.surroundings(version)];
  return draft.ownAmong(differingPaths(then, own), own);
}

/** A discarded draft's name can be taken again, so a version may be readable and yet belong to another draft. */
async function requireOwnVersion(revision: Revision, version: string): Promise<void> {
  if ((await revision.history()).some((entry) => entry.version === version)) return;
  throw new VerandaError(
    'conflict',
    'stale-version',
    `"${version}" is not a version of ${revision.label}. Read it again for its current one.`,
  );
}
