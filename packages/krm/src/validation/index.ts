export type { Fault } from './field';
export { amountOf, labelValue, qualifiedName } from './formats';
export { type PatternTest, validateResource } from './validate-resource';
