import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isPending, messageOf } from '@veranda/krm';
import type { ControlRepository } from '@veranda/store';
import { type Logger, logAs } from '../basics/dependencies';
import type { WorkQueue } from '../basics/work-queue';
import type { PackageAddress } from '../catalog/revision';
import { CHECKPOINT_MS } from './claim';
import type { DelegatedWork, DirectWork, Done } from './job-action';
import type { Reporter } from './job-observer';
import { type JobItem, type JobRecord, readJob, withJob } from './job-record';

/** The writes of a wave share their pushes. The first waves are small, so that a mistake can be cancelled early. */
const FIRST_WAVE = 10;
const GROWTH = 4;
const LARGEST_WAVE = 200;

interface RunOptions {
  readonly work: DirectWork | DelegatedWork;
  readonly queue: WorkQueue;
  readonly log: Logger;
  readonly records: ControlRepository;
  readonly reporter: Reporter;
  readonly addresses: ReadonlyMap<string, PackageAddress | undefined>;
  readonly onProgress: () => void;
}

/** One pass over the waiting items of a job that this process has claimed. */
export class JobRun {
  /** With progress that is not stored yet. */
  readonly job: JobRecord;
  private readonly stopping = new AbortController();

  private readonly events = new EventEmitter();
  /** By position. They are stored as waiting, so that they run again after a crash. */
  private readonly provisional = new Map<number, Done>();
  private ended = 0;

  constructor(
    claimed: JobRecord,
    private readonly options: RunOptions,
  ) {
    this.job = { ...claimed, items: [...claimed.items] };
  }

  /** Resolves once the outcome is stored, or the run was stopped. */
  async run(): Promise<void> {
    const { signal } = this.stopping;
    const waves = this.runWaves();
    const pause = (): Promise<void> => sleep(CHECKPOINT_MS, undefined, { signal, ref: false }).catch(() => undefined);

    while (!signal.aborted) {
      const isOver = await Promise.race([waves.then(() => true), pause().then(() => false)]);
      if (signal.aborted) return;
      const isStored = await this.store(isOver);
      if (isOver && isStored) return this.stopping.abort();
      if (isOver) await pause();
    }
  }

  /** Takes in what another replica wrote: a wish to cancel, or a claim of its own. */
  notice(stored: JobRecord | undefined): void {
    if (stored?.claim?.run !== this.job.claim?.run) this.stopping.abort();
    else if (stored?.isCancelled) this.job.isCancelled = true;
  }

  /** Gives the job up, so that any replica can run the rest at once. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.store(true);
  }

  private get mustStop(): boolean {
    return this.job.isCancelled || this.stopping.signal.aborted;
  }

  /** Waves overlap, so that one is worked out while another is pushed, and a silent remote holds up no other. */
  private async runWaves(): Promise<void> {
    const { items } = this.job;
    const { reporter } = this.options;
    const waiting = items.flatMap(({ state }, at) => (state === 'waiting' ? [at] : []));
    reporter.report(items.filter(({ state }) => state === 'waiting'));
    const waves: Promise<void>[] = [];
    for (let begun = 0, size = FIRST_WAVE; begun < waiting.length; ) {
      while (begun - this.ended > Math.min(this.ended, LARGEST_WAVE)) await once(this.events, 'ended');
      if (this.mustStop) break;
      waves.push(this.runWave(waiting.slice(begun, begun + size)));
      [begun, size] = [begun + size, Math.min(GROWTH * size, LARGEST_WAVE)];
    }
    await Promise.all(waves);
    await this.finish();
    if (this.job.isCancelled)
      reporter.report(
        items.filter(({ state }) => state === 'waiting'),
        'cancelled',
      );
  }

  private async finish(): Promise<void> {
    const { work, reporter } = this.options;
    const outcomeOf = 'ask' in work ? undefined : await work.finish?.();
    const finishItem = async ([at, done]: [number, Done]): Promise<void> => {
      const item = await itemFrom((this.job.items[at] as JobItem).variant, outcomeOf?.(done) ?? Promise.resolve(done));
      this.job.items[at] = item as JobItem;
      this.provisional.delete(at);
      reporter.report([item as JobItem]);
    };
    await Promise.all([...this.provisional].map(finishItem));
  }

  private async runWave(positions: readonly number[]): Promise<void> {
    const { items } = this.job;
    const { work, reporter, onProgress } = this.options;
    const nameAt = (at: number): string => (items[at] as JobItem).variant;
    const asked = 'ask' in work ? work.ask(positions.map(nameAt)) : Promise.resolve();
    const runItem = async (at: number): Promise<void> => {
      const variant = nameAt(at);
      const done = asked.then(() => ('ask' in work ? work.outcomeOf(variant) : this.runQueued(work, variant)));
      const outcome = await itemFrom(variant, done);
      if (outcome) {
        const first = outcome.state === 'done' ? await done : undefined;
        items[at] = outcome;
        if (first?.isProvisional) this.provisional.set(at, first);
        else {
          this.job.resumes = 0;
          reporter.report([outcome]);
        }
      }
      this.ended++;
      this.events.emit('ended');
      onProgress();
    };
    await Promise.all(positions.map(runItem));
  }

  /** Undefined if the job was stopped before its turn. */
  private async runQueued(work: DirectWork, name: string): Promise<Done | undefined> {
    const { repo = '', package: packageName = name } = this.options.addresses.get(name) ?? {};
    const done = await this.options.queue.add(repo, packageName, async () =>
      this.mustStop ? undefined : work.run(name),
    );
    if (done) await work.after?.(name, done);
    return done;
  }

  /** False if the control repository cannot be reached. The work goes on, and the next checkpoint has all of it. */
  private async store(isLast: boolean): Promise<boolean> {
    const { job } = this;
    // First, since an item that is stored as done never runs again.
    await this.options.reporter.flush();
    const written = this.options.records.update(job.by, `${isLast ? 'End' : 'Continue'}: ${job.title}`, (files) => {
      const stored = readJob(files, job.id);
      this.notice(stored);
      if (!job.claim || stored?.claim?.run !== job.claim.run) return files;
      const items = job.items.map(
        (item, at): JobItem => (this.provisional.has(at) ? { ...item, state: 'waiting' } : item),
      );
      return withJob(files, { ...job, items, claim: isLast ? null : { ...job.claim, at: Date.now() } });
    });
    return (
      (await written.catch(logAs(this.options.log, `The progress of the job ${job.id} was not stored`))) !== undefined
    );
  }
}

/** A change that waits in a pull request of the control repository is all that a job can do. */
function itemFrom(variant: string, outcome: Promise<Done | undefined>): Promise<JobItem | undefined> {
  return outcome.then(
    (done) => done && { variant, state: 'done', message: done.message, revision: done.revision },
    (error) => ({ variant, state: isPending(error) ? 'done' : 'failed', message: messageOf(error) }),
  );
}
