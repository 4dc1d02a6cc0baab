import type { HostAccount, Protection } from '../host-under-test';
import { ACCOUNTS, type Comment, type Pull, type RepositoryModel } from '../model';
import type { Call } from '../routes';

const LONG_AGO = '2020-01-01T00:00:00Z';
/** GitHub's description requires an address for each of these. Veranda reads none. */
const USER_LINKS = 'avatar events followers following gists organizations received_events repos starred subscriptions';
const REPOSITORY_LINKS = `archive assignees blobs branches collaborators comments commits compare contents contributors
  deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
  languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees
  clone git ssh svn`;
const REPOSITORY_COUNTS = `forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count
  network_count subscribers_count`;
const REPOSITORY_FLAGS = 'has_issues has_projects has_wiki has_pages has_downloads has_discussions archived disabled';
const PULL_LINKS = 'comments commits issue review_comment review_comments statuses';

function each<T>(names: string, value: (name: string) => T, suffix = ''): Record<string, T> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name + suffix, value(name)]));
}

function links(url: string, names: string): Record<string, string> {
  return { url, ...each(names, (name) => `${url}/${name}`, '_url') };
}

function apiOf({ server }: Call, { path }: RepositoryModel): string {
  return `${server}/api/v3/repos/${path}`;
}

export function userOf({ server }: Call, login: HostAccount): object {
  return {
    ...links(`${server}/api/v3/users/${login}`, USER_LINKS),
    login,
    id: ACCOUNTS.indexOf(login) + 1,
    node_id: `U_${login}`,
    html_url: `${server}/${login}`,
    gravatar_id: '',
    type: 'User',
    site_admin: false,
  };
}

export function allows({ onlyMethod }: RepositoryModel, method: string): boolean {
  return onlyMethod === undefined || onlyMethod === method;
}

export function repositoryOf(call: Call, repository: RepositoryModel): object {
  const [owner, name] = repository.path.split('/');
  return {
    ...links(apiOf(call, repository), REPOSITORY_LINKS),
    ...each(REPOSITORY_COUNTS, () => 0),
    ...each(REPOSITORY_FLAGS, () => false),
    ...each('description homepage language license mirror_url', () => null),
    ...each('created_at updated_at pushed_at', () => LONG_AGO),
    id: repository.id,
    node_id: `R_${repository.id}`,
    name,
    full_name: repository.path,
    html_url: `${call.server}/${repository.path}`,
    owner: userOf(call, owner as HostAccount),
    private: true,
    fork: owner !== 'dev',
    default_branch: 'main',
    permissions: { admin: call.account === 'dev', push: call.account !== 'reader', pull: true },
    allow_merge_commit: allows(repository, 'merge'),
    allow_squash_merge: allows(repository, 'squash'),
    allow_rebase_merge: allows(repository, 'rebase'),
  };
}

export function branchOf(call: Call, repository: RepositoryModel, name: string, sha: string): object {
  const api = apiOf(call, repository);
  const protection = repository.protections.get(name);
  const contexts = (!protection?.ruleset && protection?.statuses) || [];
  const url = `${api}/commits/${sha}`;
  const commit = { url, author: null, committer: null, message: '', comment_count: 0, tree: { sha, url } };
  return {
    name,
    commit: {
      ...links(url, 'html comments'),
      sha,
      node_id: `C_${sha}`,
      commit,
      author: null,
      committer: null,
      parents: [],
    },
    _links: each('self html', () => `${api}/branches/${name}`),
    protected: protection !== undefined,
    protection: {
      enabled: protection !== undefined && !protection.ruleset,
      required_status_checks: {
        enforcement_level: contexts.length > 0 ? 'non_admins' : 'off',
        contexts,
        checks: contexts.map((context) => ({ context, app_id: null })),
      },
    },
    protection_url: `${api}/branches/${name}/protection`,
  };
}

