import { useRef, useState } from 'react';
import { useShortcuts } from '..';

export interface Selection<Row> {
  /** Only rows on screen, so that a filter never hides what an action applies to. */
  readonly chosen: readonly Row[];
  readonly has: (row: Row) => boolean;
  /** With `extend`, every row from the one toggled last goes the same way. */
  readonly toggle: (row: Row, extend: boolean) => void;
  readonly toggleAll: () => void;
}

export function useSelection<Row>(rows: readonly Row[], keyOf: (row: Row) => string): Selection<Row> {
  const [names, setNames] = useState<ReadonlySet<string>>(new Set());
  const last = useRef<string>(undefined);
  const has = (row: Row): boolean => names.has(keyOf(row));
  const chosen = rows.filter(has);

  const toggle = (row: Row, extend: boolean): void => {
    const [at, anchor] = [rows.indexOf(row), rows.findIndex((it) => keyOf(it) === last.current)];
    const range = extend && anchor >= 0 ? rows.slice(Math.min(at, anchor), Math.max(at, anchor) + 1) : [row];
    const next = new Set(names);
    for (const it of range) next[has(row) ? 'delete' : 'add'](keyOf(it));
    last.current = keyOf(row);
    setNames(next);
  };
  const toggleAll = (): void => setNames(new Set(chosen.length > 0 ? [] : rows.map(keyOf)));
  const toggleFocused = (): void =>
    document.activeElement?.closest('tr')?.querySelector<HTMLElement>('[type=checkbox]')?.click();
  useShortcuts('Lists', [
    { keys: 'x', label: 'Select this row', run: toggleFocused },
    { keys: 'a', label: 'Select all or none', run: toggleAll },
  ]);
  return { chosen, has, toggle, toggleAll };
}
