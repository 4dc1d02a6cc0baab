import { useQuery } from '@tanstack/react-query';
import { type Denied, deniedIn, type Repository } from '@veranda/api';
import { remembered } from '@veranda/krm';
import { useSession } from '../account/use-session';
import { apiQuery } from '../api/queries';

/** Undefined until they are known. */
export function useRepositories(): readonly Repository[] | undefined {
  return useQuery(apiQuery('GET /repositories', {})).data?.items;
}

export function useRepository(name: string | undefined): Repository | undefined {
  const select = ({ items }: { items: Repository[] }): Repository | undefined => items.find((it) => it.name === name);
  const { queryKey, queryFn } = apiQuery('GET /repositories', {});
  return useQuery({ queryKey, queryFn, select }).data;
}

export function useDenied(name: string | undefined): Denied {
  const denied = useDeniedIn();
  return name ? denied(name) : {};
}

const byName = remembered((all: readonly Repository[]) => new Map(all.map((it) => [it.name, it])));

/** The same for a screen that spans repositories. */
export function useDeniedIn(): (name: string) => Denied {
  const session = useSession().data;
  const repositories = useRepositories();
  return (name) => {
    const repository = repositories && byName(repositories).get(name);
    if (repository) return deniedIn(repository);
    // The list lacks those in which the user has no role. Until it is here, the highest role is the best guess.
    return session
      ? deniedIn({ name, porch: null, readOnly: null, role: repositories ? session.roleEverywhere : session.role })
      : {};
  };
}

/** The items of a bulk action that the user may take, and why not if that leaves none. */
export function useAllowed<Item>(
  items: readonly Item[],
  denialOf: (item: Item, deniedIn: (name: string) => Denied) => string | undefined,
): { readonly allowed: Item[]; readonly denial: string | undefined } {
  const denied = useDeniedIn();
  const denials = items.map((item) => denialOf(item, denied));
  const allowed = items.filter((_item, at) => denials[at] === undefined);
  return { allowed, denial: allowed.length === 0 ? denials[0] : undefined };
}
