import type { ObjectRole } from '@veranda/api';
import { useLackOf } from '../account/use-session';
import { useDeniedIn } from '../catalog/use-repositories';
import { useHome } from './use-home';

/** The repositories of a variant's upstream and of its package. */
interface Ends {
  readonly upstream: string | undefined;
  readonly downstream: string | undefined;
}

/** Why the user may not change an object of this page's home. Without `ends`, a variant is a new one. */
export function useObjectDenial(role: ObjectRole, ends?: Ends): string | undefined {
  const isOwnVariant = useHome() === undefined && role === 'variant';
  const lack = useLackOf(
    role === 'repository' || role === 'policy' ? 'admin' : 'author',
    isOwnVariant ? 'some repository' : 'all repositories',
  );
  const deniedIn = useDeniedIn();
  if (!isOwnVariant || !ends?.downstream) return lack;
  return deniedIn(ends.downstream).write ?? (ends.upstream ? deniedIn(ends.upstream).read : undefined);
}
