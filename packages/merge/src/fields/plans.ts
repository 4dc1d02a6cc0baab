import { getField, isCollection, type Plan, setField, type Value, type ValueMap } from '@veranda/krm';
import { fieldsOf, type Item, membersOf } from './item';
import type { Scope } from './spot';

export function planOf({ key, value, entry }: Item): Plan {
  return { key, value, template: entry };
}

/** A map or list like `plan`, made of these children. */
export function withChildren(plan: Plan, children: readonly Plan[]): Plan {
  if (Array.isArray(plan.value)) return { ...plan, children, value: children.map(({ value }) => value) };
  const value: ValueMap = {};
  for (const child of children) setField(value, child.key ?? '', child.value);
  return { ...plan, children, value };
}

/** What an alias, or a field that `<<` brings, stands for now that its anchor has been merged. */
export function linkedValue({ anchors }: Scope, { entry, inheritedFrom, key = '' }: Item): Value | undefined {
  if (entry?.node.kind === 'alias') return anchors.get(entry.node.target);
  return inheritedFrom && getField(anchors.get(inheritedFrom), key);
}

/** One side's item as it is, except that its aliases follow their anchors, which the other side may have changed. */
export function take(scope: Scope, item: Item): Plan {
  const plan = planOf(item);
  const linked = linkedValue(scope, item);
  if (linked !== undefined) return { ...plan, value: linked };
  const node = item.entry?.node;
  if (!node?.linked || !isCollection(node)) return plan;
  const children = node.kind === 'map' ? [...fieldsOf(item).values()] : membersOf(item);
  return withChildren(
    plan,
    children.map((child) => take(scope, child)),
  );
}
