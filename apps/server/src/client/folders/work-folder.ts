import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { bytesOf, type Files, type PackageFile, textsOf, VerandaError } from '@veranda/krm';
import { readFolder, writeFolder } from '@veranda/store/folder';
import { someOf } from '@veranda/workflow';
import type { Server } from '../basics/server';

/** Compressed JSON, so that no tool takes it for a manifest, and no search or replace reaches into it. */
export const STATE_FILE = '.veranda-pull';

export type Digests = ReadonlyMap<string, string>;

/** One version of a revision, as a server gave it. */
export interface Download {
  readonly server: string;
  readonly id: string;
  readonly version: string;
  readonly files: Files;
  /** The files that hold stand-ins for secrets. */
  readonly masked: readonly string[];
}

export interface WorkFolder extends Omit<Download, 'files'> {
  readonly root: string;
  /** Of each file as it came, which tells what has been edited since. */
  readonly digests: Digests;
  /** The base of those edits, which the server forgets when the draft is gone. */
  readonly texts: ReadonlyMap<string, string>;
}

/** The pulled folder that is `start`, or lies above it. */
export function findWorkFolder(start: string): WorkFolder | undefined {
  const root = resolve(start);
  return workFolderAt(root) ?? (dirname(root) === root ? undefined : findWorkFolder(dirname(root)));
}

export function workFolderAt(root: string): WorkFolder | undefined {
  const file = join(root, STATE_FILE);
  if (!existsSync(file)) return undefined;
  try {
    const { digests, texts, ...state } = JSON.parse(gunzipSync(readFileSync(file)).toString());
    return { ...state, root, digests: new Map(Object.entries(digests)), texts: new Map(Object.entries(texts)) };
  } catch {
    const message = `${file} is damaged. Pull into a new folder, and copy your edits there.`;
    throw new VerandaError('invalid', 'bad-work-folder', message);
  }
}

/** A folder may have come from anyone, so it never decides where a token is sent. */
export function requireServer(folder: WorkFolder, { url }: Server): WorkFolder {
  if (folder.server === url) return folder;
  const message = `${folder.root} was pulled from ${folder.server}, and not from ${url}. Name that server with --server.`;
  throw new VerandaError('invalid', 'other-server', message);
}

export function filesIn(root: string): Files {
  return existsSync(root) ? new Map([...readFolder(root)].filter(([path]) => path !== STATE_FILE)) : new Map();
}

export function digestOf(file: PackageFile): string {
  // Windows keeps no such bit, and would seem to have cleared each.
  const mode = file.mode === 'executable' && process.platform === 'win32' ? 'regular' : file.mode;
  return `${mode} ${createHash('sha256').update(bytesOf(file)).digest('base64url')}`;
}

export function digestsOf(files: Files): Map<string, string> {
  return new Map([...files].map(([path, file]) => [path, digestOf(file)]));
}

export function differing(a: Digests, b: Digests): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path)).sort();
}

/**
 * Writes what `incoming` has changed since `known`, and gives those paths. Edits to other files stay. If it would
 * overwrite an edit, it writes nothing.
 */
export function bringUpToDate(root: string, known: Digests, { files: incoming, ...from }: Download): string[] {
  const present = filesIn(root);
  const [own, digests] = [digestsOf(present), digestsOf(incoming)];
  const paths = differing(known, digests).filter((path) => own.get(path) !== digests.get(path));
  const edited = paths.filter((path) => own.get(path) !== known.get(path));
  if (edited.length > 0) {
    const message = `Both you and the server have changed ${someOf(edited)}, so the folder stays as it is. Run \`veranda push\`, which merges.`;
    throw new VerandaError('conflict', 'unpushed-edits', message);
  }
  const files = new Map(present);
  for (const path of paths) {
    const file = incoming.get(path);
    if (file) files.set(path, file);
    else files.delete(path);
  }
  const state = { ...from, digests: Object.fromEntries(digests), texts: textsOf(incoming) };
  writeFolder(root, files, present);
  writeFileSync(join(root, STATE_FILE), gzipSync(JSON.stringify(state)));
  return paths;
}
