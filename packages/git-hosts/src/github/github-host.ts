import { refusalOf, unlessRefused } from '../connection/failures';
import type { GitHost, PullRequest } from '../git-host';
import { askOnce, keepComment } from '../shared/keep-comment';
import { mergeWhenReady } from '../shared/merging';
import type { Repository } from '../shared/repository';
import { cut, plainTitle } from '../shared/text';
import { githubClient } from './client';
import { getPullRequest, pullRequestOf } from './pull-request';
import { VIEWER_QUERY } from './queries';
import { githubRules } from './rules';
import { githubStanding } from './standing';

/** GitHub takes 65,536. The rest is room for a comment's marker. */
const MOST_CHARACTERS = 65_000;
const PULLS = 'GET /repos/{owner}/{repo}/pulls';
const EDIT = 'PATCH /repos/{owner}/{repo}/pulls/{pull_number}';

export async function connectToGitHub(repository: Repository): Promise<GitHost> {
  const client = githubClient(repository);
  const { request, paginate, graphql, where } = client;
  const { owner } = (await request('GET /repos/{owner}/{repo}', where)).data;
  const ownName = askOnce(async () => (await graphql<{ viewer: { login: string } }>(VIEWER_QUERY, {})).viewer.login);
  const get = (number: number): Promise<PullRequest> => getPullRequest(client, number);

  async function newest(head: string, base: string, state: 'open' | 'all'): Promise<PullRequest | undefined> {
    const { data } = await request(PULLS, { ...where, head: `${owner.login}:${head}`, base, state, per_page: 30 });
    return data.map(pullRequestOf).find((pull) => !pull.isFork && pull.head === head);
  }

  return {
    kind: 'github',
    name: repository.hostName,
    mostCharacters: MOST_CHARACTERS,
    rulesOf: (branch) => githubRules(client, branch),
    listOpen: async (base) =>
      (await paginate(PULLS, { ...where, base, state: 'open', per_page: 100 })).map(pullRequestOf),
    get,
    async find(head, base): Promise<PullRequest | undefined> {
      const pull = await newest(head, base, 'all');
      // A list does not tell who merged.
      return pull?.state === 'merged' ? get(pull.number) : pull;
    },
    async open(head, base, { title, body }): Promise<PullRequest> {
      try {
        const fields = { ...where, head, base, title: plainTitle(title), body };
        return pullRequestOf((await request('POST /repos/{owner}/{repo}/pulls', fields)).data);
      } catch (error) {
        const existing = refusalOf(error, 422) && (await newest(head, base, 'open'));
        if (!existing) throw error;
        return existing;
      }
    },
    async describe(number, { title, body }): Promise<void> {
      await request(EDIT, { ...where, pull_number: number, title: title && plainTitle(title), body });
    },
    async setState(number, state): Promise<PullRequest> {
      const answer = await unlessRefused(request(EDIT, { ...where, pull_number: number, state }), 422);
      return answer ? pullRequestOf(answer.data) : get(number);
    },
    merge: (number, commit, message, confirm) =>
      mergeWhenReady(
        { look: () => githubStanding(client, number), get: () => get(number), sleep: repository.sleep },
        commit,
        message,
        confirm,
      ),
    async setStatus(sha, { context, state, description, url }): Promise<void> {
      // GitHub refuses a description with characters of four bytes.
      const plain = cut(description.replace(/[\u{10000}-\u{10FFFF}]/gu, '\uFFFD'), 140);
      const fields = { ...where, sha, context, state, description: plain, target_url: url };
      await request('POST /repos/{owner}/{repo}/statuses/{sha}', fields);
    },
    comment(number, marker, text, options): Promise<void> {
      const issue = { ...where, issue_number: number };
      return keepComment(
        {
          ownName,
          list: async () =>
            (
              await paginate('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...issue, per_page: 100 })
            ).map(({ id, user, body = '' }) => ({ id: Number(id), author: user?.login, body })),
          add: (body) => request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...issue, body }),
          edit: (id, body) =>
            request('PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}', { ...where, comment_id: id, body }),
        },
        marker,
        text,
        options,
      );
    },
  };
}
