import { type Files, joinPaths } from '@veranda/krm';
import type { Mirror } from '../git/mirror';
import type { Plan, Written } from '../git/plan';
import { HEADS, type Refs } from '../git/refs';
import { View } from '../git/view';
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
  Write,
} from '../package-store';
import { ROOT_PACKAGE } from '../revision-name';
import { checkPackageFiles, checkPackageName, isUnpublished, wrongLifecycle } from '../rules';
import { Versions } from '../upstream/versions';
import { baselineOf, treeBefore } from './baseline';
import type { Change, RemoteState } from './change';
import { deletionRequest, removeRevision } from './deletion';
import { draftCommits } from './draft-commits';
import { createDraft, saveDraft } from './drafting';
import { findNames } from './find-names';
import { advanceGuard, guardRef } from './guard';
import { historyOf, treeAtVersion } from './history';
import { type GitRepository, pathOf } from './layout';
import { changeLifecycle } from './lifecycle';
import type { Entry, Listing } from './listing';
import { outsideChanges, setAside } from './outside';
import type { RegisteredBranches } from './registered-branches';
import { RevisionIndex } from './revision-index';
import { checkWritable } from './rules';

/** What a replica that has not caught up would wrongly answer. */
const MAY_BE_NEWER = ['no-such-revision', 'no-such-version', 'missing-branch'];

/** The revisions of one directory and branch of a git remote, in Porch's layout. See docs/git-storage.md. */
export class GitStore implements PackageStore {
  readonly versions: Versions;
  readonly #repository: GitRepository;
  readonly #index: RevisionIndex;
  readonly #view: View<Listing>;
  readonly #unregister: () => void;

  constructor(
    private readonly mirror: Mirror,
    repository: GitRepository,
    branches: RegisteredBranches,
  ) {
    this.#repository = { ...repository, directory: joinPaths(repository.directory) };
    this.versions = new Versions(mirror, repository.branch);
    this.#index = new RevisionIndex(mirror.clone, this.#repository, branches);
    this.#view = new View(
      mirror,
      (refs) => this.#index.at(refs),
      (a, b) => a.equals(b),
    );
    this.#unregister = branches.add(repository.branch, () => this.#view.reconsider());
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
    return this.#read(key, async (listing, entry) =>
      clone.files(version === undefined ? entry.tree : await treeAtVersion(clone, listing, entry, version)),
    );
  }

  history(key: RevisionKey, file?: string): Promise<readonly HistoryEntry[]> {
    return this.#read(key, (listing, entry) => historyOf(this.mirror.clone, listing, entry, file));
  }

  baseline(key: RevisionKey): Promise<Baseline> {
    return this.#read(key, async (listing, entry) => {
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
    return this.#read(key, async (listing, entry) =>
      isUnpublished(entry.revision)
        ? outsideChanges(clone, listing, entry, await draftCommits(clone, listing, entry))
        : [],
    );
  }

  findOnBranch(names: ReadonlySet<string>): Promise<readonly string[]> {
    const { objects } = this.mirror.clone;
    return this.#view.orFresh([], async ({ tip }) =>
      tip === undefined ? [] : findNames(objects, (await objects.commit(tip)).tree, names),
    );
  }

  heldBefore(key: RevisionKey): Promise<Files | undefined> {
    return this.#read(key, async (listing, entry) => {
      if (isUnpublished(entry.revision)) throw wrongLifecycle(entry.revision, 'It has not reached the branch');
      return this.#filesOf(await treeBefore(this.mirror.clone, listing, entry));
    });
  }

  deletionRequest(key: RevisionKey): Promise<DeletionRequest | undefined> {
    return this.#read(key, (listing, entry) => deletionRequest(this.mirror.clone, listing, entry));
  }

  async create(draft: NewDraft): Promise<StoredRevision> {
    if (!('source' in draft.origin) && draft.key.package !== ROOT_PACKAGE) checkPackageName(draft.key.package);
    checkPackageFiles(draft.files);
    const create = (): Promise<Written<string>> => this.#write(draft.key, (state) => createDraft(state, draft));
    const written = await create();
    const hasOnlyStartedBranch = written.result === HEADS + this.#repository.branch;
    return this.#revisionAfter(draft.key, hasOnlyStartedBranch ? await create() : written);
  }

  async save(write: Save): Promise<StoredRevision> {
    checkPackageFiles(write.files);
    return this.#writeRevision(write.key, (state) => saveDraft(state, write));
  }

  setAside(write: Write): Promise<StoredRevision> {
    return this.#writeRevision(write.key, (state) => setAside(state, write));
  }

  changeLifecycle(step: Step): Promise<StoredRevision> {
    return this.#writeRevision(step.key, (state) => changeLifecycle(state, step));
  }

  async remove(write: Write): Promise<void> {
    await this.#write(write.key, (state) => removeRevision(state, write));
    await this.#view.current();
  }

  async close(): Promise<void> {
    this.#view.close();
    this.#unregister();
  }

  async #filesOf(tree: string | undefined): Promise<Files | undefined> {
    return tree === undefined ? undefined : this.mirror.clone.files(tree);
  }

  #read<T>(key: RevisionKey, use: (listing: Listing, entry: Entry) => Promise<T>): Promise<T> {
    return this.#view.orFresh(MAY_BE_NEWER, (listing) => use(listing, listing.get(key)));
  }

  async #writeRevision(key: RevisionKey, decide: (state: RemoteState) => Promise<Change>): Promise<StoredRevision> {
    return this.#revisionAfter(key, await this.#write(key, decide));
  }

  async #revisionAfter(key: RevisionKey, { refs, result: ref }: Written<string>): Promise<StoredRevision> {
    // As this write left it, whatever others have done since.
    const listing = await this.mirror.read(() => this.#index.at(refs));
    await this.#view.current();
    return (listing.ofPackage(key.package).find((entry) => entry.ref === ref) ?? listing.get(key)).revision;
  }

  async #write(key: RevisionKey, decide: (state: RemoteState) => Promise<Change>): Promise<Written<string>> {
    const repository = this.#repository;
    const { clone } = this.mirror;
    checkWritable(repository, key.package);
    const path = pathOf(repository, key.package);

    return this.mirror.writes.add(path, async (refs: Refs): Promise<Plan<string>> => {
      const change = await decide({ clone, repository, listing: await this.#index.at(refs) });
      const updates = new Map(change.updates);
      for (const folder of updates.size > 0 ? [path, ...(change.alsoGuards ?? [])] : []) {
        updates.set(guardRef(folder), await advanceGuard(clone.objects, refs, folder, change));
      }
      return { updates, witness: guardRef(path), result: change.ref };
    });
  }
}
