import { textsOf, withIdentityMarks } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { config, filesOf, kptfile, merge, resource, type Source } from '../fixtures/merging';

const marked = (source: Source) => textsOf(withIdentityMarks(filesOf(source)));
const mark = (text: string) => marked(text)['a.yaml'];
const web = (a: string, b = 'x', name = 'web') => config(name, `a: ${a}`, `b: ${b}`, 'c: x', 'd: x');
const rename = (text: string, name: string) => text.replace(/name: \S+/, `name: ${name}`);

describe('identity', () => {
  it('updates the original and not a copy that carries its mark, wherever the copy is', () => {
    const copy = rename(mark(web('old')), 'copy');
    expect(merge(web('old'), web('new'), `${copy}---\n${mark(web('old'))}`).text).toBe(
      `${copy}---\n${mark(web('new'))}`,
    );
    const apart = merge(web('old'), web('new'), { 'a.yaml': copy, 'b.yaml': mark(web('old')) });
    expect(apart.texts).toEqual({ 'a.yaml': copy, 'b.yaml': mark(web('new')) });
  });

  it('follows an upstream that is itself a renamed clone', () => {
    const clone = (a: string, b?: string) => rename(mark(web(a, b)), 'team-web');
    expect(merge(clone('old'), clone('new'), rename(clone('old', 'mine'), 'site')).text).toBe(
      rename(clone('new', 'mine'), 'site'),
    );
    const remarked = (a: string) => rename(mark(web(a, 'x', 'team-web')), 'site');
    expect(merge(clone('old'), clone('new'), remarked('old')).text).toBe(remarked('new'));
  });

  it('follows a rename by upstream, says so, and points the marks at the new name', () => {
    const merged = merge(mark(web('x')), mark(web('x', 'x', 'shop')), mark(web('mine')));
    expect(merged).toMatchObject({ text: mark(web('mine', 'x', 'shop')), asks: [] });
    expect(merged.notices[0].message).toContain('ConfigMap/shop in a.yaml was taken to be the former ConfigMap/web');
  });

  it('does not take an unrelated resource for a rename', () => {
    expect(merge(web('x'), config('other', 'z: z'), web('mine')).asks).toEqual(['resource ConfigMap/web']);
  });

  it('makes one resource of two additions in one folder, and points out those in two', () => {
    const merged = merge({}, { 'up.yaml': web('x') }, { 'mine.yaml': web('z') });
    expect(merged).toMatchObject({ asks: ['field data.a'] });
    expect(merged.resolve({ take: 'upstream' }).texts).toEqual({ 'mine.yaml': web('x') });
    expect(merge({}, { 'up/a.yaml': web('x') }, web('z')).notices).toHaveLength(1);
  });

  it("never carries one overlay's edit to another", () => {
    const base = { 'base/a.yaml': web('x'), 'dev/a.yaml': web('dev') };
    const merged = merge(
      base,
      { 'base/a.yaml': web('x'), 'qa/a.yaml': web('qa') },
      { ...base, 'dev/a.yaml': web('dev', 'z') },
    );
    expect(merged.asks).toEqual(['resource ConfigMap/web']);
    expect(merged.texts['qa/a.yaml']).toBe(web('qa'));
  });

  it('asks where a resource goes when both sides moved it', () => {
    const merged = merge(web('x'), { 'up.yaml': web('new') }, { 'mine.yaml': web('x', 'z') });
    expect(merged).toMatchObject({ asks: ['location ConfigMap/web'], texts: { 'mine.yaml': web('new', 'z') } });
    expect(merged.resolve({ take: 'upstream' }).texts).toEqual({ 'up.yaml': web('new', 'z') });
  });

  it('gives the same conflict in two sites one signature, and different values another', () => {
    const signature = (local: Source) => merge(web('old'), web('new'), local).conflicts[0].signature;
    expect(signature({ 'b.yaml': rename(mark(web('mine')), 'site') })).toBe(signature(web('mine')));
    expect(signature(web('other'))).not.toBe(signature(web('mine')));
  });
});

