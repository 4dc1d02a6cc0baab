import type { ApiAccess, Clock } from '@veranda/store';
import type { GitHost } from './git-host';

/** Finds the host of each repository. */
export interface HostFinder {
  /**
   * Undefined for a local path, where there is no token, and for any other kind of host. It rejects if the host cannot
   * be reached, with `host-unknown` if it never was. What it learns of a server is kept, and so are the hosts that it gives.
   */
  find(url: string, access: () => Promise<ApiAccess | undefined>): Promise<GitHost | undefined>;
}

export interface HostFinderOptions {
  readonly clock: Clock;
  /** Pauses between the few tries of a merge. Tests pass one that does not wait. */
  readonly sleep?: (milliseconds: number) => Promise<unknown>;
}

export function hostFinder(options: HostFinderOptions): HostFinder {
  let finder: Promise<HostFinder> | undefined;
  return {
    async find(url, access): Promise<GitHost | undefined> {
      // Loaded on first use, so that starting takes no longer.
      finder ??= import('./finding/finder').then(({ Finder }) => new Finder(options));
      return (await finder).find(url, access);
    },
  };
}
