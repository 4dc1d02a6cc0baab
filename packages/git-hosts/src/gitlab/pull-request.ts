import type { MergeRequestSchema } from '@gitbeaker/core';
import { unlessRefused } from '../connection/failures';
import type { PullRequest } from '../git-host';
import type { GitLabClient } from './client';

const COMMITS_TO_SEARCH = 20;

export function pullRequestOf(request: MergeRequestSchema): PullRequest {
  const isMerged = request.state === 'merged';
  const merger = request.merge_user as { username: string } | null;
  // A fast-forward makes no merge commit.
  const commit = request.merge_commit_sha ?? request.squash_commit_sha ?? request.sha;
  return {
    number: request.iid,
    url: request.web_url,
    title: request.title,
    body: request.description ?? '',
    author: request.author?.username ?? 'ghost',
    // It is `locked` while it is being merged.
    state: isMerged ? 'merged' : request.state === 'closed' ? 'closed' : 'open',
    base: request.target_branch,
    head: request.source_branch,
    // Null until GitLab has prepared a new one.
    commit: request.sha ?? '',
    isFork: request.source_project_id !== request.target_project_id,
    merge: isMerged ? { commit, at: request.merged_at ?? request.updated_at, by: merger?.username } : undefined,
  };
}

/** When GitLab rebases as it fast-forwards, as a merge train does, the merge request names no commit of the branch. */
export async function withMergedCommit(client: GitLabClient, request: MergeRequestSchema): Promise<PullRequest> {
  const { project, repositories, commits } = client;
  const pull = pullRequestOf(request);
  if (!pull.merge || request.merge_commit_sha) return pull;
  const refName = `refs/heads/${pull.base}`;
  const common = await unlessRefused(repositories.mergeBase(project, [pull.merge.commit, refName]), 400, 404);
  if (common?.id === pull.merge.commit) return pull;
  const recent = commits.all(project, { refName, until: pull.merge.at, perPage: COMMITS_TO_SEARCH, maxPages: 1 });
  for (const { id } of (await unlessRefused(recent, 404)) ?? []) {
    const sources = await commits.allMergeRequests(project, id);
    if (sources.some((source) => source.id === request.id)) return { ...pull, merge: { ...pull.merge, commit: id } };
  }
  return pull;
}
