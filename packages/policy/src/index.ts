export * from './admission';
export { withDefaults } from './defaults';
export * from './deployed';
export * from './field-places';
export * from './judge';
export * from './policy-objects';
export * from './risks';
