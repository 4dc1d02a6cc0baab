import type { ReactNode } from 'react';
import { useShortcuts } from '../ui';
import { keepInView } from '../ui/keep-in-view';
import { stepFrom } from '../workbench/stepping';
import classes from './bulk.module.css';
import { useSubjects } from './subjects';

interface SideListProps<Item> {
  readonly label: string;
  /** What one item is called, and the keys for the previous and the next. */
  readonly noun: string;
  readonly keys: readonly [previous: string, next: string];
  readonly items: readonly Item[];
  readonly selected: Item;
  readonly keyOf: (item: Item) => string;
  readonly onSelect: (item: Item) => void;
  readonly children: (item: Item) => ReactNode;
}

/** The list on the left of a tab that shows one item at a time. */
export function SideList<Item>(props: SideListProps<Item>): ReactNode {
  const { label, noun, keys, items, selected, keyOf, onSelect, children } = props;
  const subjects = useSubjects();
  const move = (by: 1 | -1): void => onSelect(stepFrom(items, selected, by) ?? selected);
  useShortcuts(subjects.title, [
    { keys: keys[0], label: `Previous ${noun}`, run: () => move(-1) },
    { keys: keys[1], label: `Next ${noun}`, run: () => move(1) },
  ]);
  return (
    <nav aria-label={label} className={classes.sideList}>
      {items.map((item) => (
        <button
          key={keyOf(item)}
          type="button"
          aria-current={item === selected}
          ref={item === selected ? keepInView : undefined}
          onClick={() => onSelect(item)}
        >
          {children(item)}
        </button>
      ))}
    </nav>
  );
}
