import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { type Command, type Ending, HAS_PROCESS_GROUPS } from './processes';

export type ToLauncher = { readonly id: number; readonly command: Command } | 'stop';

export type FromLauncher =
  | { readonly id: number; readonly ending: Ending }
  | { readonly id: number; readonly failure: { readonly code: string | undefined; readonly message: string } };

interface Waiter {
  readonly resolve: (ending: Ending) => void;
  readonly reject: (error: Error) => void;
}

const LOST: Ending = { status: 'killed', stdout: '', stderr: 'The process that starts git has ended.' };

/**
 * Runs git through a small process of its own. Starting a program stops a Node process for as long as it takes to copy
 * its page tables, which for a large server is longer than most git commands run.
 */
export class Launcher {
  readonly #waiting = new Map<number, Waiter>();
  #child: ChildProcess | undefined;
  #lastId = 0;

  /** `script` is the bundle of `launcher-process.ts`. */
  constructor(private readonly script: URL) {}

  run(command: Command): Promise<Ending> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#waiting.set(id, { resolve, reject });
      this.#child ??= this.#start();
      this.#send({ id, command });
    });
  }

  async stopAll(): Promise<void> {
    if (!this.#child) return;
    this.#send('stop');
    await once(this.#child, 'close');
  }

  #send(message: ToLauncher): void {
    // Sending fails only when the process has ended, which answers everyone who waits.
    this.#child?.send(message, () => undefined);
  }

  #start(): ChildProcess {
    const child = fork(this.script, {
      execArgv: ['--max-semi-space-size=1'],
      // Node would parse these certificates before it starts. Git gets its variables with each command.
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      // Out of a Ctrl-C's reach, so that the requests in flight can finish.
      detached: HAS_PROCESS_GROUPS,
    });
    child.on('message', (answer: FromLauncher) => {
      const waiter = this.#waiting.get(answer.id);
      this.#waiting.delete(answer.id);
      if ('ending' in answer) waiter?.resolve(answer.ending);
      else waiter?.reject(Object.assign(new Error(), answer.failure));
    });
    const forget = (tell: (waiter: Waiter) => void): void => {
      if (this.#child !== child) return;
      this.#child = undefined;
      this.#waiting.forEach(tell);
      this.#waiting.clear();
    };
    child.on('error', (error) => forget(({ reject }) => reject(new Error(`Git cannot be started: ${error.message}`))));
    child.on('close', () => forget(({ resolve }) => resolve(LOST)));
    return child;
  }
}
