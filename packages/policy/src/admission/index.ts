export { policyFaults } from './faults';
export { isBinding, isPolicy, type PolicyFault } from './policy';
export { STARTERS, type Starter } from './starters';
export { type Violation, type ViolationOptions, violationsOf } from './violations';
