import { childPlans, isCollection, lineCommentOf, type Plan, writeDocument, type YamlDocument } from '@veranda/krm';
import type { Dispute } from '../conflicts/ledger';
import { typedDocument } from '../conflicts/typed';
import type { ConflictSide, Sides } from '../model';
import { type Editor, mapSides } from '../sides';
import { commentsOf } from './comments';
import type { Item } from './item';
import { take } from './plans';
import { placesAt, type Spot, valuesAt } from './spot';

/** How a value was merged. An undefined plan deletes it. */
export interface Outcome {
  readonly plan: Plan | undefined;
  /** Set after a conflict: whose comment to keep on the line, if the sides dispute that too. */
  readonly chosen?: Editor;
  /** Comments that were typed with the value. */
  readonly typed?: { readonly above: readonly string[]; readonly line: string };
}

interface Choices extends Partial<Pick<Dispute, 'kind' | 'hunks' | 'sides' | 'clashes' | 'reason'>> {
  /** The plan for a choice, where that is more than one side's item. */
  readonly planFor?: (choice: Editor | 'both') => Plan | undefined;
  readonly canKeepBoth?: boolean;
}

export function settleField(spot: Spot, { kind = 'field', planFor, ...choices }: Choices = {}): Outcome {
  const { scope, items } = spot;
  const verdict = scope.ledger.settle(spot.topic, {
    kind,
    values: valuesAt(spot),
    sides: sidesAt(spot, kind === 'text' ? ({ value }) => String(value) : yamlOf),
    canType: kind === 'text' ? 'text' : 'yaml',
    ...choices,
  });
  const chosen = 'take' in verdict && verdict.take === 'upstream' ? 'upstream' : 'local';
  const item = items[chosen];
  if ('take' in verdict) return { plan: planFor?.(verdict.take) ?? (item && take(scope, item)), chosen };
  const { key, entry } = item ?? items.upstream ?? {};
  if ('text' in verdict) return { plan: { key, value: verdict.text, template: entry }, chosen };
  const document = typedDocument(verdict);
  return document ? { ...typedOutcome(document, key, item ?? items.upstream), chosen } : { plan: undefined };
}

/** Asks for one side's value as a whole. */
export function chooseSide(spot: Spot, reason?: string): Editor {
  const dispute = { kind: 'field', values: valuesAt(spot), sides: sidesAt(spot), ...(reason && { reason }) } as const;
  return spot.scope.ledger.choose(spot.topic, dispute);
}

export function sidesAt(spot: Spot, textOf: (item: Item) => string = yamlOf): Sides<ConflictSide> {
  const places = placesAt(spot);
  return mapSides(spot.items, (item, side) => ({
    present: item !== undefined,
    text: item ? textOf(item) : '',
    place: places[side],
  }));
}

export function yamlOf({ value, entry }: Item): string {
  return yamlOfPlan({ value, template: entry });
}

export function yamlOfPlan({ value, template, children }: Plan): string {
  const above = commentsOf(template).above.filter(Boolean);
  return writeDocument({ value, template, children, above }).text.replaceAll('\r\n', '\n').trimEnd();
}

/** The comments that open the typed text were the entry's own if it has them; others go with its first child. */
function typedOutcome({ root, value = null }: YamlDocument, key: string | undefined, old: Item | undefined): Outcome {
  const { above, line } = commentsOf(old?.entry);
  const known = new Set([...above, ...line]);
  const header = commentsOf(root).above.filter((text) => text !== '' && !known.has(text));
  const plan: Plan = { key, value, template: root };
  const isBlock = root && isCollection(root.node) && !root.node.flow;
  if (!isBlock) return { plan, typed: { above: header, line: root ? lineCommentOf(root) : '' } };
  const children = childPlans(plan).map((child, index) => (index === 0 ? { ...child, above: header } : child));
  return { plan: { ...plan, children }, typed: { above: [], line: '' } };
}
