import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Files, VerandaError } from '@veranda/krm';
import type { Actor, Clock, ControlRepository } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { type Logger, logAs } from '../basics/dependencies';
import { findOrRefresh } from '../basics/replicas';
import { sharedRun } from '../basics/shared-run';
import type { WorkQueue } from '../basics/work-queue';
import { CHECKPOINT_MS, isHeld, newClaim } from './claim';
import type { JobAction, JobUser } from './job-action';
import { type JobObserver, reporterFor } from './job-observer';
import {
  isUnfinished,
  JOB_FORMAT,
  type JobItem,
  type JobRecord,
  pathOfJob,
  readJob,
  readJobs,
  withJob,
  withoutOldJobs,
} from './job-record';
import { JobRun } from './job-run';
import type { RequestSeal } from './request-seal';

export interface JobView<Action = string>
  extends Pick<JobRecord, 'id' | 'title' | 'by' | 'startedAt' | 'items' | 'rollout'> {
  readonly action: Action;
  readonly state: 'running' | 'cancelling' | 'finished' | 'cancelled' | 'interrupted';
  readonly total: number;
  readonly done: number;
  readonly failed: number;
}

/** Someone who starts or retries a job. */
export interface JobSubmitter extends JobUser {
  /** What `redeem` will accept for this job alone. */
  permitFor(job: Pick<JobRecord, 'id' | 'request'>, lifetimeMs?: number): Promise<string>;
}

/** What the person of a stored job may read now. Undefined if its permit is not good, or they have lost a role. */
export type Redeem<Request> = (permit: string, id: string, request: Request) => Promise<JobSubmitter | undefined>;

interface JobsOptions<Request extends { action: string }> {
  readonly actions: Readonly<Record<Request['action'], JobAction<Request>>>;
  /** The variant that looks after a revision's package. */
  readonly ownerOf: (revision: string) => string | undefined;
  readonly queue: WorkQueue;
  readonly clock: Clock;
  readonly log: Logger;
  readonly records: ControlRepository;
  readonly seal: RequestSeal;
  readonly publish: (event: { type: 'jobs' }) => void;
  readonly observer?: JobObserver;
}

const NEWS_EVERY_MS = 500;
/** A job that brings down each server that runs it must not do so for ever. */
const MOST_RESUMES = 3;

/** Bulk work. A job is a file on the records branch, so any replica can show, cancel or finish it. */
export class Jobs<Request extends { action: string }> {
  private readonly runs = new Map<string, JobRun>();
  private readonly stops: (() => void)[] = [];
  /** The permits of jobs that were seen to end. A force-push must not bring one back to life. */
  private readonly spent = new LRUCache<string, true>({ max: 1000 });
  private looking: Promise<void> | undefined;
  private news: NodeJS.Timeout | undefined;

  constructor(private readonly options: JobsOptions<Request>) {}

  /** From now on it takes up the jobs that nobody runs, whichever replica began them. */
  start(redeem: Redeem<Request>): void {
    const lookOver = sharedRun(() =>
      this.lookOver(redeem).catch(logAs(this.options.log, 'The jobs could not be read')),
    );
    const look = (): void => {
      this.looking = lookOver();
    };
    // A claim lapses with no write.
    const timer = setInterval(look, CHECKPOINT_MS).unref();
    this.stops.push(this.options.records.watch(look), () => clearInterval(timer));
    look();
  }

  async close(): Promise<void> {
    for (const stop of this.stops.splice(0)) stop();
    await this.looking;
    await Promise.all([...this.runs.values()].map((run) => run.stop()));
  }

  /** Resolves once this server runs no job, for work that should give way to them. */
  async idle(): Promise<void> {
    while (this.runs.size > 0) await sleep(NEWS_EVERY_MS, undefined, { ref: false });
  }

  /** Tells browsers that the fleet has moved on, at most twice a second. */
  announce(): void {
    this.news ??= setTimeout(() => {
      this.news = undefined;
      this.options.publish({ type: 'jobs' });
    }, NEWS_EVERY_MS).unref();
  }

  /** The jobs that concern only repositories which `sees` accepts. */
  async list(sees: (repository: string) => boolean): Promise<JobView<Request['action']>[]> {
    const isSeen = (job: JobRecord): boolean => {
      const request = this.parse(job);
      return (
        !!request &&
        this.actionOf(request)
          .targetsOf(request)
          .every(({ address }) => sees(address?.repo ?? ''))
      );
    };
    return readJobs(await this.options.records.read())
      .filter(isSeen)
      .map((job) => this.viewOf(job));
  }

