import { Worker } from 'node:worker_threads';
import type { ExternalFunction, ProgramOutput } from '@veranda/render';
import { createRunner } from './runner';
import type { RunnerSettings } from './runner-settings';
import {
  type FromWorker,
  type Settled,
  type StepInProgress,
  settle,
  type ToWorker,
  type Work,
  type WorkerData,
} from './worker-messages';

export type Callback = (...args: unknown[]) => unknown;

export interface Order {
  readonly work: Work;
  /** Neither the worker's start nor what it waits for, which has limits of its own, uses any. */
  readonly seconds: number;
  readonly callbacks: readonly Callback[];
}

export interface Exhaustion {
  readonly exceeded: 'memory' | 'time';
  readonly step: StepInProgress | undefined;
}

export type Attempt = Exhaustion | { readonly settled: Settled; readonly programFailed: boolean };

interface Job {
  readonly resolve: (attempt: Attempt) => void;
  readonly reject: (error: unknown) => void;
  readonly callbacks: readonly Callback[];
  readonly calls: Set<Promise<unknown>>;
  timer?: NodeJS.Timeout;
  /** In milliseconds. */
  timeLeft: number;
  resumedAt: number;
  step?: StepInProgress;
  programFailed: boolean;
}

/** A worker thread that does one render or task at a time, and is ended if that passes a limit. */
export class RenderThread {
  /** Whether it has worked before, and so may hold parsed files. */
  isUsed = false;
  private readonly worker: Worker;
  private readonly settings: RunnerSettings;
  private readonly ending = new AbortController();
  private job: Job | undefined;

  constructor(script: URL, workerData: WorkerData, youngMegabytes: number) {
    this.settings = workerData.settings;
    this.worker = new Worker(script, {
      workerData,
      env: {},
      resourceLimits: {
        maxOldGenerationSizeMb: this.settings.memoryLimitMegabytes,
        maxYoungGenerationSizeMb: youngMegabytes,
      },
    });
    this.worker.on('message', (message: FromWorker) => this.receive(message));
    this.worker.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? this.giveUp('memory') : this.end(error),
    );
    this.worker.on('exit', () => void this.end(new Error('A render worker ended without a result.')));
  }

  get alive(): boolean {
    return !this.ending.signal.aborted;
  }

  run({ work, seconds, callbacks }: Order): Promise<Attempt> {
    return new Promise((resolve, reject) => {
      this.send(work);
      const timeLeft = seconds * 1000;
      this.job = { resolve, reject, callbacks, calls: new Set(), timeLeft, resumedAt: 0, programFailed: false };
      this.isUsed = true;
      this.worker.ref();
    });
  }

  /** Ends the thread and any program that it waits for. Work in progress rejects with `reason`. */
  async end(reason: unknown): Promise<void> {
    const job = this.takeJob();
    this.ending.abort();
    job?.reject(reason);
    await Promise.all([this.worker.terminate(), ...(job?.calls ?? [])]);
  }

  private send(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private receive(message: FromWorker): void {
    const { job } = this;
    if (!job) return;
    if (message.type === 'started') this.watch(job);
    else if (message.type === 'step') job.step = message.step;
    else if (message.type === 'call') void this.answer(job, message);
    else {
      this.worker.unref();
      this.takeJob()?.resolve({ settled: message.settled, programFailed: job.programFailed });
    }
  }

  private async answer(job: Job, { id, callee, args }: Extract<FromWorker, { type: 'call' }>): Promise<void> {
    if (job.calls.size === 0) {
      clearTimeout(job.timer);
      job.timeLeft -= performance.now() - job.resumedAt;
    }
    const call = settle(() =>
      callee === 'program'
        ? this.runProgram(job, ...(args as [ExternalFunction, string]))
        : job.callbacks[callee]?.(...args),
    );
    job.calls.add(call);
    const settled = await call;
    job.calls.delete(call);
    if (this.job !== job) return;
    if (job.calls.size === 0) this.watch(job);
    this.send({ type: 'reply', id, settled });
  }

  private async runProgram(job: Job, target: ExternalFunction, input: string): Promise<ProgramOutput> {
    const program = createRunner(this.settings, this.ending.signal)(target);
    let output: ProgramOutput | undefined;
    try {
      output = await program?.(input);
    } finally {
      job.programFailed ||= output?.exitCode !== 0;
    }
    if (!output) throw new Error('It is not allowed to run.');
    return output;
  }

  private watch(job: Job): void {
    job.resumedAt = performance.now();
    job.timer = setTimeout(() => this.giveUp('time'), Math.max(0, job.timeLeft));
  }

  /** Answers once the thread is gone, so that the next one never holds memory beside it. */
  private async giveUp(exceeded: Exhaustion['exceeded']): Promise<void> {
    const job = this.takeJob();
    await this.end(undefined);
    job?.resolve({ exceeded, step: job.step });
  }

  private takeJob(): Job | undefined {
    const { job } = this;
    clearTimeout(job?.timer);
    this.job = undefined;
    return job;
  }
}
