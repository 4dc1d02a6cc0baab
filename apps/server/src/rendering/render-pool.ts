import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { type Files, VerandaError, withTexts } from '@veranda/krm';
import type { Renderer, RenderRequest } from '@veranda/render';
import { LRUCache } from 'lru-cache';
import { Lane } from './lane';
import { stoppedRender, stoppedTask } from './limit-messages';
import { type Payload, payloadOf } from './payload';
import { renderKey } from './render-key';
import { type Attempt, type Callback, type Exhaustion, type Order, RenderThread } from './render-thread';
import type { RunnerSettings } from './runner-settings';
import { type Outcome, unwrap, type Work } from './worker-messages';

export interface RenderPoolOptions {
  readonly workerScript: URL;
  readonly settings: RunnerSettings;
  /** By default one for each core, from two, so that one runaway render holds up no other, to four. */
  readonly workers?: number;
  /** How many renders may wait for a worker. */
  readonly queueLength?: number;
}

const CACHE_BYTES = 32 * 2 ** 20;
/** Enough for the renders of all the sites that a job has under way. */
const CACHE_ENTRIES = 1500;
/** About what a problem, a result or an origin takes. */
const RECORD_BYTES = 400;
const LARGE_IDLE_MS = 120_000;
/**
 * The share of a worker's heap that parsed files may take, and its room for new objects. A busy worker fills all that
 * room, and what an ordinary render makes is short-lived.
 */
const HEAPS = { ordinary: { share: 0.1, youngMegabytes: 12 }, large: { share: 0.5, youngMegabytes: 48 } };
/** A merge is held against several renders. */
const RENDERS_PER_TASK = 3;
/** Running out of time may be the fault of a busy machine. */
const EXHAUSTION_KEPT_MS = { memory: 3_600_000, time: 120_000 };

/**
 * Renders and runs tasks off the main thread, within limits of time and memory. Large packages share one worker of
 * their own: it parses each once, no small package waits for them, and they never fill several heaps at a time.
 */
export class RenderPool {
  private readonly cache = new LRUCache<string, Outcome>({
    max: CACHE_ENTRIES,
    maxSize: CACHE_BYTES,
    sizeCalculation: bytesOf,
  });
  private readonly running = new Map<string, Promise<Outcome>>();
  /** So that a package that cannot be read does not take the large worker from the others at each request. */
  private readonly exhaustions = new LRUCache<string, Exhaustion>({ max: 1000 });
  private readonly ordinary: Lane;
  private readonly large: Lane;
  private rendersWaiting = 0;

  constructor(private readonly options: RenderPoolOptions) {
    const { workerScript, settings, workers = Math.min(4, Math.max(2, availableParallelism())) } = options;
    const starter =
      ({ share, youngMegabytes }: typeof HEAPS.large) =>
      (): RenderThread => {
        const parseCacheBytes = Math.round(settings.memoryLimitMegabytes * 2 ** 20 * share);
        return new RenderThread(workerScript, { settings, parseCacheBytes }, youngMegabytes);
      };
    this.ordinary = new Lane({ workers, start: starter(HEAPS.ordinary) });
    this.large = new Lane({ workers: 1, start: starter(HEAPS.large), idleMs: LARGE_IDLE_MS });
  }

  /** Rejects only if the pool is overloaded or closed, or its workers cannot start. */
  readonly render: Renderer = async (files, { explain = false, validate = true, waived = [], instead } = {}) => {
    const request = { explain, validate, waived, instead };
    const key = renderKey(files, request);
    const { changed, ...result } = this.cache.get(key) ?? (await this.renderOnce(key, files, request));
    return { ...result, files: changed.length === 0 ? files : withTexts(files, changed) };
  };