  async get(id: string): Promise<JobView<Request['action']>> {
    const job = await this.read(id);
    const request = this.parse(job);
    const targets = request ? this.actionOf(request).targetsOf(request) : [];
    const view = this.viewOf(job);
    // A failure may quote its revision, and is dealt with there.
    const withRevision = (item: JobItem, at: number): JobItem =>
      item.state === 'failed' && targets[at]?.revision === item.variant ? { ...item, revision: item.variant } : item;
    return { ...view, items: view.items.map(withRevision) };
  }

  /** Without its values, if this server cannot open them. */
  async requestOf(id: string): Promise<Request> {
    const job = await this.read(id);
    return this.unseal(job) ?? this.parse(job) ?? noSuchJob(id);
  }

  /** Answers once the job is stored. */
  async submit(asked: Request, submitter: JobSubmitter): Promise<JobView<Request['action']>> {
    const job = { ...(await this.prepare(randomUUID(), asked, submitter)), claim: newClaim() };
    await this.options.records.update(job.by, `Start: ${job.title}`, (files) => withNewJob(files, job));
    return this.launch(job, this.actionOf(asked).schema.parse(asked), submitter);
  }

  /** A job that nobody has claimed. Once the caller has stored it, any replica takes it up. */
  async prepare(id: string, asked: Request, submitter: JobSubmitter): Promise<JobRecord> {
    const action = this.actionOf(asked);
    const request = action.schema.parse(asked);
    const names = action.targetsOf(request).map(({ name }) => name);
    if (new Set(names).size < names.length) {
      throw new VerandaError('invalid', 'bad-request', 'A variant or a revision is named twice. Name each once.');
    }
    return {
      format: JOB_FORMAT,
      id,
      title: await action.titleOf(request),
      by: submitter.actor,
      startedAt: new Date(this.options.clock.now()).toISOString(),
      request: action.withoutValues?.(request) ?? request,
      sealed: action.withoutValues && this.options.seal.close(id, request),
      items: names.map(waiting),
      isCancelled: false,
      claim: null,
      permit: await submitter.permitFor({ id, request }),
      resumes: 0,
    };
  }

  async cancel(id: string, actor: Actor): Promise<JobView<Request['action']>> {
    const run = this.runs.get(id);
    if (run) run.job.isCancelled = true;
    const hasWork = ({ items }: JobRecord): boolean => items.some(({ state }) => state === 'waiting');
    return this.viewOf(await this.change(id, actor, 'Cancel', (job) => ({ ...job, isCancelled: hasWork(job) })));
  }

  /** Runs what failed or never ran, in the name of whoever asks. */
  async retry(id: string, submitter: JobSubmitter): Promise<JobView<Request['action']>> {
    const request = this.unseal(await this.read(id));
    if (!request) {
      const message = 'This server cannot read the request of this job, which another key encrypted. Start a new job.';
      throw new VerandaError('conflict', 'bad-job', message);
    }
    const [by, permit] = [submitter.actor, await submitter.permitFor({ id, request })];
    const claimed = await this.change(id, by, 'Retry', (job) => {
      if (this.runs.has(id) || isHeld(job.claim)) {
        throw new VerandaError('conflict', 'job-running', 'This job is still running. Wait for it, or cancel it.');
      }
      if (job.rollout) {
        throw new VerandaError('conflict', 'in-rollout', 'This job is a step of a rollout. Continue that instead.');
      }
      if (!this.isWhole(job, request)) {
        throw new VerandaError('conflict', 'bad-job', 'The record of this job was changed with git. Start a new job.');
      }
      if (job.items.every(({ state }) => state === 'done')) {
        throw new VerandaError('conflict', 'job-done', 'Every item of this job is done.');
      }
      const items = job.items.map((item) => (item.state === 'done' ? item : waiting(item.variant)));
      return { ...job, format: JOB_FORMAT, by, items, isCancelled: false, claim: newClaim(), permit, resumes: 0 };
    });
    return this.launch(claimed, request, submitter);
  }

  private async read(id: string): Promise<JobRecord> {
    const { records } = this.options;
    return (await findOrRefresh(async () => readJob(await records.read(), id), records)) ?? noSuchJob(id);
  }

  private actionOf({ action }: Request): JobAction<Request> {
    return this.options.actions[action as Request['action']];
  }

  /** Undefined for an action that only a later release has. */
  private parse({ request }: JobRecord): Request | undefined {
    return Object.hasOwn(this.options.actions, request.action)
      ? this.actionOf(request as Request).schema.safeParse(request).data
      : undefined;
  }

