import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bytesOf, type Files, filesFromTexts } from '@veranda/krm';
import { scratchFolder } from '@veranda/testing';
import { expect } from 'vitest';
import { VERANDA } from './server';

type Source = Files | Record<string, string>;

/** A repository with a home folder of its own, so that nobody's settings count or change. */
export class Clone {
  readonly folder = scratchFolder();
  readonly env: NodeJS.ProcessEnv;

  constructor(readonly home = scratchFolder()) {
    this.env = {
      PATH: process.env.PATH,
      TMPDIR: process.env.TMPDIR,
      HOME: home,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_EDITOR: 'true',
    };
    this.git('init', '--quiet', '--initial-branch=main');
    this.git('config', 'user.name', 'Tester');
    this.git('config', 'user.email', 'tester@example.com');
  }

  run(program: string, ...args: string[]): SpawnSyncReturns<string> {
    return spawnSync(program, args, { cwd: this.folder, env: this.env, encoding: 'utf8' });
  }

  git(...args: string[]): string {
    const { status, stdout, stderr } = this.run('git', ...args);
    expect(status, stderr).toBe(0);
    return stdout.trim();
  }

  driver(...args: string[]): SpawnSyncReturns<string> {
    return this.run(process.execPath, VERANDA, 'merge-driver', ...args);
  }

  install(...args: string[]): this {
    expect(this.driver('install', ...args)).toMatchObject({ status: 0, stderr: '' });
    return this;
  }

  read(path = 'web.yaml'): string {
    return readFileSync(join(this.folder, path), 'utf8');
  }

  write(source: Source): void {
    for (const [path, file] of source instanceof Map ? source : filesFromTexts(source as Record<string, string>)) {
      mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      writeFileSync(join(this.folder, path), bytesOf(file));
    }
  }

  /** Makes these the only files. */
  commit(source: Source): void {
    this.git('rm', '-rq', '--ignore-unmatch', '.');
    this.write(source);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message=Edit');
  }

  /** Leaves `main` at ours, and the branch `theirs` beside it. */
  diverge(base: Source, ours: Source, theirs: Source): this {
    this.commit(base);
    this.git('switch', '--quiet', '--create', 'theirs');
    this.commit(theirs);
    this.git('switch', '--quiet', 'main');
    this.commit(ours);
    return this;
  }

  merge(): SpawnSyncReturns<string> {
    return this.run('git', 'merge', 'theirs');
  }

  unmerged(): string[] {
    return this.git('diff', '--name-only', '-z', '--diff-filter=U').split('\0').filter(Boolean);
  }
}
