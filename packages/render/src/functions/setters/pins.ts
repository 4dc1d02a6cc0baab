import { FunctionError } from '../../toolkit/contract';
import type { OldValue } from './old-value';
import { Choices, type Constraints } from './readings';

/**
 * What each setter held before the step, according to the fields in which it can be read in only one way. A pin may
 * settle another field, which then pins more.
 */
export function findPins(values: readonly (() => OldValue)[]): Constraints {
  const pins = new Map<string, Choices>();
  let open = values.flatMap((read) => unlessTooHard(() => read().slots.map((slot) => ({ old: read(), slot }))));
  for (let count = Infinity; open.length < count; ) {
    count = open.length;
    const settled = open.map(({ old, slot }) => unlessTooHard(() => textsOf(slot, old, pins)));
    open = open.filter(({ slot }, index) => {
      const [text, ...others] = settled[index] ?? [];
      if (text === undefined || others.length > 0) return true;
      (pins.get(slot) ?? pins.set(slot, new Choices()).get(slot))?.add(text);
      return false;
    });
  }
  return pins;
}

function textsOf(slot: string, old: OldValue, pins: Constraints): string[] {
  return [...new Set(old.agreements.flatMap((agreement) => old.textsOf(slot, old.narrow(agreement, pins))))];
}

/** A field that is too hard to read pins nothing. It is an error only if it has to be set. */
function unlessTooHard<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof FunctionError) return [];
    throw error;
  }
}
