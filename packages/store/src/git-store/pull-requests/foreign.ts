// Someone else's pull request is a proposal of `.` that may change any file of the directory. Edits to it gather on a
// branch of Veranda's, as a draft, and reach its own branch as one commit.

import { joinPaths, KPTFILE, VerandaError } from '@veranda/krm';
import type { Clone } from '../../git/clone';
import type { Commit } from '../../git/commit';
import { distinct, formatMessage, noteOf, reasonOf, subjectOf } from '../../git/messages';
import { HEADS } from '../../git/refs';
import { type HistoryEntry, MERGE_RECORD, type Step } from '../../package-store';
import { type ForeignRequest, REQUEST_BRANCHES } from '../../pull-request-store';
import { notOurs } from '../../rules';
import { differingPaths } from '../../snapshot';
import type { RemoteState } from '../change';
import { type GitRepository, plainDraftSuffix } from '../layout';
import type { Entry, RemoteState as Refs } from '../listing';
import { clashingPaths } from '../plain/changes';
import { entryOf } from '../plain/entries';
import { type PlainChange, stepCommit } from '../plain/writes';
import { targetOf } from '../rules';

const MOST_COMMITS = '--max-count=1000';
const EDITS = `${HEADS}${REQUEST_BRANCHES}edits/`;

function editsRef(repository: GitRepository, number: number): string {
  return `${EDITS}${number}${repository.directory && plainDraftSuffix(repository)}`;
}

export function editedRequests({ repository, listing }: RemoteState): number[] {
  return [...listing.refs.keys()].flatMap((ref) => {
    const number = ref.startsWith(EDITS) ? Number.parseInt(ref.slice(EDITS.length), 10) : 0;
    return number > 0 && ref === editsRef(repository, number) ? number : [];
  });
}

/** Undefined for one that leaves the directory alone, since it may have other readers. */
export async function foreignEntry(
  clone: Clone,
  repository: GitRepository,
  { refs, tip, ancestry }: Pick<Refs, 'refs' | 'tip' | 'ancestry'>,
  request: ForeignRequest,
): Promise<Entry | undefined> {
  const { number, url, branch, merge, isClosed } = request;
  const { objects } = clone;
  const ref = editsRef(repository, number);
  const edits = refs.get(ref);
  const id = edits ?? (branch !== undefined && !merge ? refs.get(HEADS + branch) : request.commit);
  if (!id || !tip || (isClosed && !edits) || !(await objects.find(id))) return undefined;
  // Never what its commits' messages say, which anyone may have written.
  const onto = merge && !edits ? (await objects.find(merge)) && (await objects.commit(merge)).parents[0] : tip;
  const base = onto && (await (onto === tip ? ancestry.forkPoint(tip, id) : clone.mergeBase(onto, id)));
  const [before, after] = await Promise.all([base, id].map((commit) => objects.folderAt(commit, repository.directory)));
  if (!base || (before?.id === after?.id && !edits)) return undefined;

  const lifecycle = edits ? 'Draft' : merge ? 'Published' : 'Proposed';
  // No workspace that Veranda accepts has capitals.
  const entry = entryOf(repository, ref, await objects.commit(id), {
    workspace: `PR-${number}`,
    lifecycle,
    onBranch: false,
  });
  const revision = {
    ...entry.revision,
    foreign: { base },
    pullRequest: { number, url },
    isUntrusted: branch === undefined,
    hasMergeRecord: after?.entries.some(({ name }) => name === MERGE_RECORD) ?? false,
  };
  return { ...entry, revision, base };
}

/** All its commits, those that it merges too, so that nobody's hand in it is hidden. */
export async function foreignHistory(
  clone: Clone,
  { revision, base, path }: Entry,
  file?: string,
): Promise<HistoryEntry[]> {
  const paths = file === undefined ? [] : [joinPaths(path, file)];
  const ids = await clone.revList(MOST_COMMITS, revision.version, `^${base}`, '--', ...paths);
  const commits = await Promise.all(ids.map((id) => clone.objects.commit(id)));
  return commits.map(({ id, author, committer, at, message, parents }) => ({
    version: id,
    action: noteOf(message)?.action === 'reopened' ? 'reopened' : 'saved',
    actor: author,
    at,
    message: reasonOf(message),
    caughtUp: parents.length > 1,
    sourceAuthors: noteOf(message)?.sourceAuthors,
    ...(committer.email !== author.email && { rewrittenBy: committer }),
  }));
}

