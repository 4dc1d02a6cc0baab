import { hazardsIn, resourcesWithKeys, strandedIn } from './hazards';
import { placesOfHazards } from './places';

export { type Risk, type RiskContext, risksOf } from './risks';
export type { RiskCode } from './rule';

/** What risks give to `compute`. */
export const RISK_TASKS = { hazardsIn, placesOfHazards, resourcesWithKeys, strandedIn };
