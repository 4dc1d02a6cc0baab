import { randomUUID } from 'node:crypto';
import { VerandaError } from '@veranda/krm';
import type { ExternalRunner, Image, ProgramOutput } from '@veranda/render';
import { commandFor } from './function-command';
import { type ProcessOptions, runProcess } from './run-process';
import type { RunnerSettings } from './runner-settings';

const REMOVAL_SECONDS = 10;
const CONFINEMENT = [
  '--network=none',
  '--user=65534:65534',
  '--cap-drop=ALL',
  '--security-opt=no-new-privileges',
  '--read-only',
  '--tmpfs=/tmp',
  '--pids-limit=512',
];

/** Runs the functions that the settings allow. `signal` stops any that are running. */
export function createRunner(settings: RunnerSettings, signal?: AbortSignal): ExternalRunner {
  const { timeLimitSeconds, memoryLimitMegabytes } = settings;
  return (target) => {
    const command = commandFor(settings, target);
    if (!command) return undefined;
    return (input) => {
      const options = { input, timeLimitSeconds, signal };
      // The server's environment holds credentials. An engine needs it, and passes none of it to the container.
      return command.kind === 'program'
        ? runProcess(command.words, { ...options, env: { PATH: process.env.PATH } })
        : runContainer(command.engine, command.image, memoryLimitMegabytes, { ...options, env: process.env });
    };
  };
}

async function runContainer(
  engine: string,
  { reference, tag }: Image,
  megabytes: number,
  options: ProcessOptions,
): Promise<ProgramOutput> {
  if (reference === undefined) {
    const message = `The range \`${tag}\` does not say which image to run. Give \`tag\` an exact version.`;
    throw new VerandaError('invalid', 'tag-range', message);
  }
  const name = `veranda-${randomUUID()}`;
  const flags = ['--rm', '--interactive', `--name=${name}`, ...CONFINEMENT, `--memory=${megabytes}m`];
  try {
    return await runProcess([engine, 'run', ...flags, '--', reference], options);
  } catch (error) {
    // Ending the engine's client leaves its container running. The first failure is the one to report.
    const removal = { input: '', env: options.env, timeLimitSeconds: REMOVAL_SECONDS };
    await runProcess([engine, 'rm', '--force', name], removal).catch(() => {});
    throw error;
  }
}
