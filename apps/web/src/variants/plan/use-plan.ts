import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ObjectPlan, Problem } from '@veranda/api';
import { call } from '../../api/client';
import { useHome } from '../use-home';

/** The file that the server names for problems in the YAML that it was sent. */
export const SUBMITTED = 'objects.yaml';

const PAUSE_MS = 350;

/** Problems, with the text whose lines they name. */
export interface Judged {
  readonly yaml: string;
  readonly problems: readonly Problem[];
}

export interface Planned extends Judged {
  readonly plan: ObjectPlan;
}

interface PlanState {
  /** The last plan stays while the next is worked out. */
  readonly planned: Planned | undefined;
  readonly isCurrent: boolean;
  readonly error: Error | null;
  readonly retry: () => void;
}

export function usePlan(text: string, isWanted: boolean): PlanState {
  const cluster = useHome();
  const wanted = isWanted ? text : undefined;
  const [yaml] = useDebouncedValue(wanted, PAUSE_MS);
  const { data, error, refetch } = useQuery({
    queryKey: ['POST /objects/plan', { body: { yaml, cluster } }, 'with its text'],
    queryFn: async ({ signal }): Promise<Planned | null> => {
      if (yaml === undefined) return null;
      const plan = await call('POST /objects/plan', { body: { yaml, cluster } }, signal);
      return { yaml, plan, problems: plan.problems };
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return {
    planned: (isWanted && data) || undefined,
    isCurrent: error ? yaml === wanted : data?.yaml === text,
    error: isWanted ? error : null,
    retry: () => void refetch(),
  };
}
