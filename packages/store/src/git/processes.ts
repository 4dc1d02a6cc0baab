import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { tmpdir } from 'node:os';

export interface Command {
  /** By default, git. */
  readonly program?: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly input?: Uint8Array | string | undefined;
  /** How long it may stay silent. */
  readonly timeoutMs: number;
}

export interface Ending {
  readonly status: number | 'timeout' | 'killed';
  readonly stdout: string;
  readonly stderr: string;
}

const KEPT_STDERR = 64 * 1024;
export const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/** The git processes that are children of this process. */
export class GitProcesses {
  readonly #running = new Set<ChildProcessWithoutNullStreams>();

  start(args: readonly string[], env: NodeJS.ProcessEnv, program = 'git'): ChildProcessWithoutNullStreams {
    // A session of its own leaves ssh no terminal to prompt on, and lets `stop` reach git's helpers.
    const child = spawn(program, args, { cwd: tmpdir(), env, detached: HAS_PROCESS_GROUPS, windowsHide: true });
    this.#running.add(child);
    child.on('close', () => this.#running.delete(child));
    // Git may end before it has read its input; its exit status tells why.
    child.stdin.on('error', () => undefined);
    return child;
  }

  run({ program, args, env, input, timeoutMs }: Command): Promise<Ending> {
    return new Promise((resolve, reject) => {
      const child = this.start(args, env, program);
      let [stdout, stderr, timedOut] = ['', '', false];
      const silence = setTimeout(() => {
        timedOut = true;
        stopProcess(child);
      }, timeoutMs);
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        stdout += text;
        silence.refresh();
      });
      child.stderr.setEncoding('utf8').on('data', (text: string) => {
        stderr = (stderr + text).slice(-KEPT_STDERR);
        silence.refresh();
      });
      child.on('error', reject);
      child.on('close', (code) => {
        clearTimeout(silence);
        resolve({ status: timedOut ? 'timeout' : (code ?? 'killed'), stdout, stderr });
      });
      child.stdin.end(input);
    });
  }

  async stopAll(): Promise<void> {
    await Promise.all(
      [...this.#running].map((child) => {
        child.ref();
        stopProcess(child);
        return new Promise((resolve) => child.once('close', resolve));
      }),
    );
  }
}

export function stopProcess(child: ChildProcessWithoutNullStreams): void {
  const { pid, exitCode, signalCode } = child;
  try {
    if (pid !== undefined && exitCode === null && signalCode === null) process.kill(HAS_PROCESS_GROUPS ? -pid : pid);
  } catch {
    // It ended a moment ago, and Node has yet to hear of it.
  }
  child.stdout.destroy();
  child.stderr.destroy();
}
