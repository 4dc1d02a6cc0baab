import { isInside } from '@veranda/krm';
import { digestOf } from '../../digest';
import type { NewCommit } from '../../git/fast-import';
import { ROOT_PACKAGE } from '../../revision-name';
import { differingPaths, isSameEntry, type Snapshot } from '../../snapshot';
import { baselineOf } from '../baseline';
import type { RemoteState } from '../change';
import { treeAfterDeleting } from '../deletion';
import { draftCommits } from '../draft-commits';
import type { Entry, Listing } from '../listing';
import { kptPackageAround } from '../plain/changes';
import { surroundingsOf } from '../surroundings';

/** A revision's change, in a form that can be laid on any commit. */
export interface Part extends Required<Pick<NewCommit, 'folders' | 'changes'>> {
  readonly content: string;
  /** The commit of the branch that it is a change against. */
  readonly base: string | undefined;
  /** Whether a commit has the files that it began from, so that laying it there undoes nothing. */
  fits(commit: string): Promise<boolean>;
  isIn(commit: string): Promise<boolean>;
}

export const NO_FOLDER = 'none';

export async function partOf(state: RemoteState, entry: Entry): Promise<Part> {
  if (entry.revision.isPlain) return plainPart(state, entry);
  const { clone, listing } = state;
  const has = (tree: string | undefined) => async (commit: string) =>
    (await clone.objects.folderAt(commit, entry.path))?.id === tree;
  const part = (base: string | undefined, from: string | undefined, to: string | undefined): Part => ({
    content: to ?? NO_FOLDER,
    base,
    folders: new Map([[entry.path, to]]),
    changes: new Map(),
    fits: has(from),
    isIn: has(to),
  });
  if (entry.revision.lifecycle !== 'DeletionProposed') {
    const { began, commits } = await baselineOf(clone, listing, entry);
    return part(commits.base, began, entry.tree);
  }
  const [now, after] = [
    (await clone.objects.folderAt(listing.tip, entry.path))?.id,
    await treeAfterDeleting(state, entry),
  ];
  return part(listing.tip, now, after === entry.tree ? now : after);
}

async function plainPart(state: RemoteState, entry: Entry): Promise<Part> {
  const { own, before } = await surroundingsOf(state, entry);
  const paths = plainChanges(before, own, entry.path);
  const agreesWith = (files: Snapshot) => async (commit: string) => {
    const there = await state.snapshotAt(commit);
    return paths.every((path) => isSameEntry(files.get(path), there.get(path)));
  };
  return {
    content: contentOfChanges(paths, own),
    base: (await draftCommits(state.clone, state.listing, entry)).base,
    folders: new Map(),
    changes: new Map(paths.map((path) => [path, own.get(path)])),
    fits: agreesWith(before),
    isIn: agreesWith(own),
  };
}

/** The paths at which two states differ, and that belong to the plain package. */
export function plainChanges(before: Snapshot, after: Snapshot, directory: string): string[] {
  return differingPaths(before, after).filter(
    (path) => isInside(path, directory) && kptPackageAround(path, directory, before) === undefined,
  );
}

export function contentOfChanges(paths: readonly string[], files: Snapshot): string {
  return digestOf(paths.flatMap((path) => [path, files.get(path)?.mode ?? '', files.get(path)?.id ?? '']));
}

/** It may have no revision left to tell that. */
export function isPlainPackage(listing: Listing, name: string): boolean {
  return name === ROOT_PACKAGE && listing.ofPackage(name).every(({ revision }) => revision.isPlain);
}
