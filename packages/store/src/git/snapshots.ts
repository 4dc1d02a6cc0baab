import { randomUUID } from 'node:crypto';
import { type FileMode, fileFromBytes, type PackageFile, VerandaError } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import { MIB, PackageBudget } from '../limits';
import type { LazyFile, Snapshot } from '../snapshot';
import type { GitObject } from './cat-file';
import { modeOf } from './tree';

const MOST_FILES = 200_000;
const LISTED_FILE = /^(\d+) \w+ (\w+)\t(.*)$/s;

/** What reading trees takes. */
interface TreeReader {
  git(args: readonly string[]): Promise<string>;
  object(id: string): Promise<GitObject>;
}

/** What the snapshots of all repositories share. */
export function snapshotCaches(): { trees: LRUCache<string, Snapshot>; blobs: LRUCache<string, PackageFile> } {
  return {
    trees: new LRUCache({ maxSize: 2 * MOST_FILES, sizeCalculation: ({ size }) => size + 1 }),
    blobs: new LRUCache({ maxSize: 32 * MIB, sizeCalculation: ({ content }) => content.length + 200 }),
  };
}

/** The snapshots of one repository. A file that has not changed stays one object, and keeps what was worked out from it. */
export class Snapshots {
  readonly #name = randomUUID();
  #last: WeakRef<Snapshot> | undefined;

  constructor(
    private readonly reader: TreeReader,
    private readonly caches = snapshotCaches(),
  ) {}

  async of(tree: string): Promise<Snapshot> {
    const key = `${this.#name} ${tree}`;
    const known = this.caches.trees.get(key);
    if (known) return known;
    const listed = await this.reader.git(['ls-tree', '-r', '-z', '--full-tree', tree]);
    const snapshot = this.caches.trees.get(key) ?? this.#parse(listed.split('\0').slice(0, -1));
    this.caches.trees.set(key, snapshot);
    this.#last = new WeakRef(snapshot);
    return snapshot;
  }

  #parse(rows: readonly string[]): Snapshot {
    if (rows.length > MOST_FILES) {
      const message = `The repository has more than ${MOST_FILES.toLocaleString('en')} files. Keep its configuration in a smaller one.`;
      throw new VerandaError('too-large', 'too-many-files', message);
    }
    const known = new Map<string, LazyFile>();
    for (const file of this.#last?.deref()?.values() ?? []) known.set(file.mode + file.id, file);
    const snapshot = new Map<string, LazyFile>();
    for (const row of rows) {
      const [, octal, id = '', path = ''] = LISTED_FILE.exec(row) ?? [];
      const mode = modeOf(Number(octal)) as FileMode;
      const file = known.get(mode + id) ?? { id, mode, load: () => this.#load(id, mode) };
      known.set(mode + id, file);
      snapshot.set(path, file);
    }
    return snapshot;
  }

  async #load(id: string, mode: FileMode): Promise<PackageFile> {
    if (mode === 'submodule') return { content: id, mode };
    const known = this.caches.blobs.get(mode + id);
    if (known) return known;
    const { size, content } = await this.reader.object(id);
    new PackageBudget().spend('A file', size);
    const file = fileFromBytes(new Uint8Array(content.buffer, content.byteOffset, size), mode);
    this.caches.blobs.set(mode + id, file);
    return file;
  }
}