  /** Rejects with `worker-limit` if the task passes a limit. */
  async runTask(work: Work & { name: string }, callbacks: readonly Callback[], payload: Payload): Promise<unknown> {
    const { renderTimeLimitSeconds, memoryLimitMegabytes: megabytes } = this.options.settings;
    const seconds = renderTimeLimitSeconds * RENDERS_PER_TASK;
    const lane = this.laneFor(payload);
    const keyOf = (): string =>
      [work.name, payload.size, ...[...payload.snapshots].map((files) => renderKey(files, {}))].join();
    const attempt = await lane.inTurn(() => this.attempt(lane, { work, seconds, callbacks }, keyOf));
    if ('exceeded' in attempt) throw stoppedTask(payload.snapshots, attempt, { seconds, megabytes });
    return unwrap(attempt.settled);
  }

  get load(): { running: number; waiting: number } {
    const { ordinary, large } = this;
    return { running: ordinary.running + large.running, waiting: ordinary.waiting + large.waiting };
  }

  async close(): Promise<void> {
    await Promise.all([this.ordinary.close(), this.large.close()]);
  }

  private laneFor({ isLarge }: Payload): Lane {
    return isLarge ? this.large : this.ordinary;
  }

  private renderOnce(key: string, files: Files, request: RenderRequest): Promise<Outcome> {
    const outcome =
      this.running.get(key) ?? this.renderInTurn(key, files, request).finally(() => this.running.delete(key));
    this.running.set(key, outcome);
    return outcome;
  }

  private async renderInTurn(key: string, files: Files, request: RenderRequest): Promise<Outcome> {
    const { settings, queueLength = 1000 } = this.options;
    const { renderTimeLimitSeconds: seconds, memoryLimitMegabytes: megabytes } = settings;
    const lane = this.laneFor(payloadOf(files));
    if (lane.isFull && this.rendersWaiting >= queueLength)
      throw new VerandaError('busy', 'renders-busy', 'Too many renders are waiting. Try again in a moment.');
    this.rendersWaiting++;
    const attempt = await lane.inTurn(() => {
      this.rendersWaiting--;
      const order = { work: { type: 'render', files, request }, seconds, callbacks: [] } as const;
      return this.attempt(lane, order, () => renderKey(files, { waived: request.waived, instead: request.instead }));
    });
    if ('exceeded' in attempt) return stoppedRender(files, attempt, { seconds, megabytes });
    const outcome = unwrap(attempt.settled) as Outcome;
    if (!attempt.programFailed) this.cache.set(key, outcome);
    return outcome;
  }

  private async attempt(lane: Lane, order: Order, keyOf: () => string): Promise<Attempt> {
    if (lane !== this.large) return lane.withThread((thread) => thread.run(order));
    // Copying large files takes a moment, as did reading them or the last result. Requests go in between.
    await setImmediate();
    const known = this.exhaustions.size > 0 ? this.exhaustions.get(keyOf()) : undefined;
    if (known) return known;
    const { wasUsed, attempt } = await lane.withThread(async (thread) => ({
      wasUsed: thread.isUsed,
      attempt: await thread.run(order),
    }));
    if (!('exceeded' in attempt)) return attempt;
    // Other packages' files took part of that heap, and must not decide this one's fate.
    if (wasUsed && attempt.exceeded === 'memory') return this.attempt(lane, order, keyOf);
    this.exhaustions.set(keyOf(), attempt, { ttl: EXHAUSTION_KEPT_MS[attempt.exceeded] });
    return attempt;
  }
}

function bytesOf({ changed, steps, problems, origins }: Outcome): number {
  const texts = [
    ...changed.map(([, text]) => text),
    ...steps.flatMap(({ log, changes, results }) => [
      log,
      ...changes.flatMap(({ before, after }) => [before, after]),
      ...results.map(({ message }) => message),
    ]),
    ...problems.map(({ message }) => message),
    ...origins.map(({ sources }) => sources.map(({ value }) => value).join('')),
  ];
  return texts.reduce((size, text) => size + RECORD_BYTES + (text?.length ?? 0), RECORD_BYTES);
}
