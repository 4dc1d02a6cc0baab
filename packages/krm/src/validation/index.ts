export type { Fault } from './field';
export { amountOf } from './formats';
export { type PatternTest, validateResource } from './validate-resource';
