import type { ExpandedMergeRequestSchema, ProjectSchema } from '@gitbeaker/core';
import { refusalOf, unlessRefused } from '../connection/failures';
import type { Description, PullRequest, Waiting } from '../git-host';
import { type Standing, waitingFor } from '../shared/merging';
import { present, WAITS } from '../shared/phrases';
import type { GitLabClient } from './client';
import { withMergedCommit } from './pull-request';

const UNDECIDED = ['unchecked', 'checking', 'preparing', 'approvals_syncing'];
/** The values of `detailed_merge_status` that need no further question. */
const REASONS: Readonly<Record<string, string>> = {
  broken_status: WAITS.conflicts,
  code_owners_approval: WAITS.codeOwner,
  commits_status: 'commits on its branch',
  conflict: WAITS.conflicts,
  discussions_not_resolved: WAITS.threads,
  draft_status: WAITS.draft,
  jira_association_missing: 'a Jira issue in its title or description',
  locked_lfs_files: 'its files to be unlocked',
  locked_paths: 'its files to be unlocked',
  merge_request_blocked: 'the merge requests that it depends on',
  merge_time: 'the time that was set for its merge',
  need_rebase: WAITS.update,
  requested_changes: WAITS.changes,
  security_policy_violations: 'the security policies to be met',
  status_checks_must_pass: 'the external status checks',
  title_regex: "a title that fits the project's pattern",
};

export async function gitlabStanding(client: GitLabClient, number: number): Promise<Standing> {
  const request = await client.mergeRequests.show(client.project, number);
  if (request.state === 'merged' || request.state === 'closed') return { state: request.state };
  const project = await client.projects.show(client.project);
  const status: string = request.detailed_merge_status;
  const isUndecided = UNDECIDED.includes(status) || request.state === 'locked';
  const isQueued = project.merge_trains_enabled === true && (await isOnTrain(client, number));
  const missing = isQueued || isUndecided || status === 'mergeable' ? [] : await missingOf(client, request, project);
  return {
    ...waitingFor(...present(isQueued ? [WAITS.queue] : [...missing, !request.user.can_merge && WAITS.merger])),
    state: 'open',
    commit: request.sha,
    undecided: isUndecided && !isQueued ? WAITS.check : undefined,
    async merge(message): Promise<PullRequest | Waiting> {
      try {
        return await merge(client, request, project, message);
      } catch (error) {
        const refusal = refusalOf(error, 400, 401, 403, 405, 406, 409, 422);
        if (!refusal) throw error;
        // GitLab gives 401 to an account that may not merge. The token itself worked a moment ago.
        if (refusal.status === 401 || refusal.status === 403) return waitingFor(WAITS.merger);
        return waitingFor([405, 409].includes(refusal.status) ? WAITS.check : WAITS.rule(refusal.said));
      }
    },
  };
}

async function isOnTrain({ trains, project }: GitLabClient, number: number): Promise<boolean> {
  return (await unlessRefused(trains.showStatus(project, number), 403, 404)) !== undefined;
}

/** `detailed_merge_status` names only the first thing that is missing. */
async function missingOf(
  client: GitLabClient,
  request: ExpandedMergeRequestSchema,
  project: ProjectSchema,
): Promise<string[]> {
  const status: string = request.detailed_merge_status;
  const isForPipeline = status === 'ci_must_pass' || status === 'ci_still_running';
  const hasPassed = ['success', 'skipped'].includes(request.head_pipeline?.status ?? '');
  const needsPipeline = isForPipeline || (project.only_allow_merge_if_pipeline_succeeds && !hasPassed);
  const [approvals, statuses] = await Promise.all([
    unlessRefused(client.approvals.showConfiguration(client.project, { mergerequestIId: request.iid }), 403, 404),
    needsPipeline ? missingStatuses(client, request.sha) : [],
  ]);
  const left = Number(approvals?.approvals_left ?? 0);
  return present([
    !isForPipeline && status !== 'not_approved' && (REASONS[status] ?? WAITS.rule(status)),
    request.draft && WAITS.draft,
    // One without commits is also said to have conflicts.
    request.has_conflicts && status !== 'commits_status' && WAITS.conflicts,
    left > 0 ? WAITS.reviews(left) : status === 'not_approved' && WAITS.review,
    ...statuses,
    request.blocking_discussions_resolved === false && WAITS.threads,
  ]);
}

async function missingStatuses({ commits, project }: GitLabClient, commit: string): Promise<string[]> {
  const page = { all: false, perPage: 100 };
  const statuses = (await unlessRefused(commits.allStatuses(project, commit, page), 403, 404)) ?? [];
  const named = statuses
    .filter(({ status, allow_failure }) => !allow_failure && !['success', 'skipped'].includes(status))
    .map(({ name, status }) => WAITS.status(name, status === 'failed' || status === 'canceled'));
  return named.length > 0 ? named : ['a pipeline that passes'];
}

async function merge(
  client: GitLabClient,
  { iid, sha }: ExpandedMergeRequestSchema,
  project: ProjectSchema,
  { title, body }: Description,
): Promise<PullRequest | Waiting> {
  // The project's settings choose between a merge commit and a fast-forward.
  const squash = ['always', 'default_on'].includes(String(project.squash_option));
  if (project.merge_trains_enabled) {
    // The other route would merge at once, past the train.
    await client.trains.addMergeRequest(client.project, iid, { sha, squash });
    return waitingFor(WAITS.queue);
  }
  const message = `${title}\n\n${body}`.trimEnd();
  const merged = await client.mergeRequests.merge(client.project, iid, {
    sha,
    squash,
    shouldRemoveSourceBranch: false,
    mergeCommitMessage: message,
    squashCommitMessage: message,
  });
  return merged.state === 'merged' ? withMergedCommit(client, merged) : waitingFor(WAITS.check);
}
