import {
  type FieldPath,
  getField,
  identityOf,
  isClusterScoped,
  isMap,
  sameValue,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { reach, stepsOf, trace } from './json-patch';
import { followItem, nameOf } from './list-items';
import { operationsOf, type Patch } from './patch';

/** A place where an unchanged patch no longer means the list item that it used to. */
export interface Drift {
  /** In the patch: an operation's `path` or `from`, or the `name` of an item to merge. */
  readonly at: FieldPath;
  /** The target and the item's place in it, then and now. */
  readonly was: { readonly resource: Value; readonly path: FieldPath; readonly name: string };
  readonly now: { readonly resource: Value; readonly path: FieldPath; readonly name: string | undefined };
  /** What to write at `at` instead, best first. */
  readonly remedies: readonly { readonly text: string; readonly label: string }[];
}

export interface Application {
  readonly patch: Patch;
  readonly target: ValueMap;
}

/** Only such a patch can drift. */
export function namesListItem(patch: Patch): boolean {
  const pointers = operationsOf(patch)?.flatMap((one) => [stringAt(one, 'path'), stringAt(one, 'from')]);
  const hasNamedItem = (value: Value | undefined): boolean =>
    Array.isArray(value)
      ? value.some((item) => getField(item, 'name') !== undefined)
      : isMap(value) && Object.values(value).some(hasNamedItem);
  return pointers?.some((pointer) => /\/-?\d+(\/|$)/.test(pointer ?? '')) ?? hasNamedItem(patch.part.document.value);
}

export function driftsBetween(was: Application, now: Application): Drift[] {
  const [before, operations] = [operationsOf(was.patch), operationsOf(now.patch)];
  if (before && operations) return operationDrifts(before, was.target, operations, now.target);
  // The lists of other kinds are replaced whole, so their items meet nothing.
  const merges = isClusterScoped(stringAt(now.target, 'apiVersion') ?? '', identityOf(now.target).kind) !== undefined;
  return merges && !operations ? mergeDrifts(was, now) : [];
}

/** The operation of the earlier patch that an operation continues. One whose path was changed is a new decision. */
function earlierOperation(before: readonly ValueMap[], operations: readonly ValueMap[], index: number): number {
  const aim = (one?: ValueMap): Value => [one?.op ?? null, one?.path ?? null, one?.from ?? null];
  const aimsAlike = (other?: ValueMap): boolean => sameValue(aim(other), aim(operations[index]));
  if (before.length === operations.length) return aimsAlike(before[index]) ? index : -1;
  return before.findIndex((other) => sameValue(other, operations[index]));
}

function operationDrifts(before: ValueMap[], oldTarget: Value, operations: ValueMap[], target: Value): Drift[] {
  const [oldStates, states] = [trace(oldTarget, before).states, trace(target, operations).states];
  return operations.flatMap((operation, index) => {
    const [was, now] = [oldStates[earlierOperation(before, operations, index)], states[index] ?? states.at(-1)];
    if (was === undefined || now === undefined) return [];
    return ['from', 'path'].flatMap((key) => {
      const inserts = key === 'path' && ['add', 'move', 'copy'].includes(String(operation.op));
      return pointerDrift(was, now, stringAt(operation, key) ?? '', inserts, [index, key]) ?? [];
    });
  });
}

function pointerDrift(was: Value, now: Value, pointer: string, inserts: boolean, at: FieldPath): Drift | undefined {
  const steps = stepsOf(pointer);
  // The last step of an insertion names a gap, not an item.
  const { path } = reach(was, inserts ? steps.slice(0, -1) : steps);
  for (const [depth, index] of path.entries()) {
    const [oldList, list] = [was, now].map((root) => reach(root, steps.slice(0, depth)));
    if (typeof index !== 'number' || !Array.isArray(oldList?.value) || !Array.isArray(list?.value)) continue;
    const hit = reach(now, steps.slice(0, depth + 1));
    const moved = followItem(oldList.value, index, list.value);
    if (list.missing.length > 0 || (hit.missing.length === 0 && moved === hit.path.at(-1))) continue;
    const name = nameOf(oldList.value[index]) ?? `item ${index}`;
    const text = pointer
      .split('/')
      .with(depth + 1, String(moved))
      .join('/');
    return {
      at,
      was: { resource: was, path: path.slice(0, depth + 1), name },
      now: {
        resource: now,
        path: hit.path,
        name: hit.missing.length > 0 ? undefined : (nameOf(hit.value) ?? 'another item'),
      },
      remedies: moved === undefined ? [] : [{ text, label: `Follow \`${name}\` to position ${moved}` }],
    };
  }
  return undefined;
}

type Paths = { readonly [Side in 'patch' | 'was' | 'now']: FieldPath };

/** An item that used to merge into one of the target's, and now has none of its name, would be added beside them. */
function mergeDrifts(earlier: Application, current: Application): Drift[] {
  const named = (list: Value | undefined, name: Value | undefined): number =>
    Array.isArray(list) && name !== undefined ? list.findIndex((item) => getField(item, 'name') === name) : -1;
  const walk = (values: (Value | undefined)[], paths: Paths): Drift[] => {
    const [patch, , was, now] = values;
    if (isMap(patch)) {
      return Object.keys(patch).flatMap((key) => {
        const below = { patch: [...paths.patch, key], was: [...paths.was, key], now: [...paths.now, key] };
        return walk(
          values.map((value) => getField(value, key)),
          below,
        );
      });
    }
    return (Array.isArray(patch) ? patch : []).flatMap((item, index) => {
      const name = getField(item, 'name');
      const indexes = values.map((list) => named(list, name));
      const [, inOldPatch = -1, inWas = -1, inNow = -1] = indexes;
      if (inOldPatch < 0 || inWas < 0) return [];
      const below = { patch: [...paths.patch, index], was: [...paths.was, inWas], now: [...paths.now, inNow] };
      if (inNow >= 0)
        return walk(
          values.map((list, side) => (list as Value[])[indexes[side] as number]),
          below,
        );
      const newcomers = (Array.isArray(now) ? now : []).flatMap((other) => stringAt(other, 'name') ?? []);
      return {
        at: [...below.patch, 'name'],
        was: { resource: earlier.target, path: below.was, name: String(name) },
        now: { resource: current.target, path: paths.now, name: undefined },
        remedies: newcomers
          .filter((text) => named(was, text) < 0)
          .map((text) => ({ text, label: `Merge into \`${text}\`` })),
      };
    });
  };
  const patches = [current, earlier].map(({ patch }) => patch.part.document.value);
  return walk([...patches, earlier.target, current.target], { patch: [], was: [], now: [] });
}