  /** The request with its values. Undefined if they cannot be read. */
  private unseal(job: JobRecord): Request | undefined {
    const open = this.parse(job);
    if (!open || job.sealed === undefined) return open;
    return this.actionOf(open).schema.safeParse(this.options.seal.open(job.id, job.sealed)).data;
  }

  /** Rights are checked for the request, so a job may run no item that its request does not name. */
  private isWhole({ items }: JobRecord, request: Request): boolean {
    const targets = this.actionOf(request).targetsOf(request);
    return items.length === targets.length && targets.every(({ name }, at) => items[at]?.variant === name);
  }

  private async change(
    id: string,
    actor: Actor,
    verb: string,
    edit: (job: JobRecord) => JobRecord,
  ): Promise<JobRecord> {
    const files = await this.options.records.update(actor, `${verb} a job`, (before) =>
      withJob(before, edit(readJob(before, id) ?? noSuchJob(id))),
    );
    return readJob(files, id) ?? noSuchJob(id);
  }

  private launch(job: JobRecord, request: Request, user: JobUser): JobView<Request['action']> {
    const { records, queue, log, observer, ownerOf } = this.options;
    const action = this.actionOf(request);
    // Found now, since the job may delete what tells where they are.
    const targets = action.targetsOf(request);
    const run = new JobRun(job, {
      work: action.workFor(request, user),
      queue,
      log,
      records,
      reporter: reporterFor(observer, job, targets, ownerOf),
      addresses: new Map(targets.map(({ name, address }) => [name, address])),
      onProgress: () => this.announce(),
    });
    this.runs.set(job.id, run);
    void run
      .run()
      .catch(logAs(log, `The job ${job.id} broke off`))
      .finally(() => {
        this.runs.delete(job.id);
        this.announce();
      });
    return this.viewOf(job);
  }

  private async lookOver(redeem: Redeem<Request>): Promise<void> {
    for (const stored of readJobs(await this.options.records.read())) {
      if (stored.permit && !isUnfinished(stored)) this.spent.set(stored.permit, true);
      const run = this.runs.get(stored.id);
      // These files may be from before the run began, so only a checkpoint can tell that its claim is lost.
      if (run && stored.claim?.run === run.job.claim?.run) run.notice(stored);
      if (!run && isAbandoned(stored))
        await this.resume(stored, redeem).catch(logAs(this.options.log, `The job ${stored.id} was not resumed`));
    }
  }

  private async resume(stored: JobRecord, redeem: Redeem<Request>): Promise<void> {
    const { id, permit } = stored;
    const request = this.unseal(stored);
    if (!permit || !request || this.spent.has(permit) || !this.isWhole(stored, request)) return;
    const user = await redeem(permit, id, request);
    // A revert with git brings back a record whose permit is still good.
    if (!user || !(await this.options.records.isOwnWrite(pathOfJob(id))) || this.stops.length === 0) return;
    const claim = newClaim();
    const job = await this.change(id, user.actor, 'Resume', (now) =>
      isAbandoned(now) && now.permit === permit && this.isWhole(now, request)
        ? { ...now, by: user.actor, claim, resumes: now.resumes + 1 }
        : now,
    );
    if (job.claim?.run === claim.run) this.launch(job, request, user);
  }

  private viewOf(stored: JobRecord): JobView<Request['action']> {
    const live = this.runs.get(stored.id)?.job;
    const { id, title, by, startedAt, request, items, isCancelled, claim, rollout } = live ?? stored;
    const count = (wanted: JobItem['state']): number => items.filter(({ state }) => state === wanted).length;
    const [running, stopped] = isCancelled
      ? (['cancelling', 'cancelled'] as const)
      : (['running', 'interrupted'] as const);
    const state = live || isHeld(claim) ? running : count('waiting') > 0 ? stopped : 'finished';
    const counts = { total: items.length, done: count('done'), failed: count('failed') };
    return { id, title, by, startedAt, action: request.action, state, items, rollout, ...counts };
  }
}

export function withNewJob(files: Files, job: JobRecord): Files {
  return withoutOldJobs(withJob(files, job), ({ claim }) => isHeld(claim));
}

function isAbandoned(job: JobRecord): boolean {
  return isUnfinished(job) && !isHeld(job.claim) && job.resumes < MOST_RESUMES;
}

function waiting(variant: string): JobItem {
  return { variant, state: 'waiting', message: '' };
}

function noSuchJob(id: string): never {
  throw new VerandaError('not-found', 'no-such-job', `There is no job "${id}". Only the latest are kept.`);
}
