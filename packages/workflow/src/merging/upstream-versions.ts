import type { GitLock } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import { candidatesFor, hasMoved, isUpgrade, type JudgedVersion } from '../catalog/upgrade-choice';
import { judged, registeredUpstream, versionsOf } from '../catalog/upstream-status';
import type { Services } from '../services';
import { requireUpstream } from './upgrade';

export interface UpstreamVersion {
  readonly ref: string;
  readonly label: string;
  /** Whether this is the locked version, and still holds the files that were taken. */
  readonly current: boolean;
  /** Whether this is the locked tag, and now holds other files. */
  readonly moved: boolean;
  /** How its commit stands to the locked one; null if that is lost. */
  readonly order: 'newer' | 'same' | 'older' | null;
  /** Whether this is the upgrade that waits. At most one is. */
  readonly suggested: boolean;
  readonly revision: Revision | undefined;
}

/**
 * What a revision can be moved to: the branch if it follows one, the newer tags, the rest, and then any other branch.
 * An upstream that is not registered is asked directly.
 */
export async function upstreamVersions(services: Services, local: Revision): Promise<UpstreamVersion[]> {
  const written = requireUpstream(services, local);
  services.checkReader?.(written.repo);
  const registered = registeredUpstream(services, local);
  const lock = registered?.lock ?? written;
  const versions: JudgedVersion[] = registered
    ? await judged(services, registered, await versionsOf(registered))
    : await services.git.listVersions(lock);
  const suggested = candidatesFor(lock, versions).find((version) => isUpgrade(lock, version));
  const locked = versions.find(({ ref }) => ref === lock.ref) ?? versions.find((it) => isSameTag(lock, it));
  const rank = (version: JudgedVersion): number => {
    if (version.isBranch) return version === locked ? 0 : 4;
    return { newer: 1, same: 2, older: 3 }[version.standing?.order ?? 'newer'];
  };
  return versions
    .sort((a, b) => rank(a) - rank(b))
    .map((version) => ({
      ref: version.ref,
      label: version.revision?.label ?? version.ref,
      current:
        version === locked && (version.standing?.sameFiles ?? (version !== suggested && !hasMoved(lock, version))),
      moved: hasMoved(lock, version),
      order: version.standing?.order ?? null,
      suggested: version === suggested,
      revision: version.revision,
    }));
}

function isSameTag(lock: GitLock, { commit, isBranch }: JudgedVersion): boolean {
  return !isBranch && commit !== '' && commit === lock.commit;
}