/** Begins a draft of edits, or pushes them. */
export async function moveForeign(state: RemoteState, step: Step): Promise<PlainChange> {
  const entry = targetOf(state.listing, step);
  const { revision, ref } = entry;
  const branch = await writableBranch(state, entry);
  if (revision.lifecycle === 'Draft' && step.to === 'Proposed') return pushEdits(state, entry, branch, step);
  if (revision.lifecycle !== 'Proposed' || !step.reopens) throw notOurs('Close it on its host');
  const note = { action: 'reopened', state: 'Draft', head: branch } as const;
  return { ref, updates: [[ref, stepCommit(state.repository, step, [revision.version], note)]] };
}

async function writableBranch({ clone, listing }: RemoteState, { revision, path }: Entry): Promise<string> {
  const refuse = (reason: string): never => {
    throw new VerandaError('conflict', 'read-only', `Veranda cannot change this pull request: ${reason}. Use git.`);
  };
  const { branch, merge, isClosed } =
    listing.news.foreign.find(({ number }) => number === revision.pullRequest?.number) ?? {};
  if (merge || isClosed) refuse(`it has been ${merge ? 'merged' : 'closed'}`);
  if (branch === undefined) return refuse('its branch is in a fork');
  // That would publish there with no review.
  if (listing.registered.includes(branch)) refuse(`its branch ${branch} is a registered one`);
  for (const commit of [revision.version, listing.tip as string])
    if (await clone.objects.entryAt(commit, joinPaths(path, KPTFILE))) refuse('the whole directory is one kpt package');
  return branch;
}

/** One commit on top of the branch: a merge, if the edits took in the registered one. */
async function pushEdits(state: RemoteState, entry: Entry, branch: string, step: Step): Promise<PlainChange> {
  const { clone, repository, listing, snapshotAt } = state;
  const ref = HEADS + branch;
  const steps = await stepsOfEdits(clone, entry);
  const [start = '', head] = [steps.at(-1)?.parents[0], listing.refs.get(ref)];
  const [before, current, own] = [
    await snapshotAt(start),
    await snapshotAt(head),
    await snapshotAt(entry.revision.version),
  ];
  if (!head || !(await clone.reaches(head, start)) || clashingPaths({ own, before, current, mark: '' }).length > 0) {
    const message = `${branch} has changed under these edits, and pushing them would undo that. Download them if you need them, discard them, and begin again.`;
    throw new VerandaError('conflict', 'branch-moved', message);
  }

  const merged = (await clone.reaches(head, entry.base as string)) ? [] : [entry.base as string];
  const changes = new Map(differingPaths(before, own).map((path) => [path, own.get(path)]));
  if (changes.size === 0 && merged.length === 0) return { ref: entry.ref, updates: [[entry.ref, null]] };
  const words = step.message ?? '';
  const subject =
    subjectOf(words) || (merged.length > 0 ? `Merge ${repository.branch} into ${branch}` : `Edit ${branch}`);
  const others = distinct(steps.map(({ author }) => author).filter(({ email }) => email !== step.actor.email));
  const message = formatMessage({
    subject,
    reason: words === subject ? undefined : words,
    note: { action: 'pushed', sourceAuthors: others.length > 0 ? others : undefined },
    coAuthors: others,
  });
  const commit = { parents: [head, ...merged], author: step.actor, message, changes };
  return {
    ref,
    updates: [
      [ref, commit],
      [entry.ref, null],
    ],
  };
}

/** Newest first, back to the one that began them. */
async function stepsOfEdits(clone: Clone, { revision, base }: Entry): Promise<Commit[]> {
  const ids = await clone.revList('--first-parent', MOST_COMMITS, revision.version, `^${base}`, '--');
  const commits = await Promise.all(ids.map((id) => clone.objects.commit(id)));
  return commits.slice(0, commits.findIndex(({ message }) => noteOf(message)?.action === 'reopened') + 1);
}
