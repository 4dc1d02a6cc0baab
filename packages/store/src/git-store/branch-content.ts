import type { Commit } from '../git/commit';
import type { Objects } from '../git/objects';
import { holdsPlainTarget, type PackageFolder, packagesOf, type Searched, searchFolder } from './find-packages';

/** What a registered directory holds at one commit. */
export interface BranchContent {
  readonly tip: Commit;
  readonly packages: readonly (PackageFolder & { readonly path: string })[];
  readonly holdsPlainTarget: boolean;
}

/** Reads a branch as it moves. Only the folders that differ from the last commit asked for are searched. */
export class BranchReader {
  last: BranchContent | undefined;
  #searched: Searched | undefined;

  constructor(
    private readonly objects: Objects,
    private readonly directory: string,
  ) {}

  async at(id: string): Promise<BranchContent> {
    if (this.last?.tip.id === id) return this.last;
    const { objects, directory } = this;
    const [tip, top] = await Promise.all([objects.commit(id), objects.folderAt(id, directory)]);
    const searched = top && (await searchFolder(objects, top.id, this.#searched));
    this.#searched = searched;
    this.last = {
      tip,
      packages: searched ? packagesOf(searched, directory) : [],
      holdsPlainTarget: searched !== undefined && (await holdsPlainTarget(objects, searched)),
    };
    return this.last;
  }
}
