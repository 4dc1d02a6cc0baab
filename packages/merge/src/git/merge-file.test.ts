import { parseYaml, stringifyYaml, syntaxProblems, type Value } from '@veranda/krm';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mergeFile, mergeLines, withMarkers } from '..';
import { familiesOf, SUBJECTS } from '../fixtures/edited-resources';
import { takeSide } from '../fixtures/markers';
import { config, kptfile, merge, resource } from '../fixtures/merging';
import { isClean } from '../text/merge-lines';

const STYLE = { size: 7, labels: { base: '', local: '', upstream: '' }, showsBase: true };

/** With a line merge in the place of git's. */
function driver(base: string, ours: string, theirs: string, path = 'apps/a.yaml') {
  const texts = { base, local: ours, upstream: theirs };
  const lines = mergeLines(texts);
  const byLines = { text: withMarkers(lines, STYLE), isClean: isClean(lines) };
  const { hunks, findings } = mergeFile(path, texts, byLines, { local: 'ours', upstream: 'theirs' });
  const disputes = (hunks ?? lines).flatMap((hunk) =>
    'merged' in hunk ? [] : [[hunk.base, hunk.local, hunk.upstream]],
  );
  return {
    text: withMarkers(hunks ?? lines, STYLE),
    isGits: !hunks,
    linesAreClean: byLines.isClean,
    disputes,
    findings,
  };
}

const edit = (text: string, ...pairs: [string, string][]) =>
  pairs.reduce((all, [from, to]) => all.replace(from, to), text);
const documents = (...texts: string[]) => texts.join('---\n');

describe('what lines would merge into something wrong', () => {
  const base = config('a', 'm: "1"', 'n: "1"');

  it('one key in two places is there once, or a conflict', () => {
    const withKey = (first: string, last: string) =>
      driver(base, edit(base, ['  m:', `  k: ${first}\n  m:`]), `${base}  k: ${last}\n`);
    expect(withKey('x', 'x')).toMatchObject({ linesAreClean: true, text: config('a', 'k: x', 'm: "1"', 'n: "1"') });
    expect(withKey('x', 'y').disputes).toEqual([['', '  k: x\n', '  k: y\n']]);
  });

  it('so is one resource, and one entry of a kustomization', () => {
    const added = config('b', 'k: x');
    expect(driver(base, documents(added, base), documents(base, added)).text).toBe(documents(added, base));
    const list = (...names: string[]) => `resources:\n${names.map((name) => `- ${name}\n`).join('')}`;
    expect(driver(list('a', 'b'), list('x', 'a', 'b'), list('a', 'b', 'x'), 'kustomization.yaml').text).toBe(
      list('x', 'a', 'b'),
    );
  });

  it('a permission that neither side gave is a conflict', () => {
    const role = resource('Role', 'a', 'rules:\n- resources:\n  - pods\n  apiGroups:\n  - ""\n  verbs:\n  - get\n');
    const [ours, theirs] = [edit(role, ['pods\n', 'pods\n  - secrets\n']), `${role}  - delete\n`];
    const { text, linesAreClean, findings } = driver(role, ours, theirs);
    expect([linesAreClean, takeSide(text, 'local'), takeSide(text, 'upstream')]).toEqual([true, ours, theirs]);
    expect(findings).toMatchObject([
      { severity: 'conflict', message: expect.stringContaining('`delete` on `secrets`') },
    ]);
  });

  it('a key twice is a conflict in a file that is not merged as data, too', () => {
    const ytt = `#@ load("a", "b")\n${base}`;
    expect(driver(ytt, edit(ytt, ['  m:', '  k: x\n  m:']), `${ytt}  k: y\n`).disputes).toHaveLength(2);
  });
});

describe('what an upgrade would only notice', () => {
  it('two new patches, whose order may matter, are a conflict of those lines', () => {
    const base = 'namespace: a\nnamePrefix: a\npatches:\n- path: a.yaml\n';
    const ours = `${edit(base, ['space: a', 'space: b'])}# ours\n- path: b.yaml\n`;
    const theirs = `${edit(base, ['fix: a', 'fix: c'])}- path: c.yaml # theirs\n`;
    const { text, disputes } = driver(base, ours, theirs, 'kustomization.yaml');
    expect(text).toContain('namespace: b\nnamePrefix: c\n');
    expect(disputes).toEqual([['', '# ours\n- path: b.yaml\n', '- path: c.yaml # theirs\n']]);
  });

  it('a field that only one side has, in a file or resource that both added, is a conflict', () => {
    const [base, less, more] = [config('a', 'k: x'), config('b', 'k: x'), config('b', 'k: x', 'debug: x')];
    const disputes = [['', '  debug: x\n', '']];
    expect(driver('', more, less).disputes).toEqual(disputes);
    expect(driver(base, documents(base, more), documents(less, base)).disputes).toEqual(disputes);
    expect(driver('', less, `# b\n${less}`).text).toBe(`# b\n${less}`);
  });

  it('two successors of one resource are a conflict', () => {
    expect(driver(config('a', 'k: x'), config('b', 'k: y'), config('c', 'k: z')).disputes).not.toEqual([]);
  });

  it('two new variables merge', () => {
    const env = (...names: string[]) => `env:\n${names.map((name) => `- name: ${name}\n  value: x\n`).join('')}`;
    expect(driver(env('A'), env('A', 'B'), env('A', 'C'))).toMatchObject({ text: env('A', 'C', 'B'), findings: [] });
  });

  it('an edit goes to a resource of another name only where git would put it there too', () => {
    const keys = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'].map((key) => `${key}: x`);
    const base = config('old', ...keys);
    const theirs = edit(base, ['b: x', 'b: y']);
    expect(driver(base, config('new', ...keys), theirs)).toMatchObject({ isGits: true, disputes: [] });
    expect(driver(base, edit(config('new', ...keys), ['a: x', 'a: y']), theirs).disputes).toHaveLength(1);
  });
});

