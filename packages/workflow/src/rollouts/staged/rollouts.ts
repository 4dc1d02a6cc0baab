import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Files, remembered, VerandaError } from '@veranda/krm';
import type { Actor, Clock, ControlRepository } from '@veranda/store';
import { type Logger, logAs } from '../../basics/dependencies';
import { findOrRefresh, readLatest } from '../../basics/replicas';
import { sharedRun } from '../../basics/shared-run';
import { isHeld } from '../../jobs/claim';
import { isUnfinished, type JobRecord, PERMIT_MS, readJob, withJob } from '../../jobs/job-record';
import { type JobSubmitter, type Jobs, type Redeem, withNewJob } from '../../jobs/jobs';
import { RECORD_KEEPER } from '../../records/authors';
import type { JobRequest } from '../actions/actions';
import type { Admitted } from './admit';
import { advance, isPublished, type Observed, type Sighting, sightingOf, sitesDue } from './advance';
import { afterCommand, type Command, refusalOf } from './commands';
import { rolloutHolding } from './hold';
import { currentStage, type Rollout, type Site, sitesOf } from './rollout';
import {
  noSuchRollout,
  pathOfRollout,
  readRollout,
  readRollouts,
  type Sign,
  type StoredRollout,
  signed,
  withoutOldRollouts,
  withRollout,
} from './rollout-records';

interface Options {
  readonly records: ControlRepository;
  readonly jobs: Pick<Jobs<JobRequest>, 'prepare'>;
  readonly clock: Clock;
  readonly log: Logger;
  readonly sign: Sign;
  observe(sites: readonly Site[], how?: { refresh: boolean }): Promise<Map<string, Sighting>>;
  /** Takes back what these revisions' pull requests note as approved. */
  withoutApprovals(files: Files, ids: readonly string[]): Files;
}

export type NewRollout = Pick<Rollout, 'title' | 'message' | 'rollsBackOnFailure' | 'stages' | 'acknowledge'>;

/** After that, someone must say that it is still wanted. */
const APPROVAL_MS = 30 * 24 * 60 * 60_000;
/** A soak ends, and a claim lapses, with no news from anyone. */
const TICK_MS = 2000;
/** Between two passes, so that a stream of news from clusters leaves time for requests. */
const REST_MS = 100;
const MOST_ATTEMPTS = 10;

/** Publishes approved revisions in stages. Each step is one commit to the records, so any replica may take the next. */
export class Rollouts {
  private redeem: Redeem<JobRequest> | undefined;
  private readonly stops: (() => void)[] = [];
  private passing: Promise<void> | undefined;
  private readonly isSigned = remembered(
    (stored: StoredRollout): boolean => signed(stored.rollout, this.options.sign).signature === stored.signature,
  );

  constructor(private readonly options: Options) {}

  /** Takes every rollout as far as it can go now. */
  readonly pass = sharedRun(async () => {
    for (const { rollout } of readRollouts(await this.options.records.read()))
      if (isMoving(rollout))
        await this.catchUp(rollout.id).catch(logAs(this.options.log, `The rollout ${rollout.id} could not go on`));
  });

  /** `isReady` tells whether all that has to be watched has answered since the start, or failed to. */
  start(redeem: Redeem<JobRequest>, isReady: () => boolean): void {
    this.redeem = redeem;
    const run = sharedRun(async () => {
      const began = performance.now();
      if (this.stops.length > 0 && isReady())
        await this.pass().catch(logAs(this.options.log, 'The rollouts could not be read'));
      await sleep(Math.min(REST_MS + performance.now() - began, TICK_MS));
    });
    this.wake = (): void => {
      this.passing = run();
    };
    const timer = setInterval(() => this.wake(), TICK_MS).unref();
    this.stops.push(
      this.options.records.watch(() => this.wake()),
      () => clearInterval(timer),
    );
  }

  /** For news that may concern a rollout. */
  wake: () => void = () => undefined;

  async close(): Promise<void> {
    for (const stop of this.stops.splice(0)) stop();
    this.wake = () => undefined;
    await this.passing;
  }

  /** Newest first. */
  async list(): Promise<Rollout[]> {
    return readRollouts(await this.options.records.read()).map(({ rollout }) => rollout);
  }

  async get(id: string): Promise<Rollout> {
    return (await this.read(id)).rollout;
  }

  /** With how its sites stand now. `isVouched` is false if this server will not advance it until someone takes it over. */
  async inspect(id: string): Promise<{ rollout: Rollout; sites: Observed['sites']; isVouched: boolean }> {
    const stored = await this.read(id);
    const { rollout } = stored;
    return { rollout, sites: await this.options.observe(sitesOf(rollout)), isVouched: await this.isVouched(stored) };
  }

