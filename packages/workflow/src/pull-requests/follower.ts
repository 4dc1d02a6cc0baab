import type { PullRequest } from '@veranda/git-hosts';
import { groupBy, messageOf, VerandaError } from '@veranda/krm';
import type { PullRequestStore } from '@veranda/store';
import { readLatest } from '../basics/replicas';
import type { Intent } from '../catalog/intent';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import { readJobs } from '../jobs/job-record';
import type { RequestMember, RequestRecord } from '../records/pull-request-records';
import { advance, pullRequestOf } from './advance';
import { finishFound, finishMerged } from './finish';
import { ForeignRequests } from './foreign';
import { branchOf, LATELY } from './hosts';
import type { Progress } from './open-request';
import {
  isApproved,
  isProposed,
  memberFor,
  type PullRequestDeps,
  proofOf,
  proposalsOf,
  type RepositoryScope,
  recordFor,
} from './scope';

/** What a pass is asked to do besides its usual work. */
export interface Order {
  /** Proposals that have just been made or approved. Those that have no pull request share a new one. */
  readonly revisions: readonly Revision[];
  readonly by: Pick<Intent, 'actor' | 'message'>;
  readonly isApproval: boolean;
  /** Whether the approved ones leave a pull request in which others are not approved. */
  readonly isBulk: boolean;
}

/** Whatever the number of repositories, this keeps the idle ones to 1,800 lists an hour. */
const LIST_EVERY_MS_PER_REPOSITORY = 2000;
/** Hosts limit how fast an account may open them. */
const MOST_OPENED_PER_PASS = 10;

/** Keeps one repository's pull requests in step with its revisions. Its passes take turns. */
export class Follower {
  readonly foreign = new ForeignRequests();
  readonly progress = new Map<string, Progress>();
  /** What kept the last pass from the host. */
  failure: unknown;
  private passes = 0;
  private listedAt = Number.NEGATIVE_INFINITY;
  private searched: readonly Revision[] | undefined;

  constructor(
    private readonly deps: PullRequestDeps,
    private readonly repository: Repository,
    private readonly git: PullRequestStore,
    /** Whether a bulk action is at work here, which must not get a pull request for each of its steps. */
    private readonly isHeld: () => Promise<boolean>,
  ) {}

  async scope(): Promise<RepositoryScope> {
    const { deps, repository, git } = this;
    return { deps, repository, git, host: await deps.hosts.of(branchOf(deps, repository)) };
  }

