import { folderOf, VerandaError } from '@veranda/krm';
import { parseDirectory } from '../address/parse-address';
import { isObjectId } from '../address/ref-name';
import type { Commit } from '../git/commit';
import { CacheFault } from '../git/failures';
import type { Mirror } from '../git/mirror';
import type { Objects } from '../git/objects';
import { resolveRef } from './resolve-ref';

/** A folder of a remote, as a Kptfile's `upstream.git` or `upstreamLock.git` names it. */
export interface PackageSource {
  readonly repo: string;
  readonly directory: string;
  readonly ref?: string | undefined;
  readonly commit?: string | undefined;
}

export interface Located {
  readonly ref: string;
  readonly commit: string;
  readonly path: string;
  readonly tree: string;
}

/** Whether the commit can be had without the network. */
export async function isCached({ clone }: Mirror, commit: string): Promise<boolean> {
  try {
    return clone.exists && (await findCommit(clone.objects, commit)) !== undefined;
  } catch (error) {
    if (error instanceof CacheFault) return false;
    throw error;
  }
}

/** Finds the source's commit and folder, fetching what the clone lacks. Call it within `mirror.read`. */
export async function locate(mirror: Mirror, source: PackageSource): Promise<Located> {
  const { ref, commit } = source.commit
    ? { ref: source.ref || source.commit, commit: await obtainCommit(mirror, source.commit) }
    : await resolve(mirror, source);
  const { url } = mirror.clone;
  if (!commit) {
    const [code, what] = source.commit ? ['no-such-commit', 'commit'] : ['no-such-ref', 'tag, branch or commit'];
    throw new VerandaError('not-found', code, `${url} has no ${what} "${source.commit || ref}". Name another version.`);
  }
  for (const path of foldersMeant(source.directory, ref)) {
    const tree = await mirror.clone.objects.folderAt(commit.id, path);
    if (tree) return { ref, commit: commit.id, path, tree: tree.id };
  }
  const message = `${url} has no folder "${source.directory}" at ${ref}. Check the directory and the ref.`;
  throw new VerandaError('not-found', 'no-such-folder', message);
}

async function resolve(mirror: Mirror, source: PackageSource): Promise<{ ref: string; commit: Commit | undefined }> {
  const asked = source.ref === 'HEAD' ? undefined : source.ref;
  // A whole commit id cannot move, so there is nothing to ask the remote.
  if (asked && isObjectId(asked)) return { ref: asked, commit: await obtainCommit(mirror, asked) };
  const refs = await mirror.sync();
  const ref = asked || mirror.defaultBranch(refs);
  const match = resolveRef(refs, asked ? parseDirectory(source.directory) : '', ref);
  const { objects } = mirror.clone;
  return { ref: match?.name ?? ref, commit: await (match ? objects.peel(match.id) : findCommit(objects, ref)) };
}

async function obtainCommit(mirror: Mirror, id: string): Promise<Commit | undefined> {
  const { clone } = mirror;
  if (!(await isCached(mirror, id))) await mirror.sync();
  const commit = await findCommit(clone.objects, id);
  if (commit || !isObjectId(id)) return commit;
  return (await mirror.exclusive(() => clone.fetchCommit(id))) ? clone.objects.peel(id) : undefined;
}

export async function findCommit(objects: Objects, id: string): Promise<Commit | undefined> {
  const object = /^[0-9a-f]{4,64}$/i.test(id) ? await objects.find(id) : undefined;
  return object && objects.peel(object.id);
}

/** Porch leaves the Repository's own directory out of a lock's directory, but keeps it in the ref. */
export function foldersMeant(written: string, ref: string): string[] {
  const directory = parseDirectory(written);
  const inRef = folderOf(ref.replace(/^(drafts|proposed)\//, ''));
  if (!inRef.endsWith(`/${directory}`)) return [directory];
  // Only kpt writes a leading slash, and it means the path as written.
  return written.startsWith('/') ? [directory, inRef] : [inRef, directory];
}
