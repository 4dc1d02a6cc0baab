export * from './admission';
export { withDefaults } from './defaults';
export * from './deployed';
export * from './risks';
