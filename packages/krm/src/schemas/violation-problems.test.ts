import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Fix } from '../problems';
import { parseYaml } from '../yaml';
import { schemaFinder } from './schema-finder';
import { violationProblems } from './violation-problems';
import { findViolations } from './violations';

const find = schemaFinder([]);
const problemsIn = (text: string) =>
  parseYaml(text).parts.flatMap((part) => {
    const value = part.document.value!;
    expect(part.document.fault).toBeUndefined();
    return violationProblems('pod.yaml', part, findViolations(value, find(value)!));
  });
const apply = (text: string, { start, end, text: inserted }: Fix) => text.slice(0, start) + inserted + text.slice(end);
const fixed = (text: string) => apply(text, problemsIn(text).find(({ fix }) => fix)!.fix!);
const comments = (text: string) => text.match(/#[^\r\n]*/g)!.sort();

const POD = `# header
apiVersion: v1
kind: Pod
metadata:
  name: web # the name
  labels:
    tier: "1" # kpt-set: \${tier}
spec:
  # above the host
  hostname: web # beside the host
  containers:
    - name: web # first
      image: nginx # kpt-set: \${image}
      securityContext:
        privileged: false
        # above the user
        runAsUser: 1 # not root
`;

const MISTAKES = [
  ['an unquoted number', '"1"', '1', 'Quote 1'],
  ['an unquoted boolean', '"1"', 'no', 'Quote no'],
  ['a misspelt choice', '  hostname:', '  restartPolicy: never\n  hostname:', 'Change to Never'],
  ['a misspelt key', 'image:', 'imgae:', 'Rename to image'],
  ['a short key with two letters swapped', '  name: web # the', '  nmae: web # the', 'Rename to name'],
  ['a misspelt first key of an item', '- name:', '- Name:', 'Rename to name'],
  ['a misspelt quoted key', 'hostname:', '"hostName":', 'Rename to hostname'],
  ['a key indented too little', '        runAsUser', '      runAsUser', 'Move runAsUser under securityContext'],
  ['a key indented too far', '# not root\n', '# not root\n        tty: true # on\n', 'Move tty under containers'],
  ['a key at the top level', '# not root\n', '# not root\nnodeName: a # pinned\n', 'Move nodeName under spec'],
  [
    'a key whose parent is missing',
    '# first\n',
    '# first\n      limits: {cpu: 1} # one\n',
    'Move limits under resources',
  ],
];

const SAVED = [
  (text: string) => text,
  (text: string) => text.replaceAll('\n', '\r\n'),
  (text: string) => `\uFEFF${text}`,
  (text: string) => text.trimEnd(),
  (text: string) => `${POD.replace('header', 'заголовок 😀')}---\n${text}`,
];

describe('fixes', () => {
  it.each(MISTAKES)('fixes %s and keeps every comment, however the file is saved', (_name, right, wrong, title) => {
    for (const save of SAVED) {
      const text = save(POD.replace(right, wrong));
      expect(problemsIn(text).flatMap(({ fix }) => fix?.title ?? [])).toEqual([title]);
      const after = fixed(text);
      expect(problemsIn(after)).toEqual([]);
      expect(comments(after)).toEqual(comments(text));
      expect(/(?<!\r)\n/.test(after)).toBe(!text.includes('\r'));
    }
  });

  it('fixes any mix of mistakes one fix at a time', () => {
    const overlapping = ['an unquoted boolean', 'a key indented too far'];
    const independent = MISTAKES.filter(([name]) => !overlapping.includes(name));
    fc.assert(
      fc.property(fc.subarray(independent), (mistakes) => {
        const text = mistakes.reduce((pod, [, right, wrong]) => pod.replace(right, wrong), POD);
        let after = text;
        for (let round = 0; round < mistakes.length && problemsIn(after).length > 0; round++) after = fixed(after);
        expect(problemsIn(after)).toEqual([]);
        expect(comments(after)).toEqual(comments(text));
      }),
      { numRuns: 40 },
    );
  });

  it('keeps JSON valid', () => {
    const pod = { apiVersion: 'v1', kind: 'Pod', nodeName: 'a', spec: { containers: [] } };
    expect(JSON.parse(fixed(JSON.stringify(pod, null, 2))).spec).toEqual({ containers: [], nodeName: 'a' });
  });

  it.each([
    ['a tag decides the type', '"1"', '!!int 1'],
    ['the key is written with escapes', 'image: nginx', '"img\\u0061e": imgae'],
    ['the right key is there too', 'image: nginx', 'image: nginx\n      imgae: other'],
    ['its place is taken', '# first\n', '# first\n      runAsUser: 2\n'],
  ])('offers none when %s', (_name, right, wrong) => {
    expect(problemsIn(POD.replace(right, wrong)).map(({ fix }) => fix)).toEqual([undefined]);
  });

  it('moves a field past an alias of its anchor without changing data', () => {
    const text = 'apiVersion: v1\nkind: Pod\nnodeName: &n a\nmetadata:\n  name: *n\nspec:\n  containers: []\n';
    expect(parseYaml(fixed(text)).parts[0].document.value).toMatchObject({
      metadata: { name: 'a' },
      spec: { nodeName: 'a' },
    });
  });
});

describe('messages', () => {
  it.each([
    ['hostname: web', 'restartPolicy: never', 10, 'must be one of `Always`, `Never`, `OnFailure`, not `never`.'],
    ['hostname: web', 'tolerations: {key: a}', 10, 'must be a list, not a map. Start each item with a dash.'],
    ['runAsUser: 1', 'runAsUser: "1"', 17, 'must be a whole number, but "1" is a string. Remove the quotes.'],
    ['runAsUser: 1', 'runAsUser: 1.5', 17, 'must be a whole number, not `1.5`.'],
    ['- name: web', '- tty: true', 12, '`spec.containers[0].name` is missing. Add it.'],
    ['- name: web', '- name:', 12, '`spec.containers[0].name` needs a value.'],
    ['hostname: web', 'hostID: true', 10, 'Did you mean `hostPID`?'],
    ['hostname: web', 'constructor: 1', 10, '`constructor` is not a known key under `spec`. Remove it.'],
    ['kind: Pod', 'kind: Pod\ncolour: red', 4, 'Use one of: apiVersion, kind, metadata, spec, status.'],
    ['kind: Pod', 'kind: Pod\npriority: high', 4, '`priority` belongs under `spec`, not at the top level.'],
  ])('%s written as %s', (right, wrong, line, message) => {
    expect(problemsIn(POD.replace(right, wrong))).toMatchObject([{ line, message: expect.stringContaining(message) }]);
  });
});
