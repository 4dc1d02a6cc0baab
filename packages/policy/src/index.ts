export * from './deployed';
export * from './risks';
