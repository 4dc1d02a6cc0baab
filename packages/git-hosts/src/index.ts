export type * from './git-host';
export * from './hosts';
export { linkToOpen } from './link-to-open';
