import { isRefName } from '../address/ref-name';
import { digestOf } from '../digest';
import type { Clone } from '../git/clone';
import type { Commit } from '../git/commit';
import { annotationsOf, noteOf } from '../git/messages';
import { HEADS, type Refs, TAGS } from '../git/refs';
import type { GitLock, StoredRevision } from '../package-store';
import type { HostNews } from '../pull-request-store';
import { ROOT_PACKAGE } from '../revision-name';
import { isUnpublished } from '../rules';
import { type BranchContent, BranchReader } from './branch-content';
import { packageIn } from './find-packages';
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
import { branchEntry, draftEntry, isOfOtherDirectory, publishedWorkspace, withFreeName } from './plain/entries';
import { foreignEntry } from './pull-requests/foreign';
import type { RegisteredBranches } from './registered-branches';

type Stamp = Pick<StoredRevision, 'updatedBy' | 'updatedAt'>;

/** What a ref's object, and its receipt if it has one, were read as. */
interface Reading {
  readonly id: string;
  readonly receipt: string | undefined;
  readonly entry: Entry | undefined;
}

/** All of it is known by object id, so none can pass for a later state of the remote. */
interface SavedPass {
  readonly byRef: [string, Reading][];
  readonly branch: BranchContent | undefined;
  readonly stamps: [string, Stamp][];
}

/** The objects of a batch are in memory together. With few, they are gone before the collector has to move them. */
const REFS_PER_BATCH = 500;
/** A large index takes a while to write, and may change many times a second. */
const SAVE_AFTER_MS = 30_000;

/**
 * Turns refs into revisions. It remembers the last pass by object id, also across a restart, so the next reads only
 * what changed.
 */
export class RevisionIndex {
  /** Replaced as a whole. */
  news: HostNews = { merged: [], foreign: [] };
  readonly #listings = new WeakMap<
    Refs,
    { registered: readonly string[]; news: HostNews; listing: Promise<Listing> }
  >();
  readonly #ownership: Ownership;
  readonly #branch: BranchReader;
  readonly #savedAs: string;
  #branchEntries = new Map<string, Entry>();
  #byRef = new Map<string, Reading>();
  #plainEntry: Entry | undefined;
  #stamps = new Map<string, Stamp>();
  #saving: NodeJS.Timeout | undefined;

