import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import type { Files } from '@veranda/krm';
import type { LRUCache } from 'lru-cache';
import { parseRemote } from '../address/parse-address';
import type { Clock } from '../clock';
import type { GitCredential } from '../credentials/git-credentials';
import { runSignedIn } from '../credentials/run-signed-in';
import { signCommits } from '../signing/sign-commits';
import type { Signer } from '../signing/signer';
import type { CatFilePool } from './cat-file-pool';
import { DroppedCommits } from './dropped-commits';
import { asCacheFault, CacheFault, remoteFailure, unexplainedFailure, wordsOf } from './failures';
import { importStream, type NewCommit, withNewAncestors } from './fast-import';
import { Objects } from './objects';
import { type FilesInUse, readTreeFiles } from './read-files';
import { GUARDS, HEADS, MIRRORED, parseRefs, RECEIPTS, type Refs, type RefUpdates } from './refs';
import type { GitResult, GitRunner } from './runner';
import { SavedValues } from './saved-values';
import type { snapshotCaches } from './snapshots';

/** In the report of a fetch, with the start of the id that the ref had. */
const FORCED_UPDATE = /^ \+ ([0-9a-f]+)\.\.\./gm;

/** What all clones of a cache share. */
export interface GitServices {
  readonly ownFolder: string | undefined;
  readonly workTree?: string | undefined;
  readonly build: string | undefined;
  readonly runner: GitRunner;
  readonly readers: CatFilePool;
  readonly filesByTree: LRUCache<string, Files>;
  readonly filesInUse: FilesInUse;
  readonly snapshots: ReturnType<typeof snapshotCaches>;
  readonly clock: Clock;
  readonly signer: Signer;
}

/** The git commands on one bare clone. Any of them may throw a `CacheFault`; `Mirror` recovers from that. */
export class Clone {
  readonly objects: Objects;
  readonly saved: SavedValues;
  readonly dropped: DroppedCommits;
  /** A revision's checks all ask for its files at once. */
  readonly #reading = new Map<string, Promise<Files>>();

  constructor(
    readonly services: GitServices,
    private readonly folder: string,
    private readonly address: string,
    private readonly credential?: GitCredential,
  ) {
    this.objects = new Objects(services.readers, folder, services.signer.owner);
    this.saved = new SavedValues(folder, services.build);
    this.dropped = new DroppedCommits(`${folder}.dropped`);
  }

  /** Checked on use, so that a bad address fails like an unreachable one. */
  get url(): string {
    return parseRemote(this.address);
  }

  get exists(): boolean {
    return existsSync(this.folder);
  }

  get isShallow(): boolean {
    return existsSync(join(this.folder, 'shallow'));
  }

