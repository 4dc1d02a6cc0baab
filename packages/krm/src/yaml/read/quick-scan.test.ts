import { isDeepStrictEqual } from 'node:util';
import { corpusPackages, hasCorpus } from '@veranda/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { textsOf } from '../../files';
import { parseYaml } from '../yaml-file';
import { parseDocument, parseInFull } from './parse-document';
import { quickScan } from './quick-scan';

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

/** Whether the scanner took the text. If so, it must have given just the tree that the library gives. */
function check(text: string) {
  if (!quickScan(text)) return false;
  const [quick, full] = [parseDocument(text), parseInFull(text)];
  if (!isDeepStrictEqual(quick, full)) expect(quick, JSON.stringify(text)).toEqual(full);
  return true;
}

describe('the quick scanner', () => {
  it('reads common YAML with either line end', () => {
    expect([SAMPLE, SAMPLE.replaceAll('\n', '\r\n'), SAMPLE.trimEnd()].map(check)).toEqual([true, true, true]);
  });

  it('agrees with the library on damaged text, or leaves it to the library', () => {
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
    const edits = fc.array(fc.tuple(fc.nat(SAMPLE.length), fc.nat(3), piece), { minLength: 1, maxLength: 3 });
    let scanned = 0;
    fc.assert(
      fc.property(edits, fc.nat(3 * SAMPLE.length), fc.boolean(), (all, length, crlf) => {
        const damaged = all.reduce(
          (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut),
          SAMPLE,
        );
        scanned += Number(check(damaged.slice(0, length).replaceAll('\n', crlf ? '\r\n' : '\n')));
      }),
      { numRuns: 6000 },
    );
    expect(scanned).toBeGreaterThan(1000);
  });

  it.skipIf(!hasCorpus())('agrees with the library on real packages, and reads most of them', () => {
    const texts = corpusPackages()
      .flatMap(({ files }) => Object.entries(textsOf(files)).filter(([path]) => !path.endsWith('.md')))
      .flatMap(([, text]) => parseYaml(text).parts.map(({ document }) => document.text));
    expect(texts.filter(check).length / texts.length).toBeGreaterThan(0.8);
  });
});
