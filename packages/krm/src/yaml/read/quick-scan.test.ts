import { isDeepStrictEqual } from 'node:util';
import { corpusPackages, hasCorpus } from '@veranda/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { textsOf } from '../../files';
import { parseYaml } from '../yaml-file';
import { parseInFull } from './parse-document';
import { quickScan } from './quick-scan';
import { MalformedYaml } from './tree-builder';

const SAMPLE = `# header
apiVersion: v1 # line
"quoted key": 'single'
empty:
url: http://example.com:80/a#b and more
list:
- a
- k: v
  # inside
  j: [x, "y z", 1.5]
- - nested
  - -1

-
  late: {}
text: |- # why
  one

    two
  # not a comment

indented:
    - last: |
        end
# footer
`;

const LONG_SCALARS = `plain: one
  - two "2"

  three # note
double: "a\\tb \\"c\\"
  d\\
  e"
single: 'it''s

  so'
escaped: "\\u00e9\\n\\x41"
below:
  on its
  own line
folded: >-
  one
  two
   
    three	four

shared: &shared
  k: &v value
again:
- *shared
- &item
  <<: *shared
- first
  second
- &list [1]
`;

const FLOW = `{
  "kind" : "List", # note
	"items": [{"a":1,"b":[true, null, -1.5e3]}, {}, [], "x\\"y",],
  plain: {k: a b, url: http://x:80/y, 'q': [a,
    b]}
}
`;

const FLOW_IN_BLOCK = `a: {k: v, l: [1, {m: "n"}]}
b:
- [x,
  y] # note
- {"k":
   v}
c:
  [
    d,
  ]
`;

const USUAL_LINES = `a: b
c.d/e-f: /g:h # note
i: # note
  j: 0755
  k:
  - l: on
    m:
      n: o#p
  - q:
  - ../x # note
  - .5
  - y:z
  r: s
t:
  u
v: w
`;

const SAMPLES = { SAMPLE, USUAL_LINES, LONG_SCALARS, FLOW, FLOW_IN_BLOCK };

/** Whether the scanner took the text. If so, it must have given just the tree that the library gives. */
function check(text: string) {
  let quick: ReturnType<typeof quickScan>;
  try {
    quick = quickScan(text);
  } catch (error) {
    expect(error).toBeInstanceOf(MalformedYaml);
    expect(parseInFull(text).fault, JSON.stringify(text)).toBeDefined();
    return false;
  }
  if (typeof quick === 'number') return false;
  const full = parseInFull(text);
  if (!isDeepStrictEqual(quick, full)) expect(quick, JSON.stringify(text)).toEqual(full);
  return true;
}

describe('the quick scanner', () => {
  it.each(Object.entries(SAMPLES))('reads %s with either line end', (_name, sample) => {
    expect([sample, sample.replaceAll('\n', '\r\n'), sample.trimEnd()].map(check)).toEqual([true, true, true]);
  });

  it.each(Object.entries(SAMPLES))('agrees with the library on a damaged %s, or leaves it', (_name, sample) => {
    const piece = fc.constantFrom(
      ...' \n\t\r#:-"\'[]{},?|>&*!%\\aé\u00A0\u2028',
      '  ',
      ': ',
      '- ',
      '\n  ',
      ' #',
      '',
      '',
    );
    const edits = fc.array(fc.tuple(fc.nat(sample.length), fc.nat(3), piece), { minLength: 1, maxLength: 3 });
    let scanned = 0;
    fc.assert(
      fc.property(edits, fc.nat(3 * sample.length), fc.boolean(), (all, length, crlf) => {
        const damaged = all.reduce(
          (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut),
          sample,
        );
        scanned += Number(check(damaged.slice(0, length).replaceAll('\n', crlf ? '\r\n' : '\n')));
      }),
      { numRuns: 3000 * Number(process.env.TIMES ?? 1) },
    );
    expect(scanned).toBeGreaterThan(300);
  });

  it.skipIf(!hasCorpus())('agrees with the library on real packages, and reads most of them', () => {
    const texts = corpusPackages()
      .flatMap(({ files }) => Object.entries(textsOf(files)).filter(([path]) => !path.endsWith('.md')))
      .flatMap(([, text]) => parseYaml(text).parts.map(({ document }) => document.text));
    expect(texts.filter(check).length / texts.length).toBeGreaterThan(0.8);
  });
});
