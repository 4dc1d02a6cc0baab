import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { AnswerOf, Removal } from '@veranda/api';
import { apiQuery } from '../../api/queries';
import { hasWords } from '../../ui/words';
import { useFleet, useFleetFilter } from '../use-fleet';

export type Place = Pick<Removal, 'repository' | 'package'>;

export const nameOf = (place: Place): string => `${place.repository}/${place.package}`;

/** The proposed removals that match the fleet's search. Those whose variant is gone have no labels to go by. */
export function useShownRemovals(): UseQueryResult<Removal[]> {
  const { q = '', labels, at } = useFleetFilter();
  const variants = new Set(useFleet().data?.items.map(({ variant }) => variant));
  const isShown = (removal: Removal): boolean =>
    labels || at ? variants.has(removal.variant ?? '') : hasWords(`${removal.variant ?? ''} ${nameOf(removal)}`, q);
  const { queryKey, queryFn } = apiQuery('GET /removals', {});
  return useQuery({ queryKey, queryFn, select: ({ items }: AnswerOf<'GET /removals'>) => items.filter(isShown) });
}

export function useRemovalPlan(places: readonly Place[]): UseQueryResult<AnswerOf<'POST /removals/plan'>> {
  const packages = places.map(({ repository, package: name }) => ({ repository, package: name }));
  return useQuery({
    ...apiQuery('POST /removals/plan', { body: { packages } }),
    enabled: packages.length > 0,
    gcTime: 0,
  });
}
