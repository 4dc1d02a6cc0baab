import { isDeepStrictEqual } from 'node:util';
import { hasCode, messageOf, remembered, VerandaError } from '@veranda/krm';
import { staleVersion } from '@veranda/store';
import PQueue from 'p-queue';
import { logAs } from '../basics/dependencies';
import { repositoryOf } from '../catalog/catalog';
import type { Intent } from '../catalog/intent';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import { isHeld } from '../jobs/claim';
import { isUnfinished, type JobRecord, PERMIT_MS, readJobs } from '../jobs/job-record';
import type { RequestMember, RequestRecord } from '../records/pull-request-records';
import type { PublishMode } from '../records/repository-objects';
import { type Bulk, type Publisher, pushPublisher } from '../revisions/review/publisher';
import { BulkPublisher, publishAtOnce, type Way } from './bulk';
import { Follower } from './follower';
import { branchOf, LATELY, NOW } from './hosts';
import type { Order } from './members';
import { isProposed, type PullRequestDeps, tellMerged } from './scope';
import { type PullRequestState, stateOf } from './state';

/** With more repositories, the rules of each are read only when it is opened or written to. */
const MOST_ASKED_UNSEEN = 200;

/** Publishes by pull request where a branch needs that or its repository asks for it, and otherwise by push. */
export class PullRequests implements Publisher {
  private readonly followers = new WeakMap<Repository, Follower>();
  private readonly announced = new WeakMap<Repository, string | undefined>();
  private readonly posting = new PQueue({ concurrency: 1 });
  private readonly running = new Set<Promise<unknown>>();
  private readonly stops: (() => void)[] = [];
  private readonly bulks = new Set<ReadonlySet<string>>();

  /** `wired` is first asked at the start, since the parts that it gives need this one too. */
  constructor(private readonly wired: () => PullRequestDeps) {}

  start(): void {
    const { catalog, requests, log } = this.wired();
    const notice = (repository: Repository | undefined): void =>
      void (
        repository && this.tracked(this.notice(repository)).catch(logAs(log, 'A pull request could not be followed'))
      );
    this.stops.push(
      catalog.subscribe((event) => event.type === 'revisions' && notice(catalog.find(event.repository))),
      requests.branch.watch(() => void this.announceRecords().catch(logAs(log, 'The pull requests could not be read'))),
      catalog.whenMissing((repository, id) => this.lookFor(repository, id)),
    );
  }

  async close(): Promise<void> {
    for (const stop of this.stops.splice(0)) stop();
    await Promise.allSettled(this.running);
  }

  /** Catches up with a repository's remote and its host, and waits for what is posted there. */
  async refresh(repository: Repository): Promise<void> {
    await repository.refresh();
    await this.catchUp(repository, true);
  }

  /** After a poll of its remote. It never rejects. */
  async poll(repository: Repository): Promise<void> {
    if (!this.followerOf(repository)?.isBusy) await this.catchUp(repository, false);
  }

  private async catchUp(repository: Repository, isUrgent: boolean): Promise<void> {
    const follower = this.followerOf(repository);
    if (!follower || repository.state !== 'ready' || this.stops.length === 0) return;
    await this.tracked(follower.pass(isUrgent));
    if (this.wired().catalog.repositories.length <= MOST_ASKED_UNSEEN) await this.askHost(repository, LATELY);
    await this.post(repository, follower);
  }

  async follow(revision: Revision, intent: Intent): Promise<void> {
    const { repository, stored } = revision;
    const follower = this.followerOf(repository);
    if (!follower || stored.foreign) return;
    // The step itself has been taken. What keeps the host from following shows on the revision, and is tried again.
    const isRequested = isProposed(revision) && (await this.usesRequests(repository).catch(() => false));
    if (isRequested || (await this.recordOf(revision)))
      await follower.pass(true, { revisions: [revision], by: intent, isApproval: false, isBulk: false });
  }

