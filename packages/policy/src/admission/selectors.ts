import { type CelValue, isPlainMap, type PlainMap, Unknown } from '@veranda/cel';
import { isMap, listAt, mapAt, ownValue, remembered, selects, stringAt, type ValueMap } from '@veranda/krm';

/** Yes, no, or why it cannot be told. */
export type Answer = boolean | Unknown;

export function allOf(answers: readonly Answer[]): Answer {
  return !answers.includes(false) && (answers.find((answer) => answer !== true) ?? true);
}

export function anyOf(answers: readonly Answer[]): Answer {
  return answers.includes(true) || (answers.find((answer) => answer !== false) ?? false);
}

export type Labels = (key: string) => CelValue | undefined;

export function labelsOf(object: CelValue): Labels {
  const labels = isPlainMap(object) ? ((object.metadata as PlainMap).labels ?? null) : null;
  return (key) => (isPlainMap(labels) ? ownValue(labels, key) : undefined);
}

const termsOf = remembered((selector: ValueMap) => [
  ...Object.entries(mapAt(selector, 'matchLabels') ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [String(value)],
  })),
  ...listAt(selector, 'matchExpressions')
    .filter(isMap)
    .map((term) => ({
      key: stringAt(term, 'key') ?? '',
      operator: stringAt(term, 'operator') ?? '',
      values: listAt(term, 'values').map(String),
    })),
]);

/** The labels are fetched only for a selector that has terms. */
export function labelsMatch(selector: ValueMap | undefined, labels: () => Labels): Answer {
  if (!selector) return true;
  return allOf(
    termsOf(selector).map((term) => {
      const label = labels()(term.key);
      if (label instanceof Unknown) return label;
      return selects({ matchExpressions: [term] }, label === undefined ? {} : { [term.key]: String(label) });
    }),
  );
}
