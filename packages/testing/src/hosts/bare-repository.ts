import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git } from '../git';
import { scratchFolder } from '../scratch';
import type { MergeMethod } from './host-under-test';

/** Making one and reading its refs start no program, so that a thousand of them are cheap. */
export class BareRepository {
  constructor(readonly folder: string) {
    for (const part of ['objects', 'refs']) mkdirSync(join(folder, part), { recursive: true });
    writeFileSync(join(folder, 'HEAD'), 'ref: refs/heads/main\n');
    writeFileSync(join(folder, 'config'), '[core]\n\tbare = true\n[receive]\n\tautogc = false\n[gc]\n\tauto = 0\n');
  }

  git(...args: string[]): string {
    return git(this.folder, ...args);
  }

  tip(branch: string): string | undefined {
    return tipIn(this.folder, branch);
  }

  setRef(ref: string, commit: string): void {
    mkdirSync(dirname(join(this.folder, ref)), { recursive: true });
    writeFileSync(join(this.folder, ref), `${commit}\n`);
  }

  /** Writes a commit that no ref names yet. */
  commit(parent: string | undefined, files: Record<string, string | null>, signingKey?: string): string {
    const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const changes = Object.entries(files).map(([path, text]) =>
      text === null ? `D ${path}\n` : `M 100644 inline ${path}\n${data(text)}`,
    );
    const message = `Edit ${Object.keys(files)[0] ?? 'nothing'}`;
    const input = [
      'commit refs/scratch\nmark :1\ncommitter Tester <tester@example.com> now\n',
      data(message),
      parent ? `from ${parent}\n` : '',
      ...changes,
      '\nget-mark :1\nreset refs/scratch\n',
    ].join('');
    const options = { cwd: this.folder, input, encoding: 'utf8' } as const;
    const commit = execFileSync('git', ['fast-import', '--quiet', '--date-format=now'], options).trim();
    if (!signingKey) return commit;
    const sign = ['-c', 'gpg.format=ssh', 'commit-tree', `-S${signingKey}`, '-m', message];
    return this.git(...sign, ...(parent ? ['-p', parent] : []), `${commit}^{tree}`);
  }

  compare(base: string, head: string): Comparison {
    const common = attempt(() => this.git('merge-base', base, head));
    const commits = this.git('rev-list', `${base}..${head}`).split('\n').filter(Boolean);
    return {
      isBehind: common !== base,
      hasConflicts: common !== base && this.#mergedTree(base, head) === undefined,
      signed: commits.map((commit) => /^gpgsig /m.test(this.git('cat-file', 'commit', commit))),
    };
  }

  /** The commit that `base` would move to. */
  merged(base: string, head: string, method: MergeMethod, message: string): string {
    if (method === 'rebase') return this.#rebased(base, head);
    if (method === 'fast-forward') {
      this.git('merge-base', '--is-ancestor', base, head);
      return head;
    }
    const tree = this.#mergedTree(base, head);
    if (!tree) throw new Error('The branches conflict.');
    return this.git('commit-tree', '-p', base, ...(method === 'merge' ? ['-p', head] : []), '-m', message, tree);
  }

  #mergedTree(base: string, head: string): string | undefined {
    return attempt(() => this.git('merge-tree', '--write-tree', base, head));
  }

  #rebased(base: string, head: string): string {
    const tree = scratchFolder();
    this.git('worktree', 'add', '--quiet', '--detach', tree, head);
    try {
      // Another committer makes new commits even where the base has not moved.
      git(tree, '-c', 'user.name=Host', 'rebase', '--quiet', '--force-rebase', base);
      return git(tree, 'rev-parse', 'HEAD');
    } finally {
      rmSync(tree, { recursive: true, force: true });
      this.git('worktree', 'prune');
    }
  }
}

export interface Comparison {
  readonly isBehind: boolean;
  readonly hasConflicts: boolean;
  /** For each commit of the head, whether it has a signature. None is verified. */
  readonly signed: readonly boolean[];
}

export function tipIn(folder: string, branch: string): string | undefined {
  const ref = `refs/heads/${branch}`;
  const loose = attempt(() => readFileSync(join(folder, ref), 'utf8').trim());
  if (loose || !existsSync(join(folder, 'packed-refs'))) return loose;
  const lines = readFileSync(join(folder, 'packed-refs'), 'utf8').split('\n');
  return lines.find((line) => line.endsWith(` ${ref}`))?.split(' ')[0];
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
