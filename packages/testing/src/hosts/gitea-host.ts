import { execFile } from 'node:child_process';
import { chmodSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { sendToApiServer } from '../api-server';
import { startGitea } from '../gitea';
import { scratchFolder } from '../scratch';
import { BareRepository, tipIn } from './bare-repository';
import type {
  HostAccount,
  HostedFork,
  HostedPullRequest,
  HostedRepository,
  HostUnderTest,
  MergeMethod,
  Protection,
  StatusState,
} from './host-under-test';

const STYLES = { merge: 'merge', squash: 'squash', rebase: 'rebase', 'fast-forward': 'fast-forward-only' } as const;
const PERMISSIONS = { veranda: 'write', colleague: 'write', reader: 'read' } as const;

interface Site extends Pick<HostUnderTest, 'server' | 'tokens' | 'signingKey'> {
  readonly caFile: string;
  folderOf(path: string): string;
  call<T>(account: HostAccount, method: string, path: string, body?: unknown): Promise<T>;
}

interface GiteaPull extends Pick<HostedPullRequest, 'number' | 'title' | 'body'> {
  readonly user: { login: string };
  readonly head: { label: string };
  readonly base: { ref: string };
  readonly state: 'open' | 'closed';
  readonly merged: boolean;
  readonly draft: boolean;
}

/** The real Gitea. Starting it takes some seconds, and each push or merge about one. */
export async function startGiteaHost(): Promise<HostUnderTest> {
  const gitea = await startGitea();
  const { caFile, addUser } = gitea;
  const server = new URL(gitea.https).origin;
  const tokens = {
    dev: gitea.token,
    veranda: addUser('veranda'),
    colleague: addUser('colleague'),
    reader: addUser('reader'),
  };
  // A copy, since Gitea's own folder may belong to another user.
  const key = join(scratchFolder(), 'signing-key');
  for (const suffix of ['', '.pub']) copyFileSync(gitea.signingKey + suffix, key + suffix);
  chmodSync(key, 0o600);
  const site: Site = {
    server,
    tokens,
    caFile,
    signingKey: () => key,
    folderOf: (path) => gitea.folderOf(`../${path}`),
    call: async (account, method, path, body) =>
      JSON.parse(
        (await sendToApiServer({ url: server, token: tokens[account], caFile }, method, `/api/v1${path}`, body)) ||
          'null',
      ),
  };
  let count = 0;
  return {
    kind: 'gitea',
    ...{ server, tokens, caFile, signingKey: site.signingKey, stop: gitea.stop },
    async createRepository(name = `repository-${++count}`): Promise<HostedRepository> {
      await site.call('dev', 'POST', '/user/repos', { name, private: true, default_branch: 'main' });
      for (const [account, permission] of Object.entries(PERMISSIONS)) {
        await site.call('dev', 'PUT', `/repos/dev/${name}/collaborators/${account}`, { permission });
      }
      return repositoryOf(site, name);
    },
  };
}

function repositoryOf(site: Site, name: string): HostedRepository {
  const call = <T>(account: HostAccount, method: string, path: string, body?: unknown): Promise<T> =>
    site.call(account, method, `/repos/dev/${name}${path}`, body);
  const review = async (number: number, event: string): Promise<void> => {
    const { user } = await call<GiteaPull>('dev', 'GET', `/pulls/${number}`);
    await call(user.login === 'colleague' ? 'dev' : 'colleague', 'POST', `/pulls/${number}/reviews`, {
      event,
      body: event,
    });
  };
  return {
    ...branchesOf(site, 'dev', name),
    protect: (branch, protection = {}) => call('dev', 'POST', '/branch_protections', ruleOf(branch, protection)),
    allowOnly: (method) => call('dev', 'PATCH', '', settingsFor(method)),
    async fork(): Promise<HostedFork> {
      await call('colleague', 'POST', '/forks', {});
      return branchesOf(site, 'colleague', name);
    },
    approve: (number) => review(number, 'APPROVED'),
    requestChanges: (number) => review(number, 'REQUEST_CHANGES'),
    addComment: (number, body) => call('colleague', 'POST', `/issues/${number}/comments`, { body }),
    setStatus: (commit, context, state) => call('colleague', 'POST', `/statuses/${commit}`, { context, state }),
    async mergeAsPerson(number, method = 'merge', { deleteHead = false } = {}): Promise<void> {
      const form = { Do: STYLES[method], force_merge: true, delete_branch_after_merge: deleteHead };
      for (let tries = 0; ; tries++) {
        try {
          return await call('dev', 'POST', `/pulls/${number}/merge`, form);
        } catch (error) {
          // Gitea checks for conflicts in the background.
          if (tries > 100 || !String(error).includes('try again later')) throw error;
          await sleep(200);
        }
      }
    },
    close: (number) => call('colleague', 'PATCH', `/pulls/${number}`, { state: 'closed' }),
    async pullRequests(): Promise<HostedPullRequest[]> {
      const all: GiteaPull[] = [];
      for (let page = 1; all.length === (page - 1) * 50; page++) {
        all.push(...(await call<GiteaPull[]>('dev', 'GET', `/pulls?state=all&limit=50&page=${page}`)));
      }
      return all
        .toSorted((a, b) => a.number - b.number)
        .map(({ number, title, body, user, head, base, state, merged, draft }) => ({
          ...{ number, title, body, author: user.login, head: head.label, base: base.ref },
          state: merged ? 'merged' : state,
          isDraft: draft,
        }));
    },
    comments: async (number) =>
      (await call<Pick<GiteaPull, 'user' | 'body'>[]>('dev', 'GET', `/issues/${number}/comments`)).map(
        ({ user, body }) => ({ author: user.login, body }),
      ),
    async statuses(commit): ReturnType<HostedRepository['statuses']> {
      type Combined = { statuses: { context: string; status: StatusState; description: string }[] | null };
      const { statuses } = await call<Combined>('dev', 'GET', `/commits/${commit}/status`);
      return (statuses ?? []).map(({ context, status, description }) => ({ context, state: status, description }));
    },
  };
}

function branchesOf(site: Site, owner: HostAccount, name: string): HostedFork {
  const url = `${site.server}/${owner}/${name}.git`;
  const folder = site.folderOf(`${owner}/${name}`);
  const local = new BareRepository(scratchFolder());
  const settings = ['-c', `http.extraHeader=Authorization: token ${site.tokens.colleague}`];
  const options = { cwd: local.folder, env: { PATH: process.env.PATH, GIT_SSL_CAINFO: site.caFile } };
  const git = (...args: string[]): Promise<unknown> => promisify(execFile)('git', [...settings, ...args], options);
  const written = new Set<string>();
  return {
    url,
    folder,
    async commit(branch, files, { from = 'main', signed } = {}): Promise<string> {
      const parent = tipIn(folder, branch) ?? tipIn(folder, from);
      if (parent && !written.has(parent)) await git('fetch', '--quiet', url, '+refs/heads/*:refs/remotes/host/*');
      const commit = local.commit(parent, files, signed ? site.signingKey() : undefined);
      written.add(commit);
      await git('push', '--quiet', url, `${commit}:refs/heads/${branch}`);
      // Gitea takes no pull request until it has noticed, in the background, that the repository is not empty.
      const path = `/repos/${owner}/${name}`;
      while (!parent && (await site.call<{ empty: boolean }>('colleague', 'GET', path)).empty) await sleep(100);
      return commit;
    },
    tip: (branch) => tipIn(folder, branch),
    deleteBranch: (branch) => site.call('colleague', 'DELETE', `/repos/${owner}/${name}/branches/${branch}`),
    async openPullRequest(branch, base = 'main', title = `Merge ${branch}`): Promise<number> {
      const head = owner === 'dev' ? branch : `${owner}:${branch}`;
      return (await site.call<GiteaPull>('colleague', 'POST', `/repos/dev/${name}/pulls`, { head, base, title }))
        .number;
    },
  };
}

function ruleOf(branch: string, protection: Protection): object {
  if (protection.queue || protection.resolvedThreads) throw new Error('Gitea has no such rule.');
  return {
    rule_name: branch,
    enable_push: protection.allowPushes,
    required_approvals: protection.reviews,
    block_on_rejected_reviews: Boolean(protection.reviews),
    enable_status_check: Boolean(protection.statuses),
    status_check_contexts: protection.statuses,
    require_signed_commits: protection.signatures,
    block_on_outdated_branch: protection.upToDate,
    enable_merge_whitelist: protection.onlyAdminsMerge,
    merge_whitelist_usernames: ['dev'],
  };
}

function settingsFor(method: MergeMethod): object {
  return {
    has_pull_requests: true,
    default_merge_style: STYLES[method],
    allow_merge_commits: method === 'merge',
    allow_squash_merge: method === 'squash',
    allow_rebase: method === 'rebase',
    allow_rebase_explicit: false,
    allow_fast_forward_only_merge: method === 'fast-forward',
  };
}
