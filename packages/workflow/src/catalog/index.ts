export { repositoryOf } from './catalog';
export { upstreamOf, upstreamStatus } from './lineage';
export { type PollingIntervals, pollRepositories } from './polling';
export { registerRepository, unregisterRepository } from './registration';
export type { Repository } from './repository';
export { currentOf, latestOf, type Revision, startOf } from './revision';
export { findPackages, findRevisions, fold } from './search';
export { rememberedUntilChange } from './until-change';
