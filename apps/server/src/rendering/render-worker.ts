import { parentPort, workerData } from 'node:worker_threads';
import { type Files, textOf } from '@veranda/krm';
import { type ExternalRunner, type RenderRequest, renderPackage } from '@veranda/render';
import { commandFor } from './function-command';
import type { RunnerSettings } from './runner-settings';
import type { FromWorker, ProgramReply, ToWorker } from './worker-messages';

const settings: RunnerSettings = workerData;
let onProgramEnd: ((reply: ProgramReply) => void) | undefined;

function send(message: FromWorker): void {
  parentPort?.postMessage(message);
}

const runner: ExternalRunner = (target) =>
  commandFor(settings, target) &&
  ((input) =>
    new Promise((resolve, reject) => {
      onProgramEnd = (reply) => ('output' in reply ? resolve(reply.output) : reject(new Error(reply.fault)));
      send({ type: 'run-program', target, input });
    }));

async function render(input: Files, request: RenderRequest): Promise<void> {
  send({ type: 'started' });
  const { files, ...result } = await renderPackage(input, {
    ...request,
    runner,
    onStep: (step) => send({ type: 'step', step }),
  });
  const changed = [...new Set([...input.keys(), ...files.keys()])]
    .filter((path) => files.get(path) !== input.get(path))
    .map((path) => [path, textOf(files.get(path)) ?? null] as const);
  send({ type: 'done', outcome: { ...result, changed } });
}

parentPort?.on('message', async (message: ToWorker) => {
  if (message.type === 'render') await render(message.files, message.request);
  else onProgramEnd?.(message);
});
