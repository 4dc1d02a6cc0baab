import { type Compute, computeHere } from '@veranda/krm';
import type { Renderer } from '@veranda/render';
import { payloadOf, SMALL_BELOW, shareFiles } from './payload';
import type { RenderPool } from './render-pool';
import type { Callback } from './render-thread';
import { TASKS } from './tasks';
import type { Slot } from './worker-messages';

const NAMES = new Map<unknown, string>(Object.entries(TASKS).map(([name, task]) => [task, name]));

/** Runs tasks in the pool. One that is given `render` gets the renderer of its own worker in its place. */
export function offloadTo(pool: RenderPool, render: Renderer): Compute {
  return async (task, ...given): Promise<Awaited<ReturnType<typeof task>>> => {
    const name = NAMES.get(task);
    if (name === undefined) throw new Error(`${task.name} is not in the table of tasks.`);
    const payload = payloadOf(given);
    if (payload.size < SMALL_BELOW) return computeHere(task, ...given);
    const { args, slots, callbacks } = withoutFunctions(given, render);
    const result = await pool.runTask({ type: 'task', name, args, slots }, callbacks, payload);
    shareFiles(result, payload);
    return result as Awaited<ReturnType<typeof task>>;
  };
}

function withoutFunctions(
  given: readonly unknown[],
  render: Renderer,
): { args: unknown[]; slots: Slot[]; callbacks: Callback[] } {
  const [slots, callbacks]: [Slot[], Callback[]] = [[], []];
  const take = (value: unknown, argument: number, field?: string): unknown => {
    if (typeof value !== 'function') return value;
    slots.push({ argument, field, callee: value === render ? 'render' : callbacks.push(value as Callback) - 1 });
    return undefined;
  };
  const args = given.map((value, argument) => {
    const fields = value?.constructor === Object ? Object.entries(value) : undefined;
    if (!fields) return take(value, argument);
    return Object.fromEntries(fields.map(([field, member]) => [field, take(member, argument, field)]));
  });
  return { args, slots, callbacks };
}
