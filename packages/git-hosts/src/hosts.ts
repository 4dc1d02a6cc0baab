import type { ApiAccess } from '@veranda/store';
import type { GitHost } from './git-host';

/** Finds the host of each repository. */
export interface HostFinder {
  /**
   * Undefined for a local path, where there is no token, and for any other kind of host. It rejects if the host cannot
   * be reached. What it learns of a server is kept, and so are the hosts that it gives.
   */
  find(url: string, access: () => Promise<ApiAccess | undefined>): Promise<GitHost | undefined>;
}
