import { useSessionStorage } from '@mantine/hooks';
import type { Resolution } from '@veranda/api';

interface Decisions {
  /** By signature. */
  readonly made: Readonly<Record<string, Resolution | undefined>>;
  readonly decide: (signature: string, resolution: Resolution | undefined) => void;
}

/**
 * Decisions wait in the browser, through a reload, so that each site gets one commit for all of them. They stay after
 * that, ready for the sites that follow the first few.
 */
export function useDecisions(): Decisions {
  const [made, setMade] = useSessionStorage<Decisions['made']>({
    key: 'veranda.fleet-decisions',
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  return {
    made,
    decide: (signature, resolution) => setMade((old) => ({ ...old, [signature]: resolution })),
  };
}
