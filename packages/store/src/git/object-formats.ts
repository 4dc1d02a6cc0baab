import { isUtf8 } from 'node:buffer';
import type { FileMode } from '@veranda/krm';
import type { Actor } from '../package-store';
import type { GitObject } from './cat-file';

export interface Commit {
  readonly id: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Actor;
  readonly committer: Actor;
  readonly at: string;
  readonly message: string;
}

export interface TreeEntry {
  readonly id: string;
  readonly name: string;
  readonly mode: FileMode | 'folder';
  /** False if `name` is only an approximation, because its bytes are not UTF-8. */
  readonly isExact: boolean;
}

export interface Tree {
  readonly id: string;
  readonly entries: readonly TreeEntry[];
}

export const GIT_MODES = {
  regular: '100644',
  executable: '100755',
  symlink: '120000',
  submodule: '160000',
  folder: '40000',
} as const;

const MODES = new Map(Object.entries(GIT_MODES).map(([mode, octal]) => [Number(octal), mode as TreeEntry['mode']]));

export function modeOf(octalDigits: number): TreeEntry['mode'] {
  return MODES.get(octalDigits) ?? 'regular';
}

export function parseCommit({ id, content }: GitObject): Commit {
  const text = content.toString();
  const end = text.includes('\n\n') ? text.indexOf('\n\n') : text.length;
  const headers = text.slice(0, end).split('\n');
  const values = (name: string): string[] =>
    headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const [author, seconds] = parseSignature(values('author')[0]);
  const [committer] = parseSignature(values('committer')[0]);
  return {
    id,
    tree: values('tree')[0] ?? '',
    parents: values('parent'),
    author,
    committer,
    at: new Date(seconds * 1000).toISOString(),
    message: text.slice(end + 2),
  };
}

function parseSignature(line = ''): [who: Actor, seconds: number] {
  const [, name = '', email = '', seconds = 0] = /^([^<]*)<([^>]*)> (\d{1,11})?/.exec(line) ?? [];
  return [{ name: name.trim(), email }, Number(seconds)];
}

/** A tree is a run of `<mode> <name>`, a zero byte, and the raw object id. */
export function parseTree({ id, content }: GitObject): Tree {
  const entries: TreeEntry[] = [];
  for (let at = 0; at < content.length; ) {
    const space = content.indexOf(' ', at);
    const zero = content.indexOf(0, Math.max(at, space));
    if (space < 0 || zero < 0) break;
    const name = content.toString('utf8', space + 1, zero);
    const mode = modeOf(Number(content.toString('latin1', at, space)));
    const isExact = !name.includes('\uFFFD') || isUtf8(content.subarray(space + 1, zero));
    at = zero + 1 + id.length / 2;
    entries.push({ id: content.toString('hex', zero + 1, at), name, mode, isExact });
  }
  return { id, entries };
}
