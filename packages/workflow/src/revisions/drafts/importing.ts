import { type Files, folderOf, isAtOrInside, joinPaths, KPTFILE, VerandaError } from '@veranda/krm';
import { leavesRoot, pathsOutside } from '@veranda/kustomize';
import { type GitLock, parseGitAddress } from '@veranda/store';
import { type FetchDeps, fetchFolder } from '../../catalog/lineage';
import { baseAddress } from '../../files/pinned-bases';
import type { MergeDeps } from '../merges/merge-deps';

export interface ImportPreview {
  readonly lock: GitLock;
  readonly files: number;
  readonly hasKptfile: boolean;
  /** What its kustomizations name outside the folder, from the repository's root. */
  readonly outside: string[];
  /** The smallest folder that holds all of that, unless it is too large to be a package, or not theirs to read. */
  readonly enclosing: { readonly directory: string; readonly address: string } | undefined;
}

export async function fetchImport(deps: MergeDeps, address: string): Promise<{ files: Files; lock: GitLock }> {
  const { remote, directory, ref } = parseGitAddress(address);
  deps.builders.checkRemote(remote);
  const repo = deps.catalog.repositoriesAt(remote)[0]?.settings.url ?? remote;
  return fetchFolder(deps, { repo, directory, ref: ref ?? undefined }, 'copied');
}

export async function previewImport(deps: MergeDeps, address: string): Promise<ImportPreview> {
  const { files, lock } = await fetchImport(deps, address);
  const outside = await outsideOf(files, lock);
  const directory = outside.length > 0 ? await enclosingFolder(deps, lock, outside) : undefined;
  const enclosing =
    directory === undefined ? undefined : { directory, address: baseAddress(lock.repo, directory, lock.ref) };
  return { lock, files: files.size, hasKptfile: files.has(KPTFILE), outside, enclosing };
}

async function outsideOf(files: Files, { directory }: GitLock): Promise<string[]> {
  return (await pathsOutside(files)).map((path) => joinPaths(directory, path)).filter((path) => !leavesRoot(path));
}

/** A wider folder brings more kustomizations, which may reach further still. */
async function enclosingFolder(deps: FetchDeps, lock: GitLock, outside: string[]): Promise<string | undefined> {
  let directory = joinPaths(lock.directory);
  if (outside.length === 0) return directory;
  do directory = folderOf(directory);
  while (!outside.every((path) => isAtOrInside(path, directory)));
  try {
    const wider = await fetchFolder(deps, { ...lock, directory: `/${directory}` }, 'copied');
    return await enclosingFolder(deps, wider.lock, await outsideOf(wider.files, wider.lock));
  } catch (error) {
    if (error instanceof VerandaError && ['too-large', 'forbidden'].includes(error.kind)) return undefined;
    throw error;
  }
}
