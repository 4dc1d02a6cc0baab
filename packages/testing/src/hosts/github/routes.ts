import type { MergeMethod } from '../host-under-test';
import type { Pull, RepositoryModel } from '../model';
import { type Call, ok, pageOf, type Reply, type Routes, refuse, textOf } from '../routes';
import { answerGraphql, isBlocked } from './graphql';
import { allows, branchOf, commentOf, listedPullOf, pullOf, repositoryOf, rulesOf, statusOf } from './shapes';

const PAGE = 30;

function inRepository(handle: (call: Call, repository: RepositoryModel) => Reply): (call: Call) => Reply {
  return (call) => handle(call, call.repository(`${call.params.owner}/${call.params.repo}`));
}

function onPull(handle: (call: Call, repository: RepositoryModel, pull: Pull) => Reply): (call: Call) => Reply {
  return inRepository((call, repository) =>
    handle(call, repository, call.pull(repository, call.params.pull_number ?? call.params.issue_number)),
  );
}

function invalid(message: string): never {
  const errors = [{ resource: 'PullRequest', code: 'custom', message }];
  refuse(422, 'Validation Failed', { errors, documentation_url: 'https://docs.github.com/rest' });
}

function within(value: unknown, most: number): string {
  return textOf(value).length > most ? invalid(`It is longer than ${most} characters.`) : textOf(value);
}

function mustWrite({ account }: Call): void {
  if (account === 'reader') refuse(404, 'Not Found');
}

export const GITHUB_ROUTES: Routes = {
  'POST /graphql': answerGraphql,
  'GET /meta': () => ok({ verifiable_password_authentication: false }),
  'GET /repos/{owner}/{repo}': inRepository((call, repository) => ({
    ...ok(repositoryOf(call, repository)),
    headers: { 'x-oauth-scopes': call.account === 'reader' ? 'read:org' : 'repo' },
  })),
  'GET /repos/{owner}/{repo}/branches/{branch}': inRepository((call, repository) => {
    const { branch = '' } = call.params;
    return ok(branchOf(call, repository, branch, repository.bare.tip(branch) ?? refuse(404, 'Branch not found')));
  }),
  'GET /repos/{owner}/{repo}/rules/branches/{branch}': inRepository((call, repository) =>
    pageOf(call, rulesOf(repository, repository.protections.get(call.params.branch ?? '')), PAGE, (rule) => rule),
  ),
  'GET /repos/{owner}/{repo}/pulls': inRepository((call, repository) => {
    const { state = 'open', head, base } = Object.fromEntries(call.url.searchParams);
    const pulls = repository.pulls.filter(
      (pull) =>
        (state === 'all' || (state === 'open') === (pull.state === 'open')) &&
        (!base || base === pull.base) &&
        (!head || head === `${pull.source.path.split('/')[0]}:${pull.head}`),
    );
    return pageOf(call, pulls.toReversed(), PAGE, (pull) => listedPullOf(call, repository, pull));
  }),
  'POST /repos/{owner}/{repo}/pulls': inRepository((call, repository) => {
    mustWrite(call);
    const [head, base] = [textOf(call.body.head), textOf(call.body.base)];
    const commit = repository.bare.tip(head);
    if (!commit || !repository.bare.tip(base)) invalid('There is no such branch.');
    if (repository.openFrom(repository, head, base)) invalid(`A pull request already exists for dev:${head}.`);
    if (repository.compare({ base, commit }).signed.length === 0) invalid(`No commits between ${base} and ${head}`);
    const text = { title: within(call.body.title, 256), body: within(call.body.body, 65_536) };
    const pull = repository.open({ author: call.account, source: repository, head, base, ...text });
    return ok(pullOf(call, repository, pull), 201);
  }),
  'GET /repos/{owner}/{repo}/pulls/{pull_number}': onPull((call, repository, pull) =>
    ok(pullOf(call, repository, pull)),
  ),
  'PATCH /repos/{owner}/{repo}/pulls/{pull_number}': onPull((call, repository, pull) => {
    mustWrite(call);
    const { title = pull.title, body = pull.body, base = pull.base, state } = call.body;
    if (state && pull.state === 'merged') invalid('It is merged.');
    if (state === 'open' && pull.state === 'closed') reopen(repository, pull);
    if (state === 'closed') Object.assign(pull, { state, isQueued: false });
    Object.assign(pull, { title: within(title, 256), body: within(body, 65_536), base });
    return ok(pullOf(call, repository, pull));
  }),
  'PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge': onPull((call, repository, pull) => {
    mustWrite(call);
    repository.noticePushes();
    const { sha = pull.commit, merge_method: method = 'merge', commit_title, commit_message } = call.body;
    if (sha !== pull.commit) refuse(409, 'Head branch was modified.');
    if (pull.state !== 'open' || pull.isDraft || repository.compare(pull).hasConflicts) {
      refuse(405, 'Pull Request is not mergeable');
    }
    const mustQueue = repository.protections.get(pull.base)?.queue && call.account !== 'dev';
    if (mustQueue || isBlocked(repository, pull, call.account)) refuse(405, 'A rule of the branch is not met.');
    if (!allows(repository, textOf(method))) refuse(405, 'This merge method is not allowed.');
    const message = `${commit_title ?? pull.title}\n\n${commit_message ?? ''}`.trim();
    const { commit } = repository.merge(pull, method as MergeMethod, call.account, message);
    return ok({ sha: commit, merged: true, message: 'Merged' });
  }),
  'POST /repos/{owner}/{repo}/statuses/{sha}': inRepository((call, repository) => {
    mustWrite(call);
    const state = call.body.state === 'pending' || call.body.state === 'success' ? call.body.state : 'failure';
    const description = within(call.body.description, 140);
    repository.setStatus(call.params.sha ?? '', { context: textOf(call.body.context), state, description });
    return ok(statusOf(call, repository), 201);
  }),
  'GET /repos/{owner}/{repo}/issues/{issue_number}/comments': onPull((call, repository, pull) =>
    pageOf(call, pull.comments, PAGE, (comment) => commentOf(call, repository, comment)),
  ),
  'POST /repos/{owner}/{repo}/issues/{issue_number}/comments': onPull((call, repository, pull) => {
    mustWrite(call);
    const comment = repository.addComment(pull, call.account, within(call.body.body, 65_536));
    return ok(commentOf(call, repository, comment), 201);
  }),
  'PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}': inRepository((call, repository) => {
    mustWrite(call);
    const comments = repository.pulls.flatMap((pull) => pull.comments);
    const comment = comments.find(({ id }) => id === Number(call.params.comment_id)) ?? refuse(404, 'Not Found');
    comment.body = within(call.body.body, 65_536);
    return ok(commentOf(call, repository, comment));
  }),
};

function reopen(repository: RepositoryModel, pull: Pull): void {
  const tip = pull.source.bare.tip(pull.head) ?? invalid('Its branch has been deleted.');
  const lost = pull.source.bare.git('rev-list', '--max-count=1', `${tip}..${pull.commit}`);
  if (lost) invalid('Its branch was force-pushed or recreated.');
  if (repository.openFrom(pull.source, pull.head, pull.base)) invalid('Another one is open for its branch.');
  pull.state = 'open';
  repository.takeIn(pull, tip);
}
