import { VerandaError } from '@veranda/krm';

interface Page<View> {
  items: View[];
  total: number;
  nextCursor: string | null;
}

/** A cursor names the last item given, so that changes before it skip nothing; and its position, in case it has gone. */
export async function pageOf<Item extends { id: string }, View>(
  all: readonly Item[],
  { limit, cursor }: { limit: number; cursor?: string },
  view: (item: Item) => Promise<View>,
): Promise<Page<View>> {
  const start = cursor ? startAfter(all, cursor) : 0;
  const end = start + limit;
  const nextCursor = end < all.length ? Buffer.from(`${end - 1}:${all[end - 1]?.id}`).toString('base64url') : null;
  return { items: await Promise.all(all.slice(start, end).map(view)), total: all.length, nextCursor };
}

function startAfter(all: readonly { id: string }[], cursor: string): number {
  const [, position, id] = /^(\d+):(.+)$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (id === undefined)
    throw new VerandaError('invalid', 'bad-request', 'That is not a cursor. Pass the `nextCursor` of a page.');
  return all.findIndex((item) => item.id === id) + 1 || Number(position);
}
