import { describe, expect, it } from 'vitest';
import { kptfile, renderStep } from '../step.test-support';
import { fieldMatcher, fileMatcher } from './path-patterns';

const HEAD = 'apiVersion: example.com/v1\nkind: Site\nmetadata:\n  name: a\n';
const step = (configMap) => ({ image: 'search-replace:v0.2', configMap });
const replace = (configMap, body: string) => renderStep(step(configMap), HEAD + body);

describe('search-replace', () => {
  it.each([
    [{ 'by-value': 'x', 'put-value': '3' }, 'a: x # why\nb: "x"\nc: xx\n', 'a: 3 # why\nb: "3"\nc: xx\n'],
    [{ 'by-value': '1.10', 'put-value': '1.20' }, 'a: 1.10\nb: 1.1\n', 'a: 1.20\nb: 1.1\n'],
    [{ 'by-value': 'x', 'put-value': 'b: #c' }, 'a: x\n', 'a: "b: #c"\n'],
    [{ 'by-value-regex': 'old-(.)', 'put-value': '${1}-${keep}' }, 'a: my-old-z!\n', 'a: z-${keep}\n'],
    [{ 'by-value': 'x', 'put-value': 'z' }, 'a: &v x\nb: *v\n', 'a: &v z\nb: *v\n'],
    [{ 'by-path': 'spec.size', 'put-value': '2' }, '', 'spec:\n  size: 2\n'],
    [{ 'by-path': 'spec.size', 'by-value': '1', 'put-value': '2' }, '', ''],
    [{ 'by-path': 'spec.a.b/c', 'put-value': 'z' }, 'spec:\n  a.b/c: x\n', 'spec:\n  a.b/c: z\n'],
    [{ 'by-path': 'a[*]', 'by-file-path': 'b/**', 'put-value': 'z' }, 'a: [x]\n', 'a: [x]\n'],
    [{ 'by-path': 'a', 'put-comment': 'kpt-set: ${l}' }, 'a: [x, z]\n', 'a: # kpt-set: ${l}\n- x\n- z\n'],
    [{ 'by-value': 'x', 'put-comment': 'c' }, 'a: {b: x, d: [e]}\n', 'a:\n  b: x # c\n  d: [e]\n'],
  ])('%j on %j', async (configMap, before, after) => {
    const { texts } = await replace(configMap, before);
    expect(texts).toEqual({ Kptfile: kptfile(step(configMap)), 'app.yaml': HEAD + after });
  });

  it('only reports when there is nothing to put', async () => {
    const { steps } = await replace({ 'by-value-regex': '^(x+x+)+$' }, `a: xx\nb: ${'x'.repeat(500)}y\n`);
    expect(steps[0].results).toMatchObject([{ field: 'a', place: { file: 'app.yaml', line: 5 } }]);
  });

  it.each([
    [{ 'by-value': 'x', 'by-value-regex': 'x' }, 'not both'],
    [{ 'by-valeu': 'x' }, 'Did you mean `by-value`?'],
    [{ 'by-value-regex': '(?=x)' }, '`by-value-regex` is not a valid pattern'],
    [{ 'by-value-regex': '^(x)$', 'put-value': '${2}' }, 'uses ${2}, but `by-value-regex` has no such group'],
    [{ 'by-value': 'x', 'put-comment': 'a\nb: c' }, 'has several lines'],
    [{ 'by-path': 'metadata', 'put-value': 'x' }, '`metadata` is a map or a list'],
  ])('refuses %j', async (configMap, message) => {
    expect(await replace(configMap, 'a: x\n')).toMatchObject({
      status: 'failed',
      report: expect.stringContaining(message),
    });
  });

  it.each([
    ['spec.ports[1].name', true],
    ['spec.ports[*].name', true],
    ['spec.*[1].name', true],
    ['spec.*.name', true],
    ['**.name', true],
    ['spec.**.ports[1].**', true],
    ['spec.ports[0].name', false],
    ['spec.ports.name', false],
    ['*.name', false],
  ])('by-path %s matches spec.ports[1].name: %s', (value, expected) => {
    expect(fieldMatcher({ name: 'by-path', value })(['spec', 'ports', 1, 'name'])).toBe(expected);
  });

  it.each([
    ['**', true],
    ['**/*.yaml', true],
    ['db/**', true],
    ['db/**/a?.{yml,yaml}', true],
    ['db/a[0-9].yaml', true],
    ['db/a[!0-9].yaml', false],
    ['*.yaml', false],
  ])('by-file-path %s matches db/a1.yaml: %s', (value, expected) => {
    expect(fileMatcher({ name: 'by-file-path', value })('db/a1.yaml')).toBe(expected);
  });
});
