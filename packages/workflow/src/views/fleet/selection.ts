import { matcherOf } from '../../basics/label-selector';
import { natural } from '../../basics/words';
import type { VariantStatus } from '../../variants/desired/variant-source';

export interface FleetFilter {
  readonly q?: string;
  /** As `region=eu,region=us,tier=edge`: any of the values, for each of the keys. */
  readonly labels?: string;
  /** The id of the upstream revision that the variants ask for. */
  readonly at?: string;
}

export function selectVariants(
  all: readonly VariantStatus[],
  { q = '', labels = '', at }: FleetFilter,
): VariantStatus[] {
  const words = q.toLowerCase().split(/\s+/);
  const hasLabels = matcherOf(labels);
  const placeOf = ({ downstream }: VariantStatus): string => `${downstream.repo}/${downstream.package}`;
  return all
    .filter(
      (variant) =>
        (at === undefined || variant.wanted?.id === at) &&
        words.every((word) => `${variant.name} ${placeOf(variant)}`.toLowerCase().includes(word)) &&
        hasLabels(variant.labels),
    )
    .sort((a, b) => natural.compare(placeOf(a), placeOf(b)));
}

export function labelsInUse(all: readonly Pick<VariantStatus, 'labels'>[]): string[] {
  const pairs = all.flatMap(({ labels }) => Object.entries(labels).map(([key, value]) => `${key}=${value}`));
  return [...new Set(pairs)].sort(natural.compare);
}

export function isRemovalProposed({ published }: VariantStatus): boolean {
  return (published?.siblings ?? []).some(({ stored }) => stored.onBranch && stored.lifecycle === 'DeletionProposed');
}

/** What is wrong, other than conflicts and the render, which have columns of their own. */
export function problemOf(variant: VariantStatus): string | undefined {
  const { stalled, ready, openConflicts, render = 'clean', target } = variant;
  if (target?.repository.error) return target.repository.error;
  if (openConflicts > 0 || render !== 'clean') return undefined;
  if (stalled.status === 'True') return stalled.message;
  return ready.status === 'False' ? ready.message : undefined;
}
