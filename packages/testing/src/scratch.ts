import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Files } from '@veranda/krm';
import { writeFolder } from '@veranda/store/folder';

let root: string | undefined;

/** A new empty folder, removed with all the others by `removeScratchFolders` or when the process ends. */
export function scratchFolder(): string {
  if (root === undefined) {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'veranda-')));
    process.once('exit', removeScratchFolders);
  }
  return mkdtempSync(join(root, 'scratch-'));
}

export function scratchFolderWith(files: Files): string {
  const folder = scratchFolder();
  writeFolder(folder, files);
  return folder;
}

export function removeScratchFolders(): void {
  if (root !== undefined) rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  root = undefined;
}
