import { availableParallelism } from 'node:os';
import { type Compute, groupBy, isDataPath, VerandaError } from '@veranda/krm';
import { differingPaths, digestOf } from '@veranda/store';
import type { Declared } from '../declared/find-declared';
import type { TargetOutput } from '../output/output';
import { siteWordsOf } from '../placement';
import { lineOf, type Target } from '../target';
import { type TargetIndex, withDeclared } from '../target-index';
import { effectInCluster } from './cluster-effects';
import { type Difference, differenceOf, NO_DIFFERENCE } from './difference';

/** A target that a change reaches, in the two states. */
export interface Reach {
  readonly target: Target;
  readonly before: Target | undefined;
  readonly after: Target | undefined;
}

/** What a change does to one target. */
export interface TargetChange extends Reach {
  readonly difference: Difference;
  readonly status: 'changed' | 'added' | 'removed' | 'failed' | 'incomplete';
  /** Why it has failed or is incomplete, or why it cannot be compared with what it was. */
  readonly reason: string | undefined;
  /** Whether it has failed or is incomplete, and was not before. */
  readonly isWorse: boolean;
  readonly outputs: { readonly before: TargetOutput | undefined; readonly after: TargetOutput | undefined };
}

/** The targets whose inputs differ between two states. Nothing is built but what declares others. */
export async function reachOf(
  before: TargetIndex,
  after: TargetIndex,
  declared?: readonly [Declared, Declared],
): Promise<Reach[]> {
  const [was, now] = declared ?? (await Promise.all([before.declared(), after.declared()]));
  const byName = (targets: readonly Target[]): Map<string, Target> =>
    new Map(targets.map((target) => [target.name, target]));
  const [older, newer] = [byName(withDeclared(before.folders, was)), byName(withDeclared(after.folders, now))];
  const changed = new Set(differingPaths(before.layout.snapshot, after.layout.snapshot));
  // What a target that does not build would declare is not known, and so has neither come nor gone.
  const isHidden = (target: Target, { unread }: Declared): boolean =>
    lineOf(target)
      .slice(1)
      .some(({ name }) => unread.has(name));
  // Files that a withheld target would declare as inputs look as if nothing read them.
  const mayReachWithheld =
    now.withheld.size > 0 &&
    ([...changed].some(isDataPath) ||
      [...newer.values()].some(({ inputs }) => inputs.some((path) => changed.has(path))));
  return [...new Map([...older, ...newer])]
    .flatMap(([name, target]) => {
      const [from, to] = [older.get(name), newer.get(name)];
      if (!from || !to) return isHidden(target, from ? now : was) ? [] : { target, before: from, after: to };
      if (mayReachWithheld && now.withheld.has(name)) return { target, before: from, after: to };
      // A folder's target cannot differ unless one of its files does, which is quicker to tell than a digest.
      const mayDiffer =
        target.declaration ||
        from.kind !== to.kind ||
        [from, to].some(({ inputs }) => inputs.some((path) => changed.has(path)));
      return mayDiffer && from.digest() !== to.digest() ? { target, before: from, after: to } : [];
    })
    .sort((a, b) => (a.target.name < b.target.name ? -1 : 1));
}

/** Names all the inputs of what a change reaches. */
export function digestOfReach(reach: readonly Reach[]): string {
  return digestOf(
    reach.flatMap(({ target, before, after }) => [target.name, before?.digest() ?? '', after?.digest() ?? '']),
  );
}

/** Builds each target before and after, and leaves out those whose output is the same. */
export async function impactOf(
  compute: Compute,
  reach: readonly Reach[],
  signal?: AbortSignal,
): Promise<TargetChange[]> {
  // A few at a time, or a change to a common base would hold every stage in memory at once.
  const changes: (TargetChange | undefined)[] = [];
  const waiting = reach.entries();
  await Promise.all(
    Array.from({ length: 2 * availableParallelism() }, async () => {
      for (const [at, one] of waiting) {
        if (signal?.aborted) throw new VerandaError('busy', 'cancelled', 'Nobody waits for this any more.');
        changes[at] = await changeOf(compute, one);
      }
    }),
  );
  return changes.flatMap((change) => change ?? []);
}

async function changeOf(compute: Compute, reach: Reach): Promise<TargetChange | undefined> {
  const [before, after] = await Promise.all([reach.before?.build(), reach.after?.build()]);
  const [was, now] = [before, after].map((output) => (output ? output.text : ''));
  const difference =
    now === undefined || was === now
      ? NO_DIFFERENCE
      : await compute(differenceOf, was ?? '', now, siteWordsOf(reach.target));
  const known = { ...reach, difference, outputs: { before, after }, isWorse: false };
  if (after && after.status !== 'built') {
    const isWorse = before?.status !== after.status && before?.status !== 'failed';
    return {
      ...known,
      ...(was === undefined && { difference: NO_DIFFERENCE }),
      status: after.status,
      reason: after.reason,
      isWorse,
    };
  }
  // All that it deploys would look new, or its removal would look like no change.
  if (before?.isWithheld) {
    const reason = `What it deployed before is not known. ${before.reason}`;
    return { ...known, difference: NO_DIFFERENCE, status: 'incomplete', reason };
  }
  const status = !before ? 'added' : after ? 'changed' : 'removed';
  if (before && before.status !== 'built')
    return { ...known, status, reason: `What it deployed before is not known. ${before.reason}` };
  if (reach.before && reach.after && before && after) {
    const reason = await effectInCluster(
      compute,
      { target: reach.before, output: before },
      { target: reach.after, output: after },
    );
    if (reason) return { ...known, status: 'incomplete', reason };
  }
  return status === 'changed' && difference.resources.length === 0
    ? undefined
    : { ...known, status, reason: undefined };
}

/** The targets with the same difference. Those that fail come first, then those whose images change, then the largest. */
export function groupsOf(changes: readonly TargetChange[]): [TargetChange, ...TargetChange[]][] {
  const rankOf = ({ status, isWorse, difference: { images } }: TargetChange): number =>
    isWorse ? 0 : images.length > 0 ? 1 : status === 'failed' || status === 'incomplete' ? 3 : 2;
  const groups = [
    ...groupBy(changes, ({ status, difference: { key }, reason, isWorse, target }) =>
      [status, key, isWorse, reason?.replaceAll(target.path, '')].join('\n'),
    ).values(),
  ] as [TargetChange, ...TargetChange[]][];
  return groups.sort((a, b) => rankOf(a[0]) - rankOf(b[0]) || b.length - a.length);
}
