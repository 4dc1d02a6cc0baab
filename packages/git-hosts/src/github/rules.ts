import { unlessRefused } from '../connection/failures';
import type { BranchRules } from '../git-host';
import { LACKS, present } from '../shared/phrases';
import { NO_RULES } from '../shared/repository';
import type { GitHubClient } from './client';
import { demandsOf, rulesetsOf } from './demands';
import { BRANCH_QUERY, type BranchAnswer, type Protection } from './queries';

export async function githubRules(client: GitHubClient, name: string): Promise<BranchRules> {
  const { request, where } = client;
  const [{ data: repository, headers }, branch] = await Promise.all([
    request('GET /repos/{owner}/{repo}', where),
    // The old name of a renamed branch redirects.
    unlessRefused(request('GET /repos/{owner}/{repo}/branches/{branch}', { ...where, branch: name }), 301, 404),
  ]);
  // Only classic tokens and OAuth's have scopes.
  const scopes = headers['x-oauth-scopes']?.split(/,\s*/).filter(Boolean) ?? [];
  const enough = repository.private ? ['repo'] : ['repo', 'public_repo'];
  const { permissions } = repository;
  const lacks = present([
    repository.archived && LACKS.writable,
    // For an app, all of these are false whatever it may do.
    permissions?.pull && !permissions.push && LACKS.push('the Write role'),
    scopes.length > 0 && !scopes.some((scope) => enough.includes(scope)) && LACKS.scope('repo'),
  ]);
  if (!branch) return { ...NO_RULES, lacks };

  const isClassic = branch.data.protected && branch.data.protection.enabled !== false;
  const [rules, protection] = await Promise.all([
    rulesetsOf(client, name),
    isClassic ? protectionOf(client, name) : null,
  ]);
  const demands = demandsOf(protection, rules);
  // A push must not slip past a rule that the token cannot read, or that does not bind an administrator.
  const isHidden = isClassic && !protection?.branchProtectionRule && (permissions?.admin || !protection?.refUpdateRule);
  const needsPullRequest = demands.pullRequest || isHidden;
  if (needsPullRequest && scopes.length === 0 && !(await mayReadPullRequests(client))) {
    lacks.push('The token may not open or merge pull requests. Give it write access to "Pull requests".');
  }
  return { needsPullRequest, needsSignatures: demands.signatures, lacks };
}

async function protectionOf({ graphql, where }: GitHubClient, branch: string): Promise<Protection | null> {
  const answer = graphql<BranchAnswer>(
    BRANCH_QUERY,
    { ...where, ref: `refs/heads/${branch}` },
    (data) => data.repository,
  );
  return (await unlessRefused(answer))?.repository.ref ?? null;
}

/** GitHub does not list what an app or a fine-grained token may do, so this much is tried. */
async function mayReadPullRequests({ request, where }: GitHubClient): Promise<boolean> {
  return Boolean(await unlessRefused(request('GET /repos/{owner}/{repo}/pulls', { ...where, per_page: 1 }), 403, 404));
}
