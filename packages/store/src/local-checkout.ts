import { existsSync, lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileFromBytes, joinPaths, type PackageFile, VerandaError } from '@veranda/krm';
import { CatFilePool } from './git/cat-file-pool';
import { parseCommit } from './git/commit';
import { wordsOf } from './git/failures';
import { Objects } from './git/objects';
import { HEADS } from './git/refs';
import { GitRunner } from './git/runner';
import { Snapshots } from './git/snapshots';
import { type Snapshot, withChanges } from './snapshot';

/** A git checkout on this machine. It is only read. */
export class LocalCheckout {
  readonly #objects: Objects;
  readonly #snapshots: Snapshots;

  private constructor(
    private readonly runner: GitRunner,
    /** The top of the work tree. */
    readonly root: string,
    gitFolder: string,
    /** The folder that was opened, from the top. */
    readonly directory: string,
  ) {
    this.#objects = new Objects(new CatFilePool(runner), gitFolder);
    this.#snapshots = new Snapshots({ git: (args) => this.#git(args), object: (id) => this.#objects.get(id) });
  }

  /** Undefined if the folder lies in no checkout. */
  static async open(folder: string): Promise<LocalCheckout | undefined> {
    if (!existsSync(folder)) throw new VerandaError('not-found', 'no-such-folder', `There is no folder ${folder}.`);
    const runner = new GitRunner();
    const { status, stdout, stderr } = await runner.local([
      '-C',
      resolve(folder),
      'rev-parse',
      '--show-toplevel',
      '--absolute-git-dir',
      '--show-prefix',
    ]);
    if (status !== 0 && /not a git repository/.test(stderr)) return undefined;
    if (status !== 0) throw gitFailed(stderr);
    const [root = '', gitFolder = '', prefix = ''] = stdout.split('\n');
    return new LocalCheckout(runner, root, gitFolder, joinPaths(prefix));
  }

  async at(revision: string): Promise<Snapshot> {
    const commit = await this.#objects.find(`${revision}^{commit}`);
    if (commit) return this.#snapshots.of(parseCommit(commit).tree);
    const message = `This checkout has no revision "${revision}". Fetch it first; in CI, a shallow clone may lack it.`;
    throw new VerandaError('not-found', 'no-such-ref', message);
  }

  /** As `git add --all` would commit it. */
  async workTree(): Promise<Snapshot> {
    const [head, status] = await Promise.all([
      this.#objects.find('HEAD').then((found) => (found ? this.at('HEAD') : new Map())),
      this.#git([
        '--no-optional-locks',
        'status',
        '--porcelain',
        '-z',
        '--untracked-files=all',
        '--no-renames',
        '--ignore-submodules',
      ]),
    ]);
    const paths = status
      .split('\0')
      .slice(0, -1)
      .map((row) => row.slice('XY '.length));
    return withChanges(head, new Map(paths.map((path) => [path, fileOnDisk(join(this.root, path))])));
  }

  /** The addresses of its remotes, with that of `origin` first. A token in one, as CI jobs have, is left out. */
  async remotes(): Promise<string[]> {
    const { stdout } = await this.runner.local([
      '-C',
      this.root,
      'config',
      '-z',
      '--get-regexp',
      '^remote\\..*\\.url$',
    ]);
    const rows = stdout
      .split('\0')
      .slice(0, -1)
      .map((row) => row.split('\n'));
    return rows
      .sort(([a], [b]) => Number(b === 'remote.origin.url') - Number(a === 'remote.origin.url'))
      .map(([, url = '']) => url.replace(/^(https?:\/\/)[^/]*@/i, '$1'));
  }

  /** The branch that is checked out, and the one that `origin` has as its default. */
  async branches(): Promise<{ current: string | undefined; default: string | undefined }> {
    const nameIn = async (ref: string, prefix: string): Promise<string | undefined> =>
      (await this.runner.local(['-C', this.root, 'symbolic-ref', '--quiet', ref])).stdout.trim().slice(prefix.length) ||
      undefined;
    const [current, origin] = await Promise.all([
      nameIn('HEAD', HEADS),
      nameIn('refs/remotes/origin/HEAD', 'refs/remotes/origin/'),
    ]);
    return { current, default: origin };
  }

  close(): Promise<void> {
    return this.runner.close();
  }

  async #git(args: readonly string[]): Promise<string> {
    const { status, stdout, stderr } = await this.runner.local(['-C', this.root, ...args]);
    if (status !== 0) throw gitFailed(stderr);
    return stdout;
  }
}

function fileOnDisk(location: string): PackageFile | undefined {
  const stats =
    existsSync(dirname(location)) &&
    statSync(dirname(location)).isDirectory() &&
    lstatSync(location, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) return { content: readlinkSync(location), mode: 'symlink' };
  return stats.isFile()
    ? fileFromBytes(readFileSync(location), stats.mode & 0o100 ? 'executable' : 'regular')
    : undefined;
}

function gitFailed(stderr: string): VerandaError {
  return new VerandaError('invalid', 'git-failed', `Git cannot read the checkout: ${wordsOf(stderr)}`);
}
