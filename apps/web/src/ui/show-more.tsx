import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';

interface ShowMoreProps<Item> {
  readonly items: readonly Item[];
  readonly first: number;
  readonly children: (shown: readonly Item[]) => ReactNode;
}

/** Shows the first of many items, and more on request, so that a huge list costs no more than a small one. */
export function ShowMore<Item>({ items, first, children }: ShowMoreProps<Item>): ReactNode {
  const [limit, setLimit] = useState(first);
  return (
    <>
      {children(items.slice(0, limit))}
      {items.length > limit && (
        <Button variant="default" m="xs" onClick={() => setLimit(limit + 200)}>
          Show more ({(items.length - limit).toLocaleString('en')} left)
        </Button>
      )}
    </>
  );
}
