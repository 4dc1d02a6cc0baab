import { chmodSync, mkdirSync, readdirSync, rmdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bytesOf, type Files, folderOf, type PackageFile, pathFault, sameFile, VerandaError } from '@veranda/krm';

/** Turns a folder that holds `before` into one that holds `files`, touching only what differs. */
export function writeFolder(root: string, files: Files, before: Files = new Map()): void {
  const changed = [...files].filter(([path, file]) => !sameFile(file, before.get(path)));
  for (const [path] of changed) checkPath(path, files);
  mkdirSync(root, { recursive: true });
  for (const [path, file] of before) {
    const next = files.get(path);
    if (next === undefined || (!sameFile(file, next) && [file.mode, next.mode].includes('symlink'))) remove(root, path);
  }
  const folders = new Set(changed.map(([path]) => folderOf(path)));
  for (const folder of folders) mkdirSync(join(root, folder), { recursive: true });
  for (const [path, file] of changed) write(join(root, path), file);
}

function checkPath(path: string, files: Files): void {
  let fault = pathFault(path);
  // Writing below a symlink would land outside the folder.
  for (let folder = folderOf(path); folder !== ''; folder = folderOf(folder)) {
    if (files.has(folder)) fault = `lies below ${folder}, which is not a folder`;
  }
  if (fault) throw new VerandaError('invalid', 'bad-path', `The path ${JSON.stringify(path)} ${fault}.`);
}

function remove(root: string, path: string): void {
  rmSync(join(root, path));
  for (let folder = folderOf(path); folder !== ''; folder = folderOf(folder)) {
    if (readdirSync(join(root, folder)).length > 0) return;
    rmdirSync(join(root, folder));
  }
}

function write(location: string, file: PackageFile): void {
  if (file.mode === 'submodule') mkdirSync(location, { recursive: true });
  else if (file.mode === 'symlink') symlinkSync(Buffer.from(bytesOf(file)), location);
  else {
    writeFileSync(location, bytesOf(file));
    const { mode } = statSync(location);
    // Whoever may read an executable file may run it, as after a git checkout.
    const wanted = file.mode === 'executable' ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
    if (wanted !== mode) chmodSync(location, wanted);
  }
}
