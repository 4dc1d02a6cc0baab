import type { Endpoints } from '@octokit/types';
import { unlessRefused } from '../connection/failures';
import { present } from '../shared/phrases';
import type { GitHubClient } from './client';
import type { Protection } from './queries';

const RULES = 'GET /repos/{owner}/{repo}/rules/branches/{branch}';
const METHODS = ['merge', 'squash', 'rebase'] as const;
/** Rules that only a pull request can meet, or that forbid a push outright. */
const AGAINST_PUSHES = [
  'pull_request',
  'required_status_checks',
  'merge_queue',
  'required_deployments',
  'workflows',
  'code_scanning',
  'update',
];

export type Rule = Endpoints[typeof RULES]['response']['data'][number];
export type MergeMethod = (typeof METHODS)[number];

/** What a branch's classic protection and its rulesets demand together. */
export interface Demands {
  readonly pullRequest: boolean;
  readonly reviews: number;
  readonly codeOwners: boolean;
  readonly statuses: readonly string[];
  readonly threads: boolean;
  readonly signatures: boolean;
  readonly isLocked: boolean;
  /** In the order of preference. */
  readonly methods: readonly MergeMethod[];
}

export async function rulesetsOf({ paginate, where }: GitHubClient, branch: string): Promise<Rule[]> {
  // Old servers lack the route, and plans without rulesets refuse it.
  return (await unlessRefused(paginate(RULES, { ...where, branch, per_page: 100 }), 403, 404)) ?? [];
}

export function demandsOf(protection: Protection | null | undefined, rules: readonly Rule[]): Demands {
  const { refUpdateRule: open, branchProtectionRule: full } = protection ?? {};
  const has = (...types: string[]): boolean => rules.some(({ type }) => types.includes(type));
  const reviewing = rules.flatMap((rule) => (rule.type === 'pull_request' && rule.parameters) || []);
  const checking = rules.flatMap((rule) => (rule.type === 'required_status_checks' && rule.parameters) || []);
  const reviews = Math.max(
    open?.requiredApprovingReviewCount ?? 0,
    (full?.requiresApprovingReviews && full.requiredApprovingReviewCount) || 0,
    ...reviewing.map((rule) => rule.required_approving_review_count),
  );
  const statuses = present([
    ...(open?.requiredStatusCheckContexts ?? []),
    ...((full?.requiresStatusChecks && full.requiredStatusCheckContexts) || []),
    ...checking.flatMap((rule) => rule.required_status_checks.map(({ context }) => context)),
  ]);
  const codeOwners =
    [open, full].some((rule) => rule?.requiresCodeOwnerReviews) ||
    reviewing.some((rule) => rule.require_code_owner_review);
  const signatures = Boolean(open?.requiresSignatures || full?.requiresCommitSignatures) || has('required_signatures');
  const isLinear = [open, full].some((rule) => rule?.requiresLinearHistory) || has('required_linear_history');
  const isClosed = open?.viewerCanPush === false || Boolean(full?.requiresApprovingReviews || full?.lockBranch);
  return {
    pullRequest: isClosed || reviews > 0 || codeOwners || statuses.length > 0 || has(...AGAINST_PUSHES),
    reviews,
    codeOwners,
    statuses,
    threads:
      [open, full].some((rule) => rule?.requiresConversationResolution) ||
      reviewing.some((rule) => rule.required_review_thread_resolution),
    signatures,
    isLocked: full?.lockBranch ?? false,
    methods: METHODS.filter(
      (method) =>
        reviewing.every((rule) => rule.allowed_merge_methods?.includes(method) ?? true) &&
        !(method === 'merge' && isLinear) &&
        // GitHub cannot sign the commits that it rebases.
        !(method === 'rebase' && signatures),
    ),
  };
}
