import { useDebouncedValue } from '@mantine/hooks';
import { useMemo } from 'react';

export const PAUSE_MILLISECONDS = 100;

interface Paused<Value> {
  readonly value: Value;
  /** Stands for it in a query's key. A key is hashed at every render, which is too often for edits themselves. */
  readonly serial: number;
  /** Whether typing has gone on since. */
  readonly behind: boolean;
}

let pauses = 0;

/** A value as it was at the last pause in typing. Keep its identity between renders. */
export function usePaused<Value>(value: Value): Paused<Value> {
  const current = useMemo(() => ({ value, serial: ++pauses }), [value]);
  const [paused] = useDebouncedValue(current, PAUSE_MILLISECONDS);
  return { ...paused, behind: paused !== current };
}
