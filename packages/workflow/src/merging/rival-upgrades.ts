import { cloneValue, type Files, getField, KPTFILE, readPackage } from '@veranda/krm';
import type { Sides } from '@veranda/merge';
import type { GitLock } from '@veranda/store';
import { fetchableLock, lockedAmong, upstreamRevisions } from '../catalog/lineage';
import { judged } from '../catalog/upstream-status';
import { withKptfile } from '../drafts/package-files';
import type { Services } from '../services';
import { kptfileOf } from '../variants/package/ownership';
import { upgradedFiles } from './upgrade';

/**
 * If both peers were moved to other versions of their upstream, a plain merge would mix the two. With the base moved to
 * the earlier of them, that side is left with its own edits, and the later version comes whole with its lock.
 */
export async function withCommonUpgrade(services: Services, sources: Sides<Files>): Promise<Sides<Files>> {
  const [began, theirs, ours] = [sources.base, sources.upstream, sources.local].map((files) => lockIn(services, files));
  if (!began || !theirs || !ours) return sources;
  if (new Set([began, theirs, ours].map(({ commit, ref }) => commit || ref)).size < 3) return sources;
  const earlier = (await isLater(services, theirs, ours)) ? ours : theirs;
  const base = await upgradedFiles(services, sources.base, began, earlier);
  return { ...sources, base: withOriginOf(earlier === ours ? sources.local : sources.upstream, base) };
}

/** The lock is copied as that side spells it, so that only the other's counts as changed. */
function withOriginOf(side: Files, files: Files): Files {
  const own = readPackage(side).resources.find(({ file }) => file === KPTFILE)?.value;
  return withKptfile(files, (kptfile) => {
    for (const key of ['upstream', 'upstreamLock']) {
      const value = getField(own, key);
      if (value === undefined) delete kptfile[key];
      else kptfile[key] = cloneValue(value);
    }
  });
}

async function isLater(services: Services, lock: GitLock, than: GitLock): Promise<boolean> {
  if (lock.repo !== than.repo || lock.directory !== than.directory) return false;
  const siblings = upstreamRevisions(services.catalog, than);
  if (siblings.length > 0) {
    const version = { ...lock, isBranch: false, revision: lockedAmong(siblings, lock) };
    return (await judged(services, { siblings, lock: than }, [version]))[0]?.standing?.order === 'newer';
  }
  services.checkReader?.(than.repo);
  const versions = await services.git.listVersions(than);
  const listed = versions.find(({ commit }) => commit === lock.commit) ?? versions.find(({ ref }) => ref === lock.ref);
  return listed?.standing?.order === 'newer';
}

function lockIn({ catalog }: Services, files: Files): GitLock | undefined {
  const { repo, directory = '', ref = '', commit = '' } = kptfileOf(files).upstreamLock?.git ?? {};
  return repo ? fetchableLock(catalog, { repo, directory, ref, commit }) : undefined;
}
