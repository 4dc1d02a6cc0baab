import { Worker } from 'node:worker_threads';
import { type Files, KPTFILE, messageOf } from '@veranda/krm';
import type { ExternalFunction, RenderRequest } from '@veranda/render';
import { createRunner } from './runner';
import type { RunnerSettings } from './runner-settings';
import type { FromWorker, Outcome, ProgramReply, StepInProgress, ToWorker } from './worker-messages';

export interface Attempt {
  readonly outcome: Outcome;
  /** False if the same input might end otherwise next time: a limit was reached, or a program failed. */
  readonly repeatable: boolean;
}

interface Job {
  readonly resolve: (attempt: Attempt) => void;
  readonly reject: (error: unknown) => void;
  timer?: NodeJS.Timeout;
  /** In milliseconds. Neither the worker's start nor a program, which has a limit of its own, uses any. */
  timeLeft: number;
  resumedAt: number;
  step?: StepInProgress;
  program?: Promise<void>;
  programFailed?: boolean;
}

/** A worker thread that renders one package at a time, and is ended if that passes a limit. */
export class RenderThread {
  private readonly worker: Worker;
  private readonly ending = new AbortController();
  private job: Job | undefined;

  constructor(
    script: URL,
    private readonly settings: RunnerSettings,
  ) {
    const megabytes = settings.memoryLimitMegabytes;
    this.worker = new Worker(script, {
      workerData: settings,
      env: {},
      resourceLimits: { maxOldGenerationSizeMb: megabytes },
    });
    this.worker.on('message', (message: FromWorker) => this.receive(message));
    this.worker.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ERR_WORKER_OUT_OF_MEMORY') void this.end(error);
      else this.giveUp(`needed more than ${megabytes} MB of memory`, 'memoryLimitMegabytes');
    });
    this.worker.on('exit', () => void this.end(new Error('A render worker ended without a result.')));
  }

  get alive(): boolean {
    return !this.ending.signal.aborted;
  }

  render(files: Files, request: RenderRequest): Promise<Attempt> {
    return new Promise((resolve, reject) => {
      this.job = { resolve, reject, timeLeft: this.settings.renderTimeLimitSeconds * 1000, resumedAt: 0 };
      this.worker.ref();
      this.send({ type: 'render', files, request });
    });
  }

  /** Ends the thread and any program that it waits for. A render in progress rejects with `reason`. */
  async end(reason: unknown): Promise<void> {
    const job = this.takeJob();
    this.ending.abort();
    job?.reject(reason);
    await Promise.all([this.worker.terminate(), job?.program]);
  }

  private send(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private receive(message: FromWorker): void {
    const { job } = this;
    if (!job) return;
    if (message.type === 'started') this.watch(job);
    else if (message.type === 'step') job.step = message.step;
    else if (message.type === 'run-program') job.program = this.runProgram(job, message.target, message.input);
    else {
      this.worker.unref();
      this.takeJob()?.resolve({ outcome: message.outcome, repeatable: !job.programFailed });
    }
  }

  private async runProgram(job: Job, target: ExternalFunction, input: string): Promise<void> {
    clearTimeout(job.timer);
    job.timeLeft -= performance.now() - job.resumedAt;
    const program = createRunner(this.settings, this.ending.signal)(target);
    const reply: ProgramReply = (await program?.(input).then(
      (output) => ({ output }),
      (error) => ({ fault: messageOf(error) }),
    )) ?? { fault: 'It is not allowed to run.' };
    if (this.job !== job) return;
    job.programFailed ||= !('output' in reply) || reply.output.exitCode !== 0;
    this.watch(job);
    this.send({ type: 'program-ended', ...reply });
  }

  private watch(job: Job): void {
    const expire = (): void =>
      this.giveUp(`took more than ${this.settings.renderTimeLimitSeconds} s`, 'renderTimeLimitSeconds');
    job.resumedAt = performance.now();
    job.timer = setTimeout(expire, Math.max(0, job.timeLeft));
  }

  private giveUp(excess: string, setting: keyof RunnerSettings): void {
    const job = this.takeJob();
    const during = job?.step ? `in \`${job.step.function}\`` : 'while reading the files';
    const message = `The render ${excess}, and was stopped ${during}. Make it do less, or raise \`functions.${setting}\` in the config file.`;
    const place = job?.step?.place ?? { file: KPTFILE, line: 1 };
    const problem = { code: 'render-limit', severity: 'error', message, ...place } as const;
    const outcome = { status: 'failed', problems: [problem], steps: [], origins: [], changed: [] } as const;
    void this.end(undefined);
    job?.resolve({ outcome, repeatable: false });
  }

  private takeJob(): Job | undefined {
    const { job } = this;
    clearTimeout(job?.timer);
    this.job = undefined;
    return job;
  }
}
