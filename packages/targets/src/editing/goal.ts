import {
  type FieldPath,
  getField,
  groupBy,
  identityKey,
  identityOf,
  isMap,
  sameValue,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { withoutHash } from '../impact/difference';
import type { Wish } from './overlay-edits';

/** What a target deploys, and what it should. */
export interface Goal {
  readonly before: readonly ValueMap[];
  readonly wanted: readonly ValueMap[];
}

/** How an output differs from a goal. An empty path stands for a whole resource. */
export interface Distance {
  /** What is still to change. Null removes. */
  readonly open: readonly Wish[];
  /** What has changed, and was not meant to. */
  readonly strays: readonly Pick<Wish, 'resource' | 'path'>[];
}

export function distanceOf({ before, wanted }: Goal, output: readonly ValueMap[]): Distance {
  const [built, former] = [groupBy(output, keyOf), groupBy(before, keyOf)];
  const [open, strays]: [Wish[], Wish[]] = [[], []];
  for (const [at, goal] of wanted.entries()) {
    // An edit keeps the order, by which a resource that it renames is known.
    const was = former.get(keyOf(goal))?.shift() ?? (before.length === wanted.length ? before[at] : undefined);
    const resource = built.get(keyOf(goal))?.shift() ?? (was && built.get(keyOf(was))?.shift());
    if (!resource) (was ? strays : open).push({ resource: goal, path: [], value: goal });
    else
      for (const path of pathsThatDiffer(resource, goal)) {
        const value = valueAt(goal, path);
        (sameValue(valueAt(was, path), value) ? strays : open).push({ resource, path, value: value ?? null });
      }
  }
  for (const resource of [...built.values()].flat())
    (former.has(keyOf(resource)) ? open : strays).push({ resource, path: [], value: null });
  return { open, strays };
}

function keyOf(resource: ValueMap): string {
  const identity = identityOf(resource);
  return identityKey({ ...identity, name: withoutHash(identity.name) });
}

/** A generated name follows its content, and so does each reference to it. */
function pathsThatDiffer(a: Value | undefined, b: Value | undefined, path: FieldPath = []): FieldPath[] {
  if (sameValue(a, b)) return [];
  if (typeof a === 'string' && typeof b === 'string') {
    const isRehashed = withoutHash(a) === withoutHash(b) && withoutHash(a) !== a && withoutHash(b) !== b;
    return isRehashed && /name$/i.test(String(path.at(-1))) ? [] : [path];
  }
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length)
    return a.flatMap((item, at) => pathsThatDiffer(item, b[at], [...path, at]));
  const [older, newer] = [a ?? {}, b ?? {}];
  if (!isMap(older) || !isMap(newer)) return [path];
  return Object.keys({ ...older, ...newer }).flatMap((key) =>
    pathsThatDiffer(getField(older, key), getField(newer, key), [...path, key]),
  );
}
