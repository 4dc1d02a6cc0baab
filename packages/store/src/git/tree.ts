import { isUtf8 } from 'node:buffer';
import type { FileMode } from '@veranda/krm';
import type { GitObject } from './cat-file';

export interface TreeEntry {
  readonly id: string;
  readonly name: string;
  readonly mode: FileMode | 'folder';
  /** False if `name` is only an approximation, because its bytes are not UTF-8. */
  readonly isExact: boolean;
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

const SPACE = 32;
const SLASH = Buffer.from('/');

/**
 * A run of `<mode> <name>`, a zero byte, and the raw object id. Each draft of a fleet has a root of its own with an entry
 * for every site, so only the entries that are asked for are decoded.
 */
export class Tree {
  readonly id: string;
  readonly #bytes: Buffer;
  /** Where each entry begins, and where the last one ends. */
  readonly #starts = [0];
  #entries: readonly TreeEntry[] | undefined;

  constructor({ id, content }: Pick<GitObject, 'id' | 'content'>) {
    this.id = id;
    this.#bytes = content;
    for (let at = 0; at < content.length; ) {
      while (at < content.length && content[at] !== 0) at++;
      at += 1 + id.length / 2;
      if (at <= content.length) this.#starts.push(at);
    }
  }

  get entries(): readonly TreeEntry[] {
    this.#entries ??= this.#between(0, this.#size);
    return this.#entries;
  }

  find(name: string): TreeEntry | undefined {
    // An inexact name is in no tree's bytes.
    if (name.includes('\uFFFD')) return this.entries.find((entry) => entry.name === name);
    // Git sorts a folder as if its name ended in a slash.
    for (const key of [Buffer.from(name), Buffer.from(`${name}/`)]) {
      const before = longestRun(this.#size, (count) => this.#sortKeyOf(count - 1).compare(key) < 0);
      const [entry] = this.#between(before, Math.min(before + 1, this.#size));
      if (entry?.name === name) return entry;
    }
    return undefined;
  }

  /** The names that only one of two trees has, or that they have with another content or mode. */
  namesDifferingFrom(other: Tree): string[] {
    const most = Math.min(this.#size, other.#size);
    const sameFromStart = longestRun(most, (count) => this.#span(0, count).equals(other.#span(0, count)));
    const lastOf = (tree: Tree, count: number): Buffer => tree.#span(tree.#size - count, tree.#size);
    const sameFromEnd = longestRun(most - sameFromStart, (count) => lastOf(this, count).equals(lastOf(other, count)));
    const [own, theirs] = [this, other].map((tree) => tree.#between(sameFromStart, tree.#size - sameFromEnd)) as [
      TreeEntry[],
      TreeEntry[],
    ];
    const keyOf = ({ id, mode, name }: TreeEntry): string => `${id} ${mode} ${name}`;
    const without = (entries: TreeEntry[], others: TreeEntry[]): string[] => {
      const keys = new Set(others.map(keyOf));
      return entries.filter((entry) => !keys.has(keyOf(entry))).map(({ name }) => name);
    };
    return [...new Set([...without(own, theirs), ...without(theirs, own)])];
  }

  get #size(): number {
    return this.#starts.length - 1;
  }

  #span(from: number, to: number): Buffer {
    return this.#bytes.subarray(this.#starts[from], this.#starts[to]);
  }

  #sortKeyOf(position: number): Buffer {
    const entry = this.#span(position, position + 1);
    const space = entry.indexOf(SPACE);
    const name = entry.subarray(space + 1, entry.indexOf(0));
    return modeOf(Number(entry.toString('latin1', 0, space))) === 'folder' ? Buffer.concat([name, SLASH]) : name;
  }

  #between(from: number, to: number): TreeEntry[] {
    const bytes = this.#bytes;
    return this.#starts.slice(from, to).map((start, at) => {
      const end = this.#starts[from + at + 1] as number;
      const [space, zero] = [bytes.indexOf(SPACE, start), end - this.id.length / 2 - 1];
      const name = bytes.toString('utf8', space + 1, zero);
      const mode = modeOf(Number(bytes.toString('latin1', start, space)));
      const isExact = !name.includes('\uFFFD') || isUtf8(bytes.subarray(space + 1, zero));
      return { id: bytes.toString('hex', zero + 1, end), name, mode, isExact };
    });
  }
}

export const EMPTY_TREE = new Tree({ id: '', content: Buffer.alloc(0) });

/** The greatest count up to `most` for which something holds, if it also holds for all lesser ones. */
function longestRun(most: number, holds: (count: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (holds(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
