export * from './deployed';
