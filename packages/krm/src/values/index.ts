export * from './field-path';
export * from './values';
