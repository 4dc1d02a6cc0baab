import { differencesBetween, trackDifferences } from './store/differences';

/** What this package gives to `compute`. A worker thread finds each by its name here. */
export const PORCH_TASKS = { differencesBetween, trackDifferences };