  async create(asked: NewRollout, approver: JobSubmitter): Promise<string> {
    const { records, clock, sign } = this.options;
    const [id, at, by] = [randomUUID(), clock.now(), approver.actor];
    const begun: Rollout = {
      ...asked,
      ...{ format: 1, id, by, permit: '', createdAt: at, state: 'running', isWithdrawn: false, current: 0, jobs: 0 },
      events: [{ at, kind: 'step', text: 'Approved.', by }],
    };
    const stored = signed(await approvedBy(begun, approver), sign);
    await records.update(by, `Approve the rollout: ${asked.title}`, (files) => {
      for (const { id: revision, name } of sitesOf(begun)) {
        const other = rolloutHolding(files, revision)?.rollout.title;
        if (other) throw new VerandaError('conflict', 'in-rollout', `${name} is in the rollout "${other}" already.`);
      }
      return withRollout(withoutOldRollouts(files), stored);
    });
    return id;
  }

  /** With `renewal`, its sender approves those new versions, and becomes the approver of all that is left. */
  async command(id: string, command: Command, sender: JobSubmitter, renewal?: Admitted): Promise<void> {
    const { records, clock } = this.options;
    await readLatest(records);
    // Its sender may have seen a stage published that no pass has noted yet. Stopping must not wait for that.
    if (command.name === 'continue') await this.catchUp(id);
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const stored = await this.read(id);
      const [{ rollout }, isVouched] = [stored, await this.isVouched(stored)];
      const refusal = refusalOf(rollout, command.name, isVouched);
      if (refusal) throw new VerandaError('conflict', 'wrong-state', refusal);
      const given = command.name === 'continue' ? { ...command, renewed: renewal?.sites } : command;
      const next = afterCommand(rollout, given, sender.actor, clock.now());
      const needsApproval = command.name === 'continue' || command.name === 'roll-back';
      const takesOver =
        needsApproval && (command.name === 'roll-back' || renewal || !isVouched || !(await this.approverOf(rollout)));
      const acknowledge = [...new Set([...next.acknowledge, ...(renewal?.risks ?? [])])];
      const approved = takesOver ? await approvedBy({ ...next, acknowledge }, sender) : next;
      if (await this.store(stored, approved, { by: sender.actor, isVouched: isVouched || Boolean(takesOver) })) return;
    }
    throw new VerandaError('busy', 'rollout-busy', 'The rollout kept changing. Try again.');
  }

  private async read(id: string): Promise<StoredRollout> {
    const { records } = this.options;
    return (await findOrRefresh(async () => readRollout(await records.read(), id), records)) ?? noSuchRollout(id);
  }

  /** A revert with git brings back a record whose signature is still good. */
  private async isVouched(stored: StoredRollout): Promise<boolean> {
    const { rollout } = stored;
    return this.isSigned(stored) && (!isMoving(rollout) || this.options.records.isOwnWrite(pathOfRollout(rollout)));
  }

  private async catchUp(id: string): Promise<void> {
    for (let attempt = 0; attempt < MOST_ATTEMPTS && (await this.step(id)); attempt++);
  }

  /** False if there was nothing to do. */
  private async step(id: string): Promise<boolean> {
    const { records, clock, observe, jobs } = this.options;
    const files = await records.read();
    const stored = readRollout(files, id);
    if (!stored || !isMoving(stored.rollout) || !this.isSigned(stored)) return false;
    const { rollout } = stored;
    const [approver, sites] = [await this.approverOf(rollout), await observe(sitesOf(rollout))];
    const job = rollout.job && jobSeen(readJob(files, rollout.job.id), clock.now());
    const first = { sites, job, mayApprove: approver !== undefined };
    const likely = advance(rollout, first, clock.now());
    if (likely === rollout || !(await this.isVouched(stored))) return false;

    // This replica's copy of a repository may be behind, and no lease protects a decision that is made from it.
    const doubted = await observe(sitesToConfirm(rollout, likely, first), { refresh: true });
    const observed = { ...first, sites: new Map([...sites, ...doubted]) };
    const next = advance(rollout, observed, clock.now());
    const isConfirmed = next.current === likely.current && next.state === likely.state;
    if (next === rollout || !isConfirmed) return next !== rollout;
    const isNew = next.job && next.job.id !== rollout.job?.id;
    const newJob =
      isNew && approver ? await jobs.prepare(next.job?.id ?? '', requestOf(next, observed), approver) : undefined;
    await this.store(stored, next, { by: RECORD_KEEPER, isVouched: true, newJob });
    return true;
  }

  private async approverOf(rollout: Rollout): Promise<JobSubmitter | undefined> {
    return this.redeem?.(rollout.permit, rollout.id, approvalOf(rollout));
  }

  /** All in one commit, so that a stage has one job, and a halt holds at once. False if someone else was faster. */
  private async store(before: StoredRollout, next: Rollout, { by, isVouched, newJob }: Write): Promise<boolean> {
    const { records, sign, withoutApprovals } = this.options;
    const stored = isVouched ? signed(next, sign) : { rollout: next, signature: sign(randomUUID()) };
    const news = next.events.slice(before.rollout.events.length).map(({ text }) => text);
    let isStored = false;
    await records.update(by, `${next.title}: ${news.join(' ') || 'Note its progress.'}`, (files) => {
      isStored = readRollout(files, next.id)?.signature === before.signature;
      if (!isStored) return files;
      const running = next.job?.isCancelled ? readJob(files, next.job.id) : undefined;
      const halted = running && isUnfinished(running) ? withJob(files, { ...running, isCancelled: true }) : files;
      const unapproved = withoutApprovals(halted, takenBack(before.rollout, next));
      return withRollout(newJob ? withNewJob(unapproved, { ...newJob, rollout: next.id }) : unapproved, stored);
    });
    return isStored;
  }
}

