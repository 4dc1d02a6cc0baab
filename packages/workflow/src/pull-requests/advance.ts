// One pull request, taken from whatever state it is in towards the one that its revisions call for. A crash between any
// two steps is made good by the next pass.

import type { PullRequest } from '@veranda/git-hosts';
import type { Head } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import { BOOKKEEPER, isSameRecord, type RequestMember, type RequestRecord } from '../records/pull-request-records';
import { changeLifecycle } from '../revisions/review/steps';
import { finishMerged, forget } from './finish';
import { adoptPushes, packagesOf } from './head';
import { OpenRequest, type Progress } from './open-request';
import { type Proposal, proposalsOf, type RepositoryScope } from './scope';

/** The pull request of a record, if it has been opened. */
export async function pullRequestOf(
  { host, repository }: RepositoryScope,
  record: RequestRecord,
  open: readonly PullRequest[],
): Promise<PullRequest | undefined> {
  const listed = open.find(({ head, isFork }) => head === record.head && !isFork);
  if (listed || !host || record.commit === undefined) return listed;
  if (record.state === 'closed' && proposalsOf(repository, record).length === 0) return undefined;
  const known = record.number === null ? undefined : await host.get(record.number);
  // A record is no reason to touch someone else's.
  return known?.head === record.head ? known : host.find(record.head, repository.settings.branch);
}

export async function advance(
  scope: RepositoryScope,
  stored: RequestRecord,
  found: PullRequest | undefined,
  progress: Progress,
): Promise<void> {
  const { repository, git, host } = scope;
  const head = await git.head(stored.head, packagesOf(stored));
  const isMerged = head !== undefined && head.base === head.commit;
  // A host with an API says so itself, in a moment.
  if (isMerged) return host && found?.state === 'open' ? undefined : forget(scope, { ...stored, commit: head.commit });

  const isClosed = host ? found?.state === 'closed' : stored.commit !== undefined && !head;
  const versions = new Map(stored.members.map(({ id, version }) => [id, version]));
  const unchanged = proposalsOf(repository, stored).filter(
    ({ revision }) => versions.get(revision.id) === revision.stored.version,
  );
  if (isClosed && stored.state === 'open')
    await takeBack(
      scope,
      unchanged.map(({ revision }) => revision),
      found,
    );
  if (head) await adoptPushes(scope, stored, head);

  const proposals = await withEffect(scope, proposalsOf(repository, stored));
  if (proposals.length === 0) return close(scope, stored, found, head);
  // A host may refuse to reopen one whose branch was rewritten while it was closed.
  const reopened = found?.state === 'closed' ? await host?.setState(found.number, 'open') : found;
  if (reopened?.state === 'merged') return finishMerged(scope, stored, reopened);
  const open = new OpenRequest(scope, stored, reopened?.state === 'open' ? reopened : undefined, progress);
  return open.keep(proposals, head);
}

async function withEffect({ git }: RepositoryScope, proposals: readonly Proposal[]): Promise<Proposal[]> {
  const effects = await Promise.all(proposals.map(({ revision }) => git.effectOf(revision.stored)));
  return proposals.filter((_proposal, at) => effects[at]?.changesBranch);
}

async function takeBack(
  { host }: RepositoryScope,
  revisions: readonly Revision[],
  closed: PullRequest | undefined,
): Promise<void> {
  const message = closed
    ? `Pull request ${closed.number} was closed on ${host?.name}.`
    : 'The branch of its pull request was deleted.';
  await Promise.all(
    revisions.map((revision) => {
      const { id, stored } = revision;
      const intent = { id, version: stored.version, actor: BOOKKEEPER, message };
      return changeLifecycle(revision, intent, stored.lifecycle === 'Proposed' ? 'Draft' : 'Published');
    }),
  );
}

/** The record and the branch stay for as long as one of its drafts may be proposed again. */
async function close(
  scope: RepositoryScope,
  record: RequestRecord,
  found: PullRequest | undefined,
  head: Head | undefined,
): Promise<void> {
  const { deps, repository, host } = scope;
  const closed = found?.state === 'open' ? await host?.setState(found.number, 'closed') : found;
  if (closed?.state === 'merged') return finishMerged(scope, record, closed);

  const isDraft = ({ id }: RequestMember): boolean => repository.find(id)?.stored.lifecycle === 'Draft';
  if (!record.members.some(isDraft))
    return forget(scope, head?.strays.length === 0 ? { ...record, commit: head.commit } : record);
  const members = record.members.map(({ approval: _approval, ...member }) => ({
    ...member,
    content: head?.contents.get(member.package),
  }));
  const next = { ...record, members, state: 'closed', commit: head?.commit ?? record.commit } as const;
  if (!isSameRecord(next, record)) await deps.requests.change(repository.settings, record.head, () => next);
}
