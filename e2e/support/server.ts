import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { scratchFolder } from '@veranda/testing';
import { Client } from './client';

/** The production build. VERANDA_DIST names another. */
export const VERANDA = resolve(process.env.VERANDA_DIST ?? 'dist', 'veranda.js');

export interface ServerOptions {
  /** An installed `veranda`, in place of the checkout's build. */
  readonly command?: string;
  readonly demo?: boolean;
  readonly dataDir?: string;
  /** Settings as in the config file. Polling is quick unless they say otherwise. */
  readonly config?: object;
  readonly user?: string;
  readonly flags?: readonly string[];
  /** Variables over those of this process. */
  readonly env?: NodeJS.ProcessEnv;
}

/** `veranda serve` as a real process, with a data folder and a git identity of its own. */
export class Server {
  url = '';
  api = new Client('');
  /** All that it has written to stderr. */
  log = '';
  readonly dataDir: string;
  private child: ChildProcess | undefined;

  private constructor(private readonly options: ServerOptions) {
    this.dataDir = options.dataDir ?? scratchFolder();
  }

  static async start(options: ServerOptions = {}): Promise<Server> {
    const server = new Server(options);
    await server.spawn('0');
    return server;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** The process through which it runs git. Needs Linux. */
  get launcherPid(): number {
    const children = readFileSync(`/proc/${this.pid}/task/${this.pid}/children`, 'utf8').match(/\d+/g) ?? [];
    const isLauncher = (child: string): boolean => readFileSync(`/proc/${child}/cmdline`).includes('git-launcher.js');
    return Number(children.find(isLauncher));
  }

  /** The signal that ended it, if one did. */
  get signal(): NodeJS.Signals | undefined {
    return this.child?.signalCode ?? undefined;
  }

  /** On the same port and data folder. */
  async restart(): Promise<void> {
    await this.stop();
    await this.spawn(new URL(this.url).port);
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    const { child } = this;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, 'exit');
  }

  private async spawn(port: string): Promise<void> {
    const { command = VERANDA, demo = false, config, user = 'Tester' } = this.options;
    const home = scratchFolder();
    writeFileSync(join(home, 'config.yaml'), JSON.stringify({ polling: { activeSeconds: 1 }, ...config }));
    writeFileSync(
      join(home, 'gitconfig'),
      `[user]\nname = ${user}\nemail = ${user.toLowerCase().replaceAll(' ', '-')}@example.com\n`,
    );
    const flags = [
      '--port',
      port,
      '--data-dir',
      this.dataDir,
      '--config',
      join(home, 'config.yaml'),
      ...(demo ? [] : ['--no-demo']),
      ...(this.options.flags ?? []),
    ];
    const child = spawn(process.execPath, [command, 'serve', ...flags], {
      cwd: home,
      // No test may find the clusters of whoever runs it.
      env: {
        ...process.env,
        // Node parses this file at every start, and no test needs the machine's certificates.
        NODE_EXTRA_CA_CERTS: undefined,
        GIT_CONFIG_GLOBAL: join(home, 'gitconfig'),
        KUBECONFIG: join(home, 'no-kubeconfig'),
        ...this.options.env,
      },
    });
    this.child = child;
    child.stderr.on('data', (chunk) => {
      this.log += chunk;
    });
    for await (const line of createInterface(child.stdout)) {
      this.url = /http:\S+/.exec(line)?.[0] ?? '';
      this.api = new Client(this.url);
      return;
    }
    throw new Error(`The server did not start:\n${this.log}`);
  }
}
