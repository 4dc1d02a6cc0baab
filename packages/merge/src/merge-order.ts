import { append } from '@veranda/krm';
import type { Sides } from './model';
import { type Editor, otherThan } from './sides';

export interface OrderRules {
  /** Whose additions come first where both sides added at one place. */
  readonly first: Editor;
  /** Whose order holds when the sides disagree; `bothMoved` is false if they only added things in different orders. */
  readonly decide: (bothMoved: boolean) => Editor;
}

export interface MergedOrder<K> {
  /** Every key that upstream or local has. */
  readonly keys: K[];
  /** Whether the place of some addition was a choice, since the other side added there too, or added it elsewhere. */
  readonly guessed: boolean;
}

export function sameSequence<K>(a: readonly K[], b: readonly K[]): boolean {
  return a.length === b.length && a.every((key, index) => key === b[index]);
}

/** Keys that both sides have are ordered by the side that moved them. Each other key follows the one that it followed. */
export function mergeOrder<K>(orders: Sides<readonly K[]>, rules: OrderRules): MergedOrder<K> {
  if (sameSequence(orders.upstream, orders.local)) return { keys: [...orders.local], guessed: false };
  // Local only lacks some keys, and nothing was moved or added.
  if (sameSequence(orders.base, orders.upstream) && isSubsequence(orders.local, orders.base))
    return { keys: [...orders.base], guessed: false };
  const [inBase, inUpstream] = [new Set(orders.base), new Set(orders.upstream)];
  const shared = new Set(orders.local.filter((key) => inUpstream.has(key)));
  const kept = new Set(orders.base.filter((key) => shared.has(key)));
  const after = { upstream: predecessors(orders.upstream, kept), local: predecessors(orders.local, kept) };
  const pivots = new Set(
    [...shared].filter((key) => kept.has(key) || after.upstream.get(key) === after.local.get(key)),
  );
  const leader = leadingSide(orders, pivots, kept, rules);

  const runs = {
    upstream: runsAfter(orders.upstream, pivots, leader === 'upstream' ? pivots : shared),
    local: runsAfter(orders.local, pivots, leader === 'local' ? pivots : shared),
  };
  const keys: K[] = [];
  let guessed = pivots.size < shared.size;
  for (const pivot of [undefined, ...orders[leader].filter((key) => pivots.has(key))]) {
    if (pivot !== undefined) keys.push(pivot);
    const both = [rules.first, otherThan(rules.first)].map((side) => runs[side].get(pivot) ?? []);
    guessed ||= both.every((run) => run.some((key) => !inBase.has(key)));
    for (const key of both.flat()) keys.push(key);
  }
  return { keys, guessed };
}

function isSubsequence<K>(part: readonly K[], whole: readonly K[]): boolean {
  return whole.reduce((found, key) => found + Number(found < part.length && key === part[found]), 0) === part.length;
}

function leadingSide<K>(orders: Sides<readonly K[]>, pivots: Set<K>, kept: Set<K>, rules: OrderRules): Editor {
  const among = (side: Editor, keys: Set<K>): K[] => orders[side].filter((key) => keys.has(key));
  if (sameSequence(among('upstream', pivots), among('local', pivots))) return 'local';
  const moved = (side: Editor): boolean => !sameSequence(among(side, kept), [...kept]);
  if (moved('upstream') === moved('local')) return rules.decide(moved('local'));
  return moved('local') ? 'local' : 'upstream';
}

function predecessors<K>(order: readonly K[], landmarks: Set<K>): Map<K, K | undefined> {
  const found = new Map<K, K | undefined>();
  let last: K | undefined;
  for (const key of order) {
    found.set(key, last);
    if (landmarks.has(key)) last = key;
  }
  return found;
}

function runsAfter<K>(order: readonly K[], pivots: Set<K>, skipped: Set<K>): Map<K | undefined, K[]> {
  const runs = new Map<K | undefined, K[]>();
  for (const [key, pivot] of predecessors(order, pivots)) {
    if (!skipped.has(key)) append(runs, pivot, key);
  }
  return runs;
}
