import { type Refusal, refusalOf } from '../connection/failures';
import type { Description, PullRequest, Waiting } from '../git-host';
import { type Standing, waitingFor } from '../shared/merging';
import { present, WAITS } from '../shared/phrases';
import type { GitHubClient } from './client';
import { demandsOf, type MergeMethod, rulesetsOf } from './demands';
import { missingOf } from './missing';
import { getPullRequest } from './pull-request';
import { ENQUEUE_MUTATION, STANDING_QUERY, type StandingAnswer } from './queries';

export async function githubStanding(client: GitHubClient, number: number): Promise<Standing> {
  const variables = { ...client.where, number };
  const { repository } = await client.graphql<StandingAnswer>(
    STANDING_QUERY,
    variables,
    (data) => data.repository?.pullRequest,
  );
  const pull = repository.pullRequest;
  if (pull.state !== 'OPEN') return { state: pull.state === 'MERGED' ? 'merged' : 'closed' };

  const demands = demandsOf(pull.baseRef, await rulesetsOf(client, pull.baseRefName));
  const { mergeCommitAllowed: merge, squashMergeAllowed: squash, rebaseMergeAllowed: rebase } = repository;
  const method = demands.methods.find((name) => ({ merge, squash, rebase })[name]);
  const hasQueue = pull.isMergeQueueEnabled;
  const missing = present([
    ...missingOf(pull, demands),
    !method && !hasQueue && WAITS.method,
    ['READ', 'TRIAGE'].includes(repository.viewerPermission ?? '') && WAITS.merger,
  ]);
  const isUndecided = pull.mergeable === 'UNKNOWN' || pull.mergeStateStatus === 'UNKNOWN';
  // A queue checks the rules for itself, whoever asks.
  if (missing.length === 0 && pull.mergeStateStatus === 'BLOCKED' && !hasQueue) {
    missing.push('a rule of the branch that GitHub does not name, or someone who may merge it');
  }
  const commit = pull.headRefOid;
  return {
    ...waitingFor(...(pull.isInMergeQueue ? [WAITS.queue] : missing)),
    state: 'open',
    commit,
    undecided: isUndecided && !pull.isInMergeQueue ? WAITS.check : undefined,
    async merge(message): Promise<PullRequest | Waiting> {
      try {
        if (method && !hasQueue) return await mergeNow(client, { number, commit, method }, message);
        await client.graphql(ENQUEUE_MUTATION, { id: pull.id, commit });
        return waitingFor(WAITS.queue);
      } catch (error) {
        const refusal = refusalOf(error, 403, 404, 405, 409, 422);
        if (!refusal) throw error;
        return waitingFor(reasonFor(refusal));
      }
    },
  };
}

async function mergeNow(
  client: GitHubClient,
  { number, commit, method }: { number: number; commit: string; method: MergeMethod },
  { title, body }: Description,
): Promise<PullRequest | Waiting> {
  const { data } = await client.request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', {
    ...client.where,
    pull_number: number,
    sha: commit,
    merge_method: method,
    commit_title: title,
    commit_message: body,
  });
  const pull = await getPullRequest(client, number);
  // Reading may lag behind the merge.
  return data.merged && pull.state === 'merged' ? pull : waitingFor(WAITS.check);
}

function reasonFor({ status, said }: Refusal): string {
  if (status === 403 || status === 404 || /not authorized/i.test(said)) return WAITS.merger;
  // Something moved after the last look, so the next one tells more.
  if (status === 409 || /was modified|not mergeable|in progress/i.test(said)) return WAITS.check;
  return WAITS.rule(said);
}
