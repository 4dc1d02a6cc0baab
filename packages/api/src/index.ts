// The browser imports only types and plain functions from here, so that it carries no validator.

export * from './activity';
export type * from './authoring';
export * from './client';
export type * from './clusters';
export type * from './common';
export * from './denied';
export type * from './discussion';
export type * from './files';
export type * from './finding';
export type * from './fleet';
export type * from './manifests';
export type * from './merging';
export * from './openapi';
export type * from './porch';
export type * from './removals';
export type * from './rendering';
export type * from './repositories';
export type * from './review';
export type * from './revisions';
export * from './roles';
export type * from './roll-back';
export type * from './route';
export * from './routes';
export * from './secrets';
export type * from './system';
export type * from './variants';
