import type { ReactNode } from 'react';
import type { Tone } from '../ui';
import classes from './bulk.module.css';

/** Shares of a whole. It is for the eye alone: the counts must be in words beside it. */
export function Meter({ parts }: { parts: readonly (readonly [Tone, number])[] }): ReactNode {
  return (
    <span className={classes.meter} aria-hidden>
      {parts.map(([tone, count]) => count > 0 && <span key={tone} data-tone={tone} style={{ flexGrow: count }} />)}
    </span>
  );
}