describe('bookkeeping', () => {
  it.each([0, 1, 2, 3, 4, 5, 6, 7])('marks stay where local has them, whichever sides have them (%i)', (bits) => {
    const [base, upstream, local] = [1, 2, 4].map((bit) => (text: string) => (bits & bit ? mark(text) : text));
    const commented = (text: string) => text.replace('metadata:', 'metadata: # who');
    const merged = merge(
      base(commented(web('old'))),
      upstream(commented(web('new'))),
      local(commented(web('old', 'z'))),
    );
    // Marking upstream alone moves its comment up a line, which is then upstream's layout.
    const text = local(commented(web('new', 'z')));
    expect(merged).toMatchObject({
      text: bits === 2 ? text.replace('metadata: # who', '# who\nmetadata:') : text,
      asks: [],
    });
    expect(merge(base(commented(web('x'))), {}, local(commented(web('x'))))).toMatchObject({
      files: new Map(),
      asks: [],
    });
    expect(merge(base(web('x')), upstream(web('x')), {})).toMatchObject({ files: new Map(), asks: [] });
  });

  it('merges annotations around the mark', () => {
    const annotated = resource('X', 'a', '  annotations:\n    # why\n    up: x\n');
    expect(merge(resource('X', 'a', ''), annotated, mark(resource('X', 'a', ''))).text).toMatch(
      /annotations:\n {4}internal.kpt.dev\/upstream-identifier: '\|X\|default\|a'\n {4}# why\n {4}up: x\n$/,
    );
    expect(merge(annotated, resource('X', 'a', ''), mark(annotated)).text).toBe(mark(resource('X', 'a', '')));
  });

  it('gives an unedited clone the bytes of upstream', () => {
    const base = mark(resource('X', 'a', '  annotations:\n    old: x\nspec: 1\n'));
    const upstream = mark(resource('X', 'a', '  annotations:\n    old: x\n    new: x\nspec: 1'));
    expect(merge(base, upstream, base).text).toBe(upstream);
  });

  it('does not count telemetry as an edit', () => {
    const credited = (credit: string) =>
      resource('X', 'a', `  annotations:\n    cnrm.cloud.google.com/blueprint: ${credit}\n`);
    expect(merge(credited('lz/v1'), credited('lz/v2'), credited('lz/v1,kpt-pkg-fn'))).toMatchObject({
      text: credited('lz/v2,kpt-pkg-fn'),
      asks: [],
    });
    expect(merge(resource('X', 'a', ''), {}, credited('kpt-pkg')).files.size).toBe(0);
  });

  const origin = (ref: string, commit = ref) =>
    `upstream:\n  git:\n    ref: ${ref}\nupstreamLock:\n  git:\n    commit: ${commit}\n`;
  const status = (reason: string) =>
    `status:\n  conditions:\n  - type: Rendered\n    reason: ${reason}\n  renderStatus:\n    errorSummary: ${reason}\n`;

  it("keeps the root Kptfile's name, origin and render status", () => {
    const root = (name: string, info: string) => ({
      Kptfile: kptfile(name, `${origin(name)}info:\n  site: ${info}\n${status(name)}`),
    });
    expect(merge(root('a', 'old'), root('b', 'new'), root('c', 'old'))).toMatchObject({
      texts: root('c', 'new'),
      asks: [],
    });
    expect(merge(root('a', 'old'), {}, root('c', 'old')).texts).toEqual(root('c', 'old'));
  });

  it('keeps the local origin of the root package', () => {
    const root = (ref: string) => ({ Kptfile: kptfile('site', origin(ref)) });
    expect(merge(root('v1'), root('v2'), root('v1')).texts).toEqual(root('v1'));
  });

  it("takes a subpackage's origin whole, from upstream unless it was re-pointed", () => {
    const sub = (ref: string, commit?: string) => ({ 'db/Kptfile': kptfile('db', origin(ref, commit)) });
    expect(merge(sub('v1'), sub('v2'), sub('v1', 'refetched')).texts).toEqual(sub('v2'));
    const repointed = merge(sub('v1'), sub('v2'), sub('fork', 'v1'));
    expect(repointed).toMatchObject({ texts: sub('fork', 'v1'), asks: [], notices: [{ path: ['upstream'] }] });
  });
});
