export type { DoubleOptions, Exchange, HostDouble } from './double';
export type { DoubleRepository } from './double-repository';
export { startGiteaHost } from './gitea-host';
export { startGitHubDouble } from './github/github-double';
export { startGitLabDouble } from './gitlab/gitlab-double';
export type * from './host-under-test';
