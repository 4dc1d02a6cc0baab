import { isDeepStrictEqual } from 'node:util';
import { isObjectId } from '../../address/ref-name';
import type { Mirror } from '../../git/mirror';
import { HEADS } from '../../git/refs';
import type { Actor, RevisionKey, Save, StoredRevision, Write } from '../../package-store';
import type {
  Assembly,
  Candidate,
  Effect,
  Finish,
  Head,
  HostNews,
  Landing,
  PullRequestStore,
} from '../../pull-request-store';
import type { Snapshot } from '../../snapshot';
import type { Change, RemoteState } from '../change';
import { pathOf } from '../layout';
import type { PlainChange } from '../plain/writes';
import type { RevisionIndex } from '../revision-index';
import { finish, finishDeletion } from './finish';
import { editedRequests } from './foreign';
import { assemble, readHead, saveOfPushes } from './head';
import { candidatesFor, isOnBranch, landingAt } from './landing';
import { NO_FOLDER, partOf } from './part';

/** How a store reads and writes its remote. */
interface StoreAccess {
  readonly mirror: Mirror;
  readonly index: RevisionIndex;
  read<T>(use: (state: RemoteState) => Promise<T>): Promise<T>;
  /** Gives the revision afterwards, if there is one. */
  write(key: RevisionKey, decide: (state: RemoteState) => Promise<Change>): Promise<StoredRevision | undefined>;
  /** `use` sees the remote as the write left it. */
  writeBranch<T>(
    decide: (state: RemoteState) => Promise<PlainChange>,
    use: (state: RemoteState) => Promise<T>,
  ): Promise<T>;
  save(write: Save): Promise<unknown>;
}

export class GitPullRequests implements PullRequestStore {
  constructor(private readonly store: StoreAccess) {}

  async tell(part: Partial<HostNews>): Promise<void> {
    const { mirror, index } = this.store;
    const { clone } = mirror;
    // A fork's commits are on no branch of this remote, nor may those of a merged one be.
    for (const { branch, commit, merge } of part.foreign ?? []) {
      if (
        (branch !== undefined && !merge) ||
        !isObjectId(commit) ||
        (await mirror.read(() => clone.objects.find(commit)))
      )
        continue;
      await mirror.exclusive(() => clone.fetchCommit(commit));
    }
    const news = { ...index.news, ...part };
    if (!isDeepStrictEqual(news, index.news)) index.news = news;
  }

  foreign(): Promise<readonly StoredRevision[]> {
    return this.store.read(async ({ listing }) => listing.foreign.map(({ revision }) => revision));
  }

  edited(): Promise<number[]> {
    return this.store.read(async (state) => editedRequests(state));
  }

  tip(): Promise<string> {
    return this.store.read(async ({ listing }) => listing.tip ?? '');
  }

  isOnBranch(commit: string): Promise<boolean> {
    return this.store.read((state) => isOnBranch(state, commit));
  }

  effectOf(key: RevisionKey): Promise<Effect> {
    return this.store.read(async (state) => {
      const part = await partOf(state, state.listing.get(key));
      return { content: part.content, changesBranch: !(await part.isIn(state.listing.tip as string)) };
    });
  }

  contentAt(name: string, commit?: string): Promise<string> {
    return this.store.read(
      async ({ clone, repository, listing }) =>
        (await clone.objects.folderAt(commit ?? listing.tip, pathOf(repository, name)))?.id ?? NO_FOLDER,
    );
  }

  snapshotAt(commit: string): Promise<Snapshot> {
    return this.store.read((state) => state.snapshotAt(commit));
  }

  head(branch: string, packages: readonly string[]): Promise<Head | undefined> {
    return this.store.read((state) => readHead(state, branch, packages));
  }

  async assemble(assembly: Assembly): Promise<Head> {
    const packages = assembly.revisions.map(({ key }) => key.package);
    const head = await this.store.writeBranch(
      (state) => assemble(state, assembly),
      (state) => readHead(state, assembly.branch, packages),
    );
    return head as Head;
  }

  async adopt(write: Pick<Write, 'key' | 'version'>, head: Head): Promise<void> {
    await this.store.save(await this.store.read((state) => saveOfPushes(state, write, head)));
  }

  removeBranch(branch: string, commit: string): Promise<void> {
    const ref = HEADS + branch;
    return this.store.writeBranch(
      async ({ listing }) => ({ ref, updates: listing.refs.get(ref) === commit ? [[ref, null]] : [] }),
      async () => undefined,
    );
  }

  candidates(key: RevisionKey, head: { branch: string; commit: string } | undefined): Promise<readonly Candidate[]> {
    return this.store.read((state) => candidatesFor(state, state.listing.get(key), head));
  }

  landingAt(commit: string, of: { head?: string; workspace?: string }): Promise<Landing | undefined> {
    return this.store.read((state) => landingAt(state, commit, of));
  }

  async finish(write: Finish): Promise<StoredRevision> {
    return (await this.store.write(write.key, (state) => finish(state, write))) as StoredRevision;
  }

  async finishDeletion(key: RevisionKey, actor: Actor): Promise<void> {
    await this.store.write(key, (state) => finishDeletion(state, key, actor));
  }
}
