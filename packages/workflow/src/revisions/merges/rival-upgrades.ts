import { cloneValue, type Files, getField, KPTFILE, readPackage } from '@veranda/krm';
import { mapSides, type Sides } from '@veranda/merge';
import type { GitLock } from '@veranda/store';
import type { CatalogDeps } from '../../catalog/catalog';
import { type FetchDeps, fetchableLock, lockedAmong, upstreamRevisions } from '../../catalog/lineage';
import { lockOf } from '../../catalog/revision';
import { judged } from '../../catalog/upstream-status';
import { kptfileOf } from '../../files/ownership';
import { withKptfile } from '../../files/package-files';
import type { SchemaDeps } from '../../merging/merge-keys';
import { onlyFiles } from '../../merging/overwrite';
import type { SaveDeps } from '../saving/save-content';
import { upgradedFiles } from './upgrade';

/**
 * If both peers were moved to other versions of their upstream, a plain merge would mix the two. With the base moved to
 * the earlier of them, that side is left with its own edits, and the later version comes whole with its lock.
 */
export async function withCommonUpgrade(deps: SaveDeps & SchemaDeps, sources: Sides<Files>): Promise<Sides<Files>> {
  const locks = rivalLocks(deps, sources);
  if (!locks) return sources;
  const { base: began, upstream: theirs, local: ours } = locks;
  const earlier = (await isLater(deps, theirs, ours)) ? ours : theirs;
  const base = await upgradedFiles(deps, sources.base, began, earlier);
  return { ...sources, base: withOriginOf(earlier === ours ? sources.local : sources.upstream, base) };
}

/** The side whose move to another upstream version gave way in `merged`, with both versions in words. */
export interface DroppedMove {
  readonly side: 'upstream' | 'local';
  readonly dropped: string;
  readonly kept: string;
}

export function droppedMove(deps: CatalogDeps, sources: Sides<Files>, merged: Files): DroppedMove | undefined {
  const [locks, kept] = [rivalLocks(deps, sources), lockIn(deps, merged)];
  if (!locks || !kept) return undefined;
  const side = versionOf(kept) === versionOf(locks.local) ? 'upstream' : 'local';
  const dropped = locks[side];
  const name = ({ ref, commit }: GitLock): string =>
    dropped.ref === kept.ref ? `${ref} at ${commit.slice(0, 7)}` : ref;
  return { side, dropped: name(dropped), kept: name(kept) };
}

/** Undefined unless the three sides are locked to three versions. */
function rivalLocks(deps: CatalogDeps, sources: Sides<Files>): Sides<GitLock> | undefined {
  const { base, upstream, local } = mapSides(sources, (files) => lockIn(deps, files));
  if (!base || !upstream || !local) return undefined;
  return new Set([base, upstream, local].map(versionOf)).size === 3 ? { base, upstream, local } : undefined;
}

function versionOf({ commit, ref }: GitLock): string {
  return commit || ref;
}

/** The lock is copied as that side spells it, so that only the other's counts as changed. */
function withOriginOf(side: Files, files: Files): Files {
  const own = readPackage(onlyFiles(side, [KPTFILE])).resources[0]?.value;
  return withKptfile(files, (kptfile) => {
    for (const key of ['upstream', 'upstreamLock']) {
      const value = getField(own, key);
      if (value === undefined) delete kptfile[key];
      else kptfile[key] = cloneValue(value);
    }
  });
}

async function isLater(deps: FetchDeps, lock: GitLock, than: GitLock): Promise<boolean> {
  if (lock.repo !== than.repo || lock.directory !== than.directory) return false;
  const siblings = upstreamRevisions(deps.catalog, than);
  if (siblings.length > 0) {
    const version = { ...lock, isBranch: false, revision: lockedAmong(siblings, lock) };
    return (await judged(deps, { siblings, lock: than }, [version]))[0]?.standing?.order === 'newer';
  }
  await deps.reader.check(than);
  const versions = await deps.git.listVersions(than);
  const listed = versions.find(({ commit }) => commit === lock.commit) ?? versions.find(({ ref }) => ref === lock.ref);
  return listed?.standing?.order === 'newer';
}

function lockIn({ catalog }: CatalogDeps, files: Files): GitLock | undefined {
  const lock = lockOf(kptfileOf(files));
  return lock && fetchableLock(catalog, lock);
}
