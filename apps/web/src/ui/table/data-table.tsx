import { useVirtualizer } from '@tanstack/react-virtual';
import { type CSSProperties, type MouseEvent, memo, type ReactNode, useEffect, useRef } from 'react';
import classes from './data-table.module.css';
import { useRowKeys } from './row-keys';

export interface Column<Row> {
  readonly title: string;
  /** Columns without a width share what is left. */
  readonly width?: number | `${number}%`;
  readonly cell: (row: Row) => ReactNode;
}

export interface DataTableProps<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string;
  /** What stands under a row, across all columns. */
  readonly noteOf?: (row: Row) => ReactNode;
  /** How many rows there are, counting those not loaded yet. */
  readonly total?: number;
  /** Called when the last loaded rows come near the screen. */
  readonly onEndReached?: () => void;
}

const LEAST_WIDTH = 960;
const LEAST_SHARE = 200;
const ROW_HEIGHT = 40;
// A quick scroll replaces every drawn row in each frame, so few are drawn beyond the screen.
const SPARE_ROWS = 4;
const ROWS_LOADED_AHEAD = 40;

/** Draws only the rows near the screen. A click on a row follows its link that is marked `data-row-link`. */
export function DataTable<Row>({
  label,
  columns,
  rows,
  keyOf,
  noteOf,
  total,
  onEndReached,
}: DataTableProps<Row>): ReactNode {
  useRowKeys();
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: SPARE_ROWS,
  });
  const drawn = virtualizer.getVirtualItems();
  const nearsEnd = (drawn.at(-1)?.index ?? 0) + ROWS_LOADED_AHEAD >= rows.length;
  useEffect(() => {
    if (nearsEnd) onEndReached?.();
  }, [nearsEnd, onEndReached]);
  return (
    <div ref={scroller} className={classes.scroller}>
      <table
        aria-label={label}
        style={{ '--least-width': `${leastWidthOf(columns)}px` } as CSSProperties}
        aria-rowcount={(total ?? rows.length) + 1}
      >
        <thead>
          <tr aria-rowindex={1}>
            {columns.map(({ title, width }) => (
              <th key={title} style={{ width }}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <Spacer height={drawn[0]?.start ?? 0} />
        {drawn.map(({ index }) => {
          const row = rows[index] as Row;
          const note = noteOf?.(row);
          return (
            <tbody key={keyOf(row)} ref={virtualizer.measureElement} data-index={index}>
              <tr aria-rowindex={index + 2} onClick={followRowLink}>
                <Cells columns={columns} row={row} />
              </tr>
              {note && (
                <tr aria-rowindex={index + 2} className={classes.note} onClick={followRowLink}>
                  <td colSpan={columns.length}>{note}</td>
                </tr>
              )}
            </tbody>
          );
        })}
        <Spacer height={virtualizer.getTotalSize() - (drawn.at(-1)?.end ?? 0)} />
      </table>
    </div>
  );
}

/** In a narrower window the table scrolls, so that the columns that share what is left keep some room. */
function leastWidthOf(columns: readonly Pick<Column<never>, 'width'>[]): number {
  const widths = columns.map(({ width = LEAST_SHARE }) => (typeof width === 'number' ? width : 0));
  return Math.max(
    LEAST_WIDTH,
    widths.reduce((sum, width) => sum + width, 0),
  );
}

function Spacer({ height }: { height: number }): ReactNode {
  return (
    <tbody aria-hidden>
      <tr style={{ height }} />
    </tbody>
  );
}

function RowCells<Row>({ columns, row }: { columns: readonly Column<Row>[]; row: Row }): ReactNode {
  return columns.map(({ title, cell }) => <td key={title}>{cell(row)}</td>);
}

/** Scrolling draws only the rows that come into view. */
const Cells = memo(RowCells) as typeof RowCells;

function followRowLink({ target, currentTarget }: MouseEvent<HTMLElement>): void {
  const isSelecting = getSelection()?.isCollapsed === false;
  if (isSelecting || (target as Element).closest('a, button')) return;
  currentTarget.parentElement?.querySelector<HTMLElement>('[data-row-link]')?.click();
}