  async publish(proposal: Revision, intent: Intent): Promise<Revision> {
    const { repository, stored } = proposal;
    const follower = this.followerOf(repository);
    if (follower && stored.foreign) {
      await follower.foreign.merge(await follower.scope(), proposal, intent);
      await this.refresh(repository);
      return repository.find(proposal.id) ?? proposal;
    }
    const way = await this.wayOf(proposal, this.usesRequests(repository));
    if (way === 'request') {
      const now = (await this.approve(proposal, intent)) ?? proposal;
      // An equal change may have been merged in its place.
      const isLeft = !now.isPublished && (await this.wayOf(now, Promise.resolve(true))) === 'tag';
      return isLeft ? publishAtOnce(now, intent, 'tag') : now;
    }
    const published = await publishAtOnce(proposal, intent, way).catch((error) =>
      Promise.reject(way === 'push' ? withHint(error) : error),
    );
    if (await this.recordOf(proposal)) await follower?.pass(true);
    return published;
  }

  async withdraw(revision: Revision, intent: Intent, prepare: () => Promise<void>): Promise<Revision | undefined> {
    const way = await this.wayOf(revision, this.usesRequests(revision.repository));
    return way === 'request' ? this.approve(revision, intent) : pushPublisher.withdraw(revision, intent, prepare);
  }

  together(repositories: readonly string[]): Bulk {
    const names = new Set(repositories);
    this.bulks.add(names);
    return new BulkPublisher(this, () => this.bulks.delete(names));
  }

  /** Reads the host's rules for the branch, unless they are this recent. Gives the reason if that fails. */
  async askHost(repository: Repository, mostAgeMs: number): Promise<string | undefined> {
    const deps = this.wired();
    if (!this.followerOf(repository)) return undefined;
    const before = await this.publishingTo(repository);
    const failure = await deps.hosts
      .publishingTo(branchOf(deps, repository), mostAgeMs)
      .then(() => undefined, messageOf);
    if (!isDeepStrictEqual(before, await this.publishingTo(repository)))
      deps.catalog.announce({ type: 'repositories' });
    return failure;
  }

  /** As last heard. */
  async publishingTo(
    repository: Repository,
  ): Promise<{ publish: PublishMode; host: string | null; obstacles: string[] }> {
    const deps = this.wired();
    if (!this.followerOf(repository)) return { publish: 'push', host: null, obstacles: [] };
    const known = deps.hosts.lastKnown(branchOf(deps, repository));
    return { publish: known.mode, host: known.host?.name ?? null, obstacles: await deps.hosts.obstaclesTo(known) };
  }

  async usesRequests(repository: Repository): Promise<boolean> {
    const deps = this.wired();
    return (
      !!this.followerOf(repository) && (await deps.hosts.modeOf(branchOf(deps, repository), NOW)) === 'pull-request'
    );
  }

  /** A change that the branch has already needs no pull request, but must not be pushed either. */
  async wayOf(revision: Revision, usesRequests: Promise<boolean>): Promise<Way> {
    if (!(await usesRequests)) return 'push';
    // It may be its own pull request that has brought it there.
    if ((await this.recordOf(revision))?.state === 'open') return 'request';
    return (await revision.repository.store.pullRequests?.effectOf(revision.stored))?.changesBranch ? 'request' : 'tag';
  }

  /** Rejects if the host or git could not be reached. What fails for one pull request shows on its revisions. */
  async send(repository: Repository, order: Order): Promise<void> {
    const follower = this.followerOf(repository) as Follower;
    await this.tracked(follower.pass(true, order));
    if (follower.failure) throw follower.failure;
  }

  async stateOf(revision: Revision): Promise<PullRequestState | undefined> {
    return stateOf(revision, this.followerOf(revision.repository), await this.recordOf(revision));
  }

  /** Undefined once a deletion is done. An approval that is stored stands, and the revision shows what has failed since. */
  private async approve(revision: Revision, intent: Intent): Promise<Revision | undefined> {
    const { repository, id, stored } = revision;
    await this.send(repository, { revisions: [revision], by: intent, isApproval: true, isBulk: false });

    const now = await repository.findAlsoPast(id);
    if (now && now.stored.lifecycle !== 'Published' && now.stored.version !== stored.version)
      throw staleVersion(stored);
    return now;
  }

