export { planRemoval, proposedRemovals, type RemovalPlan } from './plan';
