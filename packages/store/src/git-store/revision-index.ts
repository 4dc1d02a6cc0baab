import { isRefName } from '../address/ref-name';
import type { Clone } from '../git/clone';
import { annotationsOf, noteOf } from '../git/messages';
import type { Commit } from '../git/object-formats';
import { HEADS, type Refs } from '../git/refs';
import type { GitLock, StoredRevision } from '../package-store';
import type { HostNews } from '../pull-request-store';
import { ROOT_PACKAGE } from '../revision-name';
import { isUnpublished } from '../rules';
import { holdsPlainTarget, packageIn, packagesOf, type Searched, searchFolder } from './find-packages';
import { lastChanges } from './last-changes';
import {
  branchTip,
  type GitRepository,
  numberOf,
  PLAIN_DRAFTS,
  packageNameOf,
  parseRevisionRef,
  receiptRef,
  refOf,
  workspaceOf,
} from './layout';
import { type Entry, Listing } from './listing';
import { Ownership, recordedBranch } from './ownership';
import { branchEntry, draftEntry, isOfOtherDirectory, publishedWorkspace } from './plain/entries';
import { foreignEntry } from './pull-requests/foreign';
import type { RegisteredBranches } from './registered-branches';

type Stamp = Pick<StoredRevision, 'updatedBy' | 'updatedAt'>;

/** Turns refs into revisions. It remembers the last pass by object id, so the next reads only what changed. */
export class RevisionIndex {
  /** Replaced as a whole. */
  news: HostNews = { merged: [], foreign: [] };
  readonly #listings = new WeakMap<
    Refs,
    { registered: readonly string[]; news: HostNews; listing: Promise<Listing> }
  >();
  readonly #ownership: Ownership;
  #branchEntries = new Map<string, Entry>();
  #byRef = new Map<string, { readonly id: string; readonly entry: Entry | undefined }>();
  #searched: Searched | undefined;
  #plainEntry: Entry | undefined;
  #stamps = new Map<string, Stamp>();

  constructor(
    private readonly clone: Clone,
    private readonly repository: GitRepository,
    private readonly branches: RegisteredBranches,
  ) {
    this.#ownership = new Ownership(clone, repository.branch);
  }

