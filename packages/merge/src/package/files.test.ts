import type { FileMode, Files } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { config, kptfile, merge } from '../fixtures/merging';

const file = (content: string | Uint8Array, mode: FileMode = 'regular', path = 'f'): Files =>
  new Map([[path, { content, mode }]]);
const stream = (...documents: string[]) => documents.join('---\n');
const [a, b, c] = ['a', 'b', 'c'].map((name) => config(name, 'x: old'));
const edit = (text: string) => text.replace('old', 'new');

describe('documents', () => {
  it('merges resources, other data, comments and blanks in one file', () => {
    const text = (header: string, x: string, z: string) =>
      stream(`# ${header}\n`, '', config('a', `x: ${x}`), `z: ${z}\nw: ${x}\n`, '');
    expect(merge(text('old', 'old', 'old'), text('new', 'new', 'old'), text('old', 'old', 'new')).text).toBe(
      text('new', 'new', 'new'),
    );
  });

  it('asks about a comment document that both sides changed', () => {
    const merged = merge(stream('# old\n', a), stream('# up\n', a), stream('# mine\n', a));
    expect(merged.asks).toEqual(['comment a.yaml']);
    expect(merged.resolve({ take: 'upstream' }).text).toBe(stream('# up\n', a));
  });

  it('keeps the header of a file that is kept, and no husk of one that is not', () => {
    const merged = merge(stream('# licence\n', a), {}, stream('# licence\n', edit(a), ''));
    expect(merged.text).toBe(stream('# licence\n', edit(a), ''));
    expect(merged.resolve({ take: 'upstream' }).files.size).toBe(0);
  });

  it('reorders documents as one side did, and says so if both did', () => {
    expect(merge(stream(a, b, c), stream(c, a, b), stream(edit(a), b, c)).text).toBe(stream(c, edit(a), b));
    expect(merge(stream(a, b, c), stream(c, a, b), stream(b, a, c))).toMatchObject({
      text: stream(b, a, c),
      notices: [{ file: 'a.yaml' }],
    });
  });

  it('takes a typed resource, and refuses one that is none', () => {
    const merged = merge(a, {}, edit(a));
    expect(merged.resolve({ yaml: `# mine\n${b}` }).text).toBe(`# mine\n${b}`);
    expect(() => merged.resolve({ yaml: 'x: 1' })).toThrow(/needs `apiVersion`/);
  });

  it('never puts two resources, or a comment, into a JSON file', () => {
    const json = (name: string) => ({
      'a.json': JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } }),
    });
    expect(merge({}, json('a'), json('b'))).toMatchObject({ texts: json('b'), asks: ['text a.json'] });
    expect(merge(a, json('a'), `# mine\n${a}`).asks).toEqual(['resource ConfigMap/a']);
  });

  it('carries empty files', () => {
    expect(merge({ 'a.yaml': '' }, { 'b.yaml': '' }, { 'a.yaml': '', 'c.yaml': '\n' }).texts).toEqual({
      'b.yaml': '',
      'c.yaml': '\n',
    });
  });
});

describe('broken YAML', () => {
  it('is merged by lines, with a notice', () => {
    const merged = merge('a: 1\nb: 1\nc: 1\n', 'a: 2\nb: 1\nc: 1\n', 'a: 1\nb: 1\nc: [\n');
    expect(merged).toMatchObject({
      text: 'a: 2\nb: 1\nc: [\n',
      notices: [{ message: expect.stringContaining('local file is not valid') }],
    });
  });

  it('is never made from two files that parse', () => {
    const [upstream, local] = ['z: 1\na: 1\nb: 1\nc: 1\n', 'a: 1\nb: 1\nc: 1\nd: 1\nz: 2\n'];
    const merged = merge('a: 1\nb: 1\nb: 1\nc: 1\n', upstream, local);
    expect(merged).toMatchObject({ asks: ['text a.yaml'], text: local });
    expect(() => merged.resolve({ text: 'a: 1\nb: [' })).toThrow(/Line 2/);
  });
});

describe('other files', () => {
  it('merges a mode apart from the content', () => {
    expect(merge(file('a'), file('a', 'executable'), file('b')).files).toEqual(file('b', 'executable'));
    const data = (text: string, mode?: FileMode) => file(text, mode, 'a.yaml');
    expect(merge(data(a), data(edit(a)), data(a, 'executable')).files).toEqual(data(edit(a), 'executable'));
    expect(merge(data(a), {}, data(a, 'executable')).asks).toEqual(['text a.yaml']);
  });

  it.each<[string, Files, Files, Files]>([
    ['mode f', new Map(), file('a', 'executable'), file('a')],
    ['binary f', file('a', 'symlink'), file('b', 'symlink'), file('c', 'symlink')],
    ['binary f', file('a'), file('a', 'symlink'), file('b')],
    ['binary f', file(Uint8Array.of(0)), new Map(), file(Uint8Array.of(0, 1))],
    ['text f', file('a'), file('b'), new Map()],
    ['shape f', file('a'), file('a', 'regular', 'f/g'), file('b')],
    ['shape f', new Map(), file('a'), file('a', 'regular', 'f/g/h')],
  ])('asks about the %s, and can give either side', (ask, base, upstream, local) => {
    const merged = merge(base, upstream, local);
    expect(merged).toMatchObject({ asks: [ask], files: local });
    expect(merged.resolve({ take: 'upstream' }).files).toEqual(upstream);
  });

  it('turns an unedited file into a folder', () => {
    expect(merge({ f: 'a' }, { 'f/g': 'a' }, { f: 'a', h: 'b' })).toMatchObject({
      texts: { 'f/g': 'a', h: 'b' },
      asks: [],
    });
  });

  it('does not count new line ends as an edit to a deleted file', () => {
    expect(merge({ f: 'a\n', 'a.yaml': a }, {}, { f: 'a\r\n', 'a.yaml': a.replaceAll('\n', '\r\n') }).files.size).toBe(
      0,
    );
  });

  it('merges a text of which one side rewrote thousands of lines', () => {
    const text = (middle: string, end: string) => ({
      f: `${Array.from({ length: 1500 }, (_, n) => `${middle} ${n}\n`).join('')}same\n${end}\n`,
    });
    expect(merge(text('old', 'old'), text('new', 'old'), text('old', 'new')).texts).toEqual(text('new', 'new'));
  });
});

describe('subpackages', () => {
  const db = (text: string, folder = 'db') => ({
    [`${folder}/Kptfile`]: kptfile('db'),
    [`${folder}/a.yaml`]: text,
    [`${folder}/b.yaml`]: b,
  });

  it.each([
    ['upstream deleted it', {}, { ...db(edit(a)), 'db/notes': 'mine' }],
    ['local deleted it', db(edit(a)), {}],
    ['local only added to it', {}, { ...db(a), 'db/notes': 'mine' }],
  ])('asks once when %s', (_name, upstream, local) => {
    const merged = merge(db(a), upstream, local);
    expect([merged.asks, merged.texts]).toEqual([['subpackage db'], local]);
    expect(merged.resolve({ take: 'upstream' }).texts).toEqual(upstream);
  });

  it('updates one that was moved', () => {
    expect(merge(db(a), db(edit(a)), db(a, 'store')).texts).toEqual(db(edit(a), 'store'));
  });
});
