import type { Files } from '@veranda/krm';
import type { Sides } from '@veranda/merge';
import type { GitLock } from '@veranda/store';
import { fetchableLock, lockedAmong, upstreamRevisions } from '../catalog/lineage';
import { judged } from '../catalog/upstream-status';
import type { Services } from '../services';
import { kptfileOf } from '../variants/package/ownership';

/** Whether both peers were upgraded, and upstream's side to the later commit, whose content the merge then holds. */
export async function hasLaterLock(services: Services, sources: Sides<Files>): Promise<boolean> {
  const [base, theirs, ours] = [sources.base, sources.upstream, sources.local].map((files) => lockIn(services, files));
  if (!theirs || !ours || theirs.repo !== ours.repo || theirs.directory !== ours.directory) return false;
  if (new Set([base, theirs, ours].map((lock) => lock?.commit || lock?.ref)).size < 3) return false;

  const siblings = upstreamRevisions(services.catalog, ours);
  const version = { ...theirs, isBranch: false, revision: lockedAmong(siblings, theirs) };
  if (siblings.length > 0)
    return (await judged(services, { siblings, lock: ours }, [version]))[0]?.standing?.order === 'newer';
  services.checkReader?.(ours.repo);
  const versions = await services.git.listVersions(ours);
  const listed =
    versions.find(({ commit }) => commit === theirs.commit) ?? versions.find(({ ref }) => ref === theirs.ref);
  return listed?.standing?.order === 'newer';
}

function lockIn({ catalog }: Services, files: Files): GitLock | undefined {
  const { repo, directory = '', ref = '', commit = '' } = kptfileOf(files).upstreamLock?.git ?? {};
  return repo ? fetchableLock(catalog, { repo, directory, ref, commit }) : undefined;
}
