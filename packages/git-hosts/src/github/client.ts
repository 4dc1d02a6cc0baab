import { Octokit } from '@octokit/core';
import { type PaginateInterface, paginateRest } from '@octokit/plugin-paginate-rest';
import { VerandaError } from '@veranda/krm';
import { refused, unreachable } from '../connection/failures';
import type { Repository } from '../shared/repository';

export interface GitHubClient {
  readonly request: Octokit['request'];
  readonly paginate: PaginateInterface;
  /** The parameters that name the repository. */
  readonly where: { readonly owner: string; readonly repo: string };
  /** A member that the token may not see is null. That is no failure if what is left `isEnough`. */
  graphql<T>(query: string, variables: object, isEnough?: (data: T) => unknown): Promise<T>;
}

interface GraphqlFailure<T> {
  readonly data?: T | null;
  readonly errors?: readonly { type?: string; message: string }[];
}

const STATUS_OF: Readonly<Record<string, number>> = { FORBIDDEN: 403, INSUFFICIENT_SCOPES: 403, NOT_FOUND: 404 };

export function githubClient({ api, path, send }: Repository): GitHubClient {
  const [owner = '', repo = ''] = path.split('/');
  const { host } = new URL(api);
  const octokit = new Octokit({ baseUrl: api, request: { fetch: send } });
  octokit.hook.before('request', ({ headers }) => {
    headers['x-github-api-version'] = '2022-11-28';
  });
  octokit.hook.error('request', (error) => {
    throw error.cause instanceof VerandaError ? error.cause : unreachable(host, error.message);
  });
  return {
    request: octokit.request,
    paginate: paginateRest(octokit).paginate,
    where: { owner, repo },
    async graphql<T>(query: string, variables: object, isEnough?: (data: T) => unknown): Promise<T> {
      try {
        return await octokit.graphql<T>(query, { ...variables });
      } catch (error) {
        const { data, errors = [] } = error as GraphqlFailure<T>;
        const [first] = errors;
        if (!first) throw error;
        if (data && errors.every(({ type }) => type === 'FORBIDDEN') && isEnough?.(data)) return data;
        throw refused(host, { status: STATUS_OF[first.type ?? ''] ?? 422, said: first.message });
      }
    },
  };
}
