import { type Dialect, type DoubleOptions, type HostDouble, startDouble } from '../double';
import { GITHUB_ROUTES } from './routes';

const GITHUB: Dialect = {
  kind: 'github',
  prefix: '/api/v3',
  routes: GITHUB_ROUTES,
  headers: { 'x-github-enterprise-version': '3.19.0' },
  unauthorized: 'Bad credentials',
  pushRefusal: 'error: GH006: Protected branch update failed for',
  pullRefs: 'refs/pull',
  isDraftTitle: () => false,
  merge: ({ bare }, pull, method, message) => ({
    method,
    commit: bare.merged(bare.tip(pull.base) ?? '', pull.commit, method, message),
  }),
  // GitHub counts GraphQL apart. Here one limit holds for both, which is stricter.
  limit: { requests: 5000, periodMs: 3_600_000, countsUnchanged: false },
  limitHeaders: (allowance) => ({
    'x-ratelimit-limit': `${allowance.limit}`,
    'x-ratelimit-remaining': `${allowance.left}`,
    'x-ratelimit-reset': `${allowance.reset}`,
  }),
  limited: (_allowance, _now, seconds) =>
    seconds === undefined
      ? { status: 403, body: { message: 'API rate limit exceeded' } }
      : { status: 403, body: { message: 'Over a secondary rate limit' }, headers: { 'retry-after': `${seconds}` } },
};

/** It is found as an Enterprise Server, and has the rate limit of github.com. */
export function startGitHubDouble(options: DoubleOptions = {}): Promise<HostDouble> {
  return startDouble(GITHUB, options);
}
