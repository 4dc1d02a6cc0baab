// Each write to the plain package moves one ordinary branch, so that it works on every git host.

import { VerandaError } from '@veranda/krm';
import type { NewCommit } from '../../git/fast-import';
import { distinct, formatMessage, type Note, subjectOf } from '../../git/messages';
import { HEADS } from '../../git/refs';
import type { Lifecycle, NewDraft, Save, Step, StoredRevision, Write } from '../../package-store';
import {
  checkFolderNames,
  checkStep,
  checkWorkspaceName,
  isUnpublished,
  notOurs,
  staleDraft,
  staleVersion,
  titleOf,
  workspaceTaken,
  wrongLifecycle,
} from '../../rules';
import { differingPaths, isSameEntry, type Snapshot } from '../../snapshot';
import { readMark } from '../baseline';
import type { Change, RemoteState } from '../change';
import { draftCommits } from '../draft-commits';
import { historyOf } from '../history';
import { type GitRepository, PLAIN_DRAFTS, plainDraftSuffix } from '../layout';
import type { Entry } from '../listing';
import { refuseOutside } from '../outside';
import { refusePurged } from '../purged';
import { targetOf } from '../rules';
import { surroundingsOf } from '../surroundings';
import { changesIn, clashingPaths, pathsOutsidePlain } from './changes';
import { pastChanges } from './entries';

/** What a write does to the remote. With no updates, there is nothing to do. */
export type PlainChange = Pick<Change, 'ref' | 'updates'>;

const VERBS = { created: 'Start', saved: 'Save', proposed: 'Propose', rejected: 'Reject', reopened: 'Reopen' } as const;

export function stepCommit(
  { branch, directory }: GitRepository,
  { key, actor, message: reason }: Pick<NewDraft, 'key' | 'actor' | 'message'>,
  parents: readonly string[],
  note: Note & { action: keyof typeof VERBS; state: Lifecycle },
): NewCommit {
  const subject = `${VERBS[note.action]} ${key.workspace}`;
  const message = formatMessage({
    subject,
    reason,
    note: { ...note, branch, path: directory, workspace: key.workspace },
  });
  return { parents: [...new Set(parents)], author: actor, message };
}

/** It begins where its source stands. If the branch has moved since, that counts as for any other draft. */
export async function createPlainDraft(
  state: RemoteState,
  draft: NewDraft,
  source: StoredRevision,
): Promise<PlainChange> {
  const { repository, listing, snapshotAt } = state;
  const { key } = draft;
  checkWorkspaceName(key.workspace);
  checkFolderNames(key.workspace);
  const usual = PLAIN_DRAFTS + key.workspace;
  const ref = listing.refs.has(usual) ? usual + plainDraftSuffix(repository) : usual;
  if (listing.refs.has(ref) || listing.find(key)) throw workspaceTaken(key);
  if ((await pastChanges(state)).some(({ workspace }) => workspace === key.workspace)) {
    const message = `A change was published under the name "${key.workspace}", and keeps it. Choose another name.`;
    throw new VerandaError('conflict', 'workspace-taken', message);
  }
  if (isUnpublished(source)) await refusePurged(state, listing.get(source));
  const base = isUnpublished(source)
    ? (await draftCommits(state.clone, listing, listing.get(source))).base
    : source.lock.commit;
  if (base === undefined || !(await listing.ancestry.reaches(listing.tip, base))) throw staleVersion(source);
  const changes = changesIn(await snapshotAt(base), repository.directory, draft);
  const { sourceAuthors } = draft;
  const commit = stepCommit(repository, draft, [base], { action: 'created', state: 'Draft', sourceAuthors });
  return { ref, updates: [[ref, { ...commit, changes }]] };
}

export async function savePlainDraft(state: RemoteState, save: Save): Promise<PlainChange> {
  const { clone, repository, listing, snapshotAt } = state;
  const entry = targetOf(listing, save);
  const { revision, ref } = entry;
  const { lifecycle, foreign } = revision;
  if (lifecycle !== (save.amendsProposal && !foreign ? 'Proposed' : 'Draft'))
    throw wrongLifecycle(revision, 'Only a draft can be saved');
  const base = save.caughtUpWith === undefined ? undefined : await readMark(clone, listing, save.caughtUpWith);
  if (base) refuseOutside(entry, pathsOutsidePlain(await surroundingsOf(state, entry), entry));
  const changes = changesIn(
    await snapshotAt(base?.id ?? revision.version),
    repository.directory,
    save,
    foreign !== undefined,
  );
  if (!base && changes.size === 0) return { ref, updates: [] };
  const parents = [revision.version, ...(base ? [base.id] : [])];
  const commit = stepCommit(repository, save, parents, {
    action: 'saved',
    state: lifecycle,
    base: base?.id,
    sourceAuthors: save.sourceAuthors,
  });
  return { ref, updates: [[ref, { ...commit, tree: base?.tree, changes }]] };
}

