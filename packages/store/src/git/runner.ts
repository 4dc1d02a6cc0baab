import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { VerandaError } from '@veranda/krm';
import PQueue from 'p-queue';
import { gitEnvironment, SETTINGS } from './environment';
import { Launcher } from './launcher';
import { type Command, type Ending, GitProcesses } from './processes';

export interface GitOptions {
  /** How long a remote may stay silent. A transfer that makes progress is never cut. Default: 60 seconds. */
  readonly timeoutMs?: number;
  /** How many git commands may talk to remotes at once, and how many may work locally. Default: 8. */
  readonly concurrency?: number;
  /** How many object readers are kept waiting for more work. Default: 40. */
  readonly idleReaders?: number;
  /** Variables for git, over those of this process. */
  readonly env?: NodeJS.ProcessEnv;
  /** For a process that grows large; see `Launcher`. */
  readonly launcherScript?: URL;
}

export interface GitResult extends Ending {
  /** The name of the credential that it signed in with. */
  readonly credential?: string;
}

export const LOCAL_TIMEOUT_MS = 10 * 60_000;

/** Starts git processes, a bounded number at a time. */
export class GitRunner {
  /** Remotes have their own queue, so that dead hosts cannot hold up reading from the cache. */
  readonly #remoteQueue: PQueue;
  readonly localQueue: PQueue;
  readonly #timeoutMs: number;
  /** What git is started with. */
  readonly env: NodeJS.ProcessEnv;
  readonly #children = new GitProcesses();
  readonly #launcher: Launcher | undefined;
  #closed = false;

  constructor({ timeoutMs = 60_000, concurrency = 8, env, launcherScript }: GitOptions = {}) {
    this.#remoteQueue = new PQueue({ concurrency });
    this.localQueue = new PQueue({ concurrency });
    this.#timeoutMs = timeoutMs;
    this.env = gitEnvironment({ ...process.env, ...env });
    this.#launcher = launcherScript && new Launcher(launcherScript);
  }

  local(args: readonly string[], input?: Uint8Array | string): Promise<GitResult> {
    return this.localQueue.add(() => this.#run({ args, input, env: this.env, timeoutMs: LOCAL_TIMEOUT_MS }));
  }

  remote(args: readonly string[], env?: NodeJS.ProcessEnv, input?: string): Promise<GitResult> {
    return this.#remoteQueue.add(() =>
      this.#run({ args, input, env: { ...this.env, ...env }, timeoutMs: this.#timeoutMs }),
    );
  }

  /** Runs a program that signs, as git would: without a shell or a terminal. The caller limits how many run. */
  program(program: string, args: readonly string[], env?: NodeJS.ProcessEnv, input?: string): Promise<Ending> {
    return this.#run({ program, args, input, env: { ...this.env, ...env }, timeoutMs: this.#timeoutMs });
  }

  /** For a process that is talked to while it runs. */
  start(args: readonly string[]): ChildProcessWithoutNullStreams {
    if (this.#closed) throw closed();
    return this.#children.start([...SETTINGS, ...args], this.env);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#children.stopAll(), this.#launcher?.stopAll()]);
  }

  async #run(command: Command): Promise<GitResult> {
    if (this.#closed) throw closed();
    const { program } = command;
    const ending = await (this.#launcher ?? this.#children)
      .run(program ? command : { ...command, args: [...SETTINGS, ...command.args] })
      .catch((error: Error) =>
        Promise.reject(
          program
            ? new Error(`${program} cannot be started. Is it installed? (${error.message})`)
            : startFailure(error),
        ),
      );
    if (this.#closed && ending.status !== 0) throw closed();
    return ending;
  }
}

export function startFailure(error: NodeJS.ErrnoException): Error {
  if (error.code !== 'ENOENT') return error;
  const message = 'Git is not installed, or not on the PATH. Install git 2.31 or later, and start Veranda again.';
  return new VerandaError('unreachable', 'git-not-installed', message);
}

function closed(): VerandaError {
  return new VerandaError('unreachable', 'shutting-down', 'Veranda is shutting down. Try again once it is back.');
}
