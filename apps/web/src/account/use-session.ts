import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { type AnswerOf, type ApiError, lackOf, type Role } from '@veranda/api';
import { apiQuery } from '../api/queries';

export type Session = AnswerOf<'GET /session'>;

export function useSession(): UseQueryResult<Session, ApiError> {
  return useQuery(apiQuery('GET /session', {}));
}

/** Why the user may not do what needs a role in all repositories, or in at least one. */
export function useLackOf(needed: Role, where: 'all repositories' | 'some repository'): string | undefined {
  const session = useSession().data;
  return session && lackOf(needed, where === 'all repositories' ? session.roleEverywhere : session.role, where);
}
