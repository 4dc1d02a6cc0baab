import { basename } from 'node:path';
import { foldersAbove, sameFiles, VerandaError } from '@veranda/krm';
import { isRefName } from '../address/ref-name';
import { type Annotation, formatMessage } from '../git/messages';
import { HEADS } from '../git/refs';
import type { Actor, NewDraft, Origin, RevisionKey, Save, Step, StoredRevision } from '../package-store';
import { revisionName } from '../revision-name';
import {
  checkNewPackage,
  checkVersion,
  isUnpublished,
  staleDraft,
  staleVersion,
  workspaceTaken,
  wrongLifecycle,
} from '../rules';
import { baselineOf, readMark } from './baseline';
import type { Change, RemoteState } from './change';
import { draftCommits } from './draft-commits';
import { nextCommit } from './draft-step';
import { checkBranchName, type GitRepository, pathOf, refOf, shownPath } from './layout';
import type { Entry } from './listing';
import { refuseOutsideChanges } from './outside';
import { refusePurged } from './purged';
import { checkRoom, leafForNewDraft, targetOf } from './rules';

const VERBS = { init: 'Create', edit: 'Start', clone: 'Clone', upgrade: 'Upgrade' } as const;

/** In an empty remote this only starts the branch, and must be asked again. */
export async function createDraft(state: RemoteState, draft: NewDraft): Promise<Change> {
  const { clone, repository, listing } = state;
  const { key, files, origin, actor } = draft;
  const { branch } = repository;
  const path = pathOf(repository, key.package);
  const isNew = !('source' in origin);
  if (isNew) checkNewPackage(listing.livePackages, key.package);
  else await checkSource(state, path, origin.source);
  const leaf = leafForNewDraft(repository, listing, key);
  checkBranchName(branch);
  if (listing.tip === undefined) return startBranches(state, actor);
  await checkRoom(clone.objects, listing.tip, path, isNew);

  const subject = `${VERBS[origin.type]} ${shownPath(path)} in ${key.workspace}`;
  const annotation = { package: path, workspaceName: key.workspace, revision: '0', task: taskOf(repository, origin) };
  const note = { action: 'created', branch, sourceAuthors: draft.sourceAuthors };
  const message = formatMessage({ subject, reason: draft.message, note, annotation });
  const ref = refOf('Draft', path, leaf);
  return {
    actor,
    action: 'created',
    subject,
    ref,
    updates: [[ref, { parents: [listing.tip], author: actor, message, replace: { path, content: files } }]],
    // So that `a` and `a/b`, made at the same moment, meet at one ref.
    alsoGuards: isNew ? foldersAbove(path) : [],
  };
}

/**
 * A push of its own, since a host takes the first branch that it gets for its default, and never lets that one be
 * deleted. The other registered branches start too: once the remote is not empty, a missing one is an error.
 */
function startBranches({ repository: { branch }, listing }: RemoteState, actor: Actor): Change {
  const subject = `Start ${branch}`;
  const start = { parents: [], author: actor, message: `${subject}\n` };
  const updates = listing.registered.filter(isRefName).map((name) => [HEADS + name, start] as const);
  return { actor, action: 'started', subject, ref: HEADS + branch, updates };
}

/** A draft begins on the branch's tip, so it would undo whatever the branch has that its source lacks. */
async function checkSource(state: RemoteState, path: string, source: StoredRevision): Promise<void> {
  const { clone, listing } = state;
  const entry = listing.get(source);
  if (isUnpublished(source)) {
    checkVersion(entry.revision, source.version);
    await refusePurged(state, entry);
    if ((await baselineOf(clone, listing, entry)).stale) throw staleDraft(source);
    return;
  }
  const deployed = await clone.objects.folderAt(listing.tip, path);
  if (deployed === undefined || deployed.id === source.tree) return;
  if (listing.ofPackage(source.package).some(({ revision }) => revision.onBranch)) throw staleVersion(source);
  const message = `The branch has other files in ${path}, which would be lost, and they are no package of their own. Change them in git, or in the package around them.`;
  throw new VerandaError('conflict', 'path-occupied', message);
}

export async function saveDraft({ clone, repository, listing }: RemoteState, save: Save): Promise<Change> {
  const entry = targetOf(listing, save);
  const { revision, path, ref } = entry;
  const { files, caughtUpWith, amendsProposal } = save;
  if (revision.lifecycle !== (amendsProposal ? 'Proposed' : 'Draft'))
    throw wrongLifecycle(revision, amendsProposal ? 'Only a proposal can be amended' : 'Only a draft can be saved');
  const base = caughtUpWith === undefined ? undefined : await readMark(clone, listing, caughtUpWith);
  const subject = `Save ${shownPath(path)} in ${entry.workspace}`;
  const step = { actor: save.actor, action: 'saved', subject, ref };
  if (!base && sameFiles(files, await clone.files(entry.tree))) return { ...step, updates: [] };

  const commit = nextCommit(repository, entry, save, subject, {
    action: 'saved',
    base: base?.id,
    sourceAuthors: save.sourceAuthors,
  });
  const replace = { path, content: files };
  if (!base) return { ...step, updates: [[ref, { ...commit, replace }]] };
  await refuseOutsideChanges(clone, listing, entry, await draftCommits(clone, listing, entry));
  // A true merge, with the branch's files around the package, so that merging the draft with git undoes nothing.
  const parents = [...new Set([...commit.parents, base.id])];
  return { ...step, updates: [[ref, { ...commit, parents, tree: base.tree, replace }]] };
}

const MOVES = { proposed: 'Propose', rejected: 'Reject', reopened: 'Reopen' } as const;

/** Proposes a draft, or takes a proposal back. The commit records who did so and why, and changes the version. */
export function moveDraft(state: RemoteState, entry: Entry, step: Step, to: 'Draft' | 'Proposed'): Change {
  const { path, leaf, workspace } = entry;
  const ref = refOf(to, path, leaf);
  if (state.listing.refs.has(ref)) throw workspaceTaken({ package: step.key.package, workspace });
  const action = to === 'Proposed' ? 'proposed' : step.reopens ? 'reopened' : 'rejected';
  const subject = `${MOVES[action]} ${shownPath(path)} in ${workspace}`;
  return {
    actor: step.actor,
    action,
    subject,
    ref,
    updates: [
      [ref, nextCommit(state.repository, entry, step, subject, { action, bases: step.bases })],
      [entry.ref, null],
    ],
  };
}

function taskOf(repository: GitRepository, origin: Origin): Annotation['task'] {
  const named = (key: RevisionKey): { name: string } => ({
    name: revisionName(repository.name ?? basename(repository.url, '.git'), key),
  });
  switch (origin.type) {
    case 'init':
      return { type: 'init', init: { description: origin.description } };
    case 'edit':
      return { type: 'edit', edit: { sourceRef: named(origin.source) } };
    case 'clone': {
      const { repo, ref, directory } = origin.upstream;
      return { type: 'clone', clone: { upstreamRef: { type: 'git', git: { repo, ref, directory } } } };
    }
    case 'upgrade':
      // Porch can name only upstreams that it has registered. The Kptfile's locks record them in any case.
      return { type: 'upgrade', upgrade: { localPackageRevisionRef: named(origin.source), strategy: origin.strategy } };
  }
}
