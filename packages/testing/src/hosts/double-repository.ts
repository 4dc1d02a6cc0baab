import type { HostAccount, HostedFork, HostedRepository } from './host-under-test';
import type { Pull, RepositoryModel } from './model';

export interface DoubleRepository extends HostedRepository {
  /** Starts a review thread that is not resolved. */
  openThread(number: number): void;
  markAsDraft(number: number): void;
  /** Merges what has joined the merge queue or train, and gives those numbers. */
  runQueue(): number[];
}

export interface Home {
  readonly server: string;
  signingKey(): string;
  create(path: string): RepositoryModel;
}

export function doubleRepository(model: RepositoryModel, home: Home): DoubleRepository {
  const pullOf = (number: number): Pull => {
    model.noticePushes();
    const pull = model.pulls[number - 1];
    if (!pull) throw new Error(`There is no pull request ${number}.`);
    return pull;
  };
  const reviewerOf = (number: number): HostAccount => (pullOf(number).author === 'colleague' ? 'dev' : 'colleague');
  const own = branchesOf(model, model, home);
  return {
    ...own,
    protect: async (branch, protection = {}) => void model.protections.set(branch, protection),
    async allowOnly(method): Promise<void> {
      model.onlyMethod = method;
    },
    async fork(): Promise<HostedFork> {
      const fork = home.create(`colleague/${model.path.split('/').at(-1)}`);
      fork.bare.git('fetch', '--quiet', model.bare.folder, 'refs/heads/*:refs/heads/*');
      return branchesOf(fork, model, home);
    },
    approve: async (number) => void pullOf(number).reviews.set(reviewerOf(number), 'approved'),
    requestChanges: async (number) => void pullOf(number).reviews.set(reviewerOf(number), 'changes'),
    addComment: async (number, body) => void model.addComment(pullOf(number), 'colleague', body),
    setStatus: async (commit, context, state) => model.setStatus(commit, { context, state, description: '' }),
    async mergeAsPerson(number, method = 'merge', { deleteHead } = {}): Promise<void> {
      const pull = pullOf(number);
      model.merge(pull, method, 'dev');
      if (deleteHead) pull.source.bare.git('update-ref', '-d', `refs/heads/${pull.head}`);
    },
    close: async (number) => void Object.assign(pullOf(number), { state: 'closed', isQueued: false }),
    async pullRequests(): ReturnType<HostedRepository['pullRequests']> {
      model.noticePushes();
      return model.pulls.map(({ number, title, body, author, head, base, state, isDraft }) => {
        return { number, title, body, author, head, base, state, isDraft };
      });
    },
    comments: async (number) => pullOf(number).comments.map(({ author, body }) => ({ author, body })),
    statuses: async (commit) => model.statusesOf(commit),
    openThread: (number) => void Object.assign(pullOf(number), { hasOpenThread: true }),
    markAsDraft: (number) => void Object.assign(pullOf(number), { isDraft: true }),
    runQueue(): number[] {
      model.noticePushes();
      const queued = model.pulls.filter(({ isQueued, state }) => isQueued && state === 'open');
      for (const pull of queued) model.merge(pull, model.onlyMethod ?? 'merge', 'veranda');
      return queued.map(({ number }) => number);
    },
  };
}

function branchesOf(source: RepositoryModel, target: RepositoryModel, home: Home): HostedFork {
  const { bare } = source;
  return {
    url: `${home.server}/${source.path}.git`,
    folder: bare.folder,
    async commit(branch, files, { from = 'main', signed } = {}): Promise<string> {
      if (!source.mayPush('colleague', branch)) throw new Error(`The branch ${branch} is protected.`);
      const commit = bare.commit(bare.tip(branch) ?? bare.tip(from), files, signed ? home.signingKey() : undefined);
      bare.setRef(`refs/heads/${branch}`, commit);
      return commit;
    },
    tip: (branch) => bare.tip(branch),
    async deleteBranch(branch): Promise<void> {
      bare.git('update-ref', '-d', `refs/heads/${branch}`);
      target.noticePushes();
    },
    openPullRequest: async (head, base = 'main', title = `Merge ${head}`) =>
      target.open({ author: 'colleague', source, head, base, title, body: '' }).number,
  };
}
