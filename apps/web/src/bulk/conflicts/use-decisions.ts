import type { Resolution } from '@veranda/api';
import { createStoredMap, useStored } from '../../ui/stored-map';

interface Decisions {
  /** By signature. */
  readonly made: Readonly<Record<string, Resolution | undefined>>;
  readonly decide: (signature: string, resolution: Resolution | undefined) => void;
}

const kept = createStoredMap<Decisions['made']>(sessionStorage, 'veranda.fleet-');
const KEY = 'decisions';

/**
 * Decisions wait in the browser, through a reload, so that each site gets one commit for all of them. They stay after
 * that, ready for the sites that follow the first few.
 */
export function useDecisions(): Decisions {
  return {
    made: useStored(kept, KEY) ?? {},
    decide: (signature, resolution) => kept.set(KEY, { ...kept.get(KEY), [signature]: resolution }),
  };
}
