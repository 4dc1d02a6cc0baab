import type { PullRequest } from '@veranda/git-hosts';
import { messageOf, VerandaError } from '@veranda/krm';
import type { PullRequestStore } from '@veranda/store';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import type { RequestRecord } from '../records/pull-request-records';
import { advance, pullRequestOf } from './advance';
import { finishFound } from './find-merges';
import { finishMerged } from './finish';
import { ForeignRequests } from './foreign';
import { branchOf } from './hosts';
import { addRecords, adoptOrphans, dropVoidApprovals, noteApprovals, type Order } from './members';
import type { Progress } from './open-request';
import { type GitScope, type PullRequestDeps, proposalsOf, type RepositoryScope, recordsIn, tellMerged } from './scope';

/** Whatever the number of repositories, this keeps the idle ones to 1,800 lists an hour. */
const LIST_EVERY_MS_PER_REPOSITORY = 2000;

/** Keeps one repository's pull requests in step with its revisions. Its passes take turns. */
export class Follower implements GitScope {
  readonly foreign = new ForeignRequests();
  readonly progress = new Map<string, Progress>();
  /** What kept the last pass from the host. */
  failure: unknown;
  private passes = 0;
  private listedAt = Number.NEGATIVE_INFINITY;
  private searched: readonly Revision[] | undefined;

  constructor(
    readonly deps: PullRequestDeps,
    readonly repository: Repository,
    readonly git: PullRequestStore,
    /** Whether a bulk action is at work here, which must not get a pull request for each of its steps. */
    private readonly isPaused: () => Promise<boolean>,
  ) {}

  async scope(): Promise<RepositoryScope> {
    const { deps, repository, git } = this;
    return { deps, repository, git, host: await deps.hosts.of(branchOf(deps, repository)) };
  }

  /** With `isUrgent` the host is asked, however lately that was done. It never rejects. */
  async pass(isUrgent: boolean, order?: Order): Promise<void> {
    this.passes++;
    await this.inTurn(async () => {
      const before = await this.summary();
      this.failure = await this.run(isUrgent, order).then(
        () => undefined,
        (error) => this.logged(error),
      );
      if ((await this.summary()) !== before)
        this.deps.catalog.announce({ type: 'revisions', repository: this.repository.settings.name });
    });
    this.passes--;
  }

  /** For the id of someone else's pull request that is not listed. */
  async lookUp(number: number): Promise<void> {
    await this.pass(false);
    if (this.repository.foreign.some(({ stored }) => stored.pullRequest?.number === number)) return;
    await this.inTurn(async () => this.foreign.lookUp(await this.scope(), number)).catch((error) => this.logged(error));
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return this.deps.turns.take(`pull requests ${this.repository.settings.name}`, work);
  }

  get isBusy(): boolean {
    return this.passes > 0;
  }

  private async summary(): Promise<string> {
    const entries = [...this.progress].map(([head, { waitsFor, failure, strays, isMerged }]) => [
      head,
      waitsFor,
      strays,
      isMerged,
      failure && messageOf(failure),
    ]);
    return JSON.stringify([await this.records().catch(messageOf), entries, this.failure && messageOf(this.failure)]);
  }

  /** What the host or git refuses is shown on the revision. */
  private logged(error: unknown): unknown {
    if (!(error instanceof VerandaError)) this.deps.log.error({ err: error }, 'A pull request could not be followed');
    return error;
  }

  private async records(): Promise<readonly RequestRecord[]> {
    return recordsIn(this);
  }

  private async run(isUrgent: boolean, order: Order | undefined): Promise<void> {
    const { deps, repository } = this;
    await repository.requireWritable();
    if ((await this.records()).length > 0 || order) {
      // In this order, so that no record is newer than the revisions that it is judged by.
      await deps.requests.branch.refresh();
      await repository.requireLatest();
      await deps.requests.dropRestoredApprovals(repository.settings);
    }
    await tellMerged(deps, repository);
    // First, so that they stay together if the host cannot be reached.
    if (order) await addRecords(this, order.revisions, order.by);
    await dropVoidApprovals(this);

    const scope = await this.scope();
    const open = await this.list(scope, isUrgent || order !== undefined);
    const found = await this.finishMerges(scope, open);
    if (order?.isApproval) await noteApprovals(this, order);
    const isPaused = await this.isPaused();
    if (!isPaused && !order) await adoptOrphans(this, this.isPaused);

    const ordered = new Set(order?.revisions.map(({ id }) => id));
    const records = await this.records();
    for (const record of records) {
      if (found.get(record.head)?.merge) continue;
      if (isPaused && !record.left && !record.members.some(({ id }) => ordered.has(id))) continue;
      await this.step(record, (progress) => advance(scope, record, found.get(record.head), progress));
    }
    const heads = new Set((await this.records()).map(({ head }) => head));
    for (const head of this.progress.keys()) if (!heads.has(head)) this.progress.delete(head);
  }

  /** One that fails holds up no other. */
  private async step(record: RequestRecord, work: (progress: Progress) => Promise<void>): Promise<void> {
    const progress = this.progress.get(record.head) ?? { waitsFor: [] };
    this.progress.set(record.head, progress);
    progress.failure = await work(progress).then(
      () => undefined,
      (error) => this.logged(error),
    );
  }

  private async list(scope: RepositoryScope, isUrgent: boolean): Promise<readonly PullRequest[]> {
    const { deps, repository, host } = scope;
    const isIdle =
      !isUrgent && !(await this.records()).some((it) => it.state === 'open' || proposalsOf(repository, it).length > 0);
    const isRecent = deps.clock.now() - this.listedAt < deps.catalog.repositories.length * LIST_EVERY_MS_PER_REPOSITORY;
    if (!host || (isIdle && isRecent)) return [];
    const open = await host.listOpen(repository.settings.branch);
    this.listedAt = deps.clock.now();
    await this.foreign.take(scope, open);
    return open;
  }

  /** Gives each record's pull request, by its head. */
  private async finishMerges(
    scope: RepositoryScope,
    open: readonly PullRequest[],
  ): Promise<Map<string, PullRequest | undefined>> {
    const all: { record: RequestRecord; request: PullRequest | undefined }[] = [];
    for (const record of await this.records()) all.push({ record, request: await pullRequestOf(scope, record, open) });
    const merged = all.flatMap(({ record, request }) =>
      request?.merge ? { record, request, commit: request.merge.commit, position: 0 } : [],
    );
    if (merged.length > 1) {
      // Two of one package get their numbers in the order in which they were merged.
      await this.repository.requireLatest();
      for (const one of merged) one.position = (await this.git.landingAt(one.commit, {}))?.position ?? 0;
    }
    for (const { record, request } of merged.sort((a, b) => a.position - b.position))
      await this.step(record, (progress) => finishMerged(scope, record, request, progress));

    const { revisions } = this.repository;
    const finishing = new Set(merged.map(({ record }) => record.head));
    // What cannot be finished now is looked for again, and holds up nothing else.
    const failure =
      revisions !== this.searched &&
      (await finishFound(scope, await this.records(), finishing).catch((error) => this.logged(error)));
    this.searched = failure ? undefined : revisions;
    return new Map(all.map(({ record, request }) => [record.head, request]));
  }
}