export function rulesOf({ path }: RepositoryModel, protection: Protection | undefined): object[] {
  if (!protection?.ruleset) return [];
  const reviewing = {
    ...each('dismiss_stale_reviews_on_push require_code_owner_review require_last_push_approval', () => false),
    required_approving_review_count: protection.reviews ?? 0,
    required_review_thread_resolution: protection.resolvedThreads ?? false,
    allowed_merge_methods: ['merge', 'squash', 'rebase'],
  };
  const checking = {
    required_status_checks: (protection.statuses ?? []).map((context) => ({ context })),
    strict_required_status_checks_policy: protection.upToDate ?? false,
  };
  return [
    { type: 'non_fast_forward' },
    !protection.allowPushes && { type: 'pull_request', parameters: reviewing },
    (protection.statuses || protection.upToDate) && { type: 'required_status_checks', parameters: checking },
    protection.signatures && { type: 'required_signatures' },
    protection.onlyAdminsMerge && { type: 'update' },
    protection.queue && { type: 'merge_queue' },
  ].flatMap((rule) =>
    rule ? { ...rule, ruleset_source_type: 'Repository', ruleset_source: path, ruleset_id: 1 } : [],
  );
}

export function listedPullOf(call: Call, repository: RepositoryModel, pull: Pull): object {
  const url = `${apiOf(call, repository)}/pulls/${pull.number}`;
  const page = `${call.server}/${repository.path}/pull/${pull.number}`;
  const side = (source: RepositoryModel, ref: string, sha: string | undefined): object => {
    const owner = source.path.split('/')[0] as HostAccount;
    return { label: `${owner}:${ref}`, ref, sha, user: userOf(call, owner), repo: repositoryOf(call, source) };
  };
  return {
    ...links(url, PULL_LINKS),
    ...each('assignee milestone auto_merge', () => null),
    _links: each(`self html ${PULL_LINKS}`, () => ({ href: url })),
    id: repository.id * 10_000 + pull.number,
    node_id: `${repository.path}#${pull.number}`,
    number: pull.number,
    html_url: page,
    diff_url: `${page}.diff`,
    patch_url: `${page}.patch`,
    state: pull.state === 'open' ? 'open' : 'closed',
    title: pull.title,
    body: pull.body,
    user: userOf(call, pull.author),
    author_association: 'COLLABORATOR',
    draft: pull.isDraft,
    locked: false,
    labels: [],
    created_at: pull.createdAt,
    updated_at: pull.merge?.at ?? pull.createdAt,
    closed_at: pull.state === 'open' ? null : (pull.merge?.at ?? pull.createdAt),
    merged_at: pull.merge?.at ?? null,
    // Until the merge, GitHub names a trial commit that is on no branch.
    merge_commit_sha: pull.merge?.commit ?? 'f'.repeat(40),
    head: side(pull.source, pull.head, pull.commit),
    base: side(repository, pull.base, repository.bare.tip(pull.base)),
  };
}

export function pullOf(call: Call, repository: RepositoryModel, pull: Pull): object {
  return {
    ...listedPullOf(call, repository, pull),
    ...each('additions deletions changed_files commits review_comments', () => 0),
    comments: pull.comments.length,
    maintainer_can_modify: false,
    // Veranda asks GraphQL for these.
    mergeable: null,
    mergeable_state: 'unknown',
    merged: pull.state === 'merged',
    merged_by: pull.merge ? userOf(call, pull.merge.by) : null,
  };
}

export function commentOf(call: Call, repository: RepositoryModel, { id, author, body }: Comment): object {
  return {
    ...links(`${apiOf(call, repository)}/issues/comments/${id}`, 'html issue'),
    ...each('created_at updated_at', () => LONG_AGO),
    id,
    node_id: `IC_${id}`,
    user: userOf(call, author),
    body,
  };
}

export function statusOf(call: Call, repository: RepositoryModel): object {
  const id = repository.host.nextId();
  const { state, context, description = null, target_url = null } = call.body;
  return {
    ...links(`${apiOf(call, repository)}/statuses/${call.params.sha}`, 'avatar'),
    ...each('created_at updated_at', () => repository.time()),
    ...{ id, node_id: `S_${id}`, state, context, description, target_url },
    creator: userOf(call, call.account),
  };
}
