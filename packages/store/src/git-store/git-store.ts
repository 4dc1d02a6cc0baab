import { type Files, joinPaths } from '@veranda/krm';
import type { Mirror } from '../git/mirror';
import type { Plan, Written } from '../git/plan';
import type { Refs } from '../git/refs';
import { View } from '../git/view';
import type {
  Baseline,
  HistoryEntry,
  Lifecycle,
  NewDraft,
  PackageStore,
  RevisionKey,
  Save,
  StoredRevision,
  Write,
} from '../package-store';
import { ROOT_PACKAGE } from '../revision-name';
import { checkPackageFiles, checkPackageName, isUnpublished, wrongLifecycle } from '../rules';
import { baselineOf } from './baseline';
import type { Change, Situation } from './change';
import { removeRevision } from './deletion';
import { createDraft, saveDraft } from './drafting';
import { advanceGuard, guardRef } from './guard';
import { historyOf, treeAtVersion } from './history';
import { type GitRepository, pathOf } from './layout';
import { changeLifecycle } from './lifecycle';
import type { Entry, Listing } from './listing';
import { RevisionIndex } from './revision-index';
import { checkWritable } from './rules';

/** What a replica that has not caught up would wrongly answer. */
const MAY_BE_NEWER = ['no-such-revision', 'no-such-version', 'missing-branch'];

/** The revisions of one directory and branch of a git remote, in Porch's layout. See docs/git-storage.md. */
export class GitStore implements PackageStore {
  readonly #repository: GitRepository;
  readonly #index: RevisionIndex;
  readonly #view: View<Listing>;

  constructor(
    private readonly mirror: Mirror,
    repository: GitRepository,
  ) {
    this.#repository = { ...repository, directory: joinPaths(repository.directory) };
    this.#index = new RevisionIndex(mirror.clone, this.#repository);
    this.#view = new View(
      mirror,
      (refs) => this.#index.at(refs),
      (a, b) => a.equals(b),
    );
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
    const { clone } = this.mirror;
    const filesOf = async (tree: string | undefined): Promise<Files | undefined> =>
      tree ? clone.files(tree) : undefined;
    return this.#read(key, async (listing, entry) => {
      if (!isUnpublished(entry.revision))
        throw wrongLifecycle(entry.revision, 'Only drafts and proposals can fall behind');
      const { began, current, stale, mark } = await baselineOf(clone, listing, entry);
      return { began: await filesOf(began), current: await filesOf(current), stale, mark };
    });
  }

  async create(draft: NewDraft): Promise<StoredRevision> {
    if (!('source' in draft.origin) && draft.key.package !== ROOT_PACKAGE) checkPackageName(draft.key.package);
    checkPackageFiles(draft.files);
    return this.#writeRevision(draft.key, (situation) => createDraft(situation, draft));
  }

  async save(write: Save): Promise<StoredRevision> {
    checkPackageFiles(write.files);
    return this.#writeRevision(write.key, (situation) => saveDraft(situation, write));
  }

  changeLifecycle(write: Write & { readonly to: Lifecycle }): Promise<StoredRevision> {
    return this.#writeRevision(write.key, (situation) => changeLifecycle(situation, write, write.to));
  }

  async remove(write: Write): Promise<void> {
    await this.#write(write.key, (situation) => removeRevision(situation, write));
    await this.#view.current();
  }

  async close(): Promise<void> {
    this.#view.close();
  }

  #read<T>(key: RevisionKey, use: (listing: Listing, entry: Entry) => Promise<T>): Promise<T> {
    return this.#view.orFresh(MAY_BE_NEWER, (listing) => use(listing, listing.get(key)));
  }

  async #writeRevision(key: RevisionKey, decide: (situation: Situation) => Promise<Change>): Promise<StoredRevision> {
    const { refs, result: ref } = await this.#write(key, decide);
    // As this write left it, whatever others have done since.
    const listing = await this.mirror.read(() => this.#index.at(refs));
    await this.#view.current();
    return (listing.ofPackage(key.package).find((entry) => entry.ref === ref) ?? listing.get(key)).revision;
  }

  async #write(key: RevisionKey, decide: (situation: Situation) => Promise<Change>): Promise<Written<string>> {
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
