import { type Files, type PackageFile, sameFile, valueCountOf } from '@veranda/krm';

/** What some arguments or a result hold. */
export interface Payload {
  readonly snapshots: ReadonlySet<Files>;
  /** In characters, of the largest snapshot or text. The others are mostly versions of it. */
  readonly size: number;
  /** Whether its parsed form is too much for an ordinary worker to keep several versions of. */
  readonly isLarge: boolean;
}

/** In characters. Less takes a few milliseconds, which is no more than copying it to a worker and waiting for that. */
export const SMALL_BELOW = 64 * 1024;

const LARGE = { characters: 1_500_000, values: 60_000 };

/** As deep as the files of a merge's overwrites lie. What is deeper is parsed data, and would be slow to walk. */
const MAX_DEPTH = 7;

export function payloadOf(value: unknown): Payload {
  const { snapshots, longest } = contentsOf(value);
  const size = Math.max(longest, ...[...snapshots].map(sizeOf));
  const isDense = (files: Files): boolean => valueCountOf(files) > LARGE.values;
  return { snapshots, size, isLarge: size > LARGE.characters || (size > LARGE.values && [...snapshots].some(isDense)) };
}

function contentsOf(value: unknown): { snapshots: Set<Files>; longest: number } {
  const snapshots = new Set<Files>();
  let longest = 0;
  const visit = (part: unknown, depth: number): void => {
    if (typeof part === 'string') longest = Math.max(longest, part.length);
    if (typeof part !== 'object' || part === null || depth > MAX_DEPTH || ArrayBuffer.isView(part)) return;
    if (isSnapshot(part)) snapshots.add(part);
    else if (!Object.isFrozen(part)) for (const child of Object.values(part)) visit(child, depth + 1);
  };
  visit(value, 0);
  return { snapshots, longest };
}

function sizeOf(files: Files): number {
  let size = 0;
  for (const file of files.values()) size += textLengthOf(file);
  return size;
}

export function largestFileOf(snapshots: Iterable<Files>): { path: string; size: number } | undefined {
  const all = [...snapshots].flatMap((files) => [...files].map(([path, file]) => ({ path, size: textLengthOf(file) })));
  return all.sort((a, b) => b.size - a.size)[0];
}

/** Puts the given files in place of their copies in a worker's result, so that a thousand sites hold one text. */
export function shareFiles(result: unknown, given: Payload): void {
  for (const copies of contentsOf(result).snapshots) {
    for (const [path, copy] of copies) {
      const original = [...given.snapshots].map((files) => files.get(path)).find((file) => sameFile(file, copy));
      if (original) (copies as Map<string, PackageFile>).set(path, original);
    }
  }
}

function textLengthOf({ content }: PackageFile): number {
  return typeof content === 'string' ? content.length : 0;
}

function isSnapshot(value: object): value is Files {
  const first: unknown = value instanceof Map ? value.values().next().value : undefined;
  return typeof first === 'object' && first !== null && 'content' in first && 'mode' in first;
}
