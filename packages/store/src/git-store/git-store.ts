import { type Files, hasCode, joinPaths, messageOf, VerandaError } from '@veranda/krm';
import type { Mirror } from '../git/mirror';
import type { Plan, Written } from '../git/plan';
import { HEADS, type Refs } from '../git/refs';
import { View } from '../git/view';
import type { WriteOptions } from '../git/write-queue';
import { checkFiles } from '../limits';
import type {
  Baseline,
  DeletionRequest,
  HistoryEntry,
  NewDraft,
  PackageStore,
  RevisionKey,
  Save,
  Step,
  StoredRevision,
  Surroundings,
  Write,
} from '../package-store';
import type { PullRequestStore } from '../pull-request-store';
import { ROOT_PACKAGE } from '../revision-name';
import { checkPackageFiles, checkPackageName, isUnpublished, notWhole, titleOf, wrongLifecycle } from '../rules';
import { Versions } from '../upstream/versions';
import { baselineOf, treeBefore } from './baseline';
import type { Change, RemoteState } from './change';
import { Commits } from './commits';
import { deletionRequest, removeRevision } from './deletion';
import { draftCommits } from './draft-commits';
import { createDraft, saveDraft } from './drafting';
import { advanceGuard, guardRef } from './guard';
import { historyOf, treeAtVersion } from './history';
import { type GitRepository, pathOf } from './layout';
import { changeLifecycle } from './lifecycle';
import type { Entry, Listing } from './listing';
import { outsideChanges, setAside } from './outside';
import { pathsOutsidePlain } from './plain/changes';
import { branchEntry, historyOfPublished, pastChanges } from './plain/entries';
import {
  createPlainDraft,
  movePlainDraft,
  type PlainChange,
  publishPlain,
  removePlainDraft,
  savePlainDraft,
  setAsideFromPlain,
} from './plain/writes';
import { foreignHistory, moveForeign } from './pull-requests/foreign';
import { GitPullRequests } from './pull-requests/git-pull-requests';
import { purgeFault } from './purged';
import type { RegisteredBranches } from './registered-branches';
import { RevisionIndex } from './revision-index';
import { checkWritable } from './rules';
import { surroundingsOf } from './surroundings';

/** What a replica that has not caught up would wrongly answer. */
const MAY_BE_NEWER = ['no-such-revision', 'no-such-version', 'missing-branch'];

/** The revisions of one directory and branch of a git remote, in Porch's layout. See docs/git-storage.md. */
export class GitStore implements PackageStore {
  readonly versions: Versions;
  readonly commits: Commits;
  readonly pullRequests: PullRequestStore;
  readonly #repository: GitRepository;
  readonly #index: RevisionIndex;
  readonly #view: View<Listing>;
  readonly #unregister: () => void;
  readonly #past = new WeakMap<Listing, Entry[]>();

  constructor(
    private readonly mirror: Mirror,
    repository: GitRepository,
    branches: RegisteredBranches,
  ) {
    this.#repository = { ...repository, directory: joinPaths(repository.directory) };
    this.versions = new Versions(mirror, repository.branch);
    this.commits = new Commits(mirror);
    this.#index = new RevisionIndex(mirror.clone, this.#repository, branches);
    this.#view = new View(
      mirror,
      (refs) => this.#index.at(refs),
      (a, b) => a.equals(b),
    );
    this.#unregister = branches.add(repository.branch, () => this.#view.reconsider());
    this.pullRequests = new GitPullRequests({
      mirror,
      index: this.#index,
      read: (use) => this.#view.orFresh(MAY_BE_NEWER, (listing) => use(this.#state(listing))),
      write: async (key, decide) => (await this.#after(await this.#write(key, decide))).find(key)?.revision,
      writeBranch: async (decide, use) => {
        const listing = await this.#after(await this.#writePlain(decide));
        return mirror.read(() => use(this.#state(listing)));
      },
      save: (write) => this.save(write),
    });
  }

  list(): Promise<readonly StoredRevision[]> {
    return this.#view.orFresh(['missing-branch'], async ({ revisions }) => revisions);
  }

  refresh(): Promise<void> {
    return this.#view.refresh();
  }

  watch(listener: () => void): () => void {
    return this.#view.watch(listener);
  }

  readFiles(key: RevisionKey, version?: string): Promise<Files> {
    const { clone } = this.mirror;
    return this.#read(key, async (listing, entry) => {
      if (entry.revision.isPlain) throw notWhole(entry.revision);
      return clone.files(version === undefined ? entry.tree : await treeAtVersion(clone, listing, entry, version));
    });
  }

  snapshots(key: RevisionKey, version?: string): Promise<Surroundings> {
    return this.#read(key, (listing, entry) => surroundingsOf(this.#state(listing), entry, version));
  }

