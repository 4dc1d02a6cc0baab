import type { MergeRequestSchema } from '@gitbeaker/core';
import { refusalOf, unlessRefused } from '../connection/failures';
import type { GitHost, PullRequest } from '../git-host';
import { askOnce, keepComment } from '../shared/keep-comment';
import { afterPush, mergeWhenReady } from '../shared/merging';
import type { Repository } from '../shared/repository';
import { cut, plainTitle, withoutQuickActions } from '../shared/text';
import { gitlabClient } from './client';
import { pullRequestOf, withMergedCommit } from './pull-request';
import { gitlabRules } from './rules';
import { gitlabStanding } from './standing';

/** GitLab takes a million bytes, and a character may need three. */
const MOST_CHARACTERS = 300_000;

export async function connectToGitLab(repository: Repository): Promise<GitHost> {
  const client = gitlabClient(repository);
  const { project, mergeRequests, notes } = client;
  await client.projects.show(project);
  const ownName = askOnce(async () => (await client.users.showCurrentUser()).username);
  const get = async (number: number): Promise<PullRequest> =>
    withMergedCommit(client, await mergeRequests.show(project, number));

  async function newest(head: string, base: string, state?: 'opened'): Promise<MergeRequestSchema | undefined> {
    const filter = { projectId: project, sourceBranch: head, targetBranch: base, state, perPage: 100 };
    return (await mergeRequests.all(filter)).find((request) => !pullRequestOf(request).isFork);
  }

  return {
    kind: 'gitlab',
    name: repository.hostName,
    mostCharacters: MOST_CHARACTERS,
    rulesOf: (branch) => gitlabRules(client, branch),
    listOpen: async (base) =>
      (await mergeRequests.all({ projectId: project, targetBranch: base, state: 'opened', perPage: 100 })).map(
        pullRequestOf,
      ),
    get,
    async find(head, base): Promise<PullRequest | undefined> {
      const request = await newest(head, base);
      return request && withMergedCommit(client, request);
    },
    async open(head, base, { title, body }): Promise<PullRequest> {
      try {
        const fields = { description: withoutQuickActions(body), removeSourceBranch: false };
        const create = (): Promise<MergeRequestSchema> =>
          mergeRequests.create(project, head, base, plainTitle(title), fields);
        return pullRequestOf(await afterPush(repository.sleep, lacksBranch, create));
      } catch (error) {
        const existing = refusalOf(error, 409) && (await newest(head, base, 'opened'));
        if (!existing) throw error;
        return pullRequestOf(existing);
      }
    },
    async describe(number, { title, body }): Promise<void> {
      await mergeRequests.edit(project, number, {
        title: title && plainTitle(title),
        description: withoutQuickActions(body),
      });
    },
    async setState(number, state): Promise<PullRequest> {
      const stateEvent = state === 'open' ? 'reopen' : 'close';
      const request = await unlessRefused(mergeRequests.edit(project, number, { stateEvent }), 400, 409, 422);
      return request ? withMergedCommit(client, request) : get(number);
    },
    merge: (number, commit, message, confirm) =>
      mergeWhenReady(
        { look: () => gitlabStanding(client, number), get: () => get(number), sleep: repository.sleep },
        commit,
        message,
        confirm,
      ),
    async setStatus(commit, { context, state, description, url }): Promise<void> {
      try {
        await client.commits.editStatus(project, commit, state === 'failure' ? 'failed' : state, {
          name: context,
          description: cut(description, 255),
          // A longer address would fail the whole status.
          targetUrl: url && url.length <= 255 ? url : undefined,
        });
      } catch (error) {
        // GitLab refuses to make a status pending that is pending already.
        if (state !== 'pending' || !/cannot transition/i.test(refusalOf(error, 400)?.said ?? '')) throw error;
      }
    },
    comment: (number, marker, text, options) =>
      keepComment(
        {
          ownName,
          list: async () =>
            (await notes.all(project, number, { perPage: 100 })).map(({ id, author, body }) => ({
              id,
              author: author.username,
              body,
            })),
          add: (body) => notes.create(project, number, body),
          edit: (id, body) => notes.edit(project, number, id, { body }),
        },
        marker,
        withoutQuickActions(text),
        options,
      ),
  };
}

function lacksBranch(error: unknown): boolean {
  return /does not exist/.test(refusalOf(error, 400, 422)?.said ?? '');
}
