// One pull request, taken from whatever state it is in towards the one that its revisions call for. A crash between any
// two steps is made good by the next pass.

import type { PullRequest } from '@veranda/git-hosts';
import { hasCode } from '@veranda/krm';
import type { Head } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import { BOOKKEEPER, isSameRecord, type RequestMember, type RequestRecord } from '../records/pull-request-records';
import { changeLifecycle } from '../revisions/review/steps';
import { finishMerged, forget } from './finish';
import { adoptPushes, packagesOf } from './head';
import { OpenRequest, type Progress } from './open-request';
import { explainClosing } from './report';
import { proposalsOf, type RepositoryScope, requireBase, withEffect } from './scope';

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
  if (known?.head !== record.head) return host.find(record.head, repository.settings.branch);
  // A merge into another branch publishes nothing.
  const isElsewhere = known.base !== repository.settings.branch && known.state !== 'open';
  return isElsewhere ? { ...known, state: 'closed', merge: undefined } : known;
}

/** In this order: what the host has closed is taken back, what others pushed is taken in, and only then is anything sent. */
export async function advance(
  scope: RepositoryScope,
  record: RequestRecord,
  found: PullRequest | undefined,
  progress: Progress,
): Promise<void> {
  const { repository, git, host } = scope;
  const head = await git.head(record.head, packagesOf(record));
  const isMerged = head !== undefined && head.base === head.commit;
  // A host with an API says so itself, in a moment.
  if (isMerged) return host && found?.state === 'open' ? undefined : forget(scope, record, head.commit);

  const isClosed = host ? found?.state === 'closed' : record.commit !== undefined && !head;
  // One with a newer version has been proposed again since.
  const unchanged = proposalsOf(repository, record).filter(
    ({ member, revision }) => member.version === revision.stored.version,
  );
  if (isClosed && record.state === 'open')
    await takeBack(
      scope,
      unchanged.map(({ revision }) => revision),
      found,
    );
  const clash =
    head &&
    (await adoptPushes(scope, record, head).catch((error) =>
      hasCode(error, 'head-changed') ? error : Promise.reject(error),
    ));

  const proposals = await withEffect(scope, proposalsOf(repository, record));
  if (proposals.length === 0) return close(scope, record, found, clash ? undefined : head, progress);
  if (found?.state === 'open') requireBase(scope, found);
  // A host may refuse to reopen one whose branch was rewritten while it was closed.
  const reopened =
    found?.state === 'closed' && found.base === repository.settings.branch && !clash
      ? await host?.setState(found.number, 'open')
      : found;
  if (reopened?.state === 'merged') return finishMerged(scope, record, reopened, progress);
  const open = new OpenRequest(scope, record, reopened?.state === 'open' ? reopened : undefined, progress);
  await (clash ? Promise.reject(clash) : open.keep(proposals, head)).catch(async (error: unknown) => {
    if (head && (hasCode(error, 'head-changed') || hasCode(error, 'stale-draft'))) await open.withdrawStatus(head);
    throw error;
  });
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

/** The record and the branch stay for as long as one of its drafts may be proposed again. `head` has been taken in. */
async function close(
  scope: RepositoryScope,
  record: RequestRecord,
  found: PullRequest | undefined,
  head: Head | undefined,
  progress: Progress,
): Promise<void> {
  const { deps, repository, host } = scope;
  const closed = found?.state === 'open' ? await host?.setState(found.number, 'closed') : found;
  if (closed?.state === 'merged' && closed.base === repository.settings.branch)
    return finishMerged(scope, record, closed, progress);

  if (host && found?.state === 'open' && closed?.state === 'closed')
    await explainClosing(host, repository, record, found);
  const isDraft = ({ id }: RequestMember): boolean => repository.find(id)?.stored.lifecycle === 'Draft';
  // A branch with someone's work that no revision has taken in stays.
  if (!record.members.some(isDraft))
    return forget(scope, record, head && holdsNothingElse(record, head) ? head.commit : undefined);
  const members = record.members.map(({ approval: _approval, ...member }) => ({
    ...member,
    content: head?.contents.get(member.package) ?? member.content,
  }));
  const next = { ...record, members, state: 'closed', commit: head?.commit ?? record.commit } as const;
  if (!isSameRecord(next, record)) await deps.requests.change(repository.settings, record.head, () => next);
}

function holdsNothingElse({ members }: RequestRecord, { strays, contents }: Head): boolean {
  return strays.length === 0 && members.every((it) => !it.isDeletion || contents.get(it.package) === it.content);
}
