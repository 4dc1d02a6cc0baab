import { rankOfEnvironment } from '@veranda/targets';
import { natural } from '../../basics/words';

/** Each name once, in the order in which a change passes. One that does not tell may be production, and so comes last. */
export function inStageOrder(names: readonly string[]): string[] {
  const rankOf = (name: string): number => rankOfEnvironment(name) ?? Number.MAX_SAFE_INTEGER;
  return [...new Set(names)].filter(Boolean).sort((a, b) => rankOf(a) - rankOf(b) || natural.compare(a, b));
}
