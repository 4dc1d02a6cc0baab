import { addressesIn } from '@veranda/kustomize';
import type { GitLock } from '@veranda/store';
import { requireUpstream } from '../../catalog/content';
import type { FetchDeps } from '../../catalog/lineage';
import type { Revision } from '../../catalog/revision';
import { candidatesFor, hasMoved, isUpgrade, type JudgedVersion } from '../../catalog/upgrade-choice';
import { judged, registeredUpstream, versionsOf } from '../../catalog/upstream-status';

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
 * What a revision can be moved to: the branch if it follows one, tags from the newest, and then any other branch.
 * An upstream that is not registered is asked directly.
 */
export async function upstreamVersions(deps: FetchDeps, local: Revision): Promise<UpstreamVersion[]> {
  const written = requireUpstream(deps, local);
  const registered = registeredUpstream(deps, local);
  await deps.reader.check(registered?.siblings[0] ?? written);
  const lock = registered?.lock ?? written;
  const listed: JudgedVersion[] = registered
    ? await judged(deps, registered, await versionsOf(registered))
    : await deps.git.listVersions(lock);
  const hasPins = (await addressesIn(await local.files())).some((address) => address.endsWith(`?ref=${lock.commit}`));
  const versions = hasPins ? listed.map(withMovedPins) : listed;
  const suggested = candidatesFor(lock, versions).find((version) => isUpgrade(lock, version));
  const locked = versions.find(({ ref }) => ref === lock.ref) ?? versions.find((it) => isSameTag(lock, it));
  const times = await registered?.siblings[0]?.repository.store.versions?.timesOf(versions.map(({ commit }) => commit));
  const timeOf = new Map(versions.map((version, at) => [version, times?.[at] ?? 0]));
  const rank = (version: JudgedVersion): number => (!version.isBranch ? 1 : version === locked ? 0 : 2);
  return versions
    .sort((a, b) => rank(a) - rank(b) || (timeOf.get(b) ?? 0) - (timeOf.get(a) ?? 0))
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

/** An imported overlay pins its bases to the locked commit, so any other commit changes it. */
function withMovedPins(version: JudgedVersion): JudgedVersion {
  const { standing } = version;
  return standing && standing.order !== 'same' ? { ...version, standing: { ...standing, sameFiles: false } } : version;
}

function isSameTag(lock: GitLock, { commit, isBranch }: JudgedVersion): boolean {
  return !isBranch && commit !== '' && commit === lock.commit;
}
