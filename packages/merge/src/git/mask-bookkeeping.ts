import type { Sides } from '../model';

export interface Mask {
  readonly hide: (text: string) => string;
  readonly show: (text: string) => string;
}

const MARK = /kpt-merge(?=:)(?<=: +# *kpt-merge)|upstream-identifier|cnrm\.cloud\.google\.com\/blueprint/g;

/**
 * The package merge keeps kpt's marks as local has them. Between two branches a changed mark is an edit like any
 * other, so the merge gets the marks under names that it does not know.
 */
export function bookkeepingMask(texts: Sides<string>): Mask {
  let suffix = '-masked';
  while (Object.values(texts).some((text) => text.includes(suffix))) suffix += suffix;
  const masked = new RegExp(`(kpt-merge|upstream-identifier|/blueprint)${suffix}`, 'g');
  // To make room for a mark, the merge lifts any other comment off the line of `metadata`.
  const lifted = new RegExp(`^(# *kpt-merge${suffix}:.*)\\r?\\n((?:(?:#.*)?\\r?\\n)*metadata:)$`, 'gm');
  return {
    hide: (text) => text.replace(MARK, `$&${suffix}`),
    show: (text) => text.replace(lifted, '$2 $1').replace(masked, '$1'),
  };
}
