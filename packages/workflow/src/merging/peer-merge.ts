import {
  cloneValue,
  type Files,
  KPTFILE,
  mapAt,
  parseYaml,
  sameValue,
  setField,
  textOf,
  type Value,
  valueAt,
} from '@veranda/krm';
import type { Conflict, Sides } from '@veranda/merge';
import { withClusterMergeKeys } from '../clusters/merge-keys';
import { withKptfile } from '../drafts/package-files';
import type { Services } from '../services';
import type { OpenMerge } from './merge-record';
import { findMootConflicts } from './moot-conflicts';
import { resultOf } from './open-merge';
import { subjectOf } from './subjects';

/** The parts of the root Kptfile that a merge always leaves as local has them. */
const OWN_FIELDS = [['upstream'], ['upstreamLock'], ['metadata', 'name'], ['metadata', 'namespace']];

/** Merges two lines of work on one package, as opposed to a package with its upstream. */
export async function mergePeers(
  { render, clusters }: Services,
  peers: Pick<OpenMerge, 'kind' | 'sources' | 'labels' | 'trails'>,
): Promise<{ files: Files; conflicts: readonly Conflict[]; merge: OpenMerge }> {
  const sources = await withClusterMergeKeys(clusters, { ...peers.sources, local: adoptOwnFields(peers.sources) });
  const moot = await findMootConflicts(render, sources);
  const merge = {
    ...peers,
    sources,
    resolutions: {},
    moot: moot.map(({ id }) => id),
    settled: moot.map(subjectOf),
    notices: [],
  };
  return { ...resultOf(merge), merge };
}

/** If only the other side was upgraded, its lock must come along with its content, or the next upgrade has the wrong base. */
function adoptOwnFields({ base, upstream, local }: Sides<Files>): Files {
  const kptfileOf = (files: Files): Value | undefined =>
    parseYaml(textOf(files.get(KPTFILE)) ?? '').parts.find(({ document }) => document.root)?.document.value;
  const [before, theirs] = [kptfileOf(base), kptfileOf(upstream)];
  if (theirs === undefined) return local;
  return withKptfile(local, (mine) => {
    for (const path of OWN_FIELDS) {
      const [parent, key = ''] = [mapAt(mine, ...path.slice(0, -1)), path.at(-1)];
      const value = valueAt(theirs, path);
      if (!parent || !sameValue(valueAt(mine, path), valueAt(before, path))) continue;
      if (value === undefined) delete parent[key];
      else setField(parent, key, cloneValue(value));
    }
  });
}
