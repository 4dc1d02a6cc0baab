import { type Dialect, type DoubleOptions, type HostDouble, startDouble } from '../double';
import { GITLAB_ROUTES } from './routes';
import { isDraftTitle } from './text';

const GITLAB: Dialect = {
  kind: 'gitlab',
  prefix: '/api/v4',
  routes: GITLAB_ROUTES,
  headers: {},
  unauthorized: '401 Unauthorized',
  pushRefusal: 'GitLab: You are not allowed to push code to protected branches on this project.',
  pullRefs: 'refs/merge-requests',
  isDraftTitle,
  merge({ bare }, pull, method, message): ReturnType<Dialect['merge']> {
    const base = bare.tip(pull.base) ?? '';
    // A rebase leaves the merge request at its own commit, as when a train does it.
    if (method !== 'squash') return { method, commit: bare.merged(base, pull.commit, method, message) };
    const squashed = bare.merged(bare.git('merge-base', base, pull.commit), pull.commit, 'squash', message);
    return { method, squashed, commit: bare.merged(base, squashed, 'merge', message) };
  },
  limit: { requests: 2000, periodMs: 60_000, countsUnchanged: true },
  limitHeaders: (allowance) => ({
    'ratelimit-limit': `${allowance.limit}`,
    'ratelimit-remaining': `${allowance.left}`,
    'ratelimit-reset': `${allowance.reset}`,
  }),
  limited: (allowance, now, seconds) => ({
    status: 429,
    body: { message: 'Retry later' },
    headers: { 'retry-after': `${seconds ?? allowance.reset - Math.floor(now / 1000)}` },
  }),
};

/** It has the features of the Premium plan, and the rate limit of gitlab.com. */
export function startGitLabDouble(options: DoubleOptions = {}): Promise<HostDouble> {
  return startDouble(GITLAB, options);
}
