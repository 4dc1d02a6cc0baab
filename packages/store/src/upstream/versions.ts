import { remembered } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import { parseDirectory } from '../address/parse-address';
import type { Mirror } from '../git/mirror';
import { HEADS, namesUnder, type Refs, TAGS } from '../git/refs';
import { CommitTimes } from './commit-times';
import { FolderTags } from './folder-tags';
import { findCommit, type PackageSource } from './locate';
import { resolveRef } from './resolve-ref';
import { compareTagNames } from './tag-names';

type Folder = Omit<PackageSource, 'repo'>;

export interface UpstreamVersion {
  readonly ref: string;
  readonly commit: string;
  readonly isBranch: boolean;
}

/** How a version stands to the commit in a lock. */
export interface Standing {
  readonly order: 'newer' | 'same' | 'older';
  readonly sameFiles: boolean;
}

/** A folder at one commit. `tree` is undefined where it is absent. */
interface Snapshot {
  readonly commit: string;
  readonly tree: string | undefined;
}

const timesIn = remembered((mirror: Mirror) => new CommitTimes(mirror.clone));

/** The versions of a remote's folders, as last seen. It never contacts the remote. */
export class Versions {
  readonly #tags = new WeakMap<Refs, FolderTags>();
  /** By object id and folder. Each push has every lock judged again, and these never change. */
  readonly #snapshots = new LRUCache<string, Snapshot>({ maxSize: 20_000, sizeCalculation: () => 1 });
  #folders: { readonly tip: string; readonly names: readonly string[] } | undefined;

  /** `branch` tells which folders there are. By default it is the remote's own. */
  constructor(
    private readonly mirror: Mirror,
    private readonly branch?: string,
  ) {}

  /** A number for each commit, which is higher for a descendant, and else for a later date. */
  timesOf(commits: readonly string[]): Promise<number[]> {
    return this.mirror.read(() => timesIn(this.mirror).of(commits));
  }

  /** The tags that are versions of a folder, from the newest commit. */
  tags(folder: Folder, isWanted: (tag: string) => boolean = () => true): Promise<UpstreamVersion[]> {
    return this.mirror.read(async () => {
      const [refs, path] = [await this.mirror.refs(), parseDirectory(folder.directory)];
      const names = (await this.#tagsAt(refs).of(path, folder.ref)).filter(isWanted);
      // A name that kpt resolves to another ref cannot be asked for.
      const found = await Promise.all(
        names.map((name) => {
          const resolved = resolveRef(refs, path, name);
          return this.#version(name, resolved?.name === name ? resolved.id : undefined, path, false);
        }),
      );
      const versions = found.filter((version) => version !== undefined);
      const times = await timesIn(this.mirror).of(versions.map(({ commit }) => commit));
      return versions
        .map((version, at) => ({ version, time: times[at] as number }))
        .sort((a, b) => b.time - a.time || compareTagNames(b.version.ref, a.version.ref))
        .map(({ version }) => version);
    });
  }

  /** The branch that `ref` names, if it names one, and the default branch. */
  branches({ directory, ref }: Folder): Promise<UpstreamVersion[]> {
    return this.mirror.read(async () => {
      const refs = await this.mirror.refs();
      const names = [...new Set([ref ?? '', this.#branchIn(refs)])];
      const found = names.map((name) => this.#version(name, refs.get(HEADS + name), parseDirectory(directory), true));
      return (await Promise.all(found)).filter((version) => version !== undefined);
    });
  }

  /** One for each commit. Undefined if the clone lacks the locked one. */
  standings({ directory, commit = '' }: Folder, commits: readonly string[]): Promise<Standing[] | undefined> {
    return this.mirror.read(async () => {
      const path = parseDirectory(directory);
      const [locked, ...others] = await Promise.all([commit, ...commits].map((id) => this.#snapshot(id, path)));
      if (!locked) return undefined;
      const [then = 0, ...times] = await timesIn(this.mirror).of([locked.commit, ...commits]);
      return times.map((time, at) => ({
        order: time > then ? 'newer' : time < then ? 'older' : 'same',
        sameFiles: others[at]?.tree === locked.tree,
      }));
    });
  }

  async #version(
    ref: string,
    id: string | undefined,
    path: string,
    isBranch: boolean,
  ): Promise<UpstreamVersion | undefined> {
    const snapshot = id === undefined ? undefined : await this.#snapshot(id, path);
    return snapshot?.tree ? { ref, commit: snapshot.commit, isBranch } : undefined;
  }

  /** `id` names a commit or an annotated tag. Undefined if the clone lacks it. */
  async #snapshot(id: string, path: string): Promise<Snapshot | undefined> {
    const key = `${id} ${path}`;
    const known = this.#snapshots.get(key);
    if (known) return known;
    const { objects } = this.mirror.clone;
    const commit = await findCommit(objects, id);
    const snapshot = commit && { commit: commit.id, tree: (await objects.folderAt(commit.id, path))?.id };
    this.#snapshots.set(key, snapshot);
    return snapshot;
  }

  #tagsAt(refs: Refs): FolderTags {
    const tags = this.#tags.get(refs) ?? new FolderTags(namesUnder(refs, TAGS), () => this.#foldersAt(refs));
    this.#tags.set(refs, tags);
    return tags;
  }

  async #foldersAt(refs: Refs): Promise<readonly string[]> {
    const tip = refs.get(HEADS + this.#branchIn(refs));
    if (tip === undefined) return [];
    if (this.#folders?.tip === tip) return this.#folders.names;
    const output = await this.mirror.clone.git(['ls-tree', '-r', '-d', '-z', '--name-only', tip]);
    this.#folders = { tip, names: output.split('\0').filter((name) => name !== '') };
    return this.#folders.names;
  }

  #branchIn(refs: Refs): string {
    return this.branch ?? this.mirror.defaultBranch(refs);
  }
}