  get #isOwn(): boolean {
    const { ownFolder } = this.services;
    return ownFolder !== undefined && isAbsolute(this.url) && resolve(this.url).startsWith(ownFolder + sep);
  }

  async git(args: readonly string[], input?: Uint8Array | string): Promise<string> {
    const result = await this.services.runner.local(
      [`--git-dir=${this.folder}`, '--literal-pathspecs', ...args],
      input,
    );
    // merge-base answers "none" with a silent status 1.
    const isNo = args[0] === 'merge-base' && result.status === 1 && result.stderr === '';
    if (result.status !== 0 && !isNo) throw new CacheFault(wordsOf(result.stderr));
    return result.stdout;
  }

  talk(command: string, options: readonly string[], refspecs: readonly string[]): Promise<GitResult> {
    const args = [`--git-dir=${this.folder}`, command, '--progress', ...options, '--', this.url, ...refspecs];
    return this.#remote(args);
  }

  /** Asks the remote for its refs. It needs no clone, so it tells a dead remote from a damaged cache. */
  async listRemote(): Promise<{ refs: Refs; head: string | undefined }> {
    // Version 2 takes a second request, to ask for the same list with which version 0 begins.
    const args = ['-c', 'protocol.version=0', `--git-dir=${this.folder}.none`, 'ls-remote', '--symref', '--', this.url];
    const { stdout } = this.#expect(await this.#remote(args));
    return { refs: parseRefs(stdout), head: new RegExp(`^ref: ${HEADS}(.+)\tHEAD$`, 'm').exec(stdout)?.[1] };
  }

  /** Clones afresh. What was there stays until its replacement is whole. */
  async recreate(): Promise<void> {
    const fresh = `${this.folder}.new`;
    const options = [
      '--bare',
      '--no-local',
      '--progress',
      '--template=',
      ...[GUARDS, RECEIPTS].map((prefix) => `--config=remote.origin.fetch=${glob(prefix)}`),
    ];
    await remove(fresh);
    await mkdir(dirname(fresh), { recursive: true, mode: 0o700 }).catch(asCacheFault);
    const result = await this.#remote(['clone', ...options, '--', this.url, fresh]);
    if (result.status !== 0) throw remoteFailure(this.url, result) ?? new CacheFault(wordsOf(result.stderr));
    this.services.readers.forget(this.folder);
    await remove(this.folder);
    await rename(fresh, this.folder).catch(asCacheFault);
  }

  /** The branch that an empty remote's HEAD waits for. Git tells it only to a new clone. */
  async unbornHead(): Promise<string> {
    await this.recreate();
    return (await this.git(['symbolic-ref', 'HEAD'])).trim().slice(HEADS.length);
  }

  /** It notes what a force-push has taken off a branch since `known`. */
  async fetchRefs(known: Refs | undefined): Promise<void> {
    const report = await this.#fetch(['--prune', '--show-forced-updates'], MIRRORED.map(glob));
    const replaced = [...(report ?? '').matchAll(FORCED_UPDATE)].map(([, id = '']) => id);
    for (const [ref, id] of replaced.length > 0 ? (known ?? []) : []) {
      if (ref.startsWith(HEADS) && replaced.some((short) => id.startsWith(short)))
        await this.dropped.add(ref, await this.revList('--ignore-missing', id, `^${ref}`, '--'));
    }
  }

  /** Fetches a commit that no ref names, and keeps it. False if the remote does not serve it. */
  async fetchCommit(id: string): Promise<boolean> {
    const absent = /not our ref|unadvertised object|couldn't find remote/;
    return (await this.#fetch([], [`${id}:refs/veranda/pins/${id}`], absent)) !== undefined;
  }

  async localRefs(): Promise<Refs> {
    return parseRefs(await this.git(['for-each-ref', '--format=%(objectname)%09%(refname)', ...MIRRORED]));
  }

  async updateRefs(updates: RefUpdates): Promise<void> {
    const lines = [...updates].map(([name, id]) => (id === null ? `delete ${name}\n` : `update ${name} ${id}\n`));
    await this.git(['update-ref', '--stdin'], lines.join(''));
  }

  /** If there is a key, it signs `toSign` and their new ancestors. */
  async writeCommits(commits: readonly NewCommit[], toSign = commits): Promise<ReadonlyMap<NewCommit, string>> {
    const { input, order } = importStream(commits, this.services.clock.now());
    const ids = (await this.git(['fast-import', '--quiet', '--done'], input)).split('\n');
    const written = order.map((commit, index) => [commit, ids[index] ?? ''] as const);
    const { signer } = this.services;
    // Nobody checks Veranda's own storage, and a locked key should not stop the demo or the settings.
    const key = toSign.length === 0 || (signer.isUsersOwn && this.#isOwn) ? undefined : await signer.key();
    if (!key) return new Map(written);
    const wanted = withNewAncestors(toSign);
    const signed = await signCommits(
      this,
      key,
      written.flatMap(([commit, id]) => (wanted.has(commit) ? [id] : [])),
    );
    return new Map(written.map(([commit, id]) => [commit, signed.get(id) ?? id]));
  }

  async files(tree: string, cache = this.services.filesByTree): Promise<Files> {
    const files = cache.get(tree) ?? (await this.#read(tree));
    cache.set(tree, files);
    return files;
  }

  async revList(...args: string[]): Promise<string[]> {
    return (await this.git(['rev-list', ...args])).split('\n').filter((id) => id !== '');
  }

  async mergeBase(a: string, b: string): Promise<string | undefined> {
    return (await this.git(['merge-base', a, b])).trim() || undefined;
  }

  async reaches(tip: string | undefined, commit: string): Promise<boolean> {
    return tip !== undefined && (tip === commit || (await this.mergeBase(tip, commit)) === commit);
  }

  /** Gives git's report, or undefined if that says `absent`. */
  async #fetch(options: readonly string[], refspecs: readonly string[], absent?: RegExp): Promise<string | undefined> {
    const result = await this.talk('fetch', ['--no-tags', '--update-shallow', ...options], refspecs);
    if (result.status === 0) return result.stderr;
    if (absent?.test(result.stderr)) return undefined;
    throw remoteFailure(this.url, result) ?? new CacheFault(wordsOf(result.stderr));
  }

  #read(tree: string): Promise<Files> {
    const files =
      this.#reading.get(tree) ??
      readTreeFiles(this.objects, tree, this.services.filesInUse).finally(() => this.#reading.delete(tree));
    this.#reading.set(tree, files);
    return files;
  }

  #remote(args: readonly string[]): Promise<GitResult> {
    const { runner } = this.services;
    if (this.credential) return runSignedIn(runner, args, this.url, this.credential);
    return runner.remote(args, this.#isOwn ? { GIT_ALLOW_PROTOCOL: 'file' } : undefined);
  }

  #expect(result: GitResult): GitResult {
    if (result.status !== 0) throw remoteFailure(this.url, result) ?? unexplainedFailure(this.url, result);
    return result;
  }
}

function glob(prefix: string): string {
  return `+${prefix}*:${prefix}*`;
}

function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(asCacheFault);
}