export async function movePlainDraft(state: RemoteState, step: Step): Promise<PlainChange> {
  const { revision, ref } = unpublished(state, step);
  checkStep(revision, step.to);
  const action = step.to === 'Proposed' ? 'proposed' : step.reopens ? 'reopened' : 'rejected';
  const note = { action, state: step.to, bases: step.bases } as const;
  return { ref, updates: [[ref, stepCommit(state.repository, step, [revision.version], note)]] };
}

/** One commit on the branch with the files that the proposal changes, by its proposer. The proposal's own branch stays. */
export async function publishPlain(state: RemoteState, step: Step): Promise<PlainChange> {
  const { clone, repository, listing } = state;
  const entry = unpublished(state, step);
  const { revision, workspace, path } = entry;
  checkStep(revision, 'Published');
  await refusePurged(state, entry);
  const around = await surroundingsOf(state, entry);
  const { own, before, current, mark } = around;
  if (clashingPaths(around).length > 0) throw staleDraft(revision);
  refuseOutside(entry, pathsOutsidePlain(around, entry));
  if (step.onto !== undefined && step.onto !== mark) {
    const message = `The branch ${repository.branch} kept changing while ${titleOf(revision)} was checked. Approve it again.`;
    throw new VerandaError('conflict', 'branch-moved', message);
  }
  const ref = HEADS + repository.branch;
  const paths = differingPaths(before, own).filter((it) => !isSameEntry(own.get(it), current.get(it)));
  if (paths.length === 0) return { ref, updates: [] };

  const history = await historyOf(clone, listing, entry);
  const { actor: author = revision.updatedBy, message: words = '' } =
    history.find(({ action }) => action === 'proposed') ?? {};
  const savers = history.filter(({ action, actor }) => action === 'saved' && actor.email !== author.email);
  const subject =
    subjectOf(words) ||
    subjectOf(history.find(({ action }) => action === 'created')?.message ?? '') ||
    `Apply ${workspace}`;
  const message = formatMessage({
    subject,
    reason: words === subject ? undefined : words,
    note: { action: 'approved', branch: repository.branch, path, workspace, approval: step.message || undefined },
    coAuthors: distinct(savers.map(({ actor }) => actor)),
  });
  const changes = new Map(paths.map((it) => [it, own.get(it)]));
  return { ref, updates: [[ref, { parents: [mark], author, committer: step.actor, message, changes }]] };
}

export async function removePlainDraft(state: RemoteState, write: Write): Promise<PlainChange> {
  const { ref, revision } = unpublished(state, write);
  if (revision.foreign && revision.lifecycle !== 'Draft') throw notOurs('Close it on its host');
  return { ref, updates: [[ref, null]] };
}

export async function setAsideFromPlain(state: RemoteState, write: Write): Promise<PlainChange> {
  const entry = unpublished(state, write);
  const { revision, ref, workspace } = entry;
  if (revision.foreign) throw notOurs('Split it with git');
  const around = await surroundingsOf(state, entry);
  const paths = pathsOutsidePlain(around, entry);
  if (paths.length === 0) return { ref, updates: [] };
  const { base } = await draftCommits(state.clone, state.listing, entry);
  const asIn = (snapshot: Snapshot): NewCommit['changes'] => new Map(paths.map((it) => [it, snapshot.get(it)]));
  const branch = `set-aside/${workspace}-${revision.version.slice(0, 7)}`;
  const aside = {
    parents: base === undefined ? [] : [base],
    author: revision.updatedBy,
    committer: write.actor,
    message: formatMessage({
      subject: `Set aside what ${workspace} changes in other packages`,
      note: { action: 'set-aside' },
    }),
    changes: asIn(around.own),
  };
  const message = `Move the changes outside the package to the branch ${branch}`;
  const note = { action: 'saved', state: revision.lifecycle, setAside: branch } as const;
  const commit = stepCommit(state.repository, { ...write, message }, [revision.version], note);
  return {
    ref,
    updates: [
      [ref, { ...commit, changes: asIn(around.before) }],
      [HEADS + branch, aside],
    ],
  };
}

function unpublished({ listing }: RemoteState, write: Write): Entry {
  const entry = targetOf(listing, write);
  if (isUnpublished(entry.revision)) return entry;
  throw wrongLifecycle(entry.revision, 'It is the branch itself. To remove something, delete its files in a draft');
}
