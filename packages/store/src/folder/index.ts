export * from './read-folder';
export * from './write-folder';
