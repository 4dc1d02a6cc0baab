import {
  Branches,
  Commits,
  MergeRequestApprovals,
  MergeRequestNotes,
  MergeRequests,
  MergeTrains,
  PersonalAccessTokens,
  ProjectPushRules,
  Projects,
  ProtectedBranches,
  Repositories,
  Users,
} from '@gitbeaker/core';
import { createRequesterFn, type RequestOptions } from '@gitbeaker/requester-utils';
import type { Repository } from '../shared/repository';

export interface GitLabClient {
  /** Its path, which every route takes in place of a number. */
  readonly project: string;
  readonly approvals: MergeRequestApprovals;
  readonly branches: Branches;
  readonly commits: Commits;
  readonly mergeRequests: MergeRequests;
  readonly notes: MergeRequestNotes;
  readonly projects: Projects;
  readonly protectedBranches: ProtectedBranches;
  readonly pushRules: ProjectPushRules;
  readonly repositories: Repositories;
  readonly tokens: PersonalAccessTokens;
  readonly trains: MergeTrains;
  readonly users: Users;
}

export function gitlabClient({ api, path, send }: Repository): GitLabClient {
  const requesterFn = createRequesterFn(
    async (_resource, request) => request,
    async (endpoint, request) => {
      const { prefixUrl = '', searchParams, method, headers, body } = request as RequestOptions;
      const url = `${prefixUrl.replace(/\/$/, '')}/${endpoint}${searchParams ? `?${searchParams}` : ''}`;
      const response = await send(url, { method, headers, body });
      const text = await response.text();
      return {
        status: response.status,
        headers: Object.fromEntries(response.headers),
        body: JSON.parse(text || 'null'),
      };
    },
  );
  // `send` has its own timeout.
  const options = { host: api.replace(/\/api\/v4$/, ''), requesterFn, queryTimeout: null, rateLimits: {} };
  return {
    project: path,
    approvals: new MergeRequestApprovals(options),
    branches: new Branches(options),
    commits: new Commits(options),
    mergeRequests: new MergeRequests(options),
    notes: new MergeRequestNotes(options),
    projects: new Projects(options),
    protectedBranches: new ProtectedBranches(options),
    pushRules: new ProjectPushRules(options),
    repositories: new Repositories(options),
    tokens: new PersonalAccessTokens(options),
    trains: new MergeTrains(options),
    users: new Users(options),
  };
}
