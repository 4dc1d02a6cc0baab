import type { Pull, RepositoryModel } from '../model';
import { type Call, ok, pageOf, type Reply, type Routes, refuse, textOf } from '../routes';
import {
  fastForwards,
  jobsOf,
  listedRequestOf,
  mergeStatusOf,
  noteOf,
  projectOf,
  protectedBranchOf,
  requestOf,
  settingOf,
  statusOf,
  userOf,
} from './shapes';
import { isDraftTitle, runQuickActions } from './text';

const PAGE = 20;

function inProject(handle: (call: Call, repository: RepositoryModel) => Reply): (call: Call) => Reply {
  return (call) => handle(call, call.repository(call.params.id ?? ''));
}

function onRequest(handle: (call: Call, repository: RepositoryModel, pull: Pull) => Reply): (call: Call) => Reply {
  return inProject((call, repository) =>
    handle(call, repository, call.pull(repository, call.params.merge_request_iid ?? call.params.noteable_id)),
  );
}

function mustWrite({ account }: Call): void {
  if (account === 'reader') refuse(403, '403 Forbidden');
}

function titleOf(value: unknown): string {
  return textOf(value).length > 255 ? refuse(400, { title: ['is too long'] }) : textOf(value);
}

/** No role overrides these checks. */
function mustBeMergeable(call: Call, repository: RepositoryModel, pull: Pull): void {
  repository.noticePushes();
  if (!repository.mayMerge(call.account, pull.base)) refuse(401, '401 Unauthorized');
  if (mergeStatusOf(repository, pull) !== 'mergeable') refuse(405, '405 Method Not Allowed');
  if ((call.body.sha ?? pull.commit) !== pull.commit) refuse(409, 'SHA does not match HEAD of source branch');
}

function carOf({ number, base }: Pull): object {
  return { id: number, merge_request: { iid: number }, target_branch: base, status: 'fresh' };
}

