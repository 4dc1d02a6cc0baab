import { corpusPackages, hasCorpus } from '@veranda/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { textsOf } from '../../files';
import { cloneValue, type FieldPath, fingerprint, isMap, setField, type Value, valueAt } from '../../values';
import {
  childPlans,
  editDocument,
  type Plan,
  parseDocument,
  parseYaml,
  printYaml,
  stringifyYaml,
  visitEntries,
  writeDocument,
} from '..';

function set(text: string, path: FieldPath, value: Value | undefined) {
  const document = parseDocument(text);
  return editDocument(document, changed(document.value!, path, value)).text;
}

function changed(root: Value, path: FieldPath, value: Value | undefined) {
  const copy = cloneValue(root);
  const parent = valueAt(copy, path.slice(0, -1));
  const step = path.at(-1)!;
  if (Array.isArray(parent)) parent.splice(Number(step), 1, ...(value === undefined ? [] : [value]));
  else if (isMap(parent) && value === undefined) delete parent[step];
  else if (isMap(parent)) setField(parent, String(step), value!);
  return copy;
}

/** The same plan with every level spelled out, so that no entry is copied whole. */
function expanded(plan: Plan): Plan {
  return typeof plan.value === 'object' && plan.value ? { ...plan, children: childPlans(plan).map(expanded) } : plan;
}

describe('editDocument', () => {
  it.each<[string, string, FieldPath, Value | undefined, string]>([
    ['keeps the comment and its spacing', 'a:  1   # one\nb: 2\n', ['a'], 5, 'a:  5   # one\nb: 2\n'],
    ['keeps quotes', "a: 'x'\n", ['a'], "it's", "a: 'it''s'\n"],
    ['quotes what would change type', 'a: x\n', ['a'], 'on', 'a: "on"\n'],
    ['fills an empty value', 'a: # note\nb: 1\n', ['a'], 'x', 'a: x # note\nb: 1\n'],
    [
      'adds a key with the line ends of the file',
      'a:\r\n  b: 1\r\nc: 2',
      ['a', 'd'],
      3,
      'a:\r\n  b: 1\r\n  d: 3\r\nc: 2',
    ],
    ['follows the indentation of lists', 'a:\n  - 1\n', ['b'], [{ c: 1, d: 2 }], 'a:\n  - 1\nb:\n  - c: 1\n    d: 2\n'],
    ['removes a key with its comment', 'a: 1\n# about b\nb: 2\nc: 3\n', ['b'], undefined, 'a: 1\nc: 3\n'],
    ['keeps the header with the document', '# licence\na: 1\nb: 2\n', ['a'], undefined, '# licence\nb: 2\n'],
    ['moves a key up to the dash', '- a: 1\n  b: 2\n', [0, 'a'], undefined, '- b: 2\n'],
    ['leaves an emptied map a map', 'a: # why\n  b: 1\n', ['a', 'b'], undefined, 'a: {} # why\n'],
    ['opens an empty list as a block', 'a: [] # why\n', ['a', 0], 'x', 'a: # why\n- x\n'],
    ['keeps a flow list a flow list', 'a: [ x, y ]\n', ['a', 2], 'z', 'a: [ x, y, z ]\n'],
    ['removes from a flow map', 'a: {b: 1, c: 2}\n', ['a', 'b'], undefined, 'a: {c: 2}\n'],
    [
      'keeps comments in a flow list',
      'a: [\n  x, # ex\n  z # zed\n]\n',
      ['a', 2],
      'w',
      'a: [\n  x, # ex\n  z, # zed\n  w\n]\n',
    ],
    [
      'keeps JSON as JSON',
      '{\n\t"a": 1\n}',
      ['b'],
      { c: ['x'] },
      '{\n\t"a": 1,\n\t"b": {\n\t\t"c": [\n\t\t\t"x"\n\t\t]\n\t}\n}',
    ],
    ['edits a block scalar', 'a: | # why\n    x\n    z\nb: 1\n', ['a'], 'x\nw\n', 'a: | # why\n    x\n    w\nb: 1\n'],
    ['keeps an alias that still holds', 'a: &v 1\nb: *v\nc: 1\n', ['c'], 2, 'a: &v 1\nb: *v\nc: 2\n'],
    ['spells out an alias whose anchor changed', 'a: &v 1\nb: *v\n', ['a'], 2, 'a: &v 2\nb: 1\n'],
    ['spells out an alias whose anchor went', 'a: &v 1\nb: *v\n', ['a'], undefined, 'b: 1\n'],
    ['overrides a merged key', 'a: &m\n  x: 1\nb:\n  <<: *m\n', ['b', 'x'], 2, 'a: &m\n  x: 1\nb:\n  <<: *m\n  x: 2\n'],
    ['empties a line of tabs that would indent', 'a:\nb: 1\n\t\nc: 2\n', ['b'], undefined, 'a:\n\nc: 2\n'],
    ['empties a last line that would join a block scalar', 'a: >-\nb:\n  - 1\n  \t\n', ['b'], undefined, 'a: >-\n\n'],
    [
      'quotes a scalar that would take in a blank line',
      'a: |+\n  x\nb: 1\n\nc: 2\n',
      ['b'],
      undefined,
      'a: "x\\n"\n\nc: 2\n',
    ],
    ['treats __proto__ as a key', 'a: 1\n', ['__proto__'], 2, 'a: 1\n__proto__: 2\n'],
  ])('%s', (_name, text, path, value, expected) => {
    expect(set(text, path, value)).toBe(expected);
  });

  it('moves list items with their comments', () => {
    const document = parseDocument('a:\n# first\n- x # ex\n# second\n- z\n');
    expect(editDocument(document, { a: ['z', 'x'] }).text).toBe('a:\n# second\n- z\n# first\n- x # ex\n');
  });

  it('writes comments and spellings that data cannot express', () => {
    const edited = editDocument(parseDocument('metadata:\n  v: 1.0\n  l: [a]\n'), { metadata: { v: 1.1, l: ['a'] } }, [
      { path: ['metadata'], lineComment: '# kpt-merge: /web' },
      { path: ['metadata', 'v'], spelling: { source: '1.10', style: 'plain' } },
      { path: ['metadata', 'l'], block: true, lineComment: '# list' },
    ]);
    expect(edited.text).toBe('metadata: # kpt-merge: /web\n  v: 1.10\n  l: # list\n  - a\n');
  });
});

