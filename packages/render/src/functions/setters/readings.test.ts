import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parsePattern, type Segment } from './pattern';
import { Choices, findReadings } from './readings';

/** Tries every split. */
function allReadings(
  [segment, ...rest]: Segment[],
  value: string,
  bound: Record<string, string>,
): Record<string, string>[] {
  if (!segment) return value === '' ? [bound] : [];
  const fixed = segment.kind === 'text' ? segment.text : bound[segment.text];
  if (fixed !== undefined) return value.startsWith(fixed) ? allReadings(rest, value.slice(fixed.length), bound) : [];
  return [...value].flatMap((_, last) =>
    allReadings(rest, value.slice(last + 1), { ...bound, [segment.text]: value.slice(0, last + 1) }),
  );
}

it('finds the outcomes that trying every split finds', () => {
  const text = (maxLength: number) => fc.string({ unit: fc.constantFrom('a', '-'), minLength: 1, maxLength });
  const pattern = fc.array(fc.constantFrom('${p}', '${q}', '${r}', '-', 'a'), { minLength: 1, maxLength: 5 });
  const law = fc.property(pattern, text(9), fc.option(text(2)), (parts, value, q) => {
    const segments = parsePattern(parts.join(''));
    const project = ({ text: slot }: Segment, held: string) => (slot === 'p' ? 'NEW' : held);
    const constraints = new Map(q === null ? [] : [['q', new Choices(q)]]);
    const expected = allReadings(segments, value, q === null ? {} : { q }).map((reading) =>
      segments.map((segment) => project(segment, reading[segment.text] ?? segment.text)).join(''),
    );
    expect(new Set(findReadings(segments, value, { constraints, project, limit: Infinity }).keys())).toEqual(
      new Set(expected),
    );
  });
  fc.assert(law, { numRuns: 1000 });
});
