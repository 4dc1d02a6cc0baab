import { folderOf, VerandaError } from '@veranda/krm';
import { isRefName } from '../address/ref-name';
import type { Objects } from '../git/objects';
import type { RevisionKey, Write } from '../package-store';
import { checkFolderNames, checkVersion, checkWorkspaceName, workspaceTaken } from '../rules';
import { type GitRepository, pathOf, qualifiedLeaf, refOf } from './layout';
import type { Entry, Listing } from './listing';

export function checkWritable(repository: GitRepository, name: string): void {
  const path = pathOf(repository, name);
  if (!isRefName(refOf('Draft', path, 'x'))) {
    throw new VerandaError('invalid', 'bad-name', `Git cannot name a branch after "${path}". Rename the folder.`);
  }
}

/** The revision that a write names, if it is still as its author saw it. */
export function targetOf(listing: Listing, { key, version }: Pick<Write, 'key' | 'version'>): Entry {
  const entry = listing.get(key);
  checkVersion(entry.revision, version);
  return entry;
}

/** What follows the path in a new draft's refs: its workspace, unless a draft for another branch has that. */
export function leafForNewDraft(repository: GitRepository, listing: Listing, key: RevisionKey): string {
  const { workspace } = key;
  checkWorkspaceName(workspace);
  const isNew = listing.ofPackage(key.package).length === 0;
  checkFolderNames(isNew ? `${pathOf(repository, key.package)}/${workspace}` : workspace);
  const refsOf = (leaf: string): string[] =>
    (['Draft', 'Proposed'] as const)
      .map((state) => refOf(state, pathOf(repository, key.package), leaf))
      .filter((ref) => listing.refs.has(ref));
  const leaf = refsOf(workspace).some(listing.isForOtherBranch) ? qualifiedLeaf(workspace, repository) : workspace;
  const isTaken =
    workspace === repository.branch ||
    listing.ofPackage(key.package).some(({ revision }) => revision.workspace === workspace) ||
    // A branch without a Kptfile is not listed, but it is somebody's work all the same.
    refsOf(leaf).length > 0;
  if (isTaken) throw workspaceTaken(key);
  return leaf;
}

/** Writing a package replaces whatever is at its path, and any file where it needs a folder. */
export async function checkRoom(
  objects: Objects,
  tip: string | undefined,
  path: string,
  isNew: boolean,
): Promise<void> {
  for (let place = path; tip !== undefined && place !== ''; place = folderOf(place)) {
    const entry = await objects.entryAt(tip, place);
    if (entry === undefined) continue;
    if (entry.mode === 'folder' && !(isNew && place === path)) return;
    const message = `The branch has ${place}, which is not a package and would be lost. Move it, or choose another name.`;
    throw new VerandaError('conflict', 'path-occupied', message);
  }
}