  at(refs: Refs): Promise<Listing> {
    const [known, registered] = [this.#listings.get(refs), this.branches.names];
    const { news } = this;
    if (known?.registered === registered && known.news === news) return known.listing;
    const listing = this.#list(refs, registered, news);
    this.#listings.set(refs, { registered, news, listing });
    listing.catch(() => this.#listings.delete(refs));
    return listing;
  }

  async #list(refs: Refs, registered: readonly string[], news: HostNews): Promise<Listing> {
    const tip = branchTip(this.repository, refs);
    const all = await this.#namedByRefs(refs);
    const ancestry = this.#ownership.ancestryOf(this.repository.branch);
    const ofBranch = await this.#ownership.own(all, refs, registered);
    const elsewhere = await Promise.all(
      ofBranch.map((it) => isOfOtherDirectory(this.clone.objects, ancestry, tip, it)),
    );
    const named = ofBranch.filter((_entry, at) => !elsewhere[at]);
    const isIn = (entries: readonly Entry[], ref: string): boolean => entries.some((entry) => entry.ref === ref);
    const isForOtherBranch = (ref: string): boolean => isIn(all, ref) && !isIn(named, ref);
    const onBranch = tip === undefined ? [] : await this.#onBranch(tip, named);
    const plain = tip === undefined ? [] : await this.#plain(tip, named);
    const requests = news.foreign.map((it) => foreignEntry(this.clone, this.repository, { refs, tip, ancestry }, it));
    const foreign = (await Promise.all(requests)).flatMap((entry) => entry ?? []);
    return new Listing({ refs, tip, ancestry, registered, isForOtherBranch, news, foreign }, [
      ...withoutOtherRoot([...named, ...onBranch], plain.length > 0).map((entry) => withDeletionMark(entry, refs)),
      ...plain,
    ]);
  }

  async #namedByRefs(refs: Refs): Promise<Entry[]> {
    const byRef = new Map([...this.#byRef].filter(([name, { id }]) => refs.get(name) === id));
    const changed = [...refs].filter(([name]) => !byRef.has(name));
    await Promise.all(
      changed.map(async ([name, id]) => byRef.set(name, { id, entry: await this.#read(name, id, refs) })),
    );
    this.#byRef = byRef;
    return [...byRef.values()].flatMap(({ entry }) => entry ?? []);
  }

  async #read(ref: string, id: string, refs: Refs): Promise<Entry | undefined> {
    if (ref.startsWith(PLAIN_DRAFTS)) return draftEntry(this.clone.objects, this.repository, ref, id);
    const parsed = parseRevisionRef(ref);
    const name = parsed && packageNameOf(this.repository, parsed.path);
    if (!parsed || name === undefined) return undefined;
    const { lifecycle, path, leaf } = parsed;
    const { objects } = this.clone;
    const commit = await objects.peel(id);
    const folder = await packageIn(objects, await objects.folderAt(commit?.id, path));
    if (!commit || !folder) return undefined;

    const isTag = lifecycle === 'Published';
    const receipt = isTag ? await this.#receiptOf(refs.get(receiptRef(ref)), commit.id) : undefined;
    const told = receipt ?? commit;
    const number = isTag ? numberOf(leaf) : 0;
    const workspace =
      number > 0 ? (annotatedWorkspace(told.message, path) ?? `v${number}`) : workspaceOf(leaf, this.repository);
    const revision: StoredRevision = {
      package: name,
      workspace,
      revision: number,
      lifecycle,
      version: commit.id,
      onBranch: false,
      tree: folder.tree,
      lock: this.#lock(path, ref, commit.id),
      kptfile: folder.kptfile,
      updatedBy: told.author,
      updatedAt: told.at,
      ...(receipt && { pullRequest: noteOf(receipt.message)?.pullRequest }),
    };
    const branch = await recordedBranch(objects, told, path, isTag);
    return { revision, ref, path, leaf, workspace, tree: folder.tree, branch, receipt: receipt?.id };
  }

  /** One whose tag has been moved since says nothing of the new commit. */
  async #receiptOf(id: string | undefined, commit: string): Promise<Commit | undefined> {
    const receipt = id === undefined ? undefined : await this.clone.objects.peel(id);
    return receipt && noteOf(receipt.message)?.merged === commit ? receipt : undefined;
  }

  async #onBranch(tip: string, named: readonly Entry[]): Promise<Entry[]> {
    const { branch, directory } = this.repository;
    const top = await this.clone.objects.folderAt(tip, directory);
    if (!top) return [];
    this.#searched = await searchFolder(this.clone.objects, top.id, this.#searched);
    const folders = packagesOf(this.#searched, directory);
    const stamps = await this.#stampsOf(tip, folders, named);
    const ref = HEADS + branch;
    const entries = folders.map(({ path, tree, kptfile }): Entry => {
      const stamp = stamps.get(tree + path) as Stamp;
      // The same object tells those who index the list that nothing changed.
      const known = this.#branchEntries.get(path);
      if (known?.revision.lock.commit === tip && known.revision.updatedBy === stamp.updatedBy) return known;
      const revision: StoredRevision = {
        package: packageNameOf(this.repository, path) as string,
        workspace: branch,
        revision: -1,
        lifecycle: 'Published',
        // Not the commit, which changes whenever any other package does.
        version: tree,
        onBranch: true,
        tree,
        lock: this.#lock(path, ref, tip),
        kptfile,
        ...stamp,
      };
      return { revision, ref, path, leaf: branch, workspace: branch, tree };
    });
    this.#branchEntries = new Map(entries.map((entry) => [entry.path, entry]));
    return entries;
  }

  /** The branch as the plain package, if it holds a target, has a draft, or has just lost its last target to one. */
  async #plain(tip: string, named: readonly Entry[]): Promise<Entry[]> {
    const { objects } = this.clone;
    const top = await objects.folderAt(tip, this.repository.directory);
    const searched = top && (await searchFolder(objects, top.id, this.#searched));
    const commit = await objects.commit(tip);
    const isInUse =
      named.some(({ revision }) => revision.isPlain) ||
      this.news.merged.some((it) => it.commit === tip) ||
      publishedWorkspace(commit, this.repository.directory) !== undefined;
    if (searched?.package || !(isInUse || (searched && (await holdsPlainTarget(objects, searched))))) return [];
    if (this.#plainEntry?.revision.version !== tip) this.#plainEntry = branchEntry(this.repository, commit);
    return [this.#plainEntry];
  }

  /** Who put each folder on the branch: whoever published that content, else the last commit that changed it. */
  async #stampsOf(
    tip: string,
    folders: readonly { path: string; tree: string }[],
    named: readonly Entry[],
  ): Promise<Map<string, Stamp>> {
    const published = new Map<string, StoredRevision>();
    for (const { tree, path, revision } of named) {
      const isNewest = revision.revision >= (published.get(tree + path)?.revision ?? -1);
      if (isNewest && !isUnpublished(revision)) published.set(tree + path, revision);
    }
    const earlier = this.#stamps;
    const known = (key: string): Stamp | undefined => published.get(key) ?? earlier.get(key);
    const unknown = folders.filter(({ tree, path }) => !known(tree + path)).map(({ path }) => path);
    const [changes, newest] = await Promise.all([
      lastChanges(this.clone, tip, unknown),
      this.clone.objects.commit(tip),
    ]);
    this.#stamps = new Map(
      folders.map(({ tree, path }) => {
        const { author, at } = changes.get(path) ?? newest;
        const { updatedBy = author, updatedAt = at } = known(tree + path) ?? {};
        return [tree + path, { updatedBy, updatedAt }];
      }),
    );
    return this.#stamps;
  }

  #lock(path: string, ref: string, commit: string): GitLock {
    return { repo: this.repository.url, directory: `/${path}`, ref: ref.replace(/^refs\/(heads|tags)\//, ''), commit };
  }
}

/** The root is one kind of package at a time. A Kptfile that came or went leaves refs of the other kind behind. */
function withoutOtherRoot(entries: readonly Entry[], isPlain: boolean): Entry[] {
  return entries.filter(({ revision }) => revision.package !== ROOT_PACKAGE || !!revision.isPlain === isPlain);
}

function annotatedWorkspace(message: string, path: string): string | undefined {
  return annotationsOf(message, path).find(({ workspaceName = '' }) => isRefName(workspaceName))?.workspaceName;
}

function withDeletionMark(entry: Entry, refs: Refs): Entry {
  const { revision, path, leaf } = entry;
  if (isUnpublished(revision) || !refs.has(refOf('DeletionProposed', path, leaf))) return entry;
  return {
    ...entry,
    revision: { ...revision, lifecycle: 'DeletionProposed', version: `${revision.version}-deletion` },
  };
}
