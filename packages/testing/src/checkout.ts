import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git } from './git';
import { scratchFolder } from './scratch';

/** The clone of a colleague who uses plain git. */
export class Checkout {
  readonly folder = scratchFolder();

  constructor(readonly remote: string) {
    git(this.folder, 'clone', '--quiet', remote, '.');
  }

  git(...args: string[]): string {
    return git(this.folder, ...args);
  }

  /** Checks a branch out as the remote has it now. */
  switchTo(branch: string): this {
    this.git('fetch', '--quiet', '--prune', '--force', '--tags', 'origin');
    this.git('checkout', '--quiet', '--force', '-B', branch, `origin/${branch}`);
    return this;
  }

  read(path: string): string | undefined {
    return existsSync(join(this.folder, path)) ? readFileSync(join(this.folder, path), 'utf8') : undefined;
  }

  /**
   * Null deletes. Returns the commit. The message varies, since commits with the same author, second and message would
   * pass for rewritten copies of each other.
   */
  commit(files: Record<string, string | null>, message = `Edit by hand ${randomUUID()}`): string {
    for (const [path, text] of Object.entries(files)) {
      const target = join(this.folder, path);
      mkdirSync(dirname(target), { recursive: true });
      if (text === null) rmSync(target);
      else writeFileSync(target, text);
    }
    this.git('add', '--all', '--force');
    this.git('commit', '--quiet', '--allow-empty', `--message=${message}`);
    return this.git('rev-parse', 'HEAD');
  }

  push(...flags: string[]): void {
    this.git('push', '--quiet', ...flags, 'origin', 'HEAD');
  }
}

/** Pushes a commit that replaces the first `old` in a file, whose path counts from the git root. Returns the commit. */
export function pushEdit(remote: string, path: string, old: string, replacement: string, branch = 'main'): string {
  const checkout = new Checkout(remote).switchTo(branch);
  const text = checkout.read(path);
  if (!text?.includes(old)) throw new Error(`${path} lacks "${old}":\n${text}`);
  const commit = checkout.commit({ [path]: text.replace(old, replacement) });
  checkout.push();
  return commit;
}
