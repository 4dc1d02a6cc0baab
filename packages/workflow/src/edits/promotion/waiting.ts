import { type Files, type PackageFile, sameFile, textOf } from '@veranda/krm';
import { type Change, diffPackages, formatSteps, subjectKey, withoutChanges } from '@veranda/merge';
import { someOf } from '../../basics/words';
import { maskFiles, secretsWith } from '../../catalog/revision-secrets';
import { describeSubject } from '../../merging/subjects';
import { newStandIn, STAND_IN, withStatusOf } from '../copy-change';
import { cannotEdit } from '../kinds/kind';
import type { EditDeps } from '../plan';
import type { Named } from '../request';
import type { Pair, Since } from './pair';

/** What has changed in a source that a destination has not taken in. Paths count from the source's package. */
export interface Waiting {
  readonly since: Since;
  /** The state of the source that it goes up to. */
  readonly commit: string;
  /** With stand-ins for secret values, since a merge's record keeps all three sides. */
  readonly before: Files;
  readonly after: Files;
  readonly changes: readonly Change[];
  readonly notes: readonly string[];
}

export function isNamedIn(names: readonly Named[], { file, resource, path }: Change): boolean {
  const field = formatSteps(path);
  return names.some((it) => it.field === field && it.resource === resource && (it.file ?? file) === file);
}

export async function waitingIn(
  deps: EditDeps,
  pair: Pair,
  {
    commit: asked,
    leave = [],
  }: { readonly commit?: string | undefined; readonly leave?: readonly Named[] | undefined } = {},
): Promise<Waiting> {
  const { compute } = deps;
  if (asked) await pair.requireOnBranch(asked);
  const commit = asked ?? (await pair.tip());
  const since = await pair.since(commit);
  const { before: was, after, strays } = await pair.filesAt(since.commit, commit);
  const now = withStatusOf(was, after);
  const source = pair.from.revision.including([...was.keys(), ...now.keys()]);
  const secrets = await secretsWith(compute, source, was, now);
  const masked = { before: await compute(maskFiles, secrets, was), after: await compute(maskFiles, secrets, now) };
  const { withSecrets, ...taken } = await compute(takenChanges, { before: was, after: now }, masked, leave);
  const notes = [
    withSecrets.length > 0 && `No secret is promoted. Make those changes by hand: ${someOf(withSecrets)}.`,
    strays.length > 0 && `These changed too, but have no place there: ${someOf(strays)}.`,
  ];
  return { since, commit, before: masked.before, ...taken, notes: notes.filter((note) => note !== false) };
}

type Sides = Readonly<Record<'before' | 'after', Files>>;

/** The masked change without what is secret or named in `leave`. */
export function takenChanges(
  real: Sides,
  { before, after: masked }: Sides,
  leave: readonly Named[],
): { after: Files; changes: Change[]; withSecrets: string[] } {
  const isHidden = (path: string): boolean =>
    [real.before, real.after].some((side) => textOf(side.get(path))?.includes('ENC[')) ||
    (textOf(real.after.get(path)) === undefined && !sameFile(real.after.get(path), masked.get(path)));
  const restored = (files: Files, isLeft: (path: string) => boolean): Files =>
    new Map<string, PackageFile>([
      ...[...files].filter(([it]) => !isLeft(it)),
      ...[...before].filter(([it]) => isLeft(it)),
    ]);
  const open = restored(masked, isHidden);
  const holdsSecret = ({ after }: Change): boolean => JSON.stringify(after ?? null, bigAsText).includes(STAND_IN);
  const found = diffPackages(before, open);
  const left = withoutChanges(
    before,
    open,
    found.filter((it) => holdsSecret(it) || isNamedIn(leave, it)),
  );
  const stuck = left.stuck.find((it) => isNamedIn(leave, it));
  if (stuck)
    throw cannotEdit(
      `${describeSubject(stuck)} cannot be left out by itself. Leave out all of ${stuck.file}, or none.`,
    );
  let after = left.files;
  for (let path = newStandIn(before, after); path !== undefined; path = newStandIn(before, after))
    after = restored(after, (it) => it === path);

  const changes = diffPackages(before, after);
  const kept = new Set(changes.map(subjectKey));
  const dropped = diffPackages(real.before, real.after).filter(
    (it) => !kept.has(subjectKey(it)) && !isNamedIn(leave, it),
  );
  return { after, changes, withSecrets: [...new Set(dropped.map(({ file }) => file))] };
}

function bigAsText(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? String(value) : value;
}
