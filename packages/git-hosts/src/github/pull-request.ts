import type { Endpoints } from '@octokit/types';
import type { PullRequest } from '../git-host';
import type { GitHubClient } from './client';

type Listed = Endpoints['GET /repos/{owner}/{repo}/pulls']['response']['data'][number];
type Whole = Endpoints['GET /repos/{owner}/{repo}/pulls/{pull_number}']['response']['data'];

export function pullRequestOf(pull: Listed | Whole): PullRequest {
  const { merged_at: at, merge_commit_sha: commit, head, base } = pull;
  const by = 'merged_by' in pull ? pull.merged_by?.login : undefined;
  return {
    number: pull.number,
    url: pull.html_url,
    title: pull.title,
    body: pull.body ?? '',
    author: pull.user?.login ?? 'ghost',
    state: at ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    base: base.ref,
    head: head.ref,
    commit: head.sha,
    // The repository of a deleted fork is null.
    isFork: head.repo?.id !== base.repo.id,
    // Before the merge, `merge_commit_sha` names a trial.
    merge: at ? { commit: commit ?? head.sha, at, by } : undefined,
  };
}

export async function getPullRequest({ request, where }: GitHubClient, number: number): Promise<PullRequest> {
  const { data } = await request('GET /repos/{owner}/{repo}/pulls/{pull_number}', { ...where, pull_number: number });
  return pullRequestOf(data);
}
