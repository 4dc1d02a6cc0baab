export type { Fault } from './field';
export * as FORMATS from './formats';
export { amountOf, labelValue, qualifiedName } from './formats';
export { type PatternTest, validateResource } from './validate-resource';
