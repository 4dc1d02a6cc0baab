import { type Files, joinPaths } from '@veranda/krm';
import { addressesIn, leavesRoot, withOutsideRewritten } from '@veranda/kustomize';
import type { Sides } from '@veranda/merge';
import type { GitLock } from '@veranda/store';

interface Locked {
  readonly files: Files;
  readonly lock: GitLock;
}

/** Makes a folder build away from its repository: each base outside it becomes a remote base at the locked commit. */
export function withPinnedBases(files: Files, { repo, directory, commit }: GitLock): Files {
  return withOutsideRewritten(files, (outside) => {
    const path = joinPaths(directory, outside);
    return leavesRoot(path) ? undefined : baseAddress(repo, path, commit);
  });
}

/** Pins both versions of an upstream, so that an upgrade moves the pins, unless the package has done away with them. */
export async function followPins(sides: { base?: Locked; upstream: Locked; local: Files }): Promise<Sides<Files>> {
  const { base, upstream, local } = sides;
  const old = base?.files ?? new Map();
  const pinned = base ? withPinnedBases(old, base.lock) : old;
  const [had, has, kept] = await Promise.all([addressesIn(old), addressesIn(pinned), addressesIn(local)]);
  const pins = has.filter((address) => !had.includes(address));
  return pins.length === 0 || pins.some((pin) => kept.includes(pin))
    ? { base: pinned, upstream: withPinnedBases(upstream.files, upstream.lock), local }
    : { base: old, upstream: upstream.files, local };
}

/** In a spelling that kustomize itself reads too. */
export function baseAddress(repo: string, directory: string, ref: string): string {
  return `${repo.startsWith('/') ? 'file://' : ''}${repo}${directory && `//${directory}`}?ref=${ref}`;
}
