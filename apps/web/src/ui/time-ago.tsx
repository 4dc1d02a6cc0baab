import type { ReactNode } from 'react';
import { createStore, useStore } from './store';
import { timeAgo } from './words';

const exactly = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

// One timer for all, since a list that scrolls mounts hundreds of these in a second.
const ticks = createStore(0);
setInterval(() => ticks.update((count) => count + 1), 30_000);

export function TimeAgo({ at }: { at: string }): ReactNode {
  useStore(ticks);
  const date = new Date(at);
  return (
    <time dateTime={at} title={exactly.format(date)}>
      {timeAgo(date.getTime(), Date.now())}
    </time>
  );
}