describe("kpt's bookkeeping", () => {
  const origin = (ref: string, directory = '/a') =>
    `upstream:\n  git:\n    directory: ${directory}\n    ref: ${ref}\nupstreamLock:\n  git:\n    directory: ${directory}\n    ref: ${ref}\n`;

  it.each(['Kptfile', 'a/Kptfile'])('in %s comes from the side that changed it', (path) => {
    const rendered = 'status:\n  conditions:\n  - type: Rendered\n    status: "True"\n';
    const [base, ours] = [kptfile('a', `${origin('v1')}info: {}\n`), kptfile('a', `${origin('v1')}info: {site: b}\n`)];
    const theirs = kptfile('b', `${origin('v2')}info: {}\n${rendered}`);
    const both = kptfile('b', `${origin('v2')}info: {site: b}\n${rendered}`);
    expect([driver(base, ours, theirs, path).text, driver(base, theirs, ours, path).text]).toEqual([both, both]);
  });

  it('of two fetches is never mixed', () => {
    const [base, ours, theirs] = [origin('v1'), origin('v1', '/b'), origin('v2')].map((body) => kptfile('a', body));
    const { text } = driver(base, ours, theirs, 'Kptfile');
    expect([takeSide(text, 'local'), takeSide(text, 'upstream')]).toEqual([ours, theirs]);
  });

  it('costs no comment on empty annotations', () => {
    const annotated = (text: string) => resource('Secret', 'a', `  annotations:${text}\n`);
    expect(driver(annotated(' {}'), annotated('\n    k: x'), annotated(' {} # kept')).text).toContain('# kept');
  });

  it('in a resource is an edit like any other', () => {
    const marked = (mark: string, team: string) =>
      `apiVersion: v1\nkind: Secret\nmetadata: # kpt-merge: /${mark}\n  name: a\n  annotations:\n    internal.kpt.dev/upstream-identifier: '|Secret||${mark}'\n    team: ${team}\n`;
    expect(driver(marked('a', 'x'), marked('a', 'y'), marked('b', 'x')).text).toBe(marked('b', 'y'));
    const { text, findings } = driver(marked('a', 'x'), marked('c', 'y'), marked('b', 'x'));
    expect([takeSide(text, 'local'), takeSide(text, 'upstream')]).toEqual([marked('c', 'y'), marked('b', 'y')]);
    const commented = (text: string) => edit(text, ['annotations:', 'annotations: # kept']);
    const onlyMarks = edit(marked('a', 'x'), ['    team: x\n', '']);
    expect(driver(onlyMarks, marked('a', 'x'), commented(onlyMarks)).text).toBe(commented(marked('a', 'x')));
    expect(JSON.stringify(findings)).not.toContain('masked');
  });
});

it.each([
  ['chart/templates/a.yaml', 'name: "{{ .Values.name }}"\n'],
  ['a.yaml', '{{- if .Values.on }}\n'],
  ['a.yaml', '#@ if on:\n'],
  ['a.yaml', '# {% if on %}\n'],
  ['a.yaml', '<<<<<<<\nc: 1\n=======\n>>>>>>>\n'],
  ['pnpm-lock.yaml', ''],
  ['a.yaml.tmpl', ''],
])('%s that begins with %j is left to git', (path, head) => {
  expect(driver(`${head}a: 1\nb: 1\n`, `${head}a: 2\nb: 1\n`, `${head}a: 1\nb: 2\n`, path).isGits).toBe(true);
});

it('says why broken YAML is left to git', () => {
  expect(driver('a:\n  b: 1\n', 'a:\n\tb: 2\n', 'a:\n  b: 3\n')).toMatchObject({
    isGits: true,
    findings: [{ severity: 'notice', message: expect.stringContaining('ours has no valid YAML at line 2. A tab') }],
  });
});

