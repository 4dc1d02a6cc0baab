/** Object ids by full ref name, as a remote held them at one moment. */
export type Refs = ReadonlyMap<string, string>;

/** New ids by full ref name; null deletes. */
export type RefUpdates = ReadonlyMap<string, string | null>;

export const HEADS = 'refs/heads/';
export const TAGS = 'refs/tags/';
export const GUARDS = 'refs/veranda/guards/';
export const RECEIPTS = 'refs/veranda/receipts/';

/** What a clone copies. Hosts keep much else, such as a ref for every pull request. */
export const MIRRORED = [HEADS, TAGS, GUARDS, RECEIPTS];

/** Reads the lines of `ls-remote`, or of `for-each-ref` in the same form. */
export function parseRefs(output: string): Refs {
  const refs = new Map<string, string>();
  for (const line of output.split('\n')) {
    const [id = '', name = ''] = line.split('\t');
    const isMirrored = MIRRORED.some((prefix) => name.startsWith(prefix));
    if (isMirrored && !name.endsWith('^{}') && !id.startsWith('ref:')) refs.set(name, id);
  }
  return refs;
}

export function sameRefs(a: Refs, b: Refs): boolean {
  return a.size === b.size && [...a].every(([name, id]) => b.get(name) === id);
}

export function withUpdates(refs: Refs, updates: RefUpdates): Refs {
  const result = new Map(refs);
  for (const [name, id] of updates) {
    if (id === null) result.delete(name);
    else result.set(name, id);
  }
  return result;
}

/** The names below a prefix, without it. */
export function namesUnder(refs: Refs, prefix: string): string[] {
  return [...refs.keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}
