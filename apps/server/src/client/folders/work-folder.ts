import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { BodyOf, RevisionFiles } from '@veranda/api';
import { bytesOf, type Files, type PackageFile, textOf, VerandaError } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import type { Server } from '../basics/server';

const OWN_FOLDER = '.veranda';
/** Compressed JSON, so that no tool takes it for a manifest, and no search or replace reaches into it. */
const STATE_FILE = `${OWN_FOLDER}/pulled`;

/** What is remembered of a file. Its text is the base of edits, which the server forgets when their draft is gone. */
export interface Known {
  /** Its mode, a space, and a hash. */
  readonly digest: string;
  readonly text?: string | undefined;
}

export type KnownFiles = ReadonlyMap<string, Known>;

type Changes = readonly (readonly [path: string, known: Known | null])[];

/** A save, and what the folder is to remember once it is made. */
export interface Sending {
  readonly id: string;
  readonly body: BodyOf<'PATCH /revisions/:id/files'>;
  readonly files: Changes;
  readonly beforePush: Changes;
}

export interface WorkFolder {
  readonly root: string;
  readonly server: string;
  readonly id: string;
  readonly version: string;
  /** How the revision began, which outlives a rebase. */
  readonly began: string | undefined;
  /** Each file as it came, which tells what has been edited since. */
  readonly known: KnownFiles;
  /** The files in which `version` has moved on, and an edit kept that out of the folder. */
  readonly behind: readonly string[];
  /** The files that hold stand-ins for secrets. */
  readonly masked: readonly string[];
  readonly ignoresAbove: NonNullable<RevisionFiles['ignoresAbove']>;
  /** Each file that was pushed to this draft, as it was before. If the draft is discarded, the folder has the last copy. */
  readonly beforePush: ReadonlyMap<string, Known | null>;
  /** A save that got no answer, and so may or may not have been made. */
  readonly sending?: Sending | undefined;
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
    const state = JSON.parse(gunzipSync(readFileSync(file)).toString());
    return { ...state, root, known: new Map(state.known), beforePush: new Map(state.beforePush) };
  } catch {
    const message = `${file} is damaged. Pull into a new folder, and copy your edits there.`;
    throw new VerandaError('invalid', 'bad-work-folder', message);
  }
}

export function remember(folder: WorkFolder): WorkFolder {
  const { root, known, beforePush, ...state } = folder;
  const file = join(root, STATE_FILE);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(join(root, OWN_FOLDER, '.gitignore'), '*\n');
  const json = JSON.stringify({ ...state, known: [...known], beforePush: [...beforePush] });
  writeFileSync(`${file}.new`, gzipSync(json), { mode: 0o600 });
  renameSync(`${file}.new`, file);
  return folder;
}

export function currentWorkFolder(server: Server, start: string): WorkFolder {
  const folder = existsSync(start) ? findWorkFolder(start) : undefined;
  if (folder) return requireServer(folder, server);
  const message = `${start === '.' ? 'This' : start} is not a pulled folder. Run \`veranda pull ID FOLDER\` first.`;
  throw new VerandaError('not-found', 'no-work-folder', message);
}

/** A folder may have come from anyone, so it never decides where a token is sent. */
export function requireServer(folder: WorkFolder, { url }: Server): WorkFolder {
  if (folder.server === url) return folder;
  const message = `${folder.root} was pulled from ${folder.server}, and not from ${url}. Name that server with --server.`;
  throw new VerandaError('invalid', 'other-server', message);
}

export function requireSettled(folder: WorkFolder): WorkFolder {
  if (!folder.sending) return folder;
  throw new VerandaError('conflict', 'unpushed-edits', 'The last push got no answer. Run `veranda push` again first.');
}

export function withoutState(files: Files): Files {
  return new Map([...files].filter(([path]) => !/(^|\/)\.veranda\/(pulled(\.new)?|\.gitignore)$/.test(path)));
}

export function filesIn(root: string): Files {
  return existsSync(root) ? withoutState(readFolder(root)) : new Map();
}

export function knownOf(files: Files): Map<string, Known> {
  return new Map([...files].map(([path, file]) => [path, { digest: digestOf(file), text: textOf(file) }]));
}

/** Null takes a file away. */
export function overlaid(known: KnownFiles, changes: Iterable<readonly [string, Known | null]>): Map<string, Known> {
  return new Map([...new Map([...known, ...changes])].filter((entry): entry is [string, Known] => entry[1] !== null));
}

export function differs(path: string, a: KnownFiles, b: KnownFiles): boolean {
  return a.get(path)?.digest !== b.get(path)?.digest;
}

export function differing(a: KnownFiles, b: KnownFiles): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => differs(path, a, b)).sort();
}

function digestOf(file: PackageFile): string {
  // Windows keeps no such bit, and would seem to have cleared each.
  const mode = file.mode === 'executable' && process.platform === 'win32' ? 'regular' : file.mode;
  return `${mode} ${createHash('sha256').update(bytesOf(file)).digest('base64url')}`;
}
