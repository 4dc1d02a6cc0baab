import type { MergePullRequestOption, Repository } from 'gitea-js';
import { type Refusal, refusalOf } from '../connection/failures';
import type { PullRequest, Waiting } from '../git-host';
import { type Standing, waitingFor } from '../shared/merging';
import { present, WAITS } from '../shared/phrases';
import type { GiteaClient } from './client';
import { missingReviews, missingStatuses } from './missing';
import { commitTakenIn, getPullRequest } from './pull-request';
import { branchFacts } from './rules';

/** Gitea answers in the same way while it checks and when it has found conflicts. */
const NOT_MERGEABLE = 'the host to find it free of conflicts';

/** Some rules show only in the refusal of a merge. */
const REFUSALS: readonly (readonly [RegExp, string])[] = [
  [/not allowed to merge/i, WAITS.merger],
  [/try again later|out of date|in progress$|^$/i, WAITS.check],
  [/work in progress/i, WAITS.draft],
  [/enough approvals/i, WAITS.review],
  [/requested changes/i, WAITS.changes],
  [/review requests/i, WAITS.requested],
  [/status checks/i, 'the required statuses'],
  [/behind the base/i, WAITS.update],
  [/wont sign: (?:commitssigned|headsigned)|unverified commit/i, WAITS.signatures],
  [/wont sign/i, 'the host to be set up to sign this merge'],
  [/protected files/i, 'someone who may change protected files'],
];

export async function giteaStanding(client: GiteaClient, number: number): Promise<Standing> {
  const { repos, where } = client;
  const { data: pull } = await repos.repoGetPullRequest(...where, number);
  if (pull.state !== 'open') return { state: pull.merged ? 'merged' : 'closed' };
  const commit = pull.head?.sha ?? '';
  const [{ data: repository }, facts, taken] = await Promise.all([
    repos.repoGet(...where),
    branchFacts(client, pull.base?.ref ?? ''),
    commitTakenIn(client, number),
  ]);
  const missing = facts
    ? await Promise.all([missingReviews(client, number, facts), missingStatuses(client, commit, facts)])
    : [];
  const style = styleOf(repository);
  const isBehind = pull.merge_base !== pull.base?.sha;
  const mustBeCurrent = style === 'fast-forward-only' || facts?.protection?.block_on_outdated_branch;
  // Until Gitea has taken the push in, its verdict and the approvals are those of the commit before.
  const isChecked = taken === commit && pull.mergeable;
  const waitsFor = present([
    pull.draft && WAITS.draft,
    ...missing.flat(),
    isChecked && isBehind && mustBeCurrent && WAITS.update,
    !style && WAITS.method,
    !facts?.branch.user_can_merge && WAITS.merger,
  ]);
  const undecided = taken === commit && isBehind ? NOT_MERGEABLE : WAITS.check;
  return {
    ...waitingFor(...waitsFor),
    state: 'open',
    commit,
    undecided: isChecked || pull.draft ? undefined : undecided,
    async merge({ title, body }): Promise<PullRequest | Waiting> {
      try {
        await repos.repoMergePullRequest(...where, number, {
          Do: style ?? 'merge',
          head_commit_id: commit,
          MergeTitleField: title,
          MergeMessageField: body,
          // Gitea holds administrators to the rules too, unless they force the merge.
          force_merge: false,
          delete_branch_after_merge: false,
        });
      } catch (error) {
        const refusal = refusalOf(error, 403, 405, 409);
        if (!refusal) throw error;
        return waitingFor(reasonFor(refusal));
      }
      const merged = await getPullRequest(client, number);
      return merged.state === 'merged' ? merged : waitingFor(WAITS.check);
    },
  };
}

function styleOf(repository: Repository): MergePullRequestOption['Do'] | undefined {
  const allowed = (
    [
      ['merge', repository.allow_merge_commits],
      ['squash', repository.allow_squash_merge],
      ['rebase', repository.allow_rebase],
      ['rebase-merge', repository.allow_rebase_explicit],
      ['fast-forward-only', repository.allow_fast_forward_only_merge],
    ] as const
  ).flatMap(([style, isAllowed]) => (isAllowed ? [style] : []));
  return allowed.find((style) => style === repository.default_merge_style) ?? allowed[0];
}

function reasonFor({ status, said }: Refusal): string {
  if (status === 403) return WAITS.merger;
  // For conflicts it sends git's output in place of a message.
  if (status === 409 && said === '') return WAITS.conflicts;
  return REFUSALS.find(([pattern]) => pattern.test(said))?.[1] ?? WAITS.rule(said);
}
