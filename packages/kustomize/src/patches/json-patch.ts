import { type FieldPath, getField, isMap, sameValue, stringAt, type Value, type ValueMap } from '@veranda/krm';

/** How far a pointer leads into a value. */
export interface Reach {
  readonly path: FieldPath;
  readonly value: Value;
  /** The steps that lead nowhere. */
  readonly missing: readonly string[];
}

/** Why an operation cannot be applied. With nothing missing, it is a `test` that finds another value. */
export interface Blocker extends Reach {
  readonly operation: number;
}

export interface Trace {
  /** The target before each operation, as far as they apply. */
  readonly states: readonly Value[];
  readonly blocker: Blocker | undefined;
}

export function stepsOf(pointer: string | undefined): string[] {
  return (pointer ?? '')
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function pointerOf(steps: FieldPath): string {
  return steps.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export function reach(root: Value, steps: readonly string[]): Reach {
  const path: (string | number)[] = [];
  let value = root;
  for (const step of steps) {
    const key = Array.isArray(value) ? indexIn(value, step) : step;
    const child = Array.isArray(value) ? value[key as number] : getField(value, step);
    if (child === undefined) break;
    path.push(key);
    value = child;
  }
  return { path, value, missing: steps.slice(path.length) };
}

/** Kustomize counts a negative index from the end. */
function indexIn(list: readonly Value[], step: string): number {
  if (step === '-') return list.length;
  return /^-?\d+$/.test(step) ? Number(step) + (step.startsWith('-') ? list.length : 0) : Number.NaN;
}

/** Replays operations to explain them. Whether a patch applies is for kustomize alone to say. */
export function trace(target: Value, operations: readonly ValueMap[]): Trace {
  const states = [target];
  for (const [operation, fields] of operations.entries()) {
    const outcome = apply(states[operation] as Value, fields);
    if ('missing' in outcome) return { states, blocker: { ...outcome, operation } };
    states.push(outcome.result);
  }
  return { states, blocker: undefined };
}

function apply(root: Value, operation: ValueMap): { result: Value } | Reach {
  const { op, value = null } = operation;
  const steps = stepsOf(stringAt(operation, 'path'));
  if (op === 'move' || op === 'copy') {
    const from = stepsOf(stringAt(operation, 'from'));
    const source = reach(root, from);
    if (source.missing.length > 0) return source;
    const rest = op === 'move' ? write(root, from, 'remove', null) : { result: root };
    return 'result' in rest ? write(rest.result, steps, 'add', source.value) : rest;
  }
  if (op !== 'test') return write(root, steps, String(op), value);
  const found = reach(root, steps);
  return sameValue(found.missing.length > 0 ? null : found.value, value) ? { result: root } : found;
}

function write(root: Value, steps: readonly string[], op: string, value: Value): { result: Value } | Reach {
  const last = steps.at(-1);
  if (last === undefined) return { result: value };
  const { path, value: parent, missing } = reach(root, steps.slice(0, -1));
  const blocked = reach(root, steps);
  if (missing.length > 0) return blocked;
  const added = op === 'remove' ? [] : [value];
  if (Array.isArray(parent)) {
    const index = indexIn(parent, last);
    if (!(index >= 0 && index < parent.length + Number(op === 'add'))) return blocked;
    return { result: withValue(root, path, parent.toSpliced(index, Number(op !== 'add'), ...added)) };
  }
  // Unlike the RFC, kustomize lets `replace` make a key that is not there.
  if (!isMap(parent) || (op === 'remove' && blocked.missing.length > 0)) return blocked;
  const kept = Object.entries(parent).filter(([key]) => key !== last || op !== 'remove');
  return { result: withValue(root, path, Object.fromEntries([...kept, ...added.map((item) => [last, item])])) };
}

/** A copy that shares all but the path. */
export function withValue(root: Value | undefined, [step, ...rest]: FieldPath, value: Value): Value {
  if (step === undefined) return value;
  if (Array.isArray(root)) return root.with(Number(step), withValue(root[Number(step)], rest, value));
  return { ...(isMap(root) && root), [step]: withValue(getField(root, String(step)), rest, value) };
}
