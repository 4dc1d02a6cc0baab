import type { PullRequest } from '@veranda/git-hosts';
import { messageOf } from '@veranda/krm';
import type { Actor, PullRequestLink } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import type { RequestRecord } from '../records/pull-request-records';
import type { Follower } from './follower';
import { isApproved, isProposed } from './scope';

/** A revision's pull request, as far as this replica knows. */
export interface PullRequestState extends PullRequestLink {
  readonly state: PullRequest['state'];
  readonly branch: string | undefined;
  /** How many revisions it holds. */
  readonly revisions: number;
  readonly approvedBy: Actor | undefined;
  readonly waitsFor: readonly string[];
  readonly failsChecks: boolean;
  /** What others have changed on its branch outside its revisions. */
  readonly otherFiles: readonly string[];
  readonly problem: string | undefined;
  /** For one that someone else opened. */
  readonly foreign: Pick<PullRequest, 'title' | 'author' | 'isFork'> | undefined;
}

const MOST_OTHER_FILES = 20;

export function stateOf(
  revision: Revision,
  follower: Follower | undefined,
  record: RequestRecord | undefined,
): PullRequestState | undefined {
  const { stored } = revision;
  const none = {
    branch: undefined,
    revisions: 1,
    approvedBy: undefined,
    waitsFor: [],
    failsChecks: false,
    otherFiles: [],
    problem: undefined,
    foreign: undefined,
  };
  const request = stored.foreign && follower?.foreign.find(revision);
  if (request) return { ...none, ...pick(request), branch: request.head, foreign: request };

  const member = record?.members.find(({ id }) => id === revision.id);
  if (!follower || !record || !member || stored.lifecycle === 'Published')
    return stored.pullRequest && { ...none, ...stored.pullRequest, state: 'merged' };
  const progress = follower.progress.get(record.head);
  const failure = progress?.failure ?? follower.failure;
  const approvedBy =
    isProposed(revision) && isApproved(follower.deps, { member, revision }) ? member.approval?.by : undefined;
  return {
    ...none,
    ...pick(record),
    ...(progress?.isMerged && { state: 'merged' }),
    otherFiles: progress?.strays?.slice(0, MOST_OTHER_FILES) ?? [],
    branch: record.head,
    revisions: record.members.length,
    approvedBy,
    waitsFor: approvedBy ? (progress?.waitsFor ?? []) : [],
    failsChecks: progress?.checked?.report.status.state === 'failure',
    problem: failure === undefined ? undefined : messageOf(failure),
  };
}

function pick({ number, url, state }: PullRequest | RequestRecord): Pick<PullRequestState, 'number' | 'url' | 'state'> {
  return { number, url, state };
}
