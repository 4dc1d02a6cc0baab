import { type FieldPath, identityOf, type Value, type ValueMap } from '@veranda/krm';

export type RiskCode =
  | 'immutable-field'
  | 'removal'
  | 'scaled-to-zero'
  | 'wider-access'
  | 'new-privilege'
  | 'major-version'
  | 'downgrade'
  | 'broken-reference'
  | 'removed-api';

/** A resource that differs. It lacks the side on which it does not exist. */
export interface Pair {
  readonly before: ValueMap | undefined;
  readonly after: ValueMap | undefined;
}

/** What a change does to one target. */
export interface OutputChange {
  readonly before: readonly ValueMap[];
  readonly after: readonly ValueMap[];
  readonly pairs: readonly Pair[];
  /** The highest minor version of Kubernetes 1 among the connected clusters. */
  readonly kubernetesMinor: number | undefined;
  /** The schemas of custom kinds that a cluster serves, by `apiVersion kind`. */
  readonly schemas: ReadonlyMap<string, ValueMap>;
}

/** A risk in one resource of one target. */
export interface Hazard {
  readonly code: RiskCode;
  /** As it is after the change, or as it was if it is removed. */
  readonly resource: ValueMap;
  readonly path: FieldPath;
  /** It quotes no value that may be secret. */
  readonly message: string;
  /** What makes it this risk and no other. */
  readonly content: Value;
  /** Whether the content alone names it, whichever resource has it, and holds nothing of a site. */
  readonly standsAlone?: boolean;
  /** Text that the line which causes it is likely to hold. */
  readonly hint?: string | undefined;
}

export type Rule = (change: OutputChange) => Hazard[];

/** For a rule about resources that exist on both sides. */
export function forUpdates(rule: (before: ValueMap, after: ValueMap, change: OutputChange) => Hazard[]): Rule {
  return (change) => change.pairs.flatMap(({ before, after }) => (before && after ? rule(before, after, change) : []));
}

/** `Deployment.apps`, or `Service` for the core group. */
export function typeOf(resource: Value | undefined): string {
  const { group, kind } = identityOf(resource);
  return group ? `${kind}.${group}` : kind;
}

export function inWords(items: readonly string[], most = 5): string {
  const more = items.length > most + 1 ? items.length - most : 0;
  return new Intl.ListFormat('en-GB').format(more > 0 ? [...items.slice(0, most), `${more} more`] : items);
}