  constructor(
    private readonly clone: Clone,
    private readonly repository: GitRepository,
    private readonly branches: RegisteredBranches,
  ) {
    this.#ownership = new Ownership(clone, repository.branch);
    this.#branch = new BranchReader(clone.objects, repository.directory);
    this.#savedAs = `index-${digestOf([repository.url, repository.branch, repository.directory])}`;
    const saved = clone.saved.read<SavedPass>(this.#savedAs);
    this.#byRef = new Map(saved?.byRef);
    this.#branch.last = saved?.branch;
    this.#stamps = new Map(saved?.stamps);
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

  /** Writes the last pass to the disk, if that has read anything new. */
  save(): void {
    if (!this.#saving) return;
    clearTimeout(this.#saving);
    this.#saving = undefined;
    const pass: SavedPass = { byRef: [...this.#byRef], branch: this.#branch.last, stamps: [...this.#stamps] };
    this.clone.saved.write(this.#savedAs, pass);
  }

  async #list(refs: Refs, registered: readonly string[], news: HostNews): Promise<Listing> {
    const tip = branchTip(this.repository, refs);
    const [readings, lastContent] = [this.#byRef, this.#branch.last];
    const [all, content] = await Promise.all([this.#namedByRefs(refs), tip ? this.#branch.at(tip) : undefined]);
    const ancestry = this.#ownership.ancestryOf(this.repository.branch);
    const ofBranch = await this.#ownership.own(all, refs, registered);
    const elsewhere = await Promise.all(
      ofBranch.map((it) => isOfOtherDirectory(this.clone.objects, ancestry, tip, it)),
    );
    const named = ofBranch.filter((_entry, at) => !elsewhere[at]);
    for (const [at, entry] of named.entries())
      if (entry.revision.isPlain) named[at] = await withFreeName(this.clone, this.repository, { tip, news }, entry);
    const isIn = (entries: readonly Entry[], ref: string): boolean => entries.some((entry) => entry.ref === ref);
    const isForOtherBranch = (ref: string): boolean => isIn(all, ref) && !isIn(named, ref);
    const onBranch = content ? await this.#onBranch(content, named) : [];
    const plain = content ? this.#plain(content, named) : [];
    if (readings !== this.#byRef || content !== lastContent)
      this.#saving ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
    const requests = news.foreign.map((it) => foreignEntry(this.clone, this.repository, { refs, tip, ancestry }, it));
    const foreign = (await Promise.all(requests)).flatMap((entry) => entry ?? []);
    return new Listing({ refs, tip, ancestry, registered, isForOtherBranch, news, foreign }, [
      ...withoutOtherRoot([...named, ...onBranch], plain.length > 0).map((entry) => withDeletionMark(entry, refs)),
      ...plain,
    ]);
  }

  async #namedByRefs(refs: Refs): Promise<Entry[]> {
    const byRef = new Map<string, Reading>();
    const changed: [name: string, id: string, receipt: string | undefined][] = [];
    for (const [name, id] of refs) {
      const known = this.#byRef.get(name);
      const receipt = name.startsWith(TAGS) ? refs.get(receiptRef(name)) : undefined;
      if (known?.id === id && known.receipt === receipt) byRef.set(name, known);
      else changed.push([name, id, receipt]);
    }
    for (let at = 0; at < changed.length; at += REFS_PER_BATCH) {
      await Promise.all(
        changed.slice(at, at + REFS_PER_BATCH).map(async ([name, id, receipt]) => {
          byRef.set(name, { id, receipt, entry: await this.#read(name, id, receipt) });
        }),
      );
    }
    if (changed.length > 0 || byRef.size !== this.#byRef.size) this.#byRef = byRef;
    return [...byRef.values()].flatMap(({ entry }) => entry ?? []);
  }

  async #read(ref: string, id: string, receiptId: string | undefined): Promise<Entry | undefined> {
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
    const receipt = await this.#receiptOf(receiptId, commit.id);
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

  async #onBranch(content: BranchContent, named: readonly Entry[]): Promise<Entry[]> {
    const { branch } = this.repository;
    const tip = content.tip.id;
    const stamps = await this.#stampsOf(content, named);
    const ref = HEADS + branch;
    const entries = content.packages.map(({ path, tree, kptfile }): Entry => {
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
  #plain({ tip, packages, holdsPlainTarget }: BranchContent, named: readonly Entry[]): Entry[] {
    const { directory } = this.repository;
    const isInUse =
      named.some(({ revision }) => revision.isPlain) ||
      this.news.merged.some((it) => it.commit === tip.id) ||
      publishedWorkspace(tip, directory) !== undefined;
    if (packages[0]?.path === directory || !(isInUse || holdsPlainTarget)) return [];
    if (this.#plainEntry?.revision.version !== tip.id) this.#plainEntry = branchEntry(this.repository, tip);
    return [this.#plainEntry];
  }

  /** Who put each folder on the branch: whoever published that content, else the last commit that changed it. */
  async #stampsOf({ tip, packages: folders }: BranchContent, named: readonly Entry[]): Promise<Map<string, Stamp>> {
    const published = new Map<string, StoredRevision>();
    for (const { tree, path, revision } of named) {
      const isNewest = revision.revision >= (published.get(tree + path)?.revision ?? -1);
      if (isNewest && !isUnpublished(revision)) published.set(tree + path, revision);
    }
    const earlier = this.#stamps;
    const known = (key: string): Stamp | undefined => published.get(key) ?? earlier.get(key);
    const unknown = folders.filter(({ tree, path }) => !known(tree + path)).map(({ path }) => path);
    const changes = await lastChanges(this.clone, tip.id, unknown);
    this.#stamps = new Map(
      folders.map(({ tree, path }) => {
        const { author, at } = changes.get(path) ?? tip;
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
