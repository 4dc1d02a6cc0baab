import type { Side, Sides } from './model';

/** The two sides that make changes. */
export type Editor = Exclude<Side, 'base'>;

export const EDITORS: readonly Editor[] = ['upstream', 'local'];

export function mapSides<T, U>(sides: Sides<T>, map: (value: T, side: Side) => U): Sides<U> {
  return { base: map(sides.base, 'base'), upstream: map(sides.upstream, 'upstream'), local: map(sides.local, 'local') };
}

export function otherThan(side: Editor): Editor {
  return side === 'local' ? 'upstream' : 'local';
}

/** The rule of every three-way merge: the side to take, or undefined if each made a different change. */
export function winner<T>(
  { base, upstream, local }: Sides<T>,
  same: (a: T, b: T) => boolean = Object.is,
): Editor | undefined {
  if (same(base, upstream) || same(upstream, local)) return 'local';
  return same(base, local) ? 'upstream' : undefined;
}

/** For matters of layout, which are not worth a conflict. */
export function mergeLayout<T>(sides: Sides<T>): T {
  return sides[winner(sides) ?? 'local'];
}