const AWKWARD = `# header
plain: text   # note
"quoted key": 'single'
empty:
anchored: &shared
  x: 1
  list:
  - a
  -   k: v
      # inside
      j: [1, {z: 2}, ]
  - - nested
    - deeper
    # foot

alias: *shared
merged:
  <<: *shared
  own: !!str 1
kept: |+
  line

folded: >-
  some
  words
flow: {a: [], b, "c": [p: q],
  d: &n 4, # four
  e: *n}
wrapped:
  over two
  lines
last: |
    indented
# footer
`;

const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...' \n\t\r#:-"\'[]{},?|>&*!%aé1.\u2028\u0085😀'), maxLength: 6 }),
  fc.constantFrom('on', '0755', '1e3', 'null', '12:30', '<<', '---', '__proto__'),
);
const { value: anyValue } = fc.letrec<{ value: Value }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.integer(), fc.double(), fc.boolean(), fc.constantFrom(null, 9007199254740993n)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));

describe('laws', () => {
  it('any value reads back as written', () => {
    fc.assert(
      fc.property(anyValue, (value) => {
        const { parts } = parseYaml(stringifyYaml({ value }));
        expect(parts.map(({ document }) => fingerprint(document.value))).toEqual([fingerprint({ value })]);
      }),
      { numRuns: 2000 },
    );
  });

  it.each([
    ['LF', AWKWARD],
    ['CRLF', AWKWARD.replaceAll('\n', '\r\n')],
  ])('any run of edits can be written, and keeps the header and line ends (%s)', (name, source) => {
    const edit = fc.tuple(fc.nat(), fc.option(text, { nil: undefined }), fc.option(anyValue, { nil: undefined }));
    fc.assert(
      fc.property(fc.array(edit, { maxLength: 4 }), (edits) => {
        let document = parseDocument(source);
        for (const [pick, sibling, value] of edits) {
          const paths: FieldPath[] = [];
          visitEntries(document, (_entry, path) => paths.push(path));
          const path = paths[pick % paths.length]!;
          const target =
            sibling === undefined || pick % 2
              ? path
              : [...path.slice(0, -1), typeof path.at(-1) === 'number' ? 99 : sibling];
          document = editDocument(document, changed(document.value!, target, value));
        }
        expect(document.text).toMatch(/^# header\r?\n[\s\S]*# footer\r?\n$/);
        expect(document.text).not.toMatch(name === 'LF' ? /\r/ : /[^\r]\n/);
      }),
      { numRuns: 400 },
    );
  });

  it('a field of any document can be changed or removed, however oddly that is laid out', () => {
    const of = (...pieces: string[]) => fc.constantFrom(...pieces);
    const start = of('a: ', 'b: ', '"c": ', '  d: ', '  e: ', '- ', '- f: ', '  - ', '    ', '', '');
    const rest = of('', '', '', 'x', "'y'", '[p, q]', '{r: s}', '|', '|+', '>-', '&m 1', '*m', '!!str', '# note');
    const line = fc.tuple(start, rest, of('\n', '\n', ' \n', '\t\n', ' # end\n')).map((parts) => parts.join(''));
    const source = fc.array(line, { minLength: 2, maxLength: 5 }).map((lines) => lines.join(''));
    let edited = 0;
    fc.assert(
      fc.property(fc.noBias(source), fc.option(anyValue, { nil: undefined, freq: 2 }), (written, value) =>
        visitEntries(parseDocument(written), (_entry, path) => {
          const before = parseDocument(written).value!;
          if (path.length === 0) return;
          const after = parseDocument(set(written, path, value)).value;
          expect(fingerprint(after)).toBe(fingerprint(changed(before, path, value)));
          edited++;
        }),
      ),
      { numRuns: 1500 },
    );
    expect(edited).toBeGreaterThan(300);
  });

  it('the entries of a document tile its text', () => {
    const { root, value } = parseDocument(AWKWARD.replace('[p: q]', '[p]'));
    expect(writeDocument(expanded({ value: value!, template: root })).text).toBe(root!.text);
  });
});

describe.skipIf(!hasCorpus())('real packages', () => {
  it('every file is rebuilt byte for byte from its entries', () => {
    const files = corpusPackages().flatMap(({ files }) =>
      Object.entries(textsOf(files)).filter(([path]) => !path.endsWith('.md')),
    );
    expect(files.length).toBeGreaterThan(300);
    for (const [path, source] of files) {
      const file = parseYaml(source);
      const parts = file.parts.map(({ separator, document }) => {
        const { root, value, fault } = document;
        expect(fault, path).toBeUndefined();
        return { separator, document: root ? writeDocument(expanded({ value: value!, template: root })) : document };
      });
      expect(printYaml(parts, file), path).toBe(source);
    }
  });
});
