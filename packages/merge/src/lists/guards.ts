import { fingerprint, getField, sameValue, type Value } from '@veranda/krm';
import { membersOf } from '../fields/item';
import { keyAt, type Spot } from '../fields/spot';
import type { Sides } from '../model';
import { EDITORS, type Editor, mapSides, otherThan } from '../sides';
import { isRule, RuleComparison } from './grants';

/** Permissions add up, so one side's entry can give back what the other took away. Each answer is a reason, if there is one. */
export interface Guard {
  /** Why a merged entry must not be in the list. */
  objectsTo(entry: Value): string | undefined;
  /** Why the merged list must not stand. */
  objectsToAll?(entries: readonly Value[]): string | undefined;
  /** What to notice about an entry that has the edits of both sides. */
  doubts?(entry: Value, versions: Sides<Value>): string | undefined;
}

export function holdsRules({ items }: Spot): boolean {
  return EDITORS.some((side) => membersOf(items[side]).some(({ value }) => isRule(value)));
}

/** Whether a list is one of RBAC's, in which order means nothing. */
export function isInRbac(spot: Spot): boolean {
  return holdsRules(spot) || isRule(spot.parent?.items.local?.value) || keyAt(spot) === 'subjects';
}

export function guardOf(spot: Spot): Guard | undefined {
  const lists = mapSides(spot.items, (list) => membersOf(list).map(({ value }) => value));
  if (holdsRules(spot)) return rulesGuard(new RuleComparison(lists));
  if (keyAt(spot) === 'subjects') return subjectsGuard(lists);
  return keyAt(spot) === 'ingress' || keyAt(spot) === 'egress' ? NETWORK_GUARD : undefined;
}

const NETWORK_GUARD: Guard = {
  objectsTo: () => undefined,
  doubts(_rule, versions): string | undefined {
    const changed = (side: Editor, fields: readonly string[]): boolean =>
      fields.some((field) => !sameValue(getField(versions.base, field), getField(versions[side], field)));
    const isCrossed = EDITORS.some((side) => changed(side, ['from', 'to']) && changed(otherThan(side), ['ports']));
    return isCrossed ? "One side changed a rule's peers and the other its ports. Check what it allows now." : undefined;
  },
};

function rulesGuard(rules: RuleComparison): Guard {
  const say = (before: string, permission: string | undefined, after: string): string | undefined =>
    permission && `${before} ${permission}, which ${after}`;
  return {
    objectsTo: (rule) => say('Merged, the rules would allow', rules.revoked(rule), 'one side took away'),
    objectsToAll: (all) => say('Merged, the rules would no longer allow', rules.lost(all), 'both sides do'),
    doubts: (rule) =>
      say('With the edits of both sides, a rule allows', rules.gained(rule), 'neither side does alone.'),
  };
}

function subjectsGuard(lists: Sides<readonly Value[]>): Guard {
  const prints = mapSides(lists, (list) => new Set(list.map(fingerprint)));
  return {
    objectsTo(subject): string | undefined {
      const print = fingerprint(subject);
      const isRemoved = prints.base.has(print) && EDITORS.some((side) => !prints[side].has(print));
      return isRemoved ? 'Merged, the subjects would include one that one side removed' : undefined;
    },
  };
}
