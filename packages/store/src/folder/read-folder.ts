import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { type Files, fileFromBytes, type PackageFile, VerandaError } from '@veranda/krm';

/** Reads a folder as git would see it: symlinks are recorded, not followed, and `.git` is left out. */
export function readFolder(root: string): Files {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new VerandaError('not-found', 'no-such-folder', `${root} is not a folder. Name the folder of a package.`);
  }
  return new Map(walk(root, ''));
}

function* walk(folder: string, prefix: string): Generator<[string, PackageFile]> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.name === '.git') continue;
    const location = folder + sep + entry.name;
    const path = prefix + entry.name;
    if (entry.isDirectory()) yield* walk(location, `${path}/`);
    else if (entry.isSymbolicLink()) yield [path, { content: readlinkSync(location), mode: 'symlink' }];
    else if (entry.isFile()) {
      yield [path, fileFromBytes(readFileSync(location), statSync(location).mode & 0o100 ? 'executable' : 'regular')];
    }
  }
}
