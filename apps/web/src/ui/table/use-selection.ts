import { useRef, useState } from 'react';
import { useShortcuts } from '..';

export interface Selection<Row> {
  readonly rows: readonly Row[];
  /** Only rows on screen, so that a filter never hides what an action applies to. */
  readonly chosen: readonly Row[];
  readonly has: (row: Row) => boolean;
  /** With `extend`, every row from the one toggled last goes the same way. */
  readonly toggle: (row: Row, extend: boolean) => void;
  readonly toggleAll: () => void;
  /** They may be rows that are yet to be shown. */
  readonly select: (rows: readonly Row[]) => void;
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
  const select = (wanted: readonly Row[]): void => setNames(new Set(wanted.map(keyOf)));
  const toggleAll = (): void => select(chosen.length > 0 ? [] : rows);
  const toggleFocused = (): void =>
    document.activeElement?.closest('tr, [data-selectable]')?.querySelector<HTMLElement>('[type=checkbox]')?.click();
  useShortcuts('Lists', [
    { keys: 'x', label: 'Select this row', run: toggleFocused },
    { keys: 'a', label: 'Select all or none', run: toggleAll },
  ]);
  return { rows, chosen, has, toggle, toggleAll, select };
}
