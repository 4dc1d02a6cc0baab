import { hasCode } from '@veranda/krm';
import type { Branch, BranchProtection } from 'gitea-js';
import { unlessRefused } from '../connection/failures';
import type { BranchRules } from '../git-host';
import { afterPush } from '../shared/merging';
import { LACKS, present } from '../shared/phrases';
import { NO_RULES } from '../shared/repository';
import type { GiteaClient } from './client';

export interface BranchFacts {
  readonly branch: Branch;
  /** The whole rule, which only an administrator of the repository may read. */
  readonly protection: BranchProtection | undefined;
}

export async function branchFacts(
  { repos, where, sleep }: GiteaClient,
  name: string,
): Promise<BranchFacts | undefined> {
  // For a moment after a repository's first push, Gitea fails on this route.
  const isEarly = (error: unknown): boolean => hasCode(error, 'host-unreachable') && error.details.answered === 500;
  const ask = (): ReturnType<typeof repos.repoGetBranch> => repos.repoGetBranch(...where, encodeURIComponent(name));
  const branch = (await unlessRefused(afterPush(sleep, isEarly, ask), 404))?.data;
  if (!branch) return undefined;
  const rule = branch.effective_branch_protection_name;
  const answer = rule
    ? await unlessRefused(repos.repoGetBranchProtection(...where, encodeURIComponent(rule)), 403, 404)
    : undefined;
  return { branch, protection: answer?.data };
}

export async function giteaRules(client: GiteaClient, name: string): Promise<BranchRules> {
  const [{ data: repository }, facts] = await Promise.all([
    client.repos.repoGet(...client.where),
    branchFacts(client, name),
  ]);
  const isReader = repository.permissions?.push === false;
  const lacks = present([
    (repository.archived || repository.mirror) && LACKS.writable,
    isReader && LACKS.push('write access'),
  ]);
  if (!facts) return { ...NO_RULES, lacks };
  const { branch, protection } = facts;
  const needsPullRequest =
    !branch.user_can_push || (branch.required_approvals ?? 0) > 0 || branch.enable_status_check === true;
  return {
    needsPullRequest,
    needsSignatures: protection?.require_signed_commits === true,
    lacks: present([
      ...lacks,
      needsPullRequest && repository.has_pull_requests === false && LACKS.pullRequests,
      needsPullRequest && !isReader && !branch.user_can_merge && LACKS.merge(name),
    ]),
  };
}
