import { lockedAmong, upstreamRevisions, upstreamStatus } from '../catalog/lineage';
import type { Revision } from '../catalog/revision';
import type { Services } from '../services';
import { requireUpstream } from './upgrade';

export interface UpstreamVersion {
  readonly ref: string;
  readonly label: string;
  readonly current: boolean;
  readonly revision: Revision | undefined;
}

/** What a revision can be upgraded to, newest first. An upstream that is not registered is asked directly. */
export async function upstreamVersions(services: Services, local: Revision): Promise<UpstreamVersion[]> {
  const lock = requireUpstream(services, local);
  services.checkReader?.(lock.repo);
  const registered = upstreamRevisions(services.catalog, lock);
  if (registered.length === 0) {
    const versions = await services.git.listVersions(lock);
    const isMovingRef = (ref: string): boolean => ref === versions.at(-1)?.ref;
    return versions.map(({ ref, commit }) => {
      const current = ref === lock.ref && (commit === lock.commit || !isMovingRef(ref));
      return { ref, label: ref, current, revision: undefined };
    });
  }
  const locked = lockedAmong(registered, lock);
  const { newer } = await upstreamStatus(services, local);
  return registered
    .filter((revision) => revision.isPublished)
    .map((revision) => ({
      ref: revision.stored.lock.ref,
      label: revision.label,
      current: revision === locked && revision !== newer,
      revision,
    }));
}
