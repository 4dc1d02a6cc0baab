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
import type { Revision } from '../../catalog/revision';
import { withKptfile } from '../../files/package-files';
import { beginMerge } from '../../merging/begin-merge';
import { conflictsOf } from '../../merging/conflicts';
import { withClusterMergeKeys } from '../../merging/merge-keys';
import { type OpenMerge, spansSites } from '../../merging/merge-record';
import { withoutRenderedSurvivors } from '../../merging/rendered-survivors';
import type { CompareDeps } from '../compare/compare';
import { authorOf } from './authorship';
import { type MergeDeps, mergeTools } from './merge-deps';
import { overriddenInTargets, type RivalFinder, rivalTargets } from './rival-targets';
import { withCommonUpgrade } from './rival-upgrades';

/** The parts of the root Kptfile that a merge always leaves as local has them. */
const OWN_FIELDS = [['upstream'], ['upstreamLock'], ['metadata', 'name'], ['metadata', 'namespace']];

/** Merges two lines of work on one package, as opposed to a package with its upstream. */
export async function mergePeers(
  deps: MergeDeps,
  local: Revision,
  peers: Pick<OpenMerge, 'kind' | 'sources' | 'labels' | 'trails'>,
  findRivals: RivalFinder = rivalTargets,
): Promise<{ files: Files; conflicts: readonly Conflict[]; merge: OpenMerge }> {
  const tools = mergeTools(deps, local);
  const areRivals = peers.kind !== 'roll-back' && !spansSites(peers.kind);
  const aligned = areRivals ? await withCommonUpgrade(deps, peers.sources) : peers.sources;
  const keyed = await withClusterMergeKeys(deps, { ...aligned, local: adoptOwnFields(aligned) });
  const sources = await deps.compute(withoutRenderedSurvivors, tools.render, peers.kind, keyed);
  const { merge: checked, files } = await deps.compute(beginMerge, tools, { ...peers, sources });
  const more = local.isPlain ? await overriddenInTargets(deps, local, { merge: checked, files }, findRivals) : [];
  const begun = more.length > 0 ? { ...checked, overwrites: [...checked.overwrites, ...more] } : checked;
  const merge = peers.kind === 'concurrent-edit' ? { ...begun, authors: await firstSavers(deps, begun) } : begun;
  return { files, conflicts: await conflictsOf(deps, merge), merge };
}

/** Several people may have saved meanwhile, so the last of them need not be the author of a conflict's side. */
async function firstSavers(deps: CompareDeps, merge: OpenMerge): Promise<OpenMerge['authors']> {
  const authors: Record<string, string> = {};
  for (const conflict of await conflictsOf(deps, merge)) {
    const author = await authorOf(deps, merge, conflict, 'upstream');
    if (author) authors[conflict.id] = author.by.name;
  }
  return authors;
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
