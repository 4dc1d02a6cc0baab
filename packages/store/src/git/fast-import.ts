import { bytesOf, type Files, joinPaths, type PackageFile } from '@veranda/krm';
import type { Actor } from '../package-store';
import type { FileChanges, LazyFile } from '../snapshot';
import { GIT_MODES } from './tree';

/** A commit that exists, by id, or one that is yet to be written. */
export type CommitSource = string | NewCommit;

export interface NewCommit {
  readonly parents: readonly CommitSource[];
  readonly author: Actor;
  /** By default, the author. */
  readonly committer?: Actor;
  /** When it was authored; by default, now. */
  readonly at?: string;
  readonly message: string;
  /** The root tree to start from, by default the first parent's. Null is the empty one. */
  readonly tree?: string | null;
  /** Replaces one folder of that tree: by files, by a tree that git has, or by nothing. */
  readonly replace?: { readonly path: string; readonly content: Files | string | undefined };
  /** Replaces several folders, each by a tree that git has or by nothing. */
  readonly folders?: ReadonlyMap<string, string | undefined>;
  /** Changes single files of that tree, by their paths from the root. */
  readonly changes?: FileChanges<PackageFile | LazyFile>;
}

/** Reset before and after use, so that it is never written: refs move only once the remote has agreed. */
const SCRATCH = 'refs/veranda/scratch';

/** The input for `git fast-import` that writes the commits and their new parents, and prints their ids in `order`. */
export function importStream(
  commits: readonly NewCommit[],
  now: number,
): { input: Buffer; order: readonly NewCommit[] } {
  const marks = new Map<NewCommit, string>();
  const parts: (string | Uint8Array)[] = [];
  const data = (bytes: Uint8Array): void => void parts.push(`data ${bytes.length}\n`, bytes, '\n');

  function nameOf(source: CommitSource): string {
    if (typeof source === 'string') return source;
    return marks.get(source) ?? write(source);
  }

  function write(commit: NewCommit): string {
    const parents = commit.parents.map((parent, index) => `${index === 0 ? 'from' : 'merge'} ${nameOf(parent)}\n`);
    const mark = `:${marks.size + 1}`;
    marks.set(commit, mark);
    const author = signatureOf(commit.author, commit.at === undefined ? now : Date.parse(commit.at));
    const committer = signatureOf(commit.committer ?? commit.author, now);
    parts.push(`reset ${SCRATCH}\ncommit ${SCRATCH}\nmark ${mark}\nauthor ${author}\ncommitter ${committer}\n`);
    data(Buffer.from(commit.message));
    parts.push(...parents);
    if (commit.tree !== undefined) replace({ path: '', content: commit.tree ?? undefined });
    if (commit.replace) replace(commit.replace);
    for (const [path, content] of commit.folders ?? []) replace({ path, content });
    change(commit.changes ?? new Map());
    parts.push(`\nget-mark ${mark}\n`);
    return mark;
  }

  function replace({ path, content = new Map() }: NonNullable<NewCommit['replace']>): void {
    parts.push(path === '' ? 'deleteall\n' : `D ${quote(path)}\n`);
    if (typeof content === 'string') return void parts.push(`M 040000 ${content} ${quote(path)}\n`);
    for (const [name, file] of content) put(joinPaths(path, name), file);
  }

  /** Deletions come first, since a folder may take the place of a file. */
  function change(changes: NonNullable<NewCommit['changes']>): void {
    for (const [path, file] of changes) if (!file) parts.push(`D ${quote(path)}\n`);
    for (const [path, file] of changes) if (file) put(path, file);
  }

  function put(path: string, file: PackageFile | LazyFile): void {
    const stored = 'id' in file ? file.id : file.mode === 'submodule' ? file.content : 'inline';
    parts.push(`M ${GIT_MODES[file.mode]} ${stored} ${quote(path)}\n`);
    if ('content' in file && stored === 'inline') data(bytesOf(file));
  }

  commits.forEach(nameOf);
  parts.push(`reset ${SCRATCH}\ndone\n`);
  const input = Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
  return { input, order: [...marks.keys()] };
}

/** The commits, and those of their ancestors that are yet to be written. */
export function withNewAncestors(commits: readonly NewCommit[]): ReadonlySet<NewCommit> {
  const found = new Set(commits);
  for (const { parents } of found) for (const parent of parents) if (typeof parent !== 'string') found.add(parent);
  return found;
}

function signatureOf(actor: Actor, time: number): string {
  return `${identOf(actor)} ${Math.floor(time / 1000)} +0000`;
}

export function identOf({ name, email }: Actor): string {
  const clean = (text: string): string => text.replace(/[\p{Cc}<>]+/gu, ' ').trim();
  return `${clean(name) || clean(email) || 'Unknown'} <${clean(email)}>`;
}

function quote(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
