import { type ReactNode, useMemo } from 'react';
import { ShowMore } from '../show-more';
import classes from './changes.module.css';
import { lineRows } from './line-rows';

const looks = {
  removed: { Element: 'del', sign: '−', tone: 'bad' },
  added: { Element: 'ins', sign: '+', tone: 'good' },
  same: { Element: 'span', sign: '', tone: undefined },
  gap: { Element: 'em', sign: '⋯', tone: undefined },
} as const;

interface ChangedLinesProps {
  readonly before: string | undefined;
  readonly after: string | undefined;
  /** How many rows to draw until more are asked for. */
  readonly first: number;
}

/** A line diff that needs no editor. */
export function ChangedLines({ before, after, first }: ChangedLinesProps): ReactNode {
  const rows = useMemo(() => lineRows(before, after), [before, after]);
  return (
    <ShowMore items={rows} first={first}>
      {(shown) =>
        shown.map(({ kind, text }, index) => {
          const { Element, sign, tone } = looks[kind];
          return (
            <div key={index} className={classes.line} data-tone={tone}>
              <span aria-hidden>{sign}</span>
              <Element>{text}</Element>
            </div>
          );
        })
      }
    </ShowMore>
  );
}