  pastChanges(): Promise<readonly StoredRevision[]> {
    return this.#view.orFresh([], async (listing) =>
      (await this.#pastChanges(listing)).map(({ revision }) => revision),
    );
  }

  history(key: RevisionKey, file?: string): Promise<readonly HistoryEntry[]> {
    const { clone } = this.mirror;
    return this.#read(key, async (listing, entry) => {
      const { revision } = entry;
      if (revision.foreign) return foreignHistory(clone, entry, file);
      return revision.isPlain && !isUnpublished(revision)
        ? historyOfPublished(clone, listing, entry, file)
        : historyOf(clone, listing, entry, file);
    });
  }

  baseline(key: RevisionKey): Promise<Baseline> {
    return this.#read(key, async (listing, entry) => {
      if (entry.revision.isPlain) throw notWhole(entry.revision);
      if (!isUnpublished(entry.revision))
        throw wrongLifecycle(entry.revision, 'Only drafts and proposals can fall behind');
      const { began, current, stale } = await baselineOf(this.mirror.clone, listing, entry);
      // A draft is a ref, so the remote is not empty and has the branch.
      const mark = listing.tip as string;
      return { began: await this.#filesOf(began), current: await this.#filesOf(current), stale, mark };
    });
  }

  outsideChanges(key: RevisionKey): Promise<readonly string[]> {
    const { clone } = this.mirror;
    return this.#read(key, async (listing, entry) => {
      if (!isUnpublished(entry.revision)) return [];
      return entry.revision.isPlain
        ? pathsOutsidePlain(await surroundingsOf(this.#state(listing), entry), entry)
        : outsideChanges(clone, listing, entry, await draftCommits(clone, listing, entry));
    });
  }

  purgeFault(key: RevisionKey): Promise<string | undefined> {
    return this.#read(key, async (listing, entry) =>
      isUnpublished(entry.revision) ? purgeFault(this.#state(listing), entry) : undefined,
    );
  }

  heldBefore(key: RevisionKey): Promise<Files | undefined> {
    return this.#read(key, async (listing, entry) => {
      if (entry.revision.isPlain) throw notWhole(entry.revision);
      if (isUnpublished(entry.revision)) throw wrongLifecycle(entry.revision, 'It has not reached the branch');
      return this.#filesOf(await treeBefore(this.mirror.clone, listing, entry));
    });
  }

  deletionRequest(key: RevisionKey): Promise<DeletionRequest | undefined> {
    return this.#read(key, (listing, entry) => deletionRequest(this.mirror.clone, listing, entry));
  }

  async create(draft: NewDraft): Promise<StoredRevision> {
    const source = 'source' in draft.origin ? draft.origin.source : undefined;
    if (source?.isPlain) {
      checkFiles(draft.files);
      return this.#revisionAfter(draft.key, await this.#writePlain((state) => createPlainDraft(state, draft, source)));
    }
    if (!source) checkPackageName(draft.key.package);
    checkPackageFiles(draft.files);
    const create = (): Promise<Written<string>> => this.#write(draft.key, (state) => createDraft(state, draft));
    const written = await create();
    const hasOnlyStartedBranch = written.result === HEADS + this.#repository.branch;
    return this.#revisionAfter(draft.key, hasOnlyStartedBranch ? await create() : written);
  }

  async save(write: Save): Promise<StoredRevision> {
    ((await this.#is(write.key, 'isPlain')) ? checkFiles : checkPackageFiles)(write.files);
    // The others also rest on the branch, or on a pull request.
    const isSelfContained = !write.caughtUpWith && !write.amendsProposal && !(await this.#is(write.key, 'foreign'));
    const written = await this.#writeEither(write, saveDraft, savePlainDraft, { isSelfContained });
    return this.#revisionAfter(write.key, written);
  }

  async setAside(write: Write): Promise<StoredRevision> {
    return this.#revisionAfter(write.key, await this.#writeEither(write, setAside, setAsideFromPlain));
  }

  async changeLifecycle(step: Step): Promise<StoredRevision> {
    if (await this.#is(step.key, 'foreign'))
      return this.#revisionAfter(step.key, await this.#writePlain((state) => moveForeign(state, step)));
    if (step.to === 'Published' && (await this.#is(step.key, 'isPlain'))) return this.#publishPlain(step);
    return this.#revisionAfter(step.key, await this.#writeEither(step, changeLifecycle, movePlainDraft));
  }

  async remove(write: Write): Promise<void> {
    await this.#writeEither(write, removeRevision, removePlainDraft);
    await this.#view.current();
  }

  async close(): Promise<void> {
    this.#view.close();
    this.#index.save();
    this.#unregister();
  }

  async #filesOf(tree: string | undefined): Promise<Files | undefined> {
    return tree === undefined ? undefined : this.mirror.clone.files(tree);
  }

  #read<T>(key: RevisionKey, use: (listing: Listing, entry: Entry) => Promise<T>): Promise<T> {
    return this.#view.orFresh(MAY_BE_NEWER, async (listing) => {
      const isMeant = ({ workspace }: Entry): boolean => key.package === ROOT_PACKAGE && workspace === key.workspace;
      const entry = listing.find(key) ?? (await this.#pastChanges(listing)).find(isMeant);
      return use(listing, entry ?? listing.get(key));
    });
  }

  #state(listing: Listing): RemoteState {
    const { mirror } = this;
    return {
      clone: mirror.clone,
      repository: this.#repository,
      listing,
      snapshotAt: (commit) => mirror.snapshotAt(commit),
    };
  }

  async #pastChanges(listing: Listing): Promise<Entry[]> {
    const entries = this.#past.get(listing) ?? (await pastChanges(this.#state(listing)));
    this.#past.set(listing, entries);
    return entries;
  }

  async #is(key: RevisionKey, trait: 'isPlain' | 'foreign'): Promise<boolean> {
    return key.package === ROOT_PACKAGE && this.#read(key, async (_listing, { revision }) => !!revision[trait]);
  }

  /** Two pushes. A proposal that is left by the first has nothing more to publish, so approving it again is safe. */
  async #publishPlain(step: Step): Promise<StoredRevision> {
    const { refs } = await this.#writePlain((state) => publishPlain(state, step));
    const commit = refs.get(HEADS + this.#repository.branch) as string;
    await this.#writePlain((state) => removePlainDraft(state, step)).catch((error: unknown) => {
      // What was pushed to it meanwhile stays a proposal.
      if (hasCode(error, 'stale-version') || hasCode(error, 'no-such-revision')) return;
      const message = `${titleOf(step.key)} is published, but its branch could not be deleted. Discard it. ${messageOf(error)}`;
      throw new VerandaError('conflict', 'branch-left', message);
    });
    const published = (await this.pastChanges()).find(
      (it) => it.version === commit && it.workspace === step.key.workspace,
    );
    // The branch may no longer be listed, if it has no target left.
    const tip = await this.mirror.read(() => this.mirror.clone.objects.commit(commit));
    return published ?? branchEntry(this.#repository, tip).revision;
  }

  async #writeEither<W extends Write>(
    write: W,
    ofKpt: (state: RemoteState, write: W) => Promise<Change>,
    ofPlain: (state: RemoteState, write: W) => Promise<PlainChange>,
    options?: WriteOptions,
  ): Promise<Written<string>> {
    return (await this.#is(write.key, 'isPlain'))
      ? this.#writePlain((state) => ofPlain(state, write), options)
      : this.#write(write.key, (state) => ofKpt(state, write), options);
  }

  /** It claims the whole repository, and so is pushed by itself. */
  #writePlain(decide: (state: RemoteState) => Promise<PlainChange>, options?: WriteOptions): Promise<Written<string>> {
    const plan = async (refs: Refs): Promise<Plan<string>> => {
      const { ref, updates } = await decide(this.#state(await this.#index.at(refs)));
      return { updates: new Map(updates), witness: ref, result: ref };
    };
    return this.mirror.writes.add('', plan, options);
  }

  /** The remote as a write left it, whatever others have done since. */
  async #after({ refs }: Written<string>): Promise<Listing> {
    const listing = await this.mirror.read(() => this.#index.at(refs));
    await this.#view.current();
    return listing;
  }

  async #revisionAfter(key: RevisionKey, written: Written<string>): Promise<StoredRevision> {
    const [listing, ref] = [await this.#after(written), written.result];
    return (listing.ofPackage(key.package).find((entry) => entry.ref === ref) ?? listing.get(key)).revision;
  }

  async #write(
    key: RevisionKey,
    decide: (state: RemoteState) => Promise<Change>,
    options?: WriteOptions,
  ): Promise<Written<string>> {
    const repository = this.#repository;
    const { clone } = this.mirror;
    checkWritable(repository, key.package);
    const path = pathOf(repository, key.package);

    const plan = async (refs: Refs): Promise<Plan<string>> => {
      const change = await decide(this.#state(await this.#index.at(refs)));
      const updates = new Map(change.updates);
      for (const folder of updates.size > 0 ? [path, ...(change.alsoGuards ?? [])] : []) {
        updates.set(guardRef(folder), await advanceGuard(clone.objects, refs, folder, change));
      }
      return { updates, witness: guardRef(path), result: change.ref };
    };
    return this.mirror.writes.add(path, plan, options);
  }
}
