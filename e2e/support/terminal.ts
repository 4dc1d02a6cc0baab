import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '@veranda/testing';
import { VERANDA } from './server';

export interface Outcome {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  /** Waits for text that is printed after what the last call found. */
  sees(pattern: RegExp): Promise<string>;
  type(line: string): void;
  readonly ended: Promise<Outcome>;
}

/** One person's shell, with a home of its own and the production build as `veranda`. */
export class Terminal {
  readonly home = scratchFolder();
  /** Relative to the home. */
  folder = '';

  constructor(private readonly variables: NodeJS.ProcessEnv = {}) {
    const launcher = join(this.home, 'bin', 'veranda');
    mkdirSync(dirname(launcher));
    writeFileSync(launcher, `#!/bin/sh\nexec "${process.execPath}" "${VERANDA}" "$@"\n`, { mode: 0o755 });
  }

  /** A command line, as a script runs it. */
  run(line: string): Promise<Outcome> {
    return this.spawn('bash', ['-c', `exec </dev/null; ${line}`]).ended;
  }

  /** Gives what it prints, and throws unless it exits with `expected`. */
  async out(line: string, expected = 0): Promise<string> {
    const { code, stdout, stderr } = await this.run(line);
    if (code !== expected) throw new Error(`${line} exited with ${code}:\n${stdout}\n${stderr}`);
    return stdout.trim();
  }

  /** On a pseudo-terminal, as a person runs it. */
  start(line: string): Running {
    return this.spawn('script', ['--quiet', '--return', '--command', line, '/dev/null']);
  }

  read(path: string): string {
    return readFileSync(join(this.home, this.folder, path), 'utf8');
  }

  write(files: Record<string, string | Uint8Array>): void {
    for (const [path, content] of Object.entries(files)) {
      const file = join(this.home, this.folder, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }

  replace(path: string, old: string, replacement: string): void {
    if (!this.read(path).includes(old)) throw new Error(`${path} lacks "${old}":\n${this.read(path)}`);
    this.write({ [path]: this.read(path).replace(old, replacement) });
  }

  private spawn(program: string, args: string[]): Running {
    const env = { HOME: this.home, PATH: `${this.home}/bin:${process.env.PATH}`, BROWSER: 'true', NO_COLOR: '1' };
    const child = spawn(program, args, { cwd: join(this.home, this.folder), env: { ...env, ...this.variables } });
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (chunk) => {
        printed[name] += chunk;
      });
    }
    const ended = once(child, 'close').then(([code]) => ({ code, ...printed }));
    let seen = 0;
    return {
      ended,
      type: (line) => void child.stdin.write(`${line}\n`),
      async sees(pattern): Promise<string> {
        for (let hasEnded = false; ; ) {
          const match = pattern.exec(printed.stdout.slice(seen));
          seen += match ? match.index + match[0].length : 0;
          if (match) return match[1] ?? match[0];
          if (hasEnded) throw new Error(`It ended without ${pattern}:\n${printed.stdout}`);
          hasEnded = await Promise.race([once(child.stdout, 'data').then(() => false), ended.then(() => true)]);
        }
      },
    };
  }
}
