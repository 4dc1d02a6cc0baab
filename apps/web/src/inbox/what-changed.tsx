import { useIntersection } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { type ChangeWords, scopeOf, wordsOfChange } from './change-words';
import classes from './inbox.module.css';
import { type Compared, useChangeSummary } from './use-change-summary';

/** Asks only while it is on screen, so a long inbox costs no more than a short one. Its line is kept free meanwhile. */
export function WhatChanged(compared: Compared): ReactNode {
  const { ref, entry } = useIntersection();
  const { data, error } = useChangeSummary(compared, entry?.isIntersecting ?? false);
  return (
    <div ref={ref} className={classes.changed}>
      {data?.changes.map((change) => (
        <Words key={JSON.stringify(change)} {...wordsOfChange(change)} />
      ))}
      <span title={error?.message}>{data ? scopeOf(data) : error && 'Its changes could not be read'}</span>
    </div>
  );
}

function Words({ subject, before, after, verb }: ChangeWords): ReactNode {
  return (
    <>
      <code>
        {subject} {verb && <i data-change={verb}>{verb}</i>}
        {before !== undefined && <del>{before}</del>}
        {after !== undefined && (
          <>
            {before !== undefined && ' '}→ <ins>{after}</ins>
          </>
        )}
      </code>{' '}
    </>
  );
}