describe('markers', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => config(name, 'k: x')) as [string, string, string];

  it('hold all of a resource that left the file on one side and was edited on the other', () => {
    const edited = config('b', 'k: y');
    expect(driver(documents(a, b, c), documents(a, c), documents(a, edited, c)).disputes).toEqual([
      [`---\n${b}`, '', `---\n${edited}`],
    ]);
  });

  it('hold a whole entry among others that begin alike', () => {
    const rule = (name: string, verb = 'get') =>
      `- apiGroups:\n  - ""\n  resources:\n  - ${name}\n  verbs:\n  - ${verb}\n`;
    const role = (...rules: string[]) => resource('Role', 'a', `rules:\n${rules.join('')}`);
    const [first, last] = [rule('a'), rule('c')];
    const { disputes } = driver(role(first, rule('b'), last), role(first, last), role(first, rule('b', 'list'), last));
    expect(disputes).toEqual([[rule('b'), '', rule('b', 'list')]]);
  });

  it('hold two orders of a list in one hunk', () => {
    const list = (names: string) => `initContainers:\n${[...names].map((name) => `- name: ${name}\n`).join('')}`;
    expect(driver(list('abcdef'), list('bcdaef'), list('aebcdf')).disputes).toHaveLength(1);
  });

  it("stand on lines of their own, with the file's line ends", () => {
    const saved = (value: string) => `\uFEFFa: ${value}\r\nm: 1\r\nz: ${value}`;
    expect(driver(saved('1'), saved('2'), saved('3')).text.split('\r\n')).toEqual([
      ...['<<<<<<<', '\uFEFFa: 2', '|||||||', '\uFEFFa: 1', '=======', '\uFEFFa: 3', '>>>>>>>', 'm: 1'],
      ...['<<<<<<<', 'z: 2', '|||||||', 'z: 1', '=======', 'z: 3', '>>>>>>>', ''],
    ]);
  });

  it('hold no line for its line end alone', () => {
    expect(driver('', 'a: 1\nb: 1\n', 'a: 1\r\nb: 2\r\n').disputes).toEqual([['', 'b: 1\n', 'b: 2\r\n']]);
  });

  const families = fc
    .uniqueArray(fc.constantFrom(...Object.keys(SUBJECTS)), { minLength: 1, maxLength: 3 })
    .chain((kinds) => fc.tuple(...kinds.map((kind) => familiesOf(kind, 2))));
  const saving = fc.constantFrom(String, (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`);

  it('give, on either side, the merge that prefers that side', () => {
    let compared = 0;
    const law = fc.property(families, fc.nat(8), saving, (all, dropped, save) => {
      const file = (values: Value[]) => save(documents(...values.map((value) => stringifyYaml(value))));
      const base = file(all.map((family) => family.base));
      const ours = file(all.map(({ versions }) => versions[0]).filter((_, index) => index === 0 || index !== dropped));
      const theirs = file(all.map(({ versions }) => versions[1]));
      const { text, disputes, findings } = driver(base, ours, theirs);
      expect(disputes.length > 0).toBe(findings.some(({ severity }) => severity === 'conflict'));
      // Where both choices come to the same, there is no field to mark, and git's own markers stand.
      const isMoot = merge(base, theirs, ours).text === merge(base, theirs, ours, { prefer: 'upstream' }).text;
      for (const prefer of ['local', 'upstream'] as const) {
        expect(syntaxProblems('a.yaml', parseYaml(takeSide(text, prefer)))).toEqual([]);
        const merged = merge(base, theirs, ours, { prefer });
        if (isMoot || merged.conflicts.length === 0 || merged.notices.length > 0) continue;
        expect(takeSide(text, prefer)).toBe(merged.text);
        compared++;
      }
    });
    fc.assert(law, { numRuns: 150 * Number(process.env.TIMES ?? 1) });
    expect(compared).toBeGreaterThan(50);
  });

  it('hold the lines that both sides changed, and no others', () => {
    const values = fc.array(fc.constantFrom('x', 'x', 'y', 'z'), { minLength: 12, maxLength: 12 });
    const file = (all: string[]) =>
      documents(
        ...[0, 1, 2].map((doc) => config(`n${doc}`, ...[0, 1, 2, 3].map((key) => `k${key}: ${all[4 * doc + key]}`))),
      );
    const law = fc.property(values, values, (ours, theirs) => {
      const base = ours.map(() => 'x');
      const clashes = [...base.keys()].filter((at) => new Set(['x', ours[at], theirs[at]]).size === 3);
      const { disputes } = driver(file(base), file(ours), file(theirs));
      for (const [index, side] of [base, ours, theirs].entries())
        expect(disputes.map((texts) => texts[index]).join('')).toBe(
          clashes.map((at) => `  k${at % 4}: ${side[at]}\n`).join(''),
        );
    });
    fc.assert(law);
  });
});
