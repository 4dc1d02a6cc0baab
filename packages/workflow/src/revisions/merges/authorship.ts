import { type Files, hasCode, sameFile } from '@veranda/krm';
import { type Conflict, diffPackages, type Subject } from '@veranda/merge';
import type { Actor, HistoryEntry } from '@veranda/store';
import type { ComputeDeps } from '../../basics/dependencies';
import type { Revision } from '../../catalog/revision';
import type { OpenMerge } from '../../merging/merge-record';
import { sideLabels } from '../../merging/side-names';
import { pathsOverlap } from '../../merging/subjects';
import type { CompareDeps } from '../compare/compare';

export interface Authorship {
  readonly by: Actor;
  readonly at: string;
  readonly label: string;
  readonly revisionId: string | null;
}

interface Step {
  readonly revision: Revision;
  readonly entry: HistoryEntry;
}

const MOST_STEPS = 100;

/** Who gave one side of a conflict its value, and in which revision. Undefined if that can no longer be told. */
export async function authorOf(
  deps: CompareDeps,
  merge: OpenMerge,
  conflict: Conflict,
  side: 'upstream' | 'local',
): Promise<Authorship | undefined> {
  if (conflict.overwrite && conflict.overwrite.side !== side) return undefined;
  // Its file has another name, and so another history, where it comes from.
  if (merge.kind === 'promotion' && side === 'upstream') return undefined;
  const trail = merge.trails[side];
  const label = sideLabels(merge)[side];
  const file = conflict.sides[side].place?.file ?? conflict.sides.base.place?.file ?? conflict.file;
  if ('by' in trail) return { ...trail, label, revisionId: null };
  if ('lock' in trail) {
    const isReadable = await deps.reader.check(trail.lock).catch(() => false);
    if (isReadable === false) return undefined;
    const change = await deps.git.lastChange(trail.lock, file);
    return change && { by: change.actor, at: change.at, label, revisionId: null };
  }
  try {
    const step = await lastStepTouching(
      deps,
      await deps.catalog.revision(trail.revision),
      trail.version,
      file,
      conflict,
    );
    return (
      step && { by: step.entry.actor, at: step.entry.at, label: step.revision.label, revisionId: step.revision.id }
    );
  } catch (error) {
    if (hasCode(error, 'no-such-revision') || hasCode(error, 'no-such-repository')) return undefined;
    throw error;
  }
}

async function lastStepTouching(
  { compute }: ComputeDeps,
  newest: Revision,
  version: string,
  file: string,
  conflict: Conflict,
): Promise<Step | undefined> {
  if (newest.isPlain && newest.isPublished) return lastCommitTouching(newest, version, file);
  let later: (Step & { files: Files }) | undefined;
  let count = 0;
  for await (const step of stepsBack(newest, version)) {
    const files = await step.revision.files(step.entry.version);
    if (later && (await compute(touches, files, later.files, file, conflict))) return later;
    if (++count > MOST_STEPS) return undefined;
    later = { ...step, files };
  }
  return later;
}

/** The branch of the plain package has a commit for any change to any file, so the file decides and not the field. */
async function lastCommitTouching(newest: Revision, version: string, file: string): Promise<Step | undefined> {
  const past = await newest.repository.pastChanges();
  const at = (commit: string): Revision => past.find(({ stored }) => stored.version === commit) ?? newest;
  const entry = (await newest.repository.store.history(at(version).stored, file)).at(-1);
  return entry && { revision: at(entry.version), entry };
}

/** Every version of a revision from `version` back, then what came before it, on the branch and in its revisions. */
async function* stepsBack(newest: Revision, version: string): AsyncGenerator<Step> {
  const { siblings, stored } = newest;
  const numbered = siblings.filter((one) => one.stored.revision > 0);
  const branch = siblings.find((one) => one.stored.onBranch);
  if (!stored.onBranch) yield* await stepsOf(newest, version);

  const pushes = branch ? await stepsOf(branch, stored.onBranch ? version : '') : [];
  const own = pushes.findIndex(({ entry }) => entry.version === stored.tree);
  if (!stored.onBranch && own < 0) {
    for (const earlier of numbered.filter((one) => stored.revision <= 0 || one.stored.revision < stored.revision))
      yield* await stepsOf(earlier, '');
    return;
  }
  for (const step of pushes.slice(stored.onBranch ? 0 : own + 1)) {
    // An approval only brings to the branch what others saved.
    const release = numbered.find((one) => one.stored.tree === step.entry.version);
    yield* release ? await stepsOf(release, '') : [step];
  }
}

async function stepsOf(revision: Revision, version: string): Promise<Step[]> {
  const history = await revision.history();
  const start = history.findIndex((entry) => entry.version === version);
  return history.slice(Math.max(0, start)).map((entry) => ({ revision, entry }));
}

export function touches(before: Files, after: Files, file: string, conflict: Conflict): boolean {
  if (conflict.kind !== 'subpackage' && sameFile(before.get(file), after.get(file))) return false;
  if (conflict.kind === 'comment') return true;
  return diffPackages(before, after).some(
    (change) => (change.file === file || change.file.startsWith(`${conflict.file}/`)) && overlap(change, conflict),
  );
}

/** Names differ between the sides, so a resource is known here by its file and kind. */
function overlap(a: Subject, b: Subject): boolean {
  const kindOf = ({ resource }: Subject): string | undefined => resource?.split('/')[0];
  const sameKind = a.resource === null || b.resource === null || kindOf(a) === kindOf(b);
  return sameKind && pathsOverlap(a, b);
}
