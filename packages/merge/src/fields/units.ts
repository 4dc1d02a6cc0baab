import { type Plan, sameValue } from '@veranda/krm';
import { Ledger } from '../conflicts/ledger';
import type { Conflict, MergeResult, Place, Side } from '../model';
import { EDITORS, type Editor, mapSides } from '../sides';
import { type Outcome, settleField, sidesAt, yamlOfPlan } from './settle-field';
import type { MergeSpot, Scope, Spot } from './spot';

export interface Attempt extends Pick<MergeResult, 'conflicts' | 'notices'> {
  readonly plan: Plan | undefined;
}

/** Merges on trial, with one side winning every clash. */
export function attempt(spot: Spot, merge: MergeSpot, prefer: Editor, trial: Scope['trial'] = 'side'): Attempt {
  const ledger = new Ledger({ prefer });
  const plan = merge({ ...spot, scope: { ...spot.scope, ledger, trial } });
  return { plan, ...ledger.close() };
}

/** Merges a thing by its parts. If any of them clash, that is one conflict at the thing. */
export function mergeAsUnit(spot: Spot, merge: MergeSpot): Outcome {
  // The outermost unit asks the question.
  if (spot.scope.trial) return { plan: merge(spot) };
  return settleUnit(spot, (choice) =>
    choice === 'both' ? attempt(spot, merge, 'local', 'both') : attempt(spot, merge, choice),
  );
}

/** A choice resolves only the clashes: whatever else either side changed is in each outcome. */
export function settleUnit(spot: Spot, attemptFor: (choice: Editor | 'both') => Attempt): Outcome {
  const local = attemptFor('local');
  for (const notice of local.notices) spot.scope.ledger.notice({ ...spot.topic, path: notice.path }, notice.message);
  if (local.conflicts.length === 0) return { plan: local.plan };

  const plans = { base: undefined, upstream: attemptFor('upstream').plan, local: local.plan };
  const both = attemptFor('both');
  const clashes = innermost(local.conflicts);
  return settleField(spot, {
    clashes,
    sides: mapSides(sidesAt(spot), ({ present, text, place }, side) => ({
      present,
      text: plans[side] ? yamlOfPlan(plans[side]) : text,
      place: place && linesOf(place, clashes, side),
    })),
    canKeepBoth:
      both.conflicts.length === 0 && !EDITORS.some((side) => sameValue(plans[side]?.value, both.plan?.value)),
    // Merging again leaves the anchors as the choice has them.
    planFor: (choice) => attemptFor(choice).plan,
  });
}

/** The lines from a side's first clash to its last, so that people see what the choice is about. */
function linesOf(whole: Place, clashes: readonly Conflict[], side: Side): Place {
  const places = clashes.flatMap(({ sides: { [side]: own } }) =>
    own.present && own.place?.file === whole.file ? own.place : [],
  );
  const line = places.reduce((first, place) => Math.min(first, place.line), whole.endLine);
  const endLine = places.reduce((last, place) => Math.max(last, place.endLine), line);
  return places.length > 0 ? { file: whole.file, line, endLine } : whole;
}

export function innermost(conflicts: readonly Conflict[]): Conflict[] {
  return conflicts.flatMap((conflict) => conflict.clashes ?? conflict);
}
