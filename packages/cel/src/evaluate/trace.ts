import { type CelValue, isList, isPlainMap, type List } from '../values/values';

/** A field that was read, or looked for. */
export interface Read {
  readonly path: readonly (string | number)[];
  /** Whether only its presence or its size was asked for. */
  readonly isShallow: boolean;
}

/** Finds the fields of one value that decide a result. Operators take back the reads of operands that did not count. */
export class Trace {
  readonly reads: Read[] = [];
  private readonly paths = new Map<CelValue, Read['path']>();
  /** For the lists that the expression makes, where each item came from. */
  private readonly origins = new WeakMap<List, readonly (readonly Read[])[]>();

  constructor(root: CelValue) {
    this.paths.set(root, []);
  }

  read(container: CelValue, key: CelValue, found: CelValue | undefined, isShallow = false): void {
    this.add(this.originOf(container, key, found).map((read) => (isShallow ? { ...read, isShallow } : read)));
  }

  originOf(container: CelValue, key: CelValue, found: CelValue | undefined): readonly Read[] {
    if (typeof key !== 'string' && typeof key !== 'number') return [];
    const parent = this.paths.get(container);
    if (!parent) return (isList(container) && this.origins.get(container)?.[key as number]) || [];
    const path = [...parent, key];
    if (found && (isList(found) || isPlainMap(found))) this.paths.set(found, path);
    return [{ path, isShallow: false }];
  }

  /** Where each item of a list came from. `fallback` is for a list that a function made. */
  originsOf(list: List, fallback: readonly Read[]): (readonly Read[])[] {
    const isTraced = this.paths.has(list) || this.origins.has(list);
    return list.map((item, index) => (isTraced ? this.originOf(list, index, item) : fallback));
  }

  made(list: List, origins: readonly (readonly Read[])[]): void {
    this.origins.set(list, origins);
  }

  add(reads: readonly Read[]): void {
    for (const read of reads) this.reads.push(read);
  }

  /** Removes and gives what was read since there were `mark` reads. */
  takeSince(mark: number): Read[] {
    return innermost(this.reads.splice(mark));
  }
}

/** Without repeats, and without the fields that were only passed through. */
function innermost(reads: Read[]): Read[] {
  if (reads.length < 2) return reads;
  const covered = new Set<string>();
  const keys = reads.map(({ path }) =>
    path.reduce<string>((parent, step) => {
      covered.add(parent);
      return `${parent}\0${step}`;
    }, ''),
  );
  return reads.filter((_read, at) => !covered.has(keys[at] ?? '') && covered.add(keys[at] ?? ''));
}

export function shallow(reads: readonly Read[]): Read[] {
  return reads.map(({ path }) => ({ path, isShallow: true }));
}
