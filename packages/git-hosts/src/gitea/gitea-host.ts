import { refusalOf, unlessRefused } from '../connection/failures';
import type { GitHost, PullRequest } from '../git-host';
import { askOnce, keepComment } from '../shared/keep-comment';
import { afterPush, mergeWhenReady } from '../shared/merging';
import type { Repository } from '../shared/repository';
import { cut, plainTitle } from '../shared/text';
import { allOf, giteaClient } from './client';
import { commitTakenIn, getPullRequest, newestFrom, pullRequestOf, pullRequestsFor } from './pull-request';
import { giteaRules } from './rules';
import { giteaStanding } from './standing';

/** Gitea sets no limit. This stays under the megabyte that proxies commonly allow a request. */
const MOST_CHARACTERS = 300_000;

export async function connectToGitea(repository: Repository): Promise<GitHost> {
  const client = giteaClient(repository);
  const { repos, where } = client;
  await repos.repoGet(...where);
  const ownName = askOnce(async () => (await client.user.userGetCurrent()).data.login ?? '');
  const get = (number: number): Promise<PullRequest> => getPullRequest(client, number);

  /** The API would also reopen one whose branch has moved or gone, and leave it at its old commit, or make a double. */
  async function canReopen(number: number): Promise<boolean> {
    const { data } = await repos.repoGetPullRequest(...where, number);
    const { state, head, base, commit, isFork } = pullRequestOf(data);
    if (state !== 'closed' || data.head?.ref !== head || commit !== (await commitTakenIn(client, number))) return false;
    return isFork || !(await newestFrom(client, head, base, 'open'));
  }

  return {
    kind: 'gitea',
    name: repository.hostName,
    mostCharacters: MOST_CHARACTERS,
    rulesOf: (branch) => giteaRules(client, branch),
    // An empty repository has no such route, nor one with pull requests turned off.
    listOpen: async (base) => (await unlessRefused(allOf(pullRequestsFor(client, base, 'open')), 404)) ?? [],
    get,
    async find(head, base): Promise<PullRequest | undefined> {
      const pull = await newestFrom(client, head, base, 'all');
      // A list does not tell who merged.
      return pull?.state === 'merged' ? get(pull.number) : pull;
    },
    async open(head, base, { title, body }): Promise<PullRequest> {
      try {
        const { data } = await afterPush(
          repository.sleep,
          // A repository counts as empty for a moment after its first push.
          (error) => refusalOf(error, 404) !== undefined,
          () => repos.repoCreatePullRequest(...where, { head, base, title: plainTitle(title), body }),
        );
        return pullRequestOf(data);
      } catch (error) {
        const existing = refusalOf(error, 409) && (await newestFrom(client, head, base, 'open'));
        if (!existing) throw error;
        return existing;
      }
    },
    async describe(number, { title, body }): Promise<void> {
      await repos.repoEditPullRequest(...where, number, { title: title && plainTitle(title), body });
    },
    async setState(number, state): Promise<PullRequest> {
      if (state === 'closed' || (await canReopen(number))) {
        await unlessRefused(repos.repoEditPullRequest(...where, number, { state }), 412);
      }
      return get(number);
    },
    merge: (number, commit, message, confirm) =>
      mergeWhenReady(
        { look: () => giteaStanding(client, number), get: () => get(number), sleep: repository.sleep },
        commit,
        message,
        confirm,
      ),
    async setStatus(commit, { context, state, description, url }): Promise<void> {
      const fields = { context, state, description: cut(description, 255), target_url: url };
      await repos.repoCreateStatus(...where, encodeURIComponent(commit), fields);
    },
    comment: (number, marker, text, options) =>
      keepComment(
        {
          ownName,
          // This route has no pages.
          list: async () =>
            (await repos.issueGetComments(...where, number)).data.map(({ id = 0, user, body = '' }) => ({
              id,
              author: user?.login,
              body,
            })),
          add: (body) => repos.issueCreateComment(...where, number, { body }),
          edit: (id, body) => repos.issueEditComment(...where, id, { body }),
        },
        marker,
        text,
        options,
      ),
  };
}
