export * from './files';
export * from './paths';
