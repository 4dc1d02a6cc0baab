import { fingerprint, getField, isMap, type Value } from '@veranda/krm';
import { EDITORS, mapSides } from '../sides';
import type { Item } from './item';
import { keyAt, type Spot, valuesAt } from './spot';

/** When one of these is empty or left out, it allows or selects everything. */
const RESTRICTIONS = new Set([
  'from',
  'loadBalancerSourceRanges',
  'matchExpressions',
  'matchLabels',
  'resourceNames',
  'selector',
  'to',
]);
/** Kubernetes refuses these when they are empty, or else reads them as "any". */
const NEVER_EMPTY = new Set([
  'accessModes',
  'apiGroups',
  'containers',
  'nodeSelectorTerms',
  'nonResourceURLs',
  'paths',
  'ports',
  'resources',
  'values',
  'verbs',
]);

/** Why a list or map must not be merged, if each side removed what the other kept and nothing would be left. */
export function emptiedReason(spot: Spot): string | undefined {
  const key = keyAt(spot);
  const values = valuesAt(spot);
  const matters = RESTRICTIONS.has(key) || (NEVER_EMPTY.has(key) && Array.isArray(values.local));
  if (!matters || spot.scope.ledger.isCoarse) return undefined;
  const parts = mapSides(values, partsOf);
  const inBase = new Set(parts.base);
  const onlyRemoved = EDITORS.every((side) => parts[side].length > 0 && parts[side].every((part) => inBase.has(part)));
  const kept = new Set(parts.upstream);
  if (!onlyRemoved || parts.local.some((part) => kept.has(part))) return undefined;
  return `Together they would leave \`${key}\` empty${RESTRICTIONS.has(key) ? ', which allows everything' : ''}`;
}

function partsOf(value: Value | undefined): string[] {
  if (Array.isArray(value)) return value.map(fingerprint);
  return isMap(value) ? Object.keys(value).map((key) => fingerprint([key, getField(value, key) ?? null])) : [];
}

/** A key with nothing after it, as a template leaves when it has no entries. `null` is written on purpose. */
export function isBlank(item: Item | undefined): boolean {
  const node = item?.entry?.node;
  return item?.value === null && node?.kind === 'scalar' && node.source === '';
}