export const GITLAB_ROUTES: Routes = {
  'GET /version': () => ok({ version: '17.4.0-ee', revision: '0' }),
  'GET /user': ({ account }) => ok(userOf(account)),
  'GET /personal_access_tokens/self': ({ account }) =>
    ok({ id: 1, active: true, scopes: account === 'reader' ? ['read_api', 'read_repository'] : ['api'] }),
  'GET /projects/{id}': inProject((call, repository) => ok(projectOf(call, repository))),
  'GET /projects/{id}/push_rule': inProject(({ account }, repository) => {
    if (account !== 'dev') refuse(403, '403 Forbidden');
    return ok(settingOf(repository, 'signatures') ? { id: 1, reject_unsigned_commits: true } : null);
  }),
  'GET /projects/{id}/approval_rules': inProject((call, repository) => {
    const rules = [...repository.protections].filter(([, { reviews }]) => reviews);
    return pageOf(call, rules, PAGE, (rule) => ({
      id: 1,
      approvals_required: rule[1].reviews,
      protected_branches: [protectedBranchOf(rule)],
    }));
  }),
  'GET /projects/{id}/protected_branches': inProject((call, repository) =>
    pageOf(call, [...repository.protections], PAGE, protectedBranchOf),
  ),
  'GET /projects/{id}/repository/branches/{branch}': inProject(({ account, params: { branch = '' } }, repository) =>
    ok({
      name: branch,
      commit: { id: repository.bare.tip(branch) ?? refuse(404, '404 Branch Not Found') },
      protected: repository.protections.has(branch),
      can_push: repository.mayPush(account, branch),
    }),
  ),
  'GET /projects/{id}/repository/merge_base': inProject(({ url }, { bare }) =>
    ok({ id: bare.git('merge-base', '--', ...url.searchParams.getAll('refs[]')) }),
  ),
  'GET /projects/{id}/repository/commits': inProject((call, { bare }) => {
    const commits = bare.git('rev-list', '--end-of-options', call.url.searchParams.get('ref_name') ?? 'main');
    return pageOf(call, commits.split('\n'), PAGE, (id) => ({ id }));
  }),
  'GET /projects/{id}/repository/commits/{sha}/merge_requests': inProject((call, repository) => {
    const pulls = repository.pulls.filter(({ commit, merge }) => [commit, merge?.commit].includes(call.params.sha));
    return pageOf(call, pulls, PAGE, (pull) => listedRequestOf(call, repository, pull));
  }),
  'GET /projects/{id}/repository/commits/{sha}/statuses': inProject((call, repository) => {
    const { sha = '' } = call.params;
    return pageOf(call, jobsOf(repository, sha), PAGE, (job) => statusOf(sha, job));
  }),
  'POST /projects/{id}/statuses/{sha}': inProject((call, repository) => {
    mustWrite(call);
    const { sha = '' } = call.params;
    const state = call.body.state === 'pending' || call.body.state === 'success' ? call.body.state : 'failure';
    const status = { context: textOf(call.body.name), state, description: textOf(call.body.description) } as const;
    const before = repository.statusesOf(sha).find(({ context }) => context === status.context);
    if (state === 'pending' && before?.state === state)
      refuse(400, 'Cannot transition status via :enqueue from :pending');
    if (status.description.length > 255) refuse(400, { description: ['is too long'] });
    repository.setStatus(sha, status);
    return ok(statusOf(sha, status), 201);
  }),
  'GET /projects/{id}/merge_requests': inProject((call, repository) => {
    const { state = 'all', source_branch: head, target_branch: base } = Object.fromEntries(call.url.searchParams);
    const pulls = repository.pulls.filter(
      (pull) =>
        ['all', pull.state === 'open' ? 'opened' : pull.state].includes(state) &&
        (!base || base === pull.base) &&
        (!head || head === pull.head),
    );
    return pageOf(call, pulls.toReversed(), PAGE, (pull) => listedRequestOf(call, repository, pull));
  }),
  'POST /projects/{id}/merge_requests': inProject((call, repository) => {
    mustWrite(call);
    const [head, base] = [textOf(call.body.source_branch), textOf(call.body.target_branch)];
    if (!repository.bare.tip(head)) refuse(400, { source_branch: ['does not exist'] });
    if (repository.openFrom(repository, head, base)) refuse(409, ['Another open merge request already exists']);
    const title = titleOf(call.body.title);
    const pull = repository.open({ author: call.account, source: repository, head, base, title, body: '' });
    pull.body = runQuickActions(pull, textOf(call.body.description));
    return ok(requestOf(call, repository, pull, true), 201);
  }),
  'GET /projects/{id}/merge_requests/{merge_request_iid}': onRequest((call, repository, pull) =>
    ok(requestOf(call, repository, pull, pull.state === 'open' && call.isChecking())),
  ),
  'PUT /projects/{id}/merge_requests/{merge_request_iid}': onRequest((call, repository, pull) => {
    mustWrite(call);
    const { title, description, state_event: event } = call.body;
    if (event === 'close' && pull.state === 'open') Object.assign(pull, { state: 'closed', isQueued: false });
    if (event === 'reopen' && pull.state === 'closed' && !repository.openFrom(pull.source, pull.head, pull.base)) {
      pull.state = 'open';
      repository.noticePushes();
    }
    if (title !== undefined) Object.assign(pull, { title: titleOf(title), isDraft: isDraftTitle(textOf(title)) });
    if (description !== undefined) pull.body = runQuickActions(pull, textOf(description));
    return ok(requestOf(call, repository, pull));
  }),
  'GET /projects/{id}/merge_requests/{merge_request_iid}/approvals': onRequest((_call, repository, pull) =>
    ok({ approvals_left: repository.unmet(pull).reviews }),
  ),
  'PUT /projects/{id}/merge_requests/{merge_request_iid}/merge': onRequest((call, repository, pull) => {
    mustBeMergeable(call, repository, pull);
    const { squash = false, merge_commit_message: message } = call.body;
    if (repository.onlyMethod === 'squash' && !squash) refuse(422, 'This project requires squashing.');
    const method = fastForwards(repository) ? 'fast-forward' : squash ? 'squash' : 'merge';
    repository.merge(pull, method, call.account, textOf(message) || undefined);
    if (call.body.should_remove_source_branch) repository.bare.git('update-ref', '-d', `refs/heads/${pull.head}`);
    return ok(requestOf(call, repository, pull));
  }),
  'GET /projects/{id}/merge_trains/merge_requests/{merge_request_iid}': onRequest((_call, _repository, pull) =>
    pull.isQueued ? ok(carOf(pull)) : refuse(404, '404 Merge Train Merge Request Not Found'),
  ),
  'POST /projects/{id}/merge_trains/merge_requests/{merge_request_iid}': onRequest((call, repository, pull) => {
    mustBeMergeable(call, repository, pull);
    if (!settingOf(repository, 'queue')) refuse(400, 'Failed to merge');
    pull.isQueued = true;
    return ok([carOf(pull)], 201);
  }),
  'GET /projects/{id}/merge_requests/{noteable_id}/notes': onRequest((call, _repository, pull) =>
    pageOf(call, pull.comments.toReversed(), PAGE, noteOf),
  ),
  'POST /projects/{id}/merge_requests/{noteable_id}/notes': onRequest((call, repository, pull) =>
    ok(noteOf(repository.addComment(pull, call.account, runQuickActions(pull, textOf(call.body.body)))), 201),
  ),
  'PUT /projects/{id}/merge_requests/{noteable_id}/notes/{note_id}': onRequest((call, _repository, pull) => {
    const note = pull.comments.find(({ id }) => id === Number(call.params.note_id)) ?? refuse(404, '404 Not found');
    if (note.author !== call.account && call.account !== 'dev') refuse(403, '403 Forbidden');
    note.body = runQuickActions(pull, textOf(call.body.body));
    return ok(noteOf(note));
  }),
};
