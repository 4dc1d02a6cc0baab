import { baseNameOf, fileFromBytes, folderOf, type PackageFile } from '@veranda/krm';
import { parseDirectory } from '../address/parse-address';
import { isObjectId } from '../address/ref-name';
import type { Mirror } from '../git/mirror';
import { HEADS, type Refs, TAGS } from '../git/refs';
import type { TreeEntry } from '../git/tree';
import { PackageBudget } from '../limits';
import type { Snapshot } from '../snapshot';
import { findCommit, isCached, locate, type PackageSource } from './locate';

/** A whole repository at one commit. It is read path by path, so its size does not matter. */
export interface Checkout {
  readonly commit: string;
  /** Whether its ref is a branch, and no tag or commit. */
  readonly followsBranch: boolean;
  entryAt(path: string): Promise<PackageFile | 'folder' | undefined>;
  snapshot(): Promise<Snapshot>;
}

export interface CheckoutOptions {
  /** Asks the remote even about a tag that the cache has, in case it was moved. */
  readonly refresh?: boolean | undefined;
  /** Signs in to nothing, not even with the machine's own git settings, and reads no clone that did. */
  readonly isAnonymous?: boolean;
  /** Called if the cache cannot answer, just before the remote is asked. */
  readonly onFetch?: () => void;
}

const SHORT_ID = 7;

/** Call it within `mirror.read`. */
export async function checkOut(mirror: Mirror, source: PackageSource, options: CheckoutOptions): Promise<Checkout> {
  const pinned = await pinnedCommit(mirror, source, options);
  if (pinned !== undefined) return { ...readerOf(mirror, pinned), followsBranch: false };
  options.onFetch?.();
  const commit = await fetchCommit(mirror, source);
  const name = !source.ref || source.ref === 'HEAD' ? HEADS : fullName(await mirror.refs(), source);
  return { ...readerOf(mirror, commit), followsBranch: name?.startsWith(HEADS) ?? false };
}

async function pinnedCommit(
  mirror: Mirror,
  source: PackageSource,
  { refresh }: CheckoutOptions,
): Promise<string | undefined> {
  const { ref } = source;
  if (!ref || !mirror.clone.exists) return undefined;
  if (isObjectId(ref)) return (await isCached(mirror, ref)) ? ref : undefined;
  if (refresh) return undefined;
  const refs = await mirror.refs();
  const name = fullName(refs, source);
  // A few hex digits may as well be a tag that the cache has yet to hear of.
  if (name === undefined ? ref.length < SHORT_ID : name.startsWith(HEADS)) return undefined;
  return (await findCommit(mirror.clone.objects, name === undefined ? ref : (refs.get(name) as string)))?.id;
}

async function fetchCommit(mirror: Mirror, source: PackageSource): Promise<string> {
  const { ref } = source;
  const root = { ...source, directory: '' };
  if (!ref || isObjectId(ref)) return (await locate(mirror, root)).commit;
  const refs = await mirror.sync();
  const name = fullName(refs, source);
  const commit = await findCommit(mirror.clone.objects, name === undefined ? ref : (refs.get(name) as string));
  // What git would not find, kpt's rules may: `HEAD`, or the tag of a folder above.
  return commit?.id ?? (await locate(mirror, source)).commit;
}

/** As `git fetch` reads a name, which is how kustomize reads it; failing that, as the folder's own tag. */
function fullName(refs: Refs, { directory, ref = '' }: PackageSource): string | undefined {
  return [ref, TAGS + ref, HEADS + ref, `${TAGS}${parseDirectory(directory)}/${ref}`].find((name) => refs.has(name));
}

type Entry = Pick<TreeEntry, 'id' | 'mode'>;

function readerOf(mirror: Mirror, commit: string): Omit<Checkout, 'followsBranch'> {
  const { objects } = mirror.clone;
  const listings = new Map<string, ReadonlyMap<string, Entry>>();
  const find = async (path: string): Promise<Entry | undefined> => {
    const folder = folderOf(path);
    if (!listings.has(folder)) {
      const entries = (await objects.folderAt(commit, folder))?.entries ?? [];
      listings.set(folder, new Map(entries.map((entry) => [entry.name, entry])));
    }
    return listings.get(folder)?.get(baseNameOf(path));
  };
  const read: Checkout['entryAt'] = async (path) => {
    const entry = await find(path);
    if (entry === undefined) return undefined;
    const { id, mode } = entry;
    if (mode === 'folder') return mode;
    if (mode === 'submodule') return { content: id, mode };
    const { size, content } = await objects.get(id);
    new PackageBudget().spend(path, size);
    return fileFromBytes(new Uint8Array(content.buffer, content.byteOffset, size), mode);
  };
  return {
    commit,
    snapshot: () => mirror.read(() => mirror.snapshotAt(commit)),
    entryAt: async (path) => (path === '' ? 'folder' : mirror.read(() => read(path))),
  };
}
