import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '@veranda/krm';
import type { Revision } from '../../catalog/revision';
import { type CompareDeps, type Comparison, compareRevision } from '../../revisions/compare/compare';
import { describeImpact } from '../../revisions/compare/impact-groups';
import { isBuiltOn } from '../../targets/built-on';
import type { TargetDeps } from '../../targets/indexes';
import { impactBetween, statesOf } from '../../targets/revision-impact';

type Compared = Comparison['changes'][number];

/** What a revision changes, in as little as a row of a list has room for. */
export interface ChangeSummary {
  /** Those that tell the most. Only short values that are no secret are kept. */
  readonly changes: readonly Compared[];
  /** A change that several resources or targets share counts once. */
  readonly total: number;
  readonly resources: number;
  /** How many files differ, if only in comments or layout. */
  readonly files: number;
  /** Null where only the package itself is deployed from its files, and in a comparison with another revision. */
  readonly targets: number | null;
}

const MOST_CHANGES = 3;
/** An image with its registry and a digest fits. */
const LONGEST_VALUE = 200;

/** `against` is as for a diff. The package `.` is summarised by what its targets deploy, where that changes. */
export async function summariseChange(
  deps: CompareDeps & TargetDeps,
  revision: Revision,
  against?: string,
): Promise<ChangeSummary> {
  const source = await compareRevision(deps, revision, against);
  const summary = { ...highlightsOf(source.changes), files: source.files.length, targets: null };
  if (against !== undefined || !(revision.isPlain || (await isBuiltOn(deps, revision)))) return summary;
  const states = await statesOf(deps, revision);
  const reached = await impactBetween(deps, states);
  const groups = revision.isPlain ? await describeImpact(deps.compute, states, reached) : [];
  const built = groups.flatMap(({ changes }) => changes);
  return { ...summary, ...(built.length > 0 && highlightsOf(built)), targets: reached.length };
}

function highlightsOf(all: readonly Compared[]): Pick<ChangeSummary, 'changes' | 'total' | 'resources'> {
  const ranked = all.toSorted((a, b) => rankOf(a) - rankOf(b));
  const distinct = [...groupBy(ranked, keyOf).values()].flatMap((same) => same.slice(0, 1));
  return {
    changes: distinct.slice(0, MOST_CHANGES).map(withoutDetail),
    total: distinct.length,
    resources: new Set(all.flatMap(({ resource }) => resource ?? [])).size,
  };
}

/** First what disappears from a cluster, then images, then what a person typed. */
function rankOf({ path, change, resource, setBy }: Compared): number {
  if (path.length === 0 && change === 'removed' && resource !== null) return 0;
  if (path.at(-1) === 'image') return 1;
  if (resource === null || resource.startsWith('Kptfile/')) return 4;
  return setBy === null ? 2 : 3;
}

/** A setter and the fields that it fills hold one value under one name. No secret may decide what counts as one. */
function keyOf({ file, resource, path, change, before, after, secret }: Compared): string {
  if (path.length === 0 || secret) return JSON.stringify([resource ?? file, path, change]);
  const [key, holder] = [path.at(-1), path.at(-2)];
  const values = [before, after].map((value) => isShort(value) && String(value));
  return JSON.stringify([typeof holder === 'object' && holder, key, change, values]);
}

/** A list is read over people's shoulders, so it shows no secret even to those who may ask for it. */
function withoutDetail(change: Compared): Compared {
  const bare = { ...change, before: undefined, after: undefined };
  if (change.secret || change.resource?.startsWith('Secret/')) {
    // The entry of a plain list is known by its value.
    const entry = change.path.findIndex(
      (step) => typeof step !== 'string' && !isDeepStrictEqual(Object.keys(step), ['name']),
    );
    return entry < 0 ? bare : { ...bare, change: 'changed', path: change.path.slice(0, entry) };
  }
  return isShort(change.before) && isShort(change.after) ? change : bare;
}

function isShort(value: unknown): boolean {
  return typeof value === 'string' ? value.length <= LONGEST_VALUE && !value.includes('\n') : typeof value !== 'object';
}
