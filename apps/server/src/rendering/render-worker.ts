import { parentPort, workerData } from 'node:worker_threads';
import { type Files, newParseCache, textOf } from '@veranda/krm';
import {
  type ExternalRunner,
  type ProgramOutput,
  type Renderer,
  type RenderRequest,
  type RenderResult,
  renderPackage,
} from '@veranda/render';
import { commandFor } from './function-command';
import { payloadOf, SMALL_BELOW } from './payload';
import { renderKey } from './render-key';
import {
  type FromWorker,
  type Outcome,
  type Settled,
  settle,
  type ToWorker,
  unwrap,
  type Work,
  type WorkerData,
} from './worker-messages';

const { settings, parseCacheBytes }: WorkerData = workerData;
const useFullCache = newParseCache(parseCacheBytes);
/** Small packages come by the thousand, and are parsed again more cheaply than the collector can keep them. */
const useSmallCache = newParseCache(2 * 2 ** 20);

const awaited = new Map<number, (settled: Settled) => void>();
let calls = 0;

function send(message: FromWorker): void {
  parentPort?.postMessage(message);
}

async function call(callee: 'program' | number, args: unknown[]): Promise<unknown> {
  const id = calls++;
  send({ type: 'call', id, callee, args });
  const settled = await new Promise<Settled>((resolve) => awaited.set(id, resolve));
  awaited.delete(id);
  return unwrap(settled);
}

const runner: ExternalRunner = (target) =>
  commandFor(settings, target) && ((input) => call('program', [target, input]) as Promise<ProgramOutput>);

function render(files: Files, request: RenderRequest): Promise<RenderResult> {
  return renderPackage(files, { ...request, runner, onStep: (step) => send({ type: 'step', step }) });
}

async function outcomeOf(input: Files, request: RenderRequest): Promise<Outcome> {
  send({ type: 'started' });
  const { files, ...result } = await render(input, request);
  const changed = [...new Set([...input.keys(), ...files.keys()])]
    .filter((path) => files.get(path) !== input.get(path))
    .map((path) => [path, textOf(files.get(path)) ?? null] as const);
  return { ...result, changed };
}

/** A task renders here, where its files are parsed already. As in the pool, the same content is rendered once. */
function rendererForTask(): Renderer {
  const results = new Map<string, Promise<RenderResult>>();
  return (files, request = {}) => {
    const key = renderKey(files, request);
    const result = results.get(key) ?? render(files, request).finally(() => send({ type: 'step', step: undefined }));
    results.set(key, result);
    return result;
  };
}

async function runTask({ name, args, slots }: Extract<Work, { type: 'task' }>): Promise<unknown> {
  // A worker that only renders starts sooner and stays smaller without them.
  const { TASKS } = await import('./tasks');
  send({ type: 'started' });
  const renderer = rendererForTask();
  for (const { argument, field, callee } of slots) {
    const stub = callee === 'render' ? renderer : (...given: unknown[]) => call(callee, given);
    args[argument] = field === undefined ? stub : { ...(args[argument] as object), [field]: stub };
  }
  return TASKS[name]?.(...(args as never[]));
}

parentPort?.on('message', async (message: ToWorker) => {
  if (message.type === 'reply') return awaited.get(message.id)?.(message.settled);
  if (message.type === 'render' && payloadOf(message.files).size < SMALL_BELOW) useSmallCache();
  else useFullCache();
  const work = (): Promise<unknown> =>
    message.type === 'render' ? outcomeOf(message.files, message.request) : runTask(message);
  send({ type: 'done', settled: await settle(work) });
});
