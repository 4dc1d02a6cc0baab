import type { Waiver } from '@veranda/api';
import { use } from 'react';
import { useLackOf } from '../account/use-session';
import { useDenied } from '../repositories/use-repositories';
import { OpenRevision } from '../revision/lazy-tab';

/** Why the user may neither give nor withdraw such a waiver on the open revision. */
export function useWaiverDenial(scope: Waiver['scope']): string | undefined {
  const here = useDenied(use(OpenRevision)?.repository).waive;
  const everywhere = useLackOf('admin', 'all repositories');
  return scope === 'revision' ? here : everywhere;
}
