import { setImmediate } from 'node:timers/promises';
import { remembered } from '@veranda/krm';
import type { Actor } from '../package-store';
import { asWritten } from '../signing/committer';
import type { GitObject } from './cat-file';
import type { CatFilePool } from './cat-file-pool';
import { type Commit, parseCommit } from './commit';
import { CacheFault } from './failures';
import { Tree, type TreeEntry } from './tree';

/** Everyone who asks in one batch gets the same object, which for a root of many packages is costly to parse. */
const treeOf = remembered((object: GitObject) => new Tree(object));

/** Reads one clone's objects. All that is asked for in one turn of the event loop goes to git as one batch. */
export class Objects {
  #next: { readonly names: Map<string, number>; readonly answers: Promise<(GitObject | undefined)[]> } | undefined;

  constructor(
    private readonly pool: CatFilePool,
    private readonly folder: string,
    /** Whose key signs the commits that Veranda writes. */
    private readonly keyOwner: () => Promise<Actor | undefined> = async () => undefined,
  ) {}

  /** Looks up a name that may well be absent, such as a commit that a user typed. */
  async find(name: string): Promise<GitObject | undefined> {
    if (/[\n\r\0]/.test(name)) return undefined;
    this.#next ??= this.#startBatch();
    const { names, answers } = this.#next;
    const position = names.get(name) ?? names.size;
    names.set(name, position);
    return (await answers)[position];
  }

  /** Reads an object that a ref or another object points to, so its absence means a damaged clone. */
  async get(id: string): Promise<GitObject> {
    const object = await this.find(id);
    if (!object) throw new CacheFault(`the object ${id} is missing`);
    return object;
  }

  async commit(id: string): Promise<Commit> {
    return asWritten(parseCommit(await this.get(id)), this.keyOwner);
  }

  async tree(id: string): Promise<Tree> {
    return treeOf(await this.get(id));
  }

  /** Follows annotated tags. Undefined if they end at something other than a commit. */
  async peel(id: string): Promise<Commit | undefined> {
    const object = await this.get(id);
    if (object.type === 'tag') return this.peel(/^object (\w+)/.exec(object.content.toString())?.[1] ?? '');
    return object.type === 'commit' ? asWritten(parseCommit(object), this.keyOwner) : undefined;
  }

  async folderAt(commit: string | undefined, path: string): Promise<Tree | undefined> {
    if (commit === undefined) return undefined;
    const object = await this.find(`${commit}:${path}`);
    if (object) return object.type === 'tree' ? treeOf(object) : undefined;
    // Git gives the same answer for no such path and for a lost object. Only the walk tells them apart.
    const entry = await this.entryAt(commit, path);
    return entry?.mode === 'folder' ? this.tree(entry.id) : undefined;
  }

  async entryAt(commit: string, path: string): Promise<Pick<TreeEntry, 'id' | 'mode'> | undefined> {
    let entry: Pick<TreeEntry, 'id' | 'mode'> | undefined = { id: (await this.commit(commit)).tree, mode: 'folder' };
    for (const segment of path === '' ? [] : path.split('/')) {
      if (entry?.mode !== 'folder') return undefined;
      entry = (await this.tree(entry.id)).find(segment);
    }
    return entry;
  }

  #startBatch(): { names: Map<string, number>; answers: Promise<(GitObject | undefined)[]> } {
    const names = new Map<string, number>();
    const answers = setImmediate().then(() => {
      this.#next = undefined;
      return this.pool.read(this.folder, [...names.keys()]);
    });
    return { names, answers };
  }
}
