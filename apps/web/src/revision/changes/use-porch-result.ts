import { useQuery } from '@tanstack/react-query';
import type { PorchResult, Revision } from '@veranda/api';
import { apiQuery } from '../../api/queries';
import { isUnpublished } from '../../catalog/actions';
import { useRepository } from '../../catalog/use-repositories';

/** Undefined for a revision that is published or not in Porch, and until it is known for this version. */
export function usePorchResult(revision: Revision): PorchResult | undefined {
  const enabled = Boolean(useRepository(revision.repository)?.porch) && isUnpublished(revision);
  const { data } = useQuery({
    ...apiQuery('GET /revisions/:id/porch-result', { params: { id: revision.id } }),
    enabled,
  });
  return enabled && data?.version === revision.version ? data : undefined;
}