function isMoving({ state, job }: Rollout): boolean {
  return job !== undefined || state === 'running' || state === 'rolling-back';
}

interface Write {
  readonly by: Actor;
  readonly isVouched: boolean;
  readonly newJob?: JobRecord | undefined;
}

/** What the approver must have the rights for. */
const approvalOf = remembered(
  (rollout: Rollout): JobRequest => ({
    action: 'approve',
    revisions: sitesOf(rollout).map(({ id, version }) => ({ id, version })),
  }),
);

async function approvedBy(rollout: Rollout, approver: JobSubmitter): Promise<Rollout> {
  const permit = await approver.permitFor({ id: rollout.id, request: approvalOf(rollout) }, APPROVAL_MS);
  return { ...rollout, by: approver.actor, permit };
}

/** A job whose permit has run out resumes nowhere, and its sites get a new one. */
function jobSeen(job: JobRecord | undefined, now: number): Observed['job'] {
  if (!job) return { isOver: true, isCancelled: false, items: [] };
  const mayResume = isUnfinished(job) && now - Date.parse(job.startedAt) < PERMIT_MS;
  return { isOver: !isHeld(job.claim) && !mayResume, isCancelled: job.isCancelled, items: job.items };
}

function requestOf(rollout: Rollout, observed: Observed): JobRequest {
  const { title, message, acknowledge, isWithdrawn } = rollout;
  const revisions = sitesDue(rollout, observed).map(({ id, version, landed }) => ({ id, version: landed ?? version }));
  if (isWithdrawn) return { action: 'revert', revisions, message: `Roll back the rollout "${title}"` };
  const words = [message, `Stage ${currentStage(rollout).name} of the rollout "${title}"`];
  return { action: 'approve', revisions, acknowledge, message: words.filter(Boolean).join('\n\n') };
}

/** Before a gate opens, its whole stage. Otherwise those that may only seem amiss, or unpublished. */
function sitesToConfirm(rollout: Rollout, likely: Rollout, observed: Observed): Site[] {
  const stage = currentStage(rollout);
  if (likely.stages[rollout.current]?.passedAt !== stage.passedAt) return stage.sites;
  const stageSites = new Set(stage.sites);
  const isDoubtful = (site: Site): boolean => {
    const seen = sightingOf(observed, site);
    if (site.progress === 'undone' || (site.isSkipped && !rollout.isWithdrawn)) return false;
    if (rollout.isWithdrawn && site.progress === 'waiting') return stageSites.has(site);
    if (!isPublished(seen))
      return seen.state !== 'proposed' || site.progress !== 'waiting' || Boolean(observed.job?.isOver);
    return seen.state === 'unknown' || seen.state === 'overwritten';
  };
  return (rollout.isWithdrawn ? sitesOf(rollout) : stage.sites).filter(isDoubtful);
}

/** The sites that may have an approval in a pull request, and are no longer to be merged. */
function takenBack(before: Rollout, next: Rollout): string[] {
  const [was, now] = [currentStage(before).sites, next.stages[before.current]?.sites ?? []];
  // A cancelled job may note approvals until it ends, so they are taken back then too.
  const isCancelled = [before.job, next.job].some((job) => job?.isCancelled);
  return now
    .filter(({ progress }, at) => progress === 'waiting' && (isCancelled || was[at]?.progress === 'approved'))
    .map(({ id }) => id);
}
