import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseYaml, printYaml } from './yaml-file';

describe('a file of several documents', () => {
  it('knows the line and offset at which each starts', () => {
    const text = '\uFEFF# Licence\r\n---\r\na: 1\r\n--- # next\r\n\r\nb: 2';
    const { parts } = parseYaml(text);
    expect(parts.map(({ line, document }) => [line, document.value])).toEqual([
      [1, undefined],
      [3, { a: 1 }],
      [5, { b: 2 }],
    ]);
    for (const { offset, document } of parts) expect(text.startsWith(document.text, offset)).toBe(true);
  });

  it('keeps a fault to its own document', () => {
    const { parts } = parseYaml('a: [\n---\nb: 2\n');
    expect(parts.map(({ document }) => [Boolean(document.fault), document.value])).toEqual([
      [true, undefined],
      [false, { b: 2 }],
    ]);
  });

  it.each([
    ['a: 1\nb', 'missing its colon'],
    ['a:\n  - b: 1\n  c: 2\n', 'not indented like'],
  ])('says in plain words what is wrong with %j', (text, words) => {
    expect(parseYaml(text).parts[0]?.document.fault?.message).toContain(words);
  });

  it('gives a document from elsewhere its own line ends', () => {
    const file = parseYaml('a: 1\r\n');
    expect(printYaml([...file.parts, ...parseYaml('b: 2\nc: 3').parts], file)).toBe('a: 1\r\n---\r\nb: 2\r\nc: 3\r\n');
  });

  it('prints as the very text that it was read from', () => {
    const line = fc.constantFrom('a: 1', '  - é', '---', '--- # note', '--- x', '----', '# comment', '', 'b: "', '...');
    const ended = fc.tuple(line, fc.constantFrom('\n', '\r\n')).map((pair) => pair.join(''));
    const text = fc.tuple(fc.constantFrom('', '\uFEFF'), fc.array(ended), line).map((parts) => parts.flat().join(''));
    fc.assert(
      fc.property(text, (source) => {
        const file = parseYaml(source);
        expect(printYaml(file.parts, file)).toBe(source);
      }),
      { numRuns: 500 },
    );
  });
});
