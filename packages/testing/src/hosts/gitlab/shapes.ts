import type { HostAccount, HostedStatus, Protection } from '../host-under-test';
import { ACCOUNTS, type Comment, type Pull, type RepositoryModel } from '../model';
import type { Call } from '../routes';

const ROLES: Record<HostAccount, number> = { dev: 50, veranda: 30, colleague: 30, reader: 20 };

export function userOf(username: HostAccount): object {
  return { id: ACCOUNTS.indexOf(username) + 1, username, name: username, state: 'active' };
}

/** GitLab sets these rules for a whole project. */
export function settingOf(repository: RepositoryModel, name: keyof Protection): boolean {
  return [...repository.protections.values()].some((protection) => protection[name]);
}

export function fastForwards({ onlyMethod }: RepositoryModel): boolean {
  return onlyMethod === 'rebase' || onlyMethod === 'fast-forward';
}

export function projectOf({ server, account }: Call, repository: RepositoryModel): object {
  return {
    id: repository.id,
    path_with_namespace: repository.path,
    web_url: `${server}/${repository.path}`,
    default_branch: 'main',
    archived: false,
    merge_requests_access_level: 'enabled',
    merge_method: fastForwards(repository) ? 'ff' : settingOf(repository, 'upToDate') ? 'rebase_merge' : 'merge',
    squash_option: repository.onlyMethod === 'squash' ? 'always' : repository.onlyMethod ? 'never' : 'default_off',
    only_allow_merge_if_pipeline_succeeds: settingOf(repository, 'statuses'),
    only_allow_merge_if_all_discussions_are_resolved: settingOf(repository, 'resolvedThreads'),
    merge_trains_enabled: settingOf(repository, 'queue'),
    permissions: { project_access: { access_level: ROLES[account] }, group_access: null },
  };
}

export function protectedBranchOf([name, protection]: [string, Protection]): object {
  const levels = (isOpen: boolean | undefined): object[] => [
    { id: 1, access_level: isOpen ? 30 : 40, user_id: null, group_id: null },
  ];
  return {
    id: 1,
    name,
    push_access_levels: levels(protection.allowPushes),
    merge_access_levels: levels(!protection.onlyAdminsMerge),
    allow_force_push: false,
    code_owner_approval_required: false,
  };
}

/** The jobs of a commit's pipeline: those that the project always runs, and those that were reported. */
export function jobsOf(repository: RepositoryModel, commit: string): HostedStatus[] {
  const reported = repository.statusesOf(commit);
  const pending = [...repository.protections.values()]
    .flatMap(({ statuses = [] }) => statuses)
    .filter((name) => !reported.some(({ context }) => context === name));
  return [...reported, ...pending.map((context) => ({ context, state: 'pending' as const, description: '' }))];
}

export function statusOf(sha: string, { context, state, description }: HostedStatus): object {
  return {
    id: 1,
    sha,
    name: context,
    status: state === 'failure' ? 'failed' : state,
    description,
    allow_failure: false,
  };
}

function pipelineStatus(repository: RepositoryModel, commit: string): string | undefined {
  const states = jobsOf(repository, commit).map(({ state }) => state);
  if (states.length === 0) return undefined;
  return states.includes('pending') ? 'running' : states.includes('failure') ? 'failed' : 'success';
}

export function mergeStatusOf(repository: RepositoryModel, pull: Pull): string {
  if (pull.state !== 'open') return 'not_open';
  const unmet = repository.unmet(pull);
  const { hasConflicts, isBehind, signed } = repository.compare(pull);
  const pipeline = settingOf(repository, 'statuses') ? pipelineStatus(repository, pull.commit) : 'success';
  const verdicts = {
    draft_status: pull.isDraft,
    commits_status: signed.length === 0,
    not_approved: unmet.reviews > 0,
    requested_changes: [...pull.reviews.values()].includes('changes'),
    ci_still_running: pipeline === 'running',
    ci_must_pass: pipeline !== 'success',
    discussions_not_resolved: unmet.threads,
    conflict: hasConflicts,
    // A train rebases by itself.
    need_rebase: (unmet.upToDate || (fastForwards(repository) && isBehind)) && !settingOf(repository, 'queue'),
  };
  return Object.entries(verdicts).find(([, holds]) => holds)?.[0] ?? 'mergeable';
}

export function listedRequestOf({ server }: Call, repository: RepositoryModel, pull: Pull): object {
  const { merge } = pull;
  return {
    id: repository.id * 10_000 + pull.number,
    iid: pull.number,
    project_id: repository.id,
    title: pull.title,
    description: pull.body,
    state: pull.state === 'open' ? 'opened' : pull.state,
    created_at: pull.createdAt,
    updated_at: merge?.at ?? pull.createdAt,
    merged_at: merge?.at ?? null,
    merge_user: merge ? userOf(merge.by) : null,
    author: userOf(pull.author),
    source_branch: pull.head,
    target_branch: pull.base,
    source_project_id: pull.source.id,
    target_project_id: repository.id,
    draft: pull.isDraft,
    sha: pull.commit,
    merge_commit_sha: merge?.method === 'merge' || merge?.method === 'squash' ? merge.commit : null,
    squash_commit_sha: merge?.squashed ?? null,
    // A list does not bring this up to date.
    detailed_merge_status: pull.state === 'open' ? 'unchecked' : 'not_open',
    web_url: `${server}/${repository.path}/-/merge_requests/${pull.number}`,
  };
}

export function requestOf(call: Call, repository: RepositoryModel, pull: Pull, isChecking = false): object {
  const status = pipelineStatus(repository, pull.commit);
  return {
    ...listedRequestOf(call, repository, pull),
    detailed_merge_status: isChecking ? 'checking' : mergeStatusOf(repository, pull),
    has_conflicts: pull.state === 'open' && !isChecking && repository.compare(pull).hasConflicts,
    blocking_discussions_resolved: !(pull.hasOpenThread && settingOf(repository, 'resolvedThreads')),
    head_pipeline: status ? { id: 1, sha: pull.commit, status } : null,
    user: { can_merge: repository.mayMerge(call.account, pull.base) },
  };
}

export function noteOf({ id, author, body }: Comment): object {
  return { id, author: userOf(author), body, system: false };
}
