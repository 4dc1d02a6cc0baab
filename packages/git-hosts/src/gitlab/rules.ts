import type { ProjectSchema, ProtectedBranchSchema } from '@gitbeaker/core';
import { unlessRefused } from '../connection/failures';
import type { BranchRules } from '../git-host';
import { LACKS, present } from '../shared/phrases';
import { NO_RULES } from '../shared/repository';
import type { GitLabClient } from './client';

const DEVELOPER = 30;
/** How GitLab answers for what its edition lacks, or the token's role or kind may not read. */
const NOT_TOLD = [400, 401, 403, 404];

export async function gitlabRules(client: GitLabClient, name: string): Promise<BranchRules> {
  const [project, branch, token, pushRule] = await Promise.all([
    client.projects.show(client.project),
    unlessRefused(client.branches.show(client.project, name), 404),
    unlessRefused(client.tokens.show(), ...NOT_TOLD),
    unlessRefused(client.pushRules.show(client.project), ...NOT_TOLD),
  ]);
  const role = roleIn(project);
  const isReader = role !== undefined && role < DEVELOPER && !branch?.can_push;
  const lacks = present([
    project.archived && LACKS.writable,
    isReader && LACKS.push('the Developer role or a higher one'),
    token?.scopes && !token.scopes.includes('api') && LACKS.scope('api'),
  ]);
  if (!branch) return { ...NO_RULES, lacks };
  const needsSignatures = pushRule?.reject_unsigned_commits === true;
  if (!branch.protected) return { needsPullRequest: !branch.can_push, needsSignatures, lacks };

  const all = await unlessRefused(client.protectedBranches.all(client.project, { perPage: 100 }), ...NOT_TOLD);
  const protections = (all ?? []).filter((protection) => matches(protection.name, name));
  const needsPullRequest =
    !branch.can_push ||
    project.only_allow_merge_if_pipeline_succeeds === true ||
    project.merge_trains_enabled === true ||
    protections.some((protection) => protection.code_owner_approval_required) ||
    (await needsApprovals(client, name));
  // Whoever may push to a branch may also merge into it.
  const mayMerge = branch.can_push || role === undefined || protections.some((rule) => letsMerge(rule, role));
  return {
    needsPullRequest,
    needsSignatures,
    lacks: present([
      ...lacks,
      needsPullRequest && project.merge_requests_access_level === 'disabled' && LACKS.pullRequests,
      !isReader && !mayMerge && protections.length > 0 && LACKS.merge(name),
    ]),
  };
}

/** Undefined for an administrator who is no member. */
function roleIn({ permissions }: ProjectSchema): number | undefined {
  const roles = [permissions?.project_access, permissions?.group_access].flatMap((role) => role?.access_level ?? []);
  return roles.length > 0 ? Math.max(...roles) : undefined;
}

/** A rule for a person or a group may be one for this account. */
function letsMerge({ merge_access_levels: levels }: ProtectedBranchSchema, role: number): boolean {
  return (levels ?? []).some(
    ({ access_level: least, user_id, group_id }) => user_id || group_id || (least > 0 && least <= role),
  );
}

async function needsApprovals({ approvals, project }: GitLabClient, branch: string): Promise<boolean> {
  const rules = await unlessRefused(approvals.allApprovalRules(project), ...NOT_TOLD);
  return (rules ?? []).some(({ approvals_required, protected_branches }) => {
    const only = (protected_branches ?? []) as readonly { name: string }[];
    return approvals_required > 0 && (only.length === 0 || only.some(({ name }) => matches(name, branch)));
  });
}

function matches(pattern: string, branch: string): boolean {
  const parts = pattern.split(/\*+/).map((part) => part.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`).test(branch);
}