  /** With `isUrgent` the host is asked, however lately that was done. It never rejects. */
  async pass(isUrgent: boolean, order?: Order): Promise<void> {
    this.passes++;
    await this.deps.turns.take(`pull requests ${this.repository.settings.name}`, async () => {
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

  get isBusy(): boolean {
    return this.passes > 0;
  }

  private async summary(): Promise<string> {
    const entries = [...this.progress].map(([head, { waitsFor, failure }]) => [
      head,
      waitsFor,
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
    return (await this.deps.requests.of(this.repository.settings)).requests;
  }

  private async run(isUrgent: boolean, order: Order | undefined): Promise<void> {
    const { deps, repository, git } = this;
    await repository.requireWritable();
    if ((await this.records()).length > 0 || order) {
      // In this order, so that no record is newer than the revisions that it is judged by.
      await deps.requests.branch.refresh();
      await repository.requireLatest();
    }
    await git.tell({ merged: (await deps.requests.of(repository.settings)).merged });
    if (order) await this.takeOrder(order);
    await this.dropVoidApprovals();

    const scope = await this.scope();
    const open = await this.list(scope, isUrgent || order !== undefined);
    const found = await this.finishMerges(scope, open);
    const isHeld = await this.isHeld();
    if (!isHeld && !order) await this.adoptOrphans();

    const ordered = new Set(order?.revisions.map(({ id }) => id));
    const records = await this.records();
    for (const record of records) {
      if (isHeld && !record.left && !record.members.some(({ id }) => ordered.has(id))) continue;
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

  /** Gives the pull requests that are not merged, by their heads. */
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
      await finishMerged(scope, record, request);

    const { revisions } = this.repository;
    if (revisions !== this.searched) await finishFound(scope, await this.records());
    this.searched = revisions;
    return new Map(all.map(({ record, request }) => [record.head, request]));
  }

  private async takeOrder({ revisions, by: { actor, message }, isApproval, isBulk }: Order): Promise<void> {
    const { deps, repository } = this;
    const { settings } = repository;
    const isStill = ({ id, stored }: Revision): boolean => repository.find(id)?.stored.lifecycle === stored.lifecycle;
    const proposed = await this.withEffect(revisions.filter((it) => isProposed(it) && isStill(it)));
    // A branch holds one state of each package.
    const groups = groupBy(
      [...groupBy(proposed, ({ stored }) => stored.package).values()].flatMap((same) =>
        same.map((revision, turn) => ({ revision, turn })),
      ),
      ({ turn }) => turn,
    );
    const known = new Set((await this.records()).flatMap(({ members }) => members.map(({ id }) => id)));
    const added = [...groups.values()]
      .map((group) => group.flatMap(({ revision }) => (known.has(revision.id) ? [] : memberFor(revision))))
      .filter((members) => members.length > 0);
    if (added.length > 0)
      await deps.requests.add(
        settings,
        added.map((members) => recordFor(members, actor, message)),
        false,
      );
    if (!isApproval) return;

    const approvals = new Map(proposed.map((it) => [it.id, { by: actor, message, proof: proofOf(deps, it, actor) }]));
    const approve = (member: RequestMember): RequestMember => ({
      ...member,
      approval: approvals.get(member.id) ?? member.approval,
    });
    const concerned = (await this.records()).filter(({ members }) => members.some(({ id }) => approvals.has(id)));
    await Promise.all(
      concerned.map(async ({ head }) => {
        const record = await deps.requests.change(settings, head, (it) => ({
          ...it,
          members: it.members.map(approve),
        }));
        const proposals = record ? proposalsOf(repository, record) : [];
        const ready = proposals
          .filter((it) => isApproved(deps, it))
          .map(({ member }) => ({ ...member, content: undefined }));
        if (record && isBulk && ready.length > 0 && ready.length < proposals.length)
          await deps.requests.add(settings, [recordFor(ready, record.by, record.message)], true);
      }),
    );
  }

  /** Before the host is asked, which may fail. A deletion that is proposed again has the same version. */
  private async dropVoidApprovals(): Promise<void> {
    const { deps, repository } = this;
    for (const record of await this.records()) {
      const proposed = new Set(proposalsOf(repository, record).map(({ member }) => member.id));
      const isVoid = ({ id, approval, isDeletion }: RequestMember): boolean =>
        isDeletion && !!approval && !proposed.has(id) && !!repository.find(id);
      if (!record.members.some(isVoid)) continue;
      await deps.requests.change(repository.settings, record.head, (it) => ({
        ...it,
        members: it.members.map((member) => (isVoid(member) ? { ...member, approval: undefined } : member)),
      }));
    }
  }

  /** Proposals from before a crash, from before the branch was protected, or that were pushed with git. */
  private async adoptOrphans(): Promise<void> {
    const { deps, repository } = this;
    const known = new Set((await this.records()).flatMap(({ members }) => members.map(({ id }) => id)));
    const orphans = repository.revisions.filter((revision) => isProposed(revision) && !known.has(revision.id));
    if (orphans.length === 0 || (await deps.hosts.modeOf(branchOf(deps, repository), LATELY)) === 'push') return;
    const jobs = readJobs(await readLatest(deps.requests.branch));
    if (await this.isHeld()) return;
    const jobOf = new Map(
      jobs.toReversed().flatMap((job) => job.items.map(({ revision }) => [revision, job] as const)),
    );
    const groups = groupBy(await this.withEffect(orphans), ({ id }) => jobOf.get(id) ?? id);
    for (const [cause, revisions] of [...groups].slice(0, MOST_OPENED_PER_PASS)) {
      const actor = typeof cause === 'string' ? (revisions[0] as Revision).stored.updatedBy : cause.by;
      await this.takeOrder({ revisions, by: { actor }, isApproval: false, isBulk: false });
    }
  }

  private async withEffect(revisions: readonly Revision[]): Promise<Revision[]> {
    const effects = await Promise.all(revisions.map(({ stored }) => this.git.effectOf(stored)));
    return revisions.filter((_revision, at) => effects[at]?.changesBranch);
  }
}
