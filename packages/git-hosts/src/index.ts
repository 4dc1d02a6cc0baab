export type * from './git-host';
export * from './hosts';
