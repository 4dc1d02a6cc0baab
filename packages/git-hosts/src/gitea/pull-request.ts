import type { PullRequest as GiteaPullRequest } from 'gitea-js';
import { unlessRefused } from '../connection/failures';
import type { PullRequest } from '../git-host';
import { type GiteaClient, itemsOf } from './client';

/** As the name of a head, each of these would be read as another route. */
const ROUTES = /^(?:commits|files|merge|reviews|update|requested_reviewers)$/;

export function pullRequestOf(pull: GiteaPullRequest): PullRequest {
  const { head, base } = pull;
  return {
    number: pull.number ?? 0,
    url: pull.html_url ?? '',
    title: pull.title ?? '',
    body: pull.body ?? '',
    author: pull.user?.login ?? 'Ghost',
    state: pull.merged ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    base: base?.ref ?? '',
    // Once the branch is deleted, `ref` names the pull request's own ref.
    head: head?.label || (head?.ref ?? ''),
    commit: head?.sha ?? '',
    // One that was pushed to `refs/for` has no branch, and any reader can make it.
    isFork: head?.repo_id !== base?.repo_id || !head?.label,
    merge: pull.merged
      ? { commit: pull.merge_commit_sha ?? '', at: pull.merged_at ?? '', by: pull.merged_by?.login }
      : undefined,
  };
}

/** The last commit that Gitea took into a pull request. Asked for one alone, it gives the branch's, even after a merge. */
export async function commitTakenIn({ repos, where }: GiteaClient, number: number): Promise<string | undefined> {
  const answer = await unlessRefused(repos.repoListGitRefs(...where, `pull/${number}/head`), 404);
  return [answer?.data ?? []].flat()[0]?.object?.sha;
}

export async function getPullRequest(client: GiteaClient, number: number): Promise<PullRequest> {
  const pull = pullRequestOf((await client.repos.repoGetPullRequest(...client.where, number)).data);
  return pull.state === 'open' ? pull : { ...pull, commit: (await commitTakenIn(client, number)) ?? pull.commit };
}

/** Newest first. */
export async function* pullRequestsFor(
  { repos, where }: GiteaClient,
  base: string,
  state: 'open' | 'all',
): AsyncGenerator<PullRequest> {
  const filter = { state, base_branch: base };
  for await (const pull of itemsOf((page) => repos.repoListPullRequests(...where, { ...filter, ...page }))) {
    // Older servers ignore the filter.
    if (pull.base?.ref === base) yield pullRequestOf(pull);
  }
}

export async function newestFrom(
  client: GiteaClient,
  head: string,
  base: string,
  state: 'open' | 'all',
): Promise<PullRequest | undefined> {
  // This route gives any one of several, so it can only spare the search when there is none.
  if (!ROUTES.test(head)) {
    const any = client.repos.repoGetPullRequestByBaseHead(
      ...client.where,
      encodeURIComponent(base),
      encodeURIComponent(head),
    );
    if (!(await unlessRefused(any, 404))) return undefined;
  }
  for await (const pull of pullRequestsFor(client, base, state)) {
    if (pull.head === head && !pull.isFork) return pull;
  }
  return undefined;
}