  private async recordOf({ repository, id }: Revision): Promise<RequestRecord | undefined> {
    const stored = await this.wired()
      .requests.of(repository.settings)
      .catch(() => undefined);
    return stored && recordsById(stored.requests).get(id);
  }

  private followerOf(repository: Repository): Follower | undefined {
    const git = repository.store.pullRequests;
    if (!git || repository.readOnly) return undefined;
    const follower =
      this.followers.get(repository) ?? new Follower(this.wired(), repository, git, () => this.isPaused(repository));
    this.followers.set(repository, follower);
    return follower;
  }

  /** A job may run on another replica, or be about to resume. */
  private async isPaused({ settings }: Repository): Promise<boolean> {
    const { requests, clock } = this.wired();
    const concerns = ({ request }: JobRecord): boolean =>
      Array.isArray(request.revisions) &&
      request.revisions.some((it) => repositoryOf(String(it?.id)) === settings.name);
    const isAtWork = (job: JobRecord): boolean =>
      isUnfinished(job) && (isHeld(job.claim) || clock.now() - Date.parse(job.startedAt) < PERMIT_MS);
    return (
      [...this.bulks].some((names) => names.has(settings.name)) ||
      readJobs(await requests.branch.read()).some((job) => isAtWork(job) && concerns(job))
    );
  }

  /** A pull request follows its revisions at once, whatever changed them. */
  private async notice(repository: Repository): Promise<void> {
    const follower = this.followerOf(repository);
    const { requests } = await this.wired().requests.of(repository.settings);
    const hasMoved = ({ id, version }: RequestMember): boolean => repository.find(id)?.stored.version !== version;
    if (
      !follower ||
      follower.isBusy ||
      !requests.some(({ state, members }) => state === 'open' && members.some(hasMoved))
    )
      return;
    if (!(await this.isPaused(repository))) await follower.pass(true);
  }

  /** A revision shows its record, which any replica may change. */
  private async announceRecords(): Promise<void> {
    const { catalog, requests } = this.wired();
    for (const repository of catalog.repositories) {
      const stored = await requests.of(repository.settings).catch(() => undefined);
      const text = stored?.requests.length ? JSON.stringify(stored.requests) : undefined;
      if (text !== this.announced.get(repository))
        catalog.announce({ type: 'revisions', repository: repository.settings.name });
      this.announced.set(repository, text);
    }
  }

  /** Another replica may know of a pull request, or of its merge, that this one has yet to hear of. */
  private async lookFor(repository: Repository, id: string): Promise<void> {
    const { requests } = this.wired();
    const number = /\.PR-(\d{1,9})$/.exec(id)?.[1];
    if (number) return this.followerOf(repository)?.lookUp(Number(number));
    if (!repository.plain) return;
    await requests.branch.refresh();
    await tellMerged(this.wired(), repository);
  }

  private async post(repository: Repository, follower: Follower): Promise<void> {
    if (!repository.settings.postsOnPullRequests) return;
    const post = async (id: string): Promise<void> => {
      const [scope, revision] = [await follower.scope(), repository.find(id)];
      if (scope.host && revision && this.stops.length > 0)
        await follower.foreign.post({ ...scope, host: scope.host }, revision);
    };
    const failed = logAs(this.wired().log, `Nothing was posted on a pull request of ${repository.settings.name}`);
    await Promise.all(repository.foreign.map(({ id }) => this.tracked(this.posting.add(() => post(id))).catch(failed)));
  }

  private tracked<T>(work: Promise<T>): Promise<T> {
    this.running.add(work);
    return work.finally(() => this.running.delete(work));
  }
}

const recordsById = remembered(
  (records: readonly RequestRecord[]) =>
    new Map(records.flatMap((record) => record.members.map(({ id }) => [id, record] as const))),
);

/** Without the host's API, a refusal is the first sign of a protected branch. */
function withHint(error: unknown): unknown {
  if (!hasCode(error, 'push-rejected')) return error;
  const message = `${error.message}\nIf the branch is protected, set the repository to publish by pull request.`;
  return new VerandaError(error.kind, error.code, message, error.details);
}
