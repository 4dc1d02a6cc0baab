import type { ReactNode } from 'react';
import classes from './ui.module.css';

/** A meaning that has a hue; see tokens.css. */
export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad' | 'upstream' | 'local';

export function Tag({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={classes.tag} data-tone={tone}>
      {children}
    </span>
  );
}
