import { VerandaError } from '@veranda/krm';

/** As `region=eu,region=us,tier=edge`: any of the values, for each of the keys. */
export function parseSelector(text: string): Map<string, string[]> {
  const selector = new Map<string, string[]>();
  for (const term of text.split(',').filter((it) => it.trim() !== '')) {
    const [, key, value] = /^([^\s=!]+)=([^=]*)$/.exec(term.trim()) ?? [];
    if (key === undefined || value === undefined) {
      throw new VerandaError('invalid', 'bad-request', `"${term}" is no label. Write it as key=value.`);
    }
    selector.set(key, [...(selector.get(key) ?? []), value]);
  }
  return selector;
}

export function matcherOf(text: string): (labels: Readonly<Record<string, string>>) => boolean {
  const selector = [...parseSelector(text)];
  return (labels) => selector.every(([key, values]) => values.some((value) => labels[key] === value));
}
